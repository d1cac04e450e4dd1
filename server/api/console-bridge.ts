import type { IncomingMessage } from 'node:http';
import {
  CLIENT_ADDRESS_HEADER,
  CONSOLE_BRIDGE,
  type BridgeHolder,
  type ConsoleBridge,
} from '@/domain/access/console-bridge';
import type { Session, SignInResult } from '@/domain/access/session';
import { Problem } from '@/domain/common/problem';
import { sessionSecret } from '@/server/services/identity/credentials/session-secret';
import { hasAdmin } from '@/server/services/identity/people/roles';
import { identifySession } from '@/server/services/identity/sessions/identify';
import {
  listSamplePeople,
  signInAsSample,
  signInWithPassword,
} from '@/server/services/identity/sessions/sign-in';
import { signOut } from '@/server/services/identity/sessions/sign-out';
import { discoverProvider, ssoHttpOptions } from '@/server/services/identity/sso/discover';
import { signInWithSso } from '@/server/services/identity/sso/sign-in';
import { describeWaysIn } from '@/server/services/identity/users/describe-me';
import type { Context } from '@/server/services/platform/context';
import { describeFault } from '@/server/services/platform/fault';
import { clientAddress } from './client-address';
import { currentPage } from './page-request';

/** next-auth shows the message of whatever is thrown at it, so only safe ones cross over. */
async function toResult(ctx: Context, signingIn: Promise<Session>): Promise<SignInResult> {
  try {
    return { session: await signingIn };
  } catch (error) {
    if (error instanceof Problem) return { refusal: error.message };
    ctx.log.error({ fault: describeFault(error) }, 'A sign-in failed');
    return { refusal: 'Nixie could not check this just now. The server’s log has the cause.' };
  }
}

function lendSso(ctx: Context): ConsoleBridge['sso'] {
  const { sso: settings } = ctx;
  if (!settings) return null;
  return {
    settings,
    httpOptions: ssoHttpOptions,
    discover: () => discoverProvider(ctx, settings),
    signIn: (claims, address) =>
      signInWithSso(ctx, claims, address).catch((error: unknown) => {
        ctx.log.error({ fault: describeFault(error) }, 'A sign-in failed');
        return { refusal: 'failed' };
      }),
  };
}

export function publishToConsole(ctx: Context): void {
  (globalThis as BridgeHolder)[CONSOLE_BRIDGE] = {
    url: ctx.url,
    demo: ctx.demo,
    sessionSecret: sessionSecret(ctx.secret),
    waysIn: describeWaysIn(ctx),
    sso: lendSso(ctx),
    currentPage,
    logFault: (code, cause) => ctx.log.warn({ code, cause }, 'next-auth reported a fault'),
    // With single sign-on the first admin may come from a group, so the page has to offer it.
    needsSetup: async () => !ctx.sso && !(await hasAdmin(ctx.db)),
    signInWithPassword: (credentials, address) =>
      toResult(ctx, signInWithPassword(ctx, credentials, address)),
    isSignedIn: async (session) => (await identifySession(ctx, session)) !== null,
    signOut: (session, address) =>
      signOut(ctx, session, address).then(
        () => true,
        (error: unknown) => {
          ctx.log.error({ fault: describeFault(error) }, 'A sign-out failed');
          return false;
        },
      ),
    listSamplePeople: (address) => listSamplePeople(ctx, address),
    signInAsSample: (email, address) => toResult(ctx, signInAsSample(ctx, email, address)),
  };
}

/** Next.js's handlers cannot see the socket. Call this on every request that goes to them. */
export function noteClientAddress(request: IncomingMessage): void {
  request.headers[CLIENT_ADDRESS_HEADER] = clientAddress(request);
}
