import { sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import type { CollectorRow } from '@/db/schema';
import { removesMessages } from '@/domain/brokers/effect';
import { locateQueue } from '@/domain/brokers/place';
import { rowsTable } from '../../platform/bulk';

/** Notes in `collected_from` that these items' messages were just read from the collector's queue. */
export async function recordQueue(
  tx: Transaction,
  collector: CollectorRow,
  items: { id: number; isNew: boolean }[],
): Promise<void> {
  if (items.length === 0) return;
  await tx.execute(sql`
    insert into collected_from (dead_letter_id, collector, queue, url, is_removed)
    select r.id, ${collector.slug}::text, ${locateQueue(collector).queue}::text,
      case when bool_or(r.is_new) then ${collector.url}::text end, ${removesMessages(collector)}::boolean
    from ${rowsTable(items, { id: 'bigint', isNew: 'boolean' })} group by r.id
    on conflict (dead_letter_id) do update set collector = excluded.collector, queue = excluded.queue,
      url = case when collected_from.url is not null then ${collector.url}::text end, is_removed = excluded.is_removed`);
}
