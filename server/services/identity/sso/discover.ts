import type { RequestOptions } from 'node:http';
import { request } from 'undici';
import { z } from 'zod';
import { trimIssuer, type SsoEndpoints, type SsoSettings } from '@/domain/access/sso';
import { refuseUrl } from '@/domain/destinations/address';
import { findProxy } from '@/domain/destinations/proxy';
import { createDispatcher, createNodeAgent } from '@/server/connectors/http/agents';
import { createCheckedLookup } from '@/server/connectors/http/lookup';
import type { Context } from '../../platform/context';

const MAX_DOCUMENT_BYTES = 1024 * 1024;
const TIMEOUT_MS = 10_000;
const lookup = createCheckedLookup();

/** For the calls that next-auth makes. An agent serves one scheme, so it is given only where a proxy needs it. */
export function ssoHttpOptions({
  token,
  keys,
  userinfo = keys,
}: SsoEndpoints): Pick<RequestOptions, 'lookup' | 'agent'> & { timeout: number } {
  const isProxied = [token, keys, userinfo].some((url) => findProxy(process.env, new URL(url)));
  const agent = isProxied ? createNodeAgent(new URL(token).protocol, { lookup }) : undefined;
  return { timeout: TIMEOUT_MS, lookup, agent };
}

const documentSchema = z.object({
  issuer: z.string(),
  authorization_endpoint: z.url({ protocol: /^https?$/ }),
  token_endpoint: z.url(),
  userinfo_endpoint: z.url().optional(),
  jwks_uri: z.url(),
  token_endpoint_auth_methods_supported: z.array(z.string()).default(['client_secret_basic']),
});

async function fetchDocument(url: string): Promise<z.output<typeof documentSchema>> {
  const dispatcher = createDispatcher({ lookup }, { maxResponseSize: MAX_DOCUMENT_BYTES });
  try {
    const reply = await request(url, { dispatcher, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (reply.statusCode !== 200) throw new Error(`It answered with status ${reply.statusCode}`);
    const { data } = documentSchema.safeParse(await reply.body.json());
    if (!data) throw new Error('It is not an OpenID Connect discovery document');
    return data;
  } finally {
    await dispatcher.destroy();
  }
}

/**
 * Asked at each sign-in, so that Nixie starts while the provider is away. next-auth could discover
 * by itself, but would check neither the issuer nor the addresses. Null, and logged, on a failure.
 */
export async function discoverProvider(
  ctx: Context,
  { issuer }: SsoSettings,
): Promise<SsoEndpoints | null> {
  const url = `${issuer}/.well-known/openid-configuration`;
  try {
    const found = await fetchDocument(url);
    if (trimIssuer(found.issuer) !== issuer) {
      throw new Error(`It names the issuer ${found.issuer}, which is not NIXIE_OIDC_ISSUER`);
    }
    const { token_endpoint: token, userinfo_endpoint: userinfo, jwks_uri: keys } = found;
    for (const address of [token, keys, userinfo ?? keys]) {
      const refusal = refuseUrl(address, ctx.allowHosts);
      if (refusal) throw new Error(`It names ${address}: ${refusal}`);
    }
    const takesBasic = found.token_endpoint_auth_methods_supported.includes('client_secret_basic');
    return {
      issuer: found.issuer,
      authorization: found.authorization_endpoint,
      token,
      userinfo,
      keys,
      clientAuthentication: takesBasic ? 'client_secret_basic' : 'client_secret_post',
    };
  } catch (error) {
    ctx.log.error({ url, cause: String(error) }, 'The sign-in provider cannot be used');
    return null;
  }
}
