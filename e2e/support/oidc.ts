import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';

const CLIENT = { client_id: 'nixie', client_secret: 'a sample client secret' };

/** A real OpenID Connect provider on a loopback port, whose sign-in page lists its `accounts`. */
export async function startProvider() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  /** Claims by subject. They are read at each sign-in. */
  const accounts: Record<string, Record<string, unknown>> = {};
  /** The parameters of each request to sign someone in. */
  const asked: URLSearchParams[] = [];

  async function interact(provider, request, response) {
    const choice = new URL(request.url, issuer).searchParams.get('as');
    if (choice === null) {
      const links = [...Object.keys(accounts), 'cancel'].map(
        (id) => `<a href="?as=${id}">${id}</a>`,
      );
      return response.writeHead(200, { 'content-type': 'text/html' }).end(links.join(' '));
    }
    if (choice === 'cancel') {
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    }
    const grant = new provider.Grant({ accountId: choice, clientId: CLIENT.client_id });
    grant.addOIDCScope('openid email profile groups');
    const result = { login: { accountId: choice }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  return {
    accounts,
    asked,
    settings: {
      NIXIE_OIDC_ISSUER: issuer,
      NIXIE_OIDC_CLIENT_ID: CLIENT.client_id,
      NIXIE_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      NIXIE_OIDC_SCOPES: 'openid email profile groups',
      NIXIE_OIDC_NAME: 'Sample Provider',
    },
    /** Starts to answer, once it is known where Nixie is. */
    serve(nixieUrl: string) {
      const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
      const provider = new Provider(issuer, {
        clients: [{ ...CLIENT, redirect_uris: [`${nixieUrl}/api/auth/callback/oidc`] }],
        jwks: { keys: [privateKey.export({ format: 'jwk' })] },
        cookies: { keys: ['a sample cookie key'] },
        pkce: { required: () => true },
        features: { devInteractions: { enabled: false } },
        claims: { email: ['email', 'email_verified'], profile: ['name'], groups: ['groups'] },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
      });
      const answer = provider.callback();
      server.on('request', (request, response) => {
        const { pathname, searchParams } = new URL(request.url, issuer);
        if (pathname === '/auth') asked.push(searchParams);
        if (pathname.startsWith('/interaction/')) return interact(provider, request, response);
        return answer(request, response);
      });
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
