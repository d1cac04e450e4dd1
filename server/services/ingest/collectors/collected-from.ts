import { sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import type { CollectorRow } from '@/db/schema';
import { locateQueue } from '@/domain/brokers/place';
import { rowsTable } from '../../platform/bulk';

/** Notes in `collected_from` that these items' messages were just read from the collector's queue. */
export async function recordQueue(
  tx: Transaction,
  collector: CollectorRow,
  items: { id: number }[],
): Promise<void> {
  if (items.length === 0) return;
  await tx.execute(sql`
    insert into collected_from (dead_letter_id, collector, queue)
    select distinct r.id, ${collector.slug}::text, ${locateQueue(collector).queue}::text
    from ${rowsTable(items, { id: 'bigint' })}
    on conflict (dead_letter_id) do update set collector = excluded.collector, queue = excluded.queue`);
}
