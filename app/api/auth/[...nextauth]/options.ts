import type { AuthOptions, CookieOption, User } from 'next-auth';
import credentialsProvider from 'next-auth/providers/credentials';
import {
  cookieName,
  cookieOptions,
  returnUrl,
  SESSION_SECONDS,
  sessionSchema,
  type ConsoleBridge,
  type SignInResult,
} from '@/domain/session';

/** next-auth passes the message of a thrown error to the sign-in form. */
function toUser(result: SignInResult): User {
  if ('refusal' in result) throw new Error(result.refusal);
  return { id: result.session.userId, ...result.session };
}

/** Built for each request, so that one build of the console serves any address and secret. */
export function authOptions(server: ConsoleBridge, address: string): AuthOptions {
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
    providers: server.demo ? [password, sample] : [password],
    session: { strategy: 'jwt', maxAge: SESSION_SECONDS },
    pages: { signIn: '/sign-in', error: '/sign-in' },
    cookies: {
      sessionToken: cookie('session-token'),
      csrfToken: cookie('csrf-token'),
      callbackUrl: cookie('callback-url'),
    },
    callbacks: {
      jwt: ({ token, user }) => (user ? sessionSchema.parse(user) : token),
      redirect: ({ url }) => returnUrl(url, server.url),
    },
  };
}
