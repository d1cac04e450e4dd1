import { and, eq, isNull, not, sql } from 'drizzle-orm';
import { destinations, NOW, tokens, users } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { SSO_TOKEN_DAYS } from '@/domain/access/sso';
import { Problem } from '@/domain/common/problem';
import { perContext, type Context } from '../../platform/context';
import { sha256 } from '../../platform/hash';
import { createSharedRead } from '../../platform/shared-read';
import { toUserActor, USER_COLUMNS } from '../people/select';
import { IS_EXPIRED } from './select';

/** A busy token would otherwise cost a write, and a lock on its row, for every request. */
const USE_IS_STALE = sql<boolean>`coalesce(${tokens.lastUsedAt} <= ${NOW} - interval '1 minute', true)`;
/** Someone whom the provider has let go never signs in again, which is the only sign of it. */
const SSO_IS_STALE = sql<boolean>`${users.ssoSubject} is not null and ${users.lastSignInAt} <= ${NOW} - ${SSO_TOKEN_DAYS} * interval '1 day'`;

/** So that Drizzle builds it once. Nothing is prepared on the server. */
const queryOf = perContext((ctx) =>
  ctx.db
    .select({
      token: tokens,
      user: USER_COLUMNS,
      team: destinations.team,
      useIsStale: USE_IS_STALE,
      ssoIsStale: SSO_IS_STALE,
    })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .leftJoin(destinations, eq(destinations.slug, tokens.destination))
    .where(
      and(eq(tokens.sha256, sql.placeholder('hash')), isNull(tokens.revokedAt), not(IS_EXPIRED)),
    )
    .prepare('token'),
);

async function readToken(ctx: Context, secret: string): Promise<Actor | null> {
  const [found] = await queryOf(ctx).execute({ hash: sha256(secret) });
  if (!found) return null;
  const { id, name, scopes, destination, access, destinations: reach } = found.token;
  if (!scopes && found.user.disabledAt) return null;
  if (!scopes && found.ssoIsStale) {
    throw new Problem(
      'unauthenticated',
      `This token’s person has not signed in for ${SSO_TOKEN_DAYS} days. It works again once they do, at ${ctx.url}.`,
    );
  }

  if (found.useIsStale) {
    await ctx.db
      .update(tokens)
      .set({ lastUsedAt: NOW })
      .where(and(eq(tokens.id, id), USE_IS_STALE));
  }
  const person = toUserActor(found.user);
  if (!scopes) return { ...person, token: { id, name, access, destinations: reach } };
  const isActive = !found.user.disabledAt && !found.ssoIsStale;
  const replays = scopes.includes('replay') && isActive && can(person, 'operate', found.team);
  return { kind: 'service', id, name, scopes, destination, ...(replays && { maker: person }) };
}

const readerOf = perContext((ctx) => createSharedRead((secret) => readToken(ctx, secret)));

/**
 * Null for a token that is unknown, revoked or expired, or whose person is disabled. A service token
 * depends on who made it only to replay: an application must go on reporting after they have left.
 */
export function identifyToken(ctx: Context, secret: string): Promise<Actor | null> {
  return readerOf(ctx)(secret);
}
