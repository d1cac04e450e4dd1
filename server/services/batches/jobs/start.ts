import { sql } from 'drizzle-orm';
import type { BatchRow } from '@/db/schema';
import { isClosing, type CLOSING_ACTIONS } from '@/domain/batches/batch';
import { lowestRate, startRamp } from '@/domain/batches/pace';
import type { Locked } from '../../destinations/lock';
import { auditBatch, updateBatch, type Decision } from '../../lifecycle/holders/batch-row';
import { isItemIn } from '../../lifecycle/holders/items';
import { beginJob, byPage, type Job, type Pass, type Step } from '../../lifecycle/holders/job';
import { advanceBatch } from '../../lifecycle/holders/steer';
import { discardItems, reopenItems, resolveItems } from '../../lifecycle/state';
import { later } from '../../platform/clock';
import { stepCorrection } from '../corrections/apply';
import { GIVE_BACK } from '../give-back/run';
import { stepMove } from '../planning/move';
import { skipChanged } from '../planning/skip';
import { FEED } from './feed';

const CLOSERS: Record<
  (typeof CLOSING_ACTIONS)[number],
  (locked: Locked, ids: number[]) => Promise<void>
> = {
  discard: discardItems,
  resolve: (locked, ids) =>
    resolveItems(
      locked,
      ids.map((id) => ({ id, resolution: 'manual' })),
    ),
  restore: reopenItems,
};

const CLOSE: Pass = {
  name: 'close',
  appliesTo: ({ batch }) => isClosing(batch.action),
  step: byPage(async (locked, { batch }, { waiting }) => {
    if (!isClosing(batch.action)) return;
    if (batch.action === 'restore') await skipChanged(locked, batch, waiting);
    const applied = await locked.tx.execute<{ id: number }>(sql`
      update batch_items i set outcome = 'applied', settled_at = ${locked.now.toISOString()}
      where ${isItemIn(batch.id, waiting)} and outcome = 'waiting' returning dead_letter_id::float8 as id`);
    await CLOSERS[batch.action](
      locked,
      applied.map(({ id }) => id),
    );
  }),
};

/** A pass that is left to a worker, since its steps read bodies, or need a second lock. */
function byWorker(action: 'correct' | 'move', step: Step<unknown, unknown>): Pass {
  return {
    name: action,
    appliesTo: ({ batch }) => batch.action === action && batch.waiting > 0,
    prepare: async () => step,
  };
}

/** Does what the batch is for. A replay's part is to feed the senders. */
export const RUN: Job<unknown, unknown> = {
  kind: 'run',
  passes: [FEED, CLOSE, byWorker('correct', stepCorrection), byWorker('move', stepMove), GIVE_BACK],
  finish: (locked, { batch }) => advanceBatch(locked, batch),
};

function startPacing({ destination, now }: Locked, { pace }: BatchRow): Partial<BatchRow> {
  const ramp = startRamp(pace, lowestRate(pace.ratePerSecond, destination.maxRatePerSecond));
  const startAt = pace.startAt === null ? null : new Date(pace.startAt);
  const stage = pace.canary > 0 ? 'canary' : ramp.stage;
  return { ...ramp, stage, startAt, rampAt: later(now, startAt ?? now) };
}

/** Starts a submitted batch that needs no more approval, on the decision that allows it. */
export async function startBatch(
  locked: Locked,
  batch: BatchRow,
  decision: Decision,
): Promise<void> {
  const started = await updateBatch(locked.tx, batch.id, {
    status: 'running',
    startedAt: locked.now,
    expiresAt: null,
    ...(batch.action === 'replay' && startPacing(locked, batch)),
  });
  const record = (): Promise<void> => auditBatch(locked, started, decision);
  await beginJob(locked, started, RUN, { input: null, state: null, record });
}
