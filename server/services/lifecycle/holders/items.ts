import { count, sql, type SQL } from 'drizzle-orm';
import type { Queryable, Transaction } from '@/db/database';
import { batchItems, deadLetters, type BatchRow } from '@/db/schema';
import type { ItemOutcome } from '@/domain/batches/batch';
import { groupBy } from '@/domain/common/group-by';
import type { Locked } from '../../destinations/lock';
import { idsOf, isAnyOf } from '../../platform/bulk';

/** An event with no time of its own is placed by its first attempt. */
export function eventOrder(table: 'd' | 'earlier' | 'dead_letters'): SQL {
  return sql.raw(`coalesce(${table}.event_time, ${table}.first_attempt_at)`);
}

/** Adds the rows of `dead_letters` that match to a batch, as they are now. */
export async function freezeItems(tx: Transaction, batch: BatchRow, which: SQL): Promise<void> {
  const order =
    batch.action === 'replay' ? sql`${eventOrder('dead_letters')}, ordering_key` : sql`null, null`;
  await tx.execute(sql`
    insert into batch_items (batch_id, dead_letter_id, revision, attempt_count, event_at, ordering_key)
    select ${batch.id}, id, revision, attempt_count, ${order} from ${deadLetters} where ${which}`);
}

/** Some of a batch's items, as `i`, with their dead letters as `d`. The limits keep each a lookup by key. */
export function someItems(batchId: number, ids: number[]): SQL {
  return sql`unnest(${`{${ids.join()}}`}::bigint[]) wanted (id)
    cross join lateral (select * from batch_items where (batch_id, dead_letter_id) = (${batchId}, wanted.id) limit 1) i
    cross join lateral (select * from dead_letters where id = wanted.id limit 1) d`;
}

/** Those of them that are still to be acted on. */
export function waitingItems(batchId: number, ids: number[]): SQL {
  return sql`${someItems(batchId, ids)} join (select) waits on i.outcome = 'waiting'`;
}

/** The condition that a row of `batch_items` is among these. */
export function isItemIn(batchId: number, ids: number[]): SQL {
  return sql`i.batch_id = ${batchId} and ${isAnyOf(sql`i.dead_letter_id`, ids)}`;
}

const HAS_NOT_ENDED = sql`outcome in ('waiting', 'unconfirmed')`;

/** The batch item `i` is the parent, in a flow, of one that has yet to end. */
export const AWAITS_CHILD = sql`((select dead_letter_id from batch_items
  where (batch_id, parent_id) = (i.batch_id, i.dead_letter_id) and ${HAS_NOT_ENDED} limit 1) is not null)`;

/** The batch item `i` cannot be sent before another: an earlier event of its key, or its child. */
export const MUST_WAIT = sql`(${AWAITS_CHILD} or (i.ordering_key is not null and (
  select dead_letter_id from batch_items
  where (batch_id, ordering_key) = (i.batch_id, i.ordering_key)
    and (event_at, dead_letter_id) < (i.event_at, i.dead_letter_id) and ${HAS_NOT_ENDED}
  order by event_at desc, dead_letter_id desc limit 1) is not null))`;

/**
 * The id of a submitted replay at this destination that has yet to end an event with this ordering key, or
 * null. One that was stopped may still have a send on the wire.
 */
export function replayOfKey(slug: string, key: SQL): SQL {
  return sql`(
    select replay from unnest(array(
      select id from batches
      where status in ('awaiting_approval', 'running', 'paused', 'stopping', 'cancelled', 'voided') and destination = ${slug}
        and action = 'replay' and submitted_at is not null and waiting + unconfirmed > 0)) replay
    where (select dead_letter_id from batch_items where (batch_id, ordering_key) = (replay, ${key}) and ${HAS_NOT_ENDED}
      order by event_at desc, dead_letter_id desc limit 1) is not null
    limit 1)`;
}

/** The condition that one of the batch's items is to be acted on, or was when the batch started. */
export function isPlanned({ id, startedAt }: BatchRow): SQL {
  const began = startedAt?.toISOString() ?? 'infinity';
  return sql`batch_id = ${id} and (outcome <> 'skipped' or settled_at > ${began}::timestamptz)`;
}

export async function countPlanned(db: Queryable, batch: BatchRow): Promise<number> {
  if (batch.startedAt === null) return batch.waiting;
  const [row] = await db.select({ total: count() }).from(batchItems).where(isPlanned(batch));
  return row?.total ?? 0;
}

export interface Settled {
  id: number;
  outcome: ItemOutcome;
  detail?: string | null;
}

/** A retry that is refused says nothing of an earlier try that got no answer. */
export async function keepUnknownOutcomes(
  { tx }: Locked,
  batchId: number,
  ids: number[],
): Promise<void> {
  if (ids.length === 0) return;
  await tx.execute(sql`
    update batch_items i set outcome = 'unknown', detail = concat_ws(', ', detail, 'after a try that got no answer')
    where ${isItemIn(batchId, ids)} and outcome = 'failed' and (
      select true from dead_letters d join attempts a using (event_key, destination)
      where d.id = i.dead_letter_id and a.batch_id = i.batch_id and a.category = 'outcome_unknown' limit 1)`);
}

/** Stores how some of a batch's items ended. Most end alike, and take one statement. */
export async function settleItems(
  { tx, now }: Locked,
  batchId: number,
  items: Settled[],
): Promise<void> {
  for (const alike of groupBy(items, ({ outcome, detail }) => `${outcome} ${detail}`).values()) {
    const [{ outcome, detail = null }] = alike;
    await tx.execute(sql`
      update batch_items i set outcome = ${outcome}, detail = ${detail}, settled_at = ${now.toISOString()}
      where ${isItemIn(batchId, idsOf(alike))}`);
  }
}
