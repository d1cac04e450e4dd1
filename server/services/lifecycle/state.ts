import { sql, type SQL } from 'drizzle-orm';
import type { DeadLetterRow } from '@/db/schema';
import type { StopReason } from '@/domain/causes/category';
import { MAX_ATTEMPT_COUNT } from '@/domain/common/limits';
import { UNFINISHED_STATES, type Resolution, type State } from '@/domain/events/dead-letter';
import type { Locked } from '../destinations/lock';
import { idsOf, isAnyOf, rowsTable } from '../platform/bulk';

/*
 * Every change of a dead letter's state is made here. A change leaves alone any item that is not in a
 * state that it starts from.
 */

const CHANGES = {
  hold: { from: ['open'], to: 'held' },
  awaitConfirmation: { from: ['held'], to: 'unconfirmed' },
  release: { from: ['held', 'unconfirmed'], to: 'open' },
  discard: { from: ['held'], to: 'discarded' },
  // Word that it was processed can come at any time, and outranks any other ending.
  resolve: { from: ['open', 'held', 'unconfirmed', 'discarded', 'resolved'], to: 'resolved' },
  reopen: { from: ['resolved', 'discarded'], to: 'open' },
} satisfies Record<string, { from: State[]; to: State }>;

/** Of a dead letter, or of a row that counts some. */
export const IS_UNFINISHED: SQL = sql`state in ${[...UNFINISHED_STATES]}`.inlineParams();

interface Details {
  /** Further assignments, which may read the item as `d`. */
  set?: SQL;
  /** A table `r` with a row for each item's `id`. */
  each?: SQL;
  /** Only items that this batch holds. */
  heldBy?: number;
}

async function change(
  { tx }: Locked,
  name: keyof typeof CHANGES,
  ids: number[],
  { set, each, heldBy }: Details = {},
): Promise<void> {
  if (ids.length === 0) return;
  const { from, to } = CHANGES[name];
  const isHeld = heldBy === undefined ? sql`true` : sql`d.batch_id = ${heldBy}`;
  // `is true` keeps the planner from the indexes on state, whose statistics any batch makes stale.
  await tx.execute(sql`
    update dead_letters d set state = ${to}${set && sql`, ${set}`}
    ${each ? sql`from ${each} where d.id = r.id` : sql`where ${isAnyOf(sql`d.id`, ids)}`}
      and (d.state in ${from} and ${isHeld}) is true`);
}

export function holdItems(locked: Locked, ids: number[], batchId: number): Promise<void> {
  return change(locked, 'hold', ids, { set: sql`batch_id = ${batchId}` });
}

export function awaitConfirmation(locked: Locked, ids: number[]): Promise<void> {
  return change(locked, 'awaitConfirmation', ids);
}

/** A batch lets go of items. Without a `stopReason` each keeps the one that it has. */
export function releaseItems(
  locked: Locked,
  ids: number[],
  batchId: number,
  stopReason?: StopReason,
): Promise<void> {
  const set = sql`batch_id = null, stop_reason = coalesce(${stopReason ?? null}, d.stop_reason)`;
  return change(locked, 'release', ids, { set, heldBy: batchId });
}

export function discardItems(locked: Locked, ids: number[]): Promise<void> {
  const set = sql`batch_id = null, closed_at = ${locked.now.toISOString()}`;
  return change(locked, 'discard', ids, { set });
}

export interface Resolving {
  id: number;
  resolution: Resolution;
  /** Now, unless it is given. */
  closedAt?: Date | null;
  /** When the send that resolves it began, if its totals do not have that send yet. This saves a write. */
  succeededAt?: Date;
}

export function resolveItems(locked: Locked, items: Resolving[]): Promise<void> {
  return change(locked, 'resolve', idsOf(items), {
    each: rowsTable(items, {
      id: 'bigint',
      resolution: 'text',
      closedAt: 'timestamptz',
      succeededAt: 'timestamptz',
    }),
    set: sql`batch_id = null, resolution = r.resolution, closed_at = coalesce(r.closed_at, ${locked.now.toISOString()}),
      attempt_count = least(d.attempt_count::bigint + (r.succeeded_at is not null)::int, ${MAX_ATTEMPT_COUNT}),
      first_attempt_at = least(d.first_attempt_at, r.succeeded_at),
      last_attempt_at = greatest(d.last_attempt_at, r.succeeded_at),
      last_send_at = coalesce(r.succeeded_at, d.last_send_at)`,
  });
}

/** It has failed again, or a person has restored it or will send it again. */
export function reopenItems(locked: Locked, ids: number[]): Promise<void> {
  return change(locked, 'reopen', ids, { set: sql`resolution = null, closed_at = null` });
}

/** Makes a row in memory what `reopenItems` will make it, for the steps that come before that write. */
export function markReopened(item: DeadLetterRow): void {
  Object.assign(item, { state: CHANGES.reopen.to, resolution: null, closedAt: null });
}

export function describeState({ state, batchId }: DeadLetterRow): string {
  if (batchId !== null) return `Batch ${batchId} holds this dead letter.`;
  return state === 'discarded'
    ? 'This dead letter is discarded. Restore it first.'
    : `This dead letter is ${state}.`;
}
