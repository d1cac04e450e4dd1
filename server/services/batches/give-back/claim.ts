import { randomUUID } from 'node:crypto';
import { and, eq, sql } from 'drizzle-orm';
import { events, leftMessages, type BatchRow } from '@/db/schema';
import { allowance, spend } from '@/domain/batches/pace';
import type { CollectorKind } from '@/domain/brokers/registry';
import type { Header } from '@/domain/payloads/header';
import type { Locked } from '../../destinations/lock';
import { digestContent } from '../../ingest/collectors/marks';
import { loadBatch, updateBatch } from '../../lifecycle/holders/batch-row';
import { settleItems, someItems } from '../../lifecycle/holders/items';
import { whyNotGiveBack } from '../../lifecycle/items/returnable';
import { releaseItems } from '../../lifecycle/state';
import { idsOf, isAnyOf } from '../../platform/bulk';
import { settleReturns } from './settle';

/** As many as this have an unknown outcome if their process dies. */
const MAX_CLAIMED = 50;
const MAX_CLAIMED_BYTES = 8 * 2 ** 20;
const LOST_AFTER_MS = 30_000;

/** An item's message as it was first collected, with the mark by which its collector will know it. */
export interface Return {
  id: number;
  markId: string;
  digest: Buffer;
  collector: string;
  /** The collector's address when the item was claimed. */
  url: string;
  queue: string;
  event: { source: string; id: string };
  headers: Header[];
  body: Buffer;
}

type Candidate = Pick<Return, 'id' | 'collector' | 'url' | 'queue'> & {
  kind: CollectorKind;
  eventKey: number;
  sizeBytes: number;
  unfit: string | null;
};

/** False while another process may still be sending some. */
async function rescueLost(locked: Locked, batchId: number): Promise<boolean> {
  const { id, deadLetterId, createdAt, isSent } = leftMessages;
  const out = await locked.tx
    .select({ markId: id, deadLetterId, createdAt })
    .from(leftMessages)
    .where(and(eq(leftMessages.batchId, batchId), sql`not ${isSent}`));
  if (out.some((one) => Number(locked.now) - Number(one.createdAt) < LOST_AFTER_MS)) return false;
  const detail = 'The worker stopped before it stored a result';
  const lost = out.map(({ markId, deadLetterId }) => ({
    markId,
    id: Number(deadLetterId),
    detail,
  }));
  await settleReturns(
    locked,
    batchId,
    lost.map((one) => ({ ...one, outcome: 'unknown' })),
  );
  return true;
}

async function findNext({ tx }: Locked, batch: BatchRow, limit: number): Promise<Candidate[]> {
  const next = await tx.execute<{ id: number }>(sql`
    select dead_letter_id::float8 as id from batch_items
    where (batch_id, dead_letter_id) > (${batch.id}, ${batch.movedThrough ?? 0}) and batch_id <= ${batch.id}
      and outcome = 'waiting'
    order by batch_id, dead_letter_id limit ${limit}`);
  if (next.length === 0) return [];
  return tx.execute<Candidate>(sql`
    select d.id::float8, d.event_key::float8 as "eventKey", f.collector, f.url, f.queue, c.kind,
      (select length(body) from events where key = d.event_key) as "sizeBytes",
      case when d.batch_id is distinct from ${batch.id} then 'It was resolved before its turn came'
        else ${whyNotGiveBack('d')} end as unfit
    from ${someItems(batch.id, idsOf(next))}
      left join collected_from f on f.dead_letter_id = d.id left join collectors c on c.slug = f.collector
    order by d.id`);
}

function findChange({ preview }: BatchRow, { collector, url, queue }: Candidate): string | null {
  const isPlanned = preview.givesBackTo?.some(
    (one) => one.collector === collector && one.url === url && one.queue === queue,
  );
  return isPlanned ? null : 'It was collected from another queue after the preview';
}

async function loadReturns({ tx }: Locked, candidates: Candidate[]): Promise<Return[]> {
  let sizeBytes = 0;
  const fitting = candidates.filter(
    (one, index) => (sizeBytes += one.sizeBytes) <= MAX_CLAIMED_BYTES || index === 0,
  );
  const keys = fitting.map(({ eventKey }) => eventKey);
  const stored = await tx.select().from(events).where(isAnyOf(events.key, keys));
  return fitting.flatMap(({ id, collector, url, queue, kind, eventKey }) => {
    const event = stored.find(({ key }) => key === eventKey);
    if (!event) return [];
    const { headers, body } = event;
    const digest = digestContent(kind, event);
    return { id, markId: randomUUID(), digest, collector, url, queue, event, headers, body };
  });
}

/**
 * Takes the items that the batch's rate lets go now. Their marks commit before any leaves, so that the
 * collector never meets one that it does not know. Null while an earlier claim is still out.
 */
export async function claimReturns(locked: Locked, batchId: number): Promise<Return[] | null> {
  const { tx, now } = locked;
  if (!(await rescueLost(locked, batchId))) return null;
  const batch = await loadBatch(tx, batchId);
  if (batch.status !== 'running') return [];
  const limiter = { rate: batch.pace.ratePerSecond, nextSendMs: batch.nextSendMs };
  const limit = Math.min(MAX_CLAIMED, allowance(limiter, now.getTime()));
  const next = await findNext(locked, batch, limit);
  const [first] = next;
  if (!first) return [];

  const skipped = next.flatMap((one) => {
    const detail = one.unfit ?? findChange(batch, one);
    return detail ? { id: one.id, outcome: 'skipped' as const, detail } : [];
  });
  await settleItems(locked, batchId, skipped);
  await releaseItems(locked, idsOf(skipped), batchId);
  const fit = next.filter(({ id }) => !skipped.some((one) => one.id === id));
  const returns = fit.length > 0 ? await loadReturns(locked, fit) : [];
  await updateBatch(tx, batchId, {
    movedThrough: first.id - 1,
    nextSendMs: spend(limiter, now.getTime(), returns.length),
  });
  if (returns.length === 0) return [];
  await tx.insert(leftMessages).values(
    returns.map(({ markId, id, collector, queue, digest }) => ({
      ...{ id: markId, deadLetterId: id, collector, queue, digest, batchId },
      ...{ isSent: false, isRead: false },
    })),
  );
  return returns;
}
