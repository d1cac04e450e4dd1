import { and, eq, lte, sql } from 'drizzle-orm';
import { deliveries, NOW, type DeliveryRow } from '@/db/schema';
import type { Context } from '../context';
import { lockDestination, type Locked } from '../destinations/lock';

const MOST_AT_ONCE = 1000;

/** Hands deliveries that have outstayed a state to `handle`, under their lock. True when more may remain. */
export async function takeOverdue(
  ctx: Context,
  state: 'sending' | 'unconfirmed',
  handle: (locked: Locked, overdue: DeliveryRow[]) => Promise<void>,
): Promise<boolean> {
  const isOverdue = and(eq(deliveries.state, state), lte(deliveries.dueAt, sql`(select ${NOW})`));
  // In order, so that an index finds them without reading all that wait.
  const oldest = ctx.db
    .select({ slug: deliveries.destination })
    .from(deliveries)
    .where(isOverdue)
    .orderBy(deliveries.dueAt)
    .limit(MOST_AT_ONCE);
  const due = await ctx.db.selectDistinct().from(oldest.as('oldest'));
  for (const { slug } of due) {
    await ctx.db.transaction(async (tx) => {
      const locked = await lockDestination(tx, slug);
      await handle(
        locked,
        await tx
          .select()
          .from(deliveries)
          .where(and(isOverdue, eq(deliveries.destination, slug)))
          .orderBy(deliveries.dueAt)
          .limit(MOST_AT_ONCE),
      );
    });
  }
  return due.length > 0;
}
