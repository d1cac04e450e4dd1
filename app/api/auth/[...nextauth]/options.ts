import type { AuthOptions, CookieOption, User } from 'next-auth';
import credentialsProvider from 'next-auth/providers/credentials';
import type { ConsoleBridge } from '@/domain/access/console-bridge';
import {
  cookieName,
  cookieOptions,
  returnUrl,
  SESSION_SECONDS,
  sessionSchema,
  type SignInResult,
} from '@/domain/access/session';
import { SSO_PROVIDER_ID, type SsoEndpoints } from '@/domain/access/sso';
import { refusalUrl, ssoProvider } from './sso';

/** next-auth passes the message of a thrown error to the sign-in form. */
function toUser(result: SignInResult): User {
  if ('refusal' in result) throw new Error(result.refusal);
  return { id: result.session.userId, ...result.session };
}

/** The rest of what next-auth reports can hold a person's claims and the provider's tokens. */
function causeOf(detail: Error | { error: Error }): string {
  return String(('error' in detail ? detail.error : detail).message).slice(0, 500);
}

/** Built for each request, so that one build of the console serves any address and secret. */
export function authOptions(
  server: ConsoleBridge,
  address: string,
  endpoints?: SsoEndpoints,
): AuthOptions {
  const password = credentialsProvider({
    credentials: { email: {}, password: {} },
    authorize: async (typed) => {
      const credentials = { email: typed?.email, password: typed?.password };
      return toUser(await server.signInWithPassword(credentials, address));
    },
  });
  const sample = credentialsProvider({
    id: 'demo',
    credentials: { email: {} },
    authorize: async (typed) => toUser(await server.signInAsSample(typed?.email ?? '', address)),
  });
  const cookie = (purpose: Parameters<typeof cookieName>[1]): CookieOption => ({
    name: cookieName(server, purpose),
    options: cookieOptions(server.url),
  });

  return {
    secret: server.sessionSecret,
    providers: [
      ...(server.waysIn.passwords ? [password] : []),
      ...(server.demo ? [sample] : []),
      ...(server.sso ? [ssoProvider(server.sso, endpoints)] : []),
    ],
    logger: { error: (code, detail) => server.logFault(code, causeOf(detail)) },
    session: { strategy: 'jwt', maxAge: SESSION_SECONDS },
    pages: { signIn: '/sign-in', error: '/sign-in' },
    cookies: {
      sessionToken: cookie('session-token'),
      csrfToken: cookie('csrf-token'),
      callbackUrl: cookie('callback-url'),
    },
    callbacks: {
      async signIn({ user, account, profile }) {
        if (account?.provider !== SSO_PROVIDER_ID || !server.sso) return true;
        const result = await server.sso.signIn({ ...profile }, address);
        if ('refusal' in result) return refusalUrl(server, result.refusal);
        // next-auth hands this same object to `jwt`.
        Object.assign(user, result.session);
        return true;
      },
      async jwt({ token, user }) {
        const session = sessionSchema.parse(user ?? token);
        if (user || (await server.isSignedIn(session))) return session;
        // next-auth then removes the cookie, which it would otherwise renew.
        throw new Error('The session has ended.');
      },
      redirect: ({ url }) => returnUrl(url, server.url),
    },
  };
}
