import { setTimeout as sleep } from 'node:timers/promises';
import { and, eq, inArray, isNull, lte, ne, or, sql, type SQL } from 'drizzle-orm';
import { batches, batchJobs, destinations, NOW, type BatchJobRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { CLOSING_ACTIONS, PASSING_STATUSES } from '@/domain/batches/batch';
import type { BatchDetail } from '@/domain/batches/replies';
import { lockDestinations, lockOf, transactionFor } from '../../destinations/lock';
import { STOP } from '../../lifecycle/holders/end';
import { ITEMS_PER_STEP, resumeJob, type Resumed } from '../../lifecycle/holders/job';
import { perContext, signalWork, type Context } from '../../platform/context';
import { restAfterStep } from '../../platform/rest';
import { FOR_MANY_ROWS } from '../../platform/snapshot';
import { MAY_GIVE_BACK } from '../give-back/run';
import { IS_NOT_QUEUED } from '../planning/queue';
import { getBatch } from '../views/get';
import { WANTS_FEEDING } from './feed';
import { HOLD } from './hold';
import { NARROW } from './narrow';
import { PREPARE } from './prepare';
import { RUN } from './start';

/** How long others leave a job to the process that is preparing its next step. */
const BUSY_MS = 5000;
/** One transaction takes steps for this long, since each has a cost of its own. */
const TRANSACTION_MS = 60;
const LOOK_AGAIN_MS = 20;

const RESUME: Record<
  BatchJobRow['kind'],
  (stored: BatchJobRow, at: Parameters<typeof resumeJob>[2]) => Resumed
> = {
  prepare: (stored, at) => resumeJob(PREPARE, stored, at),
  narrow: (stored, at) => resumeJob(NARROW, stored, at),
  hold: (stored, at) => resumeJob(HOLD, stored, at),
  run: (stored, at) => resumeJob(RUN, stored, at),
  stop: (stored, at) => resumeJob(STOP, stored, at),
};

const IS_FREE = or(isNull(batchJobs.busyUntil), lte(batchJobs.busyUntil, NOW));
const IS_DUE = and(
  IS_FREE,
  IS_NOT_QUEUED,
  ne(batches.status, 'paused'),
  or(ne(batchJobs.kind, 'run'), ne(batches.action, 'replay'), WANTS_FEEDING),
  or(ne(batchJobs.kind, 'run'), ne(batches.action, 'give_back'), MAY_GIVE_BACK),
);
/** What a command's reply waits for. A replay, a correction, a move and a give-back go on after it. */
const IS_AWAITED = or(
  inArray(batches.status, PASSING_STATUSES),
  and(eq(batches.status, 'running'), inArray(batches.action, CLOSING_ACTIONS)),
);

/** The batches whose steps a request of this process is taking, which its worker leaves alone. */
const attendedOf = perContext(() => new Set<number>());

async function findJobs(ctx: Context, which: SQL | undefined): Promise<number[]> {
  const rows = await ctx.db
    .select({ id: batches.id })
    .from(batchJobs)
    .innerJoin(batches, eq(batches.id, batchJobs.batchId))
    .where(which);
  return rows.map(({ id }) => id);
}

export async function findDueJobs(ctx: Context): Promise<number[]> {
  return (await findJobs(ctx, IS_DUE)).filter((id) => !attendedOf(ctx).has(id));
}

/** Takes the next steps of a batch's job. False when there is none to take now. */
export async function stepBatch(
  ctx: Context,
  id: number,
  forMs = TRANSACTION_MS,
): Promise<boolean> {
  const [found] = await ctx.db
    .select({ stored: batchJobs, batch: batches, destination: destinations })
    .from(batchJobs)
    .innerJoin(batches, eq(batches.id, batchJobs.batchId))
    .innerJoin(destinations, eq(destinations.slug, batches.destination))
    .where(and(eq(batchJobs.batchId, id), IS_DUE));
  if (!found) return false;
  const { stored, batch } = found;
  const { batchId, kind, stepCount } = batchJobs;
  const isUnchanged = and(eq(batchId, id), eq(kind, stored.kind), eq(stepCount, stored.stepCount));
  const job = RESUME[stored.kind](stored, found);

  if (job.prepare) {
    const taken = await ctx.db
      .update(batchJobs)
      .set({ busyUntil: sql`${NOW} + ${BUSY_MS}::int * interval '1 ms'` })
      .where(and(isUnchanged, IS_FREE))
      .returning({ batchId });
    if (taken.length === 0) return false;
    await job.prepare(ctx);
  }

  const slugs = [batch.destination, batch.moveTo ?? batch.destination];
  await transactionFor(ctx, slugs, async (tx) => {
    await tx.execute(FOR_MANY_ROWS);
    const locked = lockOf(await lockDestinations(tx, slugs), batch.destination);
    const [current] = await tx
      .select({ batch: batches })
      .from(batchJobs)
      .innerJoin(batches, eq(batches.id, batchId))
      .where(isUnchanged);
    // Another process may have taken this step, or a person stopped or paused the batch.
    if (current && current.batch.status !== 'paused') await job.step(locked, current.batch, forMs);
  });
  if (batch.action === 'replay' && stored.kind === 'run') signalWork(ctx);
  await restAfterStep(ctx);
  return true;
}

export interface Patience {
  /** With this, the reply waits only for a small batch, and only this long. A worker takes the steps that are left. */
  waitMs?: number;
}

/** Takes the steps that a command has left to do, holding nothing in between, and gives the batch. */
export async function seeThrough(
  ctx: Context,
  actor: Actor,
  id: number,
  { waitMs = Infinity }: Patience = {},
): Promise<BatchDetail> {
  const endsAt = performance.now() + waitMs;
  const isSmall = waitMs === Infinity ? undefined : lte(batchJobs.total, ITEMS_PER_STEP);
  const isAwaited = and(eq(batchJobs.batchId, id), IS_AWAITED, isSmall);
  attendedOf(ctx).add(id);
  try {
    while (performance.now() < endsAt && (await findJobs(ctx, isAwaited)).length > 0)
      if (!(await stepBatch(ctx, id))) await sleep(LOOK_AGAIN_MS);
  } finally {
    attendedOf(ctx).delete(id);
    signalWork(ctx);
    ctx.signals.dispatchEvent(new Event('job'));
  }
  return getBatch(ctx, actor, String(id));
}
