import type { OAuthConfig } from 'next-auth/providers/oauth';
import type { ConsoleBridge } from '@/domain/access/console-bridge';
import {
  hasEveryClaim,
  joinClaims,
  SSO_PROVIDER_ID,
  type Claims,
  type SsoEndpoints,
  type SsoRefusal,
} from '@/domain/access/sso';

export type Sso = NonNullable<ConsoleBridge['sso']>;

/** By way of next-auth, which adds the page that the person was heading for. */
export function refusalUrl(server: ConsoleBridge, refusal: SsoRefusal): string {
  return `${server.url}/api/auth/signin?error=${refusal}`;
}

/** `endpoints` are needed only by the two requests that start and finish a sign-in. */
export function ssoProvider(
  { settings, httpOptions }: Sso,
  endpoints?: SsoEndpoints,
): OAuthConfig<Claims> {
  const { name, clientId, clientSecret, scopes } = settings;
  return {
    id: SSO_PROVIDER_ID,
    type: 'oauth',
    name,
    clientId,
    clientSecret,
    httpOptions: endpoints && httpOptions(endpoints),
    idToken: true,
    checks: ['pkce', 'state', 'nonce'],
    client: { token_endpoint_auth_method: endpoints?.clientAuthentication },
    issuer: endpoints?.issuer,
    jwks_endpoint: endpoints?.keys,
    authorization: { url: endpoints?.authorization, params: { scope: scopes } },
    token: { url: endpoints?.token },
    userinfo: {
      url: endpoints?.userinfo,
      // Many providers keep the ID token small, and give the rest only when asked.
      async request({ client, tokens }) {
        const tokenSet = tokens as Exclude<Parameters<typeof client.userinfo>[0], string>;
        const claims = tokenSet.claims();
        if (hasEveryClaim(claims, settings) || !endpoints?.userinfo) return claims;
        return joinClaims(claims, await client.userinfo(tokenSet));
      },
    },
    profile: ({ sub }) => ({ id: String(sub) }),
  };
}
