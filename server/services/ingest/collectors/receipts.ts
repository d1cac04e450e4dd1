import { createHash } from 'node:crypto';
import { and, eq, gt, lt, sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { collectorReceipts, NOW, unstampedReplays, type CollectorRow } from '@/db/schema';
import { readsMany } from '@/domain/brokers/queue-choice';
import { idsOf, isAnyOf, rowsTable } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import type { Identified } from './identify';
import { pruneMarks } from './marks';

/** After this a redelivery is stored again: a duplicate is better than a twin taken for one. */
const RECEIPTS_SINCE = sql`${NOW} - interval '1 hour'`;
/** SQS keeps a message for 14 days at most in its queue, and as long again as a dead letter. */
const REPLAYS_SINCE = sql`${NOW} - interval '30 days'`;

/** A receipt from one of a collector's queues excuses nothing in another. */
function digestOf(
  from: CollectorRow,
  { message: { id, origin, body }, report }: Identified,
): Buffer {
  return createHash('sha256')
    .update(readsMany(from) ? JSON.stringify(from.queue) : '')
    .update(JSON.stringify([id, origin, report.event.headers]))
    .update(body ?? '')
    .digest();
}

/**
 * Sorts out the messages that were stored by a process that did not live to remove them, and writes
 * receipts for the rest. A receipt excuses one message, so equal messages are never made one.
 */
export async function writeReceipts(
  tx: Transaction,
  from: CollectorRow,
  page: Identified[],
): Promise<{ fresh: Identified[]; receiptIds: number[] }> {
  const collector = from.slug;
  const digested = page.map((one) => ({ one, digest: digestOf(from, one) }));
  const repeated = digested.filter(({ one }) => one.message.redelivered);
  const unused = await tx
    .select()
    .from(collectorReceipts)
    .where(
      and(
        eq(collectorReceipts.collector, collector),
        sql`${collectorReceipts.digest} = any(array(select r.digest from ${rowsTable(repeated, { digest: 'bytea' })}))`,
        gt(collectorReceipts.createdAt, RECEIPTS_SINCE),
      ),
    );

  const used: typeof unused = [];
  const fresh = digested.filter(({ one, digest }) => {
    const index = unused.findIndex((receipt) => receipt.digest.equals(digest));
    if (!one.message.redelivered || index === -1) return true;
    used.push(...unused.splice(index, 1));
    return false;
  });
  const written = await tx.execute<{ id: number }>(sql`
    insert into collector_receipts (collector, digest)
    select ${collector}, digest from ${rowsTable(fresh, { digest: 'bytea' })} returning id::float8`);
  return {
    fresh: fresh.map(({ one }) => one),
    receiptIds: idsOf([...used, ...written]),
  };
}

export async function dropReceipts(ctx: Context, ids: number[]): Promise<void> {
  if (ids.length > 0)
    await ctx.db.delete(collectorReceipts).where(isAnyOf(collectorReceipts.id, ids));
}

export async function pruneReceipts(ctx: Context): Promise<void> {
  await ctx.db.delete(collectorReceipts).where(lt(collectorReceipts.createdAt, RECEIPTS_SINCE));
  await pruneMarks(ctx.db);
  await ctx.db.delete(unstampedReplays).where(lt(unstampedReplays.createdAt, REPLAYS_SINCE));
}
