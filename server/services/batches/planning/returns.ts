import { sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import type { BatchPreview, ReturnTarget } from '@/domain/batches/replies';
import { BROKER_KINDS, type CollectorKind } from '@/domain/brokers/registry';
import { restoreWithheld } from '@/domain/masking/withhold';
import type { Header } from '@/domain/payloads/header';
import { waitingItems } from '../../lifecycle/holders/items';
import { HEADER_SAMPLE, summariseHeaders } from './preview-headers';

const WITH_COLLECTOR = sql`join collected_from f on f.dead_letter_id = d.id join collectors c on c.slug = f.collector`;

/** Adds some of a give-back's items to the counts of the queues that they would go to. */
export async function countTargets(
  tx: Transaction,
  batchId: number,
  ids: number[],
  earlier: ReturnTarget[] = [],
): Promise<ReturnTarget[]> {
  const found = await tx.execute<{ [Name in keyof ReturnTarget]: ReturnTarget[Name] }>(sql`
    select f.collector, c.kind, f.url, f.queue, count(*)::int as count
    from ${waitingItems(batchId, ids)} ${WITH_COLLECTOR} group by 1, 2, 3, 4 order by 1, 4`);
  const targets = new Map<string, ReturnTarget>();
  for (const { collector, kind, url, queue, count } of [...earlier, ...found]) {
    const key = JSON.stringify([collector, url, queue]);
    targets.set(key, {
      collector,
      kind,
      url,
      queue,
      count: count + (targets.get(key)?.count ?? 0),
    });
  }
  return [...targets.values()];
}

/** What giving back would do with the first waiting items' headers. */
export async function previewReturnedHeaders(
  tx: Transaction,
  batchId: number,
): Promise<BatchPreview['headers']> {
  const rows = await tx.execute<{
    kind: CollectorKind;
    headers: string;
    sealed: string | null;
  }>(sql`
    select c.kind, e.headers, w.names as sealed
    from (select dead_letter_id as id from batch_items where batch_id = ${batchId} and outcome = 'waiting'
      order by dead_letter_id limit ${HEADER_SAMPLE}) i
      join dead_letters d on d.id = i.id join events e on e.key = d.event_key ${WITH_COLLECTOR}
      left join withheld_headers w on (w.dead_letter_id, w.collector) = (d.id, f.collector)
    order by d.id`);
  return summariseHeaders(
    rows.flatMap(({ kind, headers, sealed }) => {
      const standIns = (JSON.parse(sealed ?? '[]') as string[]).map((name): Header => [
        name,
        'kept',
      ]);
      const whole = restoreWithheld(JSON.parse(headers) as Header[], standIns);
      return BROKER_KINDS[kind].giveBack?.sortHeaders(whole) ?? [];
    }),
  );
}
