import { and, eq, inArray } from 'drizzle-orm';
import type { Queryable, Transaction } from '@/db/database';
import { collectorQueues, type CollectorRow } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { isSameSource } from '@/domain/brokers/collector-address';
import { isSamePlace, locateQueue } from '@/domain/brokers/place';
import { describeRival, isMatched, readsMany } from '@/domain/brokers/queue-choice';
import { plural } from '@/domain/common/format';
import type { Json } from '@/domain/common/json-value';
import { Problem } from '@/domain/common/problem';
import { readClaims } from '../../ingest/queues/claims';
import { readQueueRows } from '../../ingest/queues/match';
import type { Context } from '../../platform/context';
import type { StoredSettings } from './settings';

function listNamed(settings: StoredSettings): string[] {
  return readsMany(settings) ? settings.queues : [locateQueue(settings).queue];
}

/**
 * Refuses a queue that another collector reads. Call it under `lockClaims`. Those that this one had
 * already are let be, so that two which an earlier version allowed can still be changed.
 */
export async function refuseSecondCollector(
  ctx: Context,
  tx: Transaction,
  actor: Actor,
  { before, after }: { before: StoredSettings | null; after: StoredSettings },
): Promise<void> {
  // A new key is no move, while naming no account any more may be one.
  const { account } = locateQueue(after);
  const stays =
    before &&
    isSamePlace(before, after, () => account !== null || locateQueue(before).account === null);
  const had = stays ? listNamed(before) : [];
  const { rivals } = await readClaims(ctx, tx, after);
  const [first, ...others] = listNamed(after).flatMap((queue) => {
    const rival = rivals.get(queue);
    return rival && !had.includes(queue) ? { queue, rival } : [];
  });
  if (!first) return;
  const { queue, rival } = first;
  const who = describeRival({ slug: can(actor, 'configure', rival.team) ? rival.slug : null });
  const more = others.length > 0 ? ` So it is with ${plural(others.length, 'more queue')}.` : '';
  const what = readsMany(after) ? queue : after.queue || 'this source';
  const hint =
    account === null || locateQueue(rival).account === null
      ? ' If they are in two accounts, give each collector its queue’s full URL.'
      : '';
  const message = `${who} already reads ${what}.${more}${hint}`;
  const field = readsMany(after) ? 'queues' : after.queue === '' ? 'url' : 'queue';
  throw new Problem('conflict', message, { errors: [{ field, message }] });
}

/** The cursor that each queue keeps under new settings. One that reads other messages now has none. */
export async function carryCursors(
  tx: Queryable,
  before: CollectorRow,
  after: StoredSettings,
): Promise<Map<string, Json>> {
  const isOneAndOne = !readsMany(before) && !readsMany(after);
  if (!isSameSource(before, isOneAndOne ? after : { ...after, queue: before.queue }))
    return new Map();
  if (!readsMany(before)) return new Map([[locateQueue(before).queue, before.cursor]]);
  const rows = await readQueueRows(tx, before.slug);
  return new Map(rows.map(({ name, cursor }) => [name, cursor]));
}

/** Gives a collector a row for each queue that it names, and keeps those that its pattern may still have. */
export async function writeQueueRows(
  tx: Transaction,
  after: StoredSettings,
  cursors = new Map<string, Json>(),
): Promise<void> {
  const { collector, name } = collectorQueues;
  const isOwn = eq(collector, after.slug);
  const rows = await readQueueRows(tx, after.slug);
  const isKept = (one: string): boolean =>
    cursors.has(one) && (after.queues.includes(one) || isMatched(after, one));
  const gone = rows.map((row) => row.name).filter((one) => !isKept(one));
  await tx.delete(collectorQueues).where(and(isOwn, inArray(name, gone)));
  await tx.update(collectorQueues).set({ lastError: null }).where(isOwn);

  // The queue that it read alone keeps its place under a pattern too.
  const carried =
    rows.length === 0 ? [...cursors.keys()].filter((one) => isMatched(after, one)) : [];
  const added = [...after.queues, ...carried];
  if (added.length === 0) return;
  await tx
    .insert(collectorQueues)
    .values(added.map((one) => ({ collector: after.slug, name: one, cursor: cursors.get(one) })))
    .onConflictDoUpdate({ target: [collector, name], set: { passedOver: null } });
}
