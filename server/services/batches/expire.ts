import { and, inArray, lte } from 'drizzle-orm';
import { batches, NOW, type BatchRow } from '@/db/schema';
import { SYSTEM } from '@/domain/access';
import type { Context } from '../context';
import { lockDestination } from '../destinations/lock';
import { stopBatch } from './end';
import { loadBatch } from './row';

const WHY: Partial<Record<BatchRow['status'], string>> = {
  draft: 'It was not submitted within an hour.',
  awaiting_approval: 'It was not approved within 3 days.',
  paused: 'It stayed paused for 7 days.',
};

/** Ends the batches that have waited past their deadline, and frees their unsent items. */
export async function expireBatches(ctx: Context): Promise<void> {
  const due = await ctx.db
    .select({ id: batches.id, destination: batches.destination })
    .from(batches)
    .where(
      and(
        inArray(batches.status, ['draft', 'awaiting_approval', 'paused']),
        lte(batches.expiresAt, NOW),
      ),
    );
  for (const { id, destination } of due) {
    await ctx.db.transaction(async (tx) => {
      const locked = await lockDestination(tx, destination);
      const batch = await loadBatch(tx, id);
      if (batch.expiresAt === null || batch.expiresAt > locked.now) return;
      await stopBatch(locked, batch, {
        status: 'expired',
        actor: SYSTEM,
        reason: WHY[batch.status] ?? null,
      });
    });
  }
}
