import { sql } from 'drizzle-orm';
import type { BatchRow } from '@/db/schema';
import {
  judgeOrder,
  startOfKey,
  type KeyedItem,
  type KeyProgress,
} from '@/domain/batches/event-order';
import type { Locked } from '../../destinations/lock';
import { eventOrder, settleItems, type Settled } from '../../lifecycle/holders/items';
import { ITEMS_PER_STEP, type Pass } from '../../lifecycle/holders/job';
import { releaseItems } from '../../lifecycle/state';
import { idsOf } from '../../platform/bulk';
import type { PlanState } from './plan';

const ROWS_PER_STEP = 2 * ITEMS_PER_STEP;

type Row = { [Name in keyof KeyedItem]: KeyedItem[Name] } & { id: number; key: string };

/** The last dead letter that the pass has been through, with what it has learnt of that one's key. */
type Cursor = Pick<Row, 'key' | 'at' | 'id'> & { progress: KeyProgress };

/**
 * The destination's next dead letters that share a key with the batch, in the order of their events.
 * Statistics take a new batch to have one item, so this goes key by key, through indexes.
 */
function readRows({ tx }: Locked, batch: BatchRow, after: Cursor | null): Promise<Row[]> {
  const { key = '', at = '-infinity', id = 0 } = after ?? {};
  return tx.execute<Row>(sql`
    with recursive keys (key) as (
      select ${key}::text
      union all select (
        select ordering_key from batch_items
        where (batch_id, ordering_key) > (${batch.id}, keys.key) and batch_id <= ${batch.id} and ordering_key is not null
        order by batch_id, ordering_key limit 1)
      from keys where key is not null)
    select key, d.id::float8, d.at::text, d.state,
      (select outcome from batch_items where (batch_id, dead_letter_id) = (${batch.id}, d.id)) as outcome,
      (select id::float8 from batches where id = d.batch_id and id <> ${batch.id} and action = 'replay') as "otherReplay"
    from keys, lateral (
      select id, case when resolution = 'given_back' then 'discarded' else state end as state,
        batch_id, ${eventOrder('d')} as at from dead_letters d
      where destination = ${batch.destination} and ordering_key = keys.key and (${eventOrder('d')}, id) > (
        case when keys.key = ${key} then ${at}::timestamptz else '-infinity' end, ${id})
      order by at, id limit ${ROWS_PER_STEP}) d
    limit ${ROWS_PER_STEP}`);
}

/** Skips the items that would overtake an earlier event of their key, and counts those that go out of order. */
export const ORDER: Pass<unknown, PlanState> = {
  name: 'order',
  appliesTo: ({ batch }) => batch.action === 'replay',
  async step(locked, run) {
    let cursor = run.cursor as Cursor | null;
    const rows = await readRows(locked, run.batch, cursor);
    const skips: Settled[] = [];
    for (const { key, id, ...item } of rows) {
      const progress = cursor?.key === key ? cursor.progress : startOfKey();
      const detail = judgeOrder(progress, item, run.state.plan.counts);
      if (detail) skips.push({ id, outcome: 'skipped', detail });
      cursor = { key, at: item.at, id, progress };
    }
    await settleItems(locked, run.batch.id, skips);
    await releaseItems(locked, idsOf(skips), run.batch.id);
    run.cursor = cursor;
    run.seen += rows.filter(({ outcome }) => outcome !== null).length;
    return rows.length < ROWS_PER_STEP;
  },
};
