import { and, eq, ne, sql, type SQL } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { collectorQueues, collectors, NOW } from '@/db/schema';
import { readsMany } from '@/domain/brokers/queue-choice';
import type { Json } from '@/domain/common/json-value';
import type { CollectedPage } from '@/server/connectors/broker';
import { renewLease, type Lease } from './lease';

type Table = typeof collectors | typeof collectorQueues;

/**
 * What was missed is not counted for a page that is stored a second time, nor when a collector starts
 * over: a job that is gone by then may well have been collected.
 */
function isNews(table: Table, cursor: Json): SQL {
  return sql`coalesce(${ne(table.cursor, cursor)}, ${table.collectedCount} = 0)`;
}

/** Stores the cursor with its page's counts. One of many queues has its own, and adds to its collector's counts. */
export async function saveProgress(
  tx: Transaction,
  lease: Lease,
  { cursor, missed }: Pick<CollectedPage, 'cursor' | 'missed'>,
  count: number,
): Promise<void> {
  const add = (table: Table, isNew: SQL): Record<string, SQL> => ({
    collectedCount: sql`${table.collectedCount} + ${count}`,
    ...(count > 0 && { lastMessageAt: NOW }),
    ...(missed && {
      missedCount: sql`${table.missedCount} + case when ${isNew} then ${missed.count}::int else 0 end`,
      hasMissedMore: sql`${table.hasMissedMore} or (${isNew} and ${!missed.isExact})`,
    }),
  });
  const { slug, queue } = lease.collector;
  if (!readsMany(lease.collector))
    return renewLease(tx, lease, { cursor, ...add(collectors, isNews(collectors, cursor)) });

  const isIt = and(eq(collectorQueues.collector, slug), eq(collectorQueues.name, queue));
  const isNew = isNews(collectorQueues, cursor);
  const isNewThere = sql`exists (select from ${collectorQueues} where ${isIt} and ${isNew})`;
  await renewLease(tx, lease, add(collectors, isNewThere));
  await tx
    .update(collectorQueues)
    .set({ cursor, ...add(collectorQueues, isNew) })
    .where(isIt);
}
