import { and, eq, lte, sql } from 'drizzle-orm';
import { deliveries, NOW } from '@/db/schema';
import type { SendResult } from '@/server/connectors/connector';
import type { Context } from '../context';
import { lockDestination } from '../destinations/lock';
import { settleUnderLock } from './settle';

const LOST: SendResult = {
  kind: 'failed',
  category: 'outcome_unknown',
  message: 'Nixie stopped or lost its database before it could record the result of this attempt.',
  durationMs: 0,
};

/** A claim that outlived its deadline may or may not have been sent: it becomes an unknown outcome. */
export async function rescueClaims(ctx: Context): Promise<void> {
  const isLost = and(eq(deliveries.state, 'sending'), lte(deliveries.dueAt, sql`(select ${NOW})`));
  const due = await ctx.db
    .selectDistinct({ slug: deliveries.destination })
    .from(deliveries)
    .where(isLost);
  for (const { slug } of due) {
    await ctx.db.transaction(async (tx) => {
      const locked = await lockDestination(tx, slug);
      const lost = await tx
        .select()
        .from(deliveries)
        .where(and(isLost, eq(deliveries.destination, slug)));
      await settleUnderLock(
        ctx,
        locked,
        lost.map((delivery) => ({ delivery, result: LOST })),
      );
    });
  }
}
