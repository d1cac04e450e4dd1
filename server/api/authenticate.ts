import type { IncomingMessage } from 'node:http';
import type { Next } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { decode, encode } from 'next-auth/jwt';
import type { Actor } from '@/domain/access/abilities';
import {
  cookieName,
  cookieOptions,
  SESSION_SECONDS,
  sessionSchema,
  type Session,
} from '@/domain/access/session';
import { Problem } from '@/domain/common/problem';
import { sessionSecret } from '@/server/services/identity/credentials/session-secret';
import { identifySession } from '@/server/services/identity/sessions/identify';
import { identifyToken } from '@/server/services/identity/tokens/identify';
import { recordRefusal } from '@/server/services/insight/audit/record-refusal';
import { isCrossSite } from './cross-site';
import type { Call } from './routes';

function isWrite(c: Call): boolean {
  return !['GET', 'HEAD', 'OPTIONS'].includes(c.req.method);
}

async function actorOfToken(c: Call, token: string): Promise<Actor> {
  const actor = await identifyToken(c.var.ctx, token);
  if (actor) return actor;
  throw new Problem(
    'unauthenticated',
    'The token is unknown, revoked or expired, or its person is disabled.',
  );
}

async function readCookie(c: Call): Promise<Actor> {
  const { ctx } = c.var;
  const token = getCookie(c, cookieName(ctx, 'session-token'));
  const claims = await decode({ token, secret: sessionSecret(ctx.secret) }).catch(() => null);
  const session = sessionSchema.safeParse(claims).data;
  const actor = session && (await identifySession(ctx, session));
  if (actor) return actor;
  throw new Problem('unauthenticated', 'Sign in, or send a token as "Authorization: Bearer".');
}

const signedIn = new WeakMap<IncomingMessage, Promise<Actor>>();

/** The reads that draw one page all belong to one request, and share its look at the session. */
function actorOfCookie(c: Call): Promise<Actor> {
  const actor = signedIn.get(c.env.incoming) ?? readCookie(c);
  signedIn.set(c.env.incoming, actor);
  return actor;
}

/** Other schemes than Bearer are left to the proxy that asked for them. */
function findBearer(c: Call): RegExpExecArray | null {
  return /^Bearer(?: +(.*))?$/i.exec(c.req.header('authorization') ?? '');
}

/** As `identify`, where a cookie counts for nothing. */
export async function identifyByToken(c: Call): Promise<void> {
  const token = findBearer(c)?.[1];
  if (!token) throw new Problem('unauthenticated', 'Send a token as "Authorization: Bearer".');
  c.set('actor', await actorOfToken(c, token));
}

/** Sets `actor`, or throws. */
export async function identify(c: Call): Promise<void> {
  const bearer = findBearer(c);
  c.set('actor', await (bearer ? actorOfToken(c, bearer[1] ?? '') : actorOfCookie(c)));
  if (!bearer && isWrite(c) && isCrossSite(c.env.incoming.headers, c.var.ctx.url)) {
    throw new Problem(
      'forbidden',
      `A signed-in change must come from Nixie’s own pages, at ${c.var.ctx.url}.`,
    );
  }
}

/** Replaces the cookie of a caller who is signed in. A token is never traded for one. */
export async function renewSession(c: Call, session: Session): Promise<void> {
  const { ctx, actor } = c.var;
  if (actor.kind !== 'user' || actor.token) return;
  const maxAge = SESSION_SECONDS;
  const value = await encode({ token: session, secret: sessionSecret(ctx.secret), maxAge });
  setCookie(c, cookieName(ctx, 'session-token'), value, { ...cookieOptions(ctx.url), maxAge });
}

/** Goes before every route. By the time it sees a refusal, the service has rolled back. */
export async function auditRefusals(c: Call, next: Next): Promise<void> {
  await next();
  const actor = c.get('actor') as Actor | undefined;
  // Other reads are left out: a page that is open in a browser repeats them by itself.
  const isAction = isWrite(c) || /\/(body|export)$/.test(c.req.path);
  if (actor && isAction && c.error instanceof Problem && c.error.code === 'forbidden') {
    const { method, path } = c.req;
    await recordRefusal(c.var.ctx, actor, { method, path, problem: c.error });
  }
}
