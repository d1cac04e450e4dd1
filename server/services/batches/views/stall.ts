import { sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import type { BatchRow, DestinationRow } from '@/db/schema';
import { PASSING_STATUSES } from '@/domain/batches/batch';
import { formatDuration, plural } from '@/domain/common/format';
import { readWorkers } from '../../platform/worker-health';
import { findBatchAhead } from '../planning/queue';

/** A batch that has done nothing for this long, though it may, is asked why. */
const STALLED_AFTER_MS = 10_000;

const NO_WORKER = 'No worker is running. Start a process with the role worker or all.';
const FAULTY = 'No worker is getting on with it. If one is running, its log says why.';

type Load = Record<'own' | 'lost' | 'others', number> & {
  isLive: boolean;
  isSweeping: boolean;
  retryMs: number | null;
};

async function explainReplay(
  db: Queryable,
  { id, unconfirmed }: BatchRow,
  { slug, concurrency, timeoutMs }: DestinationRow,
  now: Date,
): Promise<string> {
  const [load] = await db.execute<Load>(sql`
    select count(*) filter (where batch_id = ${id})::int as own,
      count(*) filter (where batch_id = ${id} and due_at <= ${now.toISOString()})::int as lost,
      count(*) filter (where batch_id is distinct from ${id})::int as others,
      (select id from deliveries where destination = ${slug} and batch_id is null and state = 'ready'
        order by batch_id, id limit 1) is not null as "isLive",
      exists (select from sweeps where destination = ${slug}) as "isSweeping",
      (select date_part('epoch', min(due_at)) * 1000 from deliveries
        where state = 'retrying' and destination = ${slug} and batch_id = ${id}) as "retryMs"
    from deliveries where state = 'sending' and destination = ${slug} and due_at is not null`);
  const { own = 0, lost = 0, others = 0, isLive = false, retryMs = null } = load ?? {};
  if (lost > 0)
    return `The worker that claimed ${plural(lost, 'item')} stopped before it stored a result.`;
  if (own > 0)
    return `The receiver has yet to answer ${plural(own, 'send')}. Each may take ${formatDuration(timeoutMs)}.`;
  if (load?.isSweeping)
    return 'It waits until a new team or sensitivity has reached all of the destination’s items.';
  if (isLive) return 'Live webhooks are waiting at this destination, and they go first.';
  if (others >= concurrency)
    return `Other sends have all ${plural(concurrency, 'place')} of this destination’s concurrency.`;
  if (retryMs !== null && retryMs > now.getTime())
    return `Its next try is a retry, in ${formatDuration(retryMs - now.getTime())}.`;
  return unconfirmed > 0
    ? `It is waiting for the receiver to confirm ${plural(unconfirmed, 'item')}.`
    : FAULTY;
}

/**
 * Why a batch that should be moving is not, or null. `waitsUntilMs` is the end of a `Retry-After`.
 * A pause, a start time and a rate are no stall.
 */
export async function explainStall(
  db: Queryable,
  batch: BatchRow,
  destination: DestinationRow,
  { now, waitsUntilMs }: { now: Date; waitsUntilMs: number },
): Promise<string | null> {
  const isSending = batch.status === 'running' && batch.action === 'replay';
  if (batch.status !== 'running' && !PASSING_STATUSES.includes(batch.status)) return null;
  if (isSending && destination.pausedAt !== null) return null;
  const lastDone = isSending
    ? sql`(select max(at) from batch_seconds where batch_id = ${batch.id})`
    : sql`(select stepped_at from batch_jobs where batch_id = ${batch.id})`;
  const [last] = await db.execute<{ ms: number | null }>(
    sql`select date_part('epoch', ${lastDone}) * 1000 as ms`,
  );
  const allowedFrom = isSending
    ? [waitsUntilMs, batch.nextSendMs, Number(batch.rampAt)]
    : [batch.nextSendMs];
  const idleMs = now.getTime() - Math.max(last?.ms ?? 0, Number(batch.startedAt), ...allowedFrom);
  const capGapMs = isSending ? 1000 / (destination.maxRatePerSecond ?? Infinity) : 0;
  if (idleMs < STALLED_AFTER_MS + capGapMs) return null;

  if ((await readWorkers(db)).length === 0) return NO_WORKER;
  if (isSending) return explainReplay(db, batch, destination, now);
  const ahead = await findBatchAhead(db, batch);
  return ahead === null ? FAULTY : `It waits until batch ${ahead} has taken hold of its items.`;
}
