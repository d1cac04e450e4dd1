import { and, eq, exists, gt, isNull, max, or, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { eventReveals, NOW, reveals, sessions } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { sharesReveals } from '@/domain/access/limits';
import type { Me } from '@/domain/access/replies';

type Reveals = typeof reveals | typeof eventReveals;

/** A reveal ends early with its session. */
function liveFor(db: Queryable, table: Reveals, person: string): SQL | undefined {
  const { userId, sessionId, expiresAt } = table;
  const session = db.select({ id: sessions.id }).from(sessions).where(eq(sessions.id, sessionId));
  return and(
    eq(userId, person),
    gt(expiresAt, sql`(select ${NOW})`),
    or(isNull(sessionId), exists(session)),
  );
}

/** When the actor's reveal of `subject` runs out; null if they have none. */
export async function findReveal(
  db: Queryable,
  actor: Actor,
  table: Reveals,
  subject: SQL,
): Promise<Date | null> {
  if (!sharesReveals(actor)) return null;
  const [reveal] = await db
    .select({ until: max(table.expiresAt) })
    .from(table)
    .where(and(subject, liveFor(db, table, actor.id)));
  return reveal?.until ?? null;
}

export async function listReveals(db: Queryable, userId: string): Promise<Me['reveals']> {
  const kinds = [
    ['dead_letter', reveals, reveals.deadLetterId],
    ['event', eventReveals, eventReveals.eventKey],
  ] as const;
  const found: Me['reveals'] = [];
  for (const [of, table, id] of kinds) {
    const endsInMs = sql`ceil(1000 * extract(epoch from max(${table.expiresAt}) - ${NOW}))`;
    const rows = await db
      .select({ id, endsInMs: endsInMs.mapWith(Number) })
      .from(table)
      .where(liveFor(db, table, userId))
      .groupBy(id)
      .orderBy(id);
    found.push(...rows.map((row) => ({ of, ...row, id: String(row.id) })));
  }
  return found;
}
