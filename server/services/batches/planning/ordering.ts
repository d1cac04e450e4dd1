import { sql } from 'drizzle-orm';
import type { BatchRow } from '@/db/schema';
import {
  judgeOrder,
  startOfKey,
  type KeyedItem,
  type KeyProgress,
} from '@/domain/batches/event-order';
import type { Locked } from '../../destinations/lock';
import { eventOrder, replayOfKey, settleItems, type Settled } from '../../lifecycle/holders/items';
import { ITEMS_PER_STEP, type Pass, type Step } from '../../lifecycle/holders/job';
import { releaseItems } from '../../lifecycle/state';
import { idsOf } from '../../platform/bulk';
import { ORDER_WARNINGS, readMarks, storeMarks, type Marked } from './marks';
import type { PlanState } from './plan';

const ROWS_PER_STEP = 2 * ITEMS_PER_STEP;

type Row = { [Name in keyof KeyedItem]: KeyedItem[Name] } & {
  id: number;
  key: string;
  warnings: string | null;
};

/** The last dead letter that a walk has been through. */
type Place = Pick<Row, 'key' | 'at' | 'id'>;

/** On the way there, with what has been learnt of that one's key. */
type Forward = Place & { progress: KeyProgress };

/** On the way back, with the time of that key's latest resolved event. */
interface Backward {
  back: (Place & { resolvedAt: string | null }) | null;
}

/**
 * The destination's next dead letters that share a key with the batch, in the order of their events or against it.
 * Statistics take a new batch to have one item, so this goes key by key, through indexes.
 */
function readRows(
  { tx }: Locked,
  batch: BatchRow,
  after: Place | null,
  direction: 'asc' | 'desc',
): Promise<Row[]> {
  const [beyond, edge] = direction === 'asc' ? ['>', '-infinity'] : ['<', 'infinity'];
  const { key = '', at = edge, id = 0 } = after ?? {};
  const ofItem = sql`batch_items where (batch_id, dead_letter_id) = (${batch.id}, d.id)`;
  return tx.execute<Row>(sql`
    with recursive keys (key) as (
      select ${key}::text
      union all select (
        select ordering_key from batch_items
        where (batch_id, ordering_key) > (${batch.id}, keys.key) and batch_id <= ${batch.id} and ordering_key is not null
        order by batch_id, ordering_key limit 1)
      from keys where key is not null)
    select key, d.id::float8, d.at::text, d.state,
      (select outcome from ${ofItem}) as outcome, (select warnings from ${ofItem}) as warnings,
      other.id::float8 as "otherReplay"
    from keys, lateral (select ${replayOfKey(batch.destination, sql`keys.key`)} as id offset 0) other, lateral (
      select id, case when resolution = 'given_back' then 'discarded' else state end as state,
        ${eventOrder('d')} as at from dead_letters d
      where destination = ${batch.destination} and ordering_key = keys.key and (${eventOrder('d')}, id) ${sql.raw(beyond)} (
        case when keys.key = ${key} then ${at}::timestamptz else ${edge}::timestamptz end, ${id})
      order by at ${sql.raw(direction)}, id ${sql.raw(direction)} limit ${ROWS_PER_STEP}) d
    limit ${ROWS_PER_STEP}`);
}

const walkForward: Step<unknown, PlanState> = async (locked, run) => {
  let cursor = run.cursor as Forward | null;
  const { counts } = run.state.plan;
  const rows = await readRows(locked, run.batch, cursor, 'asc');
  const skips: Settled[] = [];
  const marked: Marked[] = [];
  for (const { key, id, warnings, ...item } of rows) {
    const progress = cursor?.key === key ? cursor.progress : startOfKey();
    const earlyBefore = counts.earlier_event;
    const detail = judgeOrder(progress, item, counts);
    if (detail) skips.push({ id, outcome: 'skipped', detail });
    const marks = counts.earlier_event === earlyBefore ? [] : ['earlier_event'];
    const others = readMarks(warnings).filter(
      (kind) => !ORDER_WARNINGS.some((own) => own === kind),
    );
    marked.push({ id, warnings, marks: [...others, ...marks] });
    cursor = { key, at: item.at, id, progress };
  }
  await settleItems(locked, run.batch.id, skips);
  await releaseItems(locked, idsOf(skips), run.batch.id);
  await storeMarks(locked, run.batch.id, marked);
  run.cursor = cursor;
  run.seen += rows.filter(({ outcome }) => outcome !== null).length;
  return rows.length < ROWS_PER_STEP;
};

/** A resolved event may follow any number of others, so those are marked in steps, from the end. */
const walkBack: Step<unknown, PlanState> = async (locked, run) => {
  let { back } = run.cursor as Backward;
  const rows = await readRows(locked, run.batch, back, 'desc');
  const marked: Marked[] = [];
  for (const { key, id, at, state, outcome, warnings } of rows) {
    let resolvedAt = back?.key === key ? back.resolvedAt : null;
    if (outcome !== 'waiting' && state === 'resolved') resolvedAt ??= at;
    if (outcome === 'waiting' && (resolvedAt ?? at) !== at)
      marked.push({ id, warnings, marks: [...readMarks(warnings), 'newer_event'] });
    back = { key, at, id, resolvedAt };
  }
  await storeMarks(locked, run.batch.id, marked);
  run.cursor = { back } satisfies Backward;
  return rows.length < ROWS_PER_STEP;
};

/** Skips the items that would overtake an earlier event of their key or race another replay of it, and marks those that go out of order. */
export const ORDER: Pass<unknown, PlanState> = {
  name: 'order',
  appliesTo: ({ batch }) => batch.action === 'replay',
  async step(locked, run) {
    const cursor = run.cursor as Forward | Backward | null;
    if (cursor && 'back' in cursor) return walkBack(locked, run);
    if (!(await walkForward(locked, run))) return false;
    if (!run.state.plan.counts.newer_event) return true;
    run.cursor = { back: null } satisfies Backward;
    return walkBack(locked, run);
  },
};
