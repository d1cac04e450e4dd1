import { eq, sql } from 'drizzle-orm';
import { impacts, leftOutItems, type BatchRow } from '@/db/schema';
import { SYSTEM, type Actor } from '@/domain/access/abilities';
import { isClosing, NO_HEADERS, type ItemOutcome } from '@/domain/batches/batch';
import { describeFailure, type Category } from '@/domain/causes/category';
import { groupBy } from '@/domain/common/group-by';
import type { Locked } from '../../destinations/lock';
import { idsOf, isAnyOf } from '../../platform/bulk';
import { releaseItems, resolveItems, type Resolving } from '../state';
import { auditBatch, countsOf, loadBatch, updateBatch } from './batch-row';
import { isItemIn, keepUnknownOutcomes, settleItems, waitingItems } from './items';
import { beginJob, byPage, dropJob, type Job, type Pass } from './job';

const ENDED = { stage: null, rampRate: null, expiresAt: null } as const;

/** A batch is done when its stored counts say so. True when this finished it. */
export async function finishIfDone(locked: Locked, batch: BatchRow): Promise<boolean> {
  const isUnderWay = batch.status === 'running' || batch.status === 'paused';
  if (!isUnderWay || batch.waiting + batch.unconfirmed > 0) return false;
  await dropJob(locked, batch.id);
  await updateBatch(locked.tx, batch.id, {
    ...ENDED,
    status: 'finished',
    statusReason: null,
    finishedAt: locked.now,
  });
  // The record of the decision that starts a closing action says it all.
  if (!isClosing(batch.action)) {
    await auditBatch(locked, batch, {
      actor: SYSTEM,
      action: 'batch.finished',
      details: { counts: countsOf(batch) },
    });
  }
  return true;
}

export interface Stop {
  status: 'cancelled' | 'rejected' | 'voided' | 'expired';
  actor: Actor;
  reason: string | null;
}

type Freed = { id: number; outcome: ItemOutcome; category: Category; status: number | null };

/**
 * Frees every item that is not on the wire or awaiting confirmation; those keep their holder until
 * their outcome is known. One that was waiting for a retry ends as failed or unknown.
 */
async function freeItems(
  locked: Locked,
  batch: BatchRow,
  status: Stop['status'],
  ids: number[],
): Promise<void> {
  const { tx } = locked;
  const detail = status === 'expired' ? 'The batch expired' : `The batch was ${status}`;
  await tx.execute(sql`
    delete from deliveries where destination = ${batch.destination} and batch_id = ${batch.id}
      and event_key = any(array(select event_key from dead_letters where ${isAnyOf(sql`id`, ids)}))
      and state in ('blocked', 'ready', 'retrying')`);
  const freed = await tx.execute<Freed>(sql`
    select d.id::float8, d.status, coalesce(d.failure_category, d.category) as category, case
      when ${batch.action === 'give_back'} and (select true from left_messages where dead_letter_id = d.id and batch_id = ${batch.id} limit 1) then 'unknown'
      when ${batch.action !== 'replay'} or d.last_send_at is null or d.last_send_at < ${batch.startedAt?.toISOString() ?? 'infinity'} then 'skipped'
      when coalesce(d.failure_category, d.category) = 'outcome_unknown' then 'unknown'
      else 'failed' end as outcome
    from ${waitingItems(batch.id, ids)}
    where (select batch_id from deliveries where (event_key, destination) = (d.event_key, d.destination)) is distinct from ${batch.id}`);
  const wasNotTried = ({ outcome }: Freed): boolean =>
    outcome === 'skipped' || batch.action !== 'replay';
  await settleItems(
    locked,
    batch.id,
    freed.map((item) => ({
      id: item.id,
      outcome: item.outcome,
      detail: wasNotTried(item) ? detail : describeFailure(item.category, item.status),
    })),
  );
  await keepUnknownOutcomes(locked, batch.id, idsOf(freed.filter((item) => !wasNotTried(item))));
  for (const [isUnsent, alike] of groupBy(freed, wasNotTried))
    await releaseItems(locked, idsOf(alike), batch.id, isUnsent ? undefined : 'batch_stopped');
}

/** A delivered event that was opened only for this batch, and never sent, must not wait for the next replay. */
async function closeUnsentEvent(
  locked: Locked,
  { id, sendsAgain, submittedAt }: BatchRow,
): Promise<void> {
  if (!sendsAgain?.resolution || !submittedAt) return;
  const unsent = await locked.tx.execute<Pick<Resolving, 'id' | 'resolution'>>(sql`
    select d.id::float8, ${sendsAgain.resolution}::text as resolution
    from batch_items i join dead_letters d on d.id = i.dead_letter_id
    where i.batch_id = ${id} and i.outcome = 'skipped' and d.state = 'open'
      and d.attempt_count = i.attempt_count and d.last_attempt_at <= ${submittedAt.toISOString()}`);
  await resolveItems(locked, unsent);
}

interface Stopping {
  status: Stop['status'];
  /** It held nothing and decided nothing, so its frozen set need not be kept. */
  wasDraft: boolean;
}

const LET_GO: Pass<Stopping> = {
  name: 'let go',
  step: byPage(async (locked, { batch, input }, { ids, waiting }) => {
    if (!input.wasDraft) return freeItems(locked, batch, input.status, waiting);
    await locked.tx.execute(sql`delete from batch_items i where ${isItemIn(batch.id, ids)}`);
  }),
};

export const STOP: Job<Stopping, unknown> = {
  kind: 'stop',
  passes: [LET_GO],
  async finish(locked, { batch, input: { status, wasDraft } }) {
    await closeUnsentEvent(locked, batch);
    if (wasDraft) await locked.tx.delete(leftOutItems).where(eq(leftOutItems.batchId, batch.id));
    const counts = wasDraft && { waiting: 0, failed: 0, skipped: batch.total };
    await updateBatch(locked.tx, batch.id, { status, ...counts });
  },
};

/** Ends a batch before it is done. Nothing more of it is claimed, though its items may take some steps to free. */
export async function stopBatch(
  locked: Locked,
  batch: BatchRow,
  { status, actor, reason }: Stop,
): Promise<void> {
  const { tx, now } = locked;
  const wasDraft = batch.status === 'draft' || batch.status === 'preparing';
  // No erasure of a dead letter would reach what it read from an event.
  const forgets = wasDraft && batch.sendsAgain !== null;
  if (forgets) await tx.delete(impacts).where(eq(impacts.batchId, batch.id));
  const stopping = await updateBatch(tx, batch.id, {
    ...ENDED,
    ...(forgets && { preview: { ...batch.preview, headers: NO_HEADERS } }),
    status: 'stopping',
    statusReason: reason,
    finishedAt: now,
  });
  async function record(): Promise<void> {
    if (wasDraft) return;
    const details = { counts: countsOf(await loadBatch(tx, batch.id)) };
    await auditBatch(locked, stopping, { actor, action: `batch.${status}`, reason, details });
  }
  await beginJob(locked, stopping, STOP, { input: { status, wasDraft }, state: null, record });
}
