import type { IncomingMessage } from 'node:http';
import { Problem } from '@/domain/problem';
import {
  CLIENT_ADDRESS_HEADER,
  CONSOLE_BRIDGE,
  type BridgeHolder,
  type Session,
  type SignInResult,
} from '@/domain/session';
import type { Context } from '@/server/services/context';
import { describeFault } from '@/server/services/fault';
import { sessionSecret } from '@/server/services/sessions/secret';
import {
  listSamplePeople,
  signInAsSample,
  signInWithPassword,
} from '@/server/services/sessions/sign-in';
import { hasAdmin } from '@/server/services/users/roles';
import { clientAddress } from './client-address';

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

export function publishToConsole(ctx: Context): void {
  (globalThis as BridgeHolder)[CONSOLE_BRIDGE] = {
    url: ctx.url,
    demo: ctx.demo,
    sessionSecret: sessionSecret(ctx.secret),
    needsSetup: async () => !(await hasAdmin(ctx.db)),
    signInWithPassword: (credentials, address) =>
      toResult(ctx, signInWithPassword(ctx, credentials, address)),
    listSamplePeople: (address) => listSamplePeople(ctx, address),
    signInAsSample: (email, address) => toResult(ctx, signInAsSample(ctx, email, address)),
  };
}

/** Next.js's handlers cannot see the socket. Call this on every request that goes to them. */
export function noteClientAddress(request: IncomingMessage): void {
  request.headers[CLIENT_ADDRESS_HEADER] = clientAddress(request);
}
