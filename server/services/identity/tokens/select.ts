import { desc, eq, getTableColumns, sql, type SQL } from 'drizzle-orm';
import type { Queryable, Transaction } from '@/db/database';
import { destinations, NOW, tokens, users } from '@/db/schema';
import { can, type UserActor } from '@/domain/access/abilities';
import type { Token } from '@/domain/access/replies';
import type { AuditEntry } from '../../audit/record';
import { inTeamsWith } from '../../platform/team-scope';

export const IS_EXPIRED = sql<boolean>`coalesce(${tokens.expiresAt} <= ${NOW}, false)`;

export type TokenRow = typeof tokens.$inferSelect &
  Pick<Token, 'user' | 'expired'> & {
    /** The team of the destination that it is tied to. */
    team: string | null;
  };

/** Newest first. */
export function selectTokens(
  db: Queryable,
  where: SQL | undefined,
  limit: number,
): Promise<TokenRow[]> {
  return db
    .select({
      ...getTableColumns(tokens),
      user: {
        id: users.id,
        email: users.email,
        name: users.name,
        disabled: sql<boolean>`${users.disabledAt} is not null`,
      },
      expired: IS_EXPIRED,
      team: destinations.team,
    })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .leftJoin(destinations, eq(destinations.slug, tokens.destination))
    .where(where)
    .orderBy(desc(tokens.createdAt), desc(tokens.id))
    .limit(limit);
}

/** One's own personal tokens, and the service tokens of one's destinations; or, for an admin, all. */
export function managedBy(actor: UserActor): SQL | undefined {
  if (can(actor, 'configure', null)) return undefined;
  const own = sql`${tokens.userId} = ${actor.id} and ${tokens.scopes} is null`;
  return sql`(${own} or ${inTeamsWith(actor, 'configure', destinations.team)})`;
}

/** Making and revoking one person's tokens take turns, so that none slips past its parent's end. */
export async function lockTokensOf(tx: Transaction, userId: string): Promise<void> {
  await tx.select({ id: users.id }).from(users).where(eq(users.id, userId)).for('no key update');
}

export function toToken(row: TokenRow): Token {
  const { id, name, hint, user, scopes, destination, parentId, expired } = row;
  return {
    id,
    name,
    hint,
    kind: scopes ? 'service' : 'personal',
    user,
    scopes,
    destination,
    access: scopes ? null : row.access,
    destinations: row.destinations,
    parentId,
    expiresAt: row.expiresAt?.toISOString() ?? null,
    expired,
    lastUsedAt: row.lastUsedAt?.toISOString() ?? null,
    createdAt: row.createdAt.toISOString(),
  };
}

export function toAuditSubject(row: TokenRow): Omit<AuditEntry, 'action'> {
  const { id, name, kind, user, scopes, access, destinations: slugs, expiresAt } = toToken(row);
  const limits = {
    ...(access && access !== 'full' && { access }),
    ...(slugs && { destinations: slugs }),
  };
  return {
    team: row.team,
    destination: row.destination,
    details: { tokenId: id, name, kind, email: user.email, scopes, ...limits, expiresAt },
  };
}
