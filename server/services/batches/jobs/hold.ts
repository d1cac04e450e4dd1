import { sql } from 'drizzle-orm';
import type { Actor } from '@/domain/access/abilities';
import { LIFETIME_MS } from '@/domain/batches/rules';
import { higherSensitivity, type Sensitivity } from '@/domain/destinations/delivery-policy';
import type { Locked } from '../../destinations/lock';
import { auditBatch, shownAddress, updateBatch } from '../../lifecycle/holders/batch-row';
import { eventOrder, isItemIn } from '../../lifecycle/holders/items';
import { byPage, type Job, type Pass } from '../../lifecycle/holders/job';
import { holdItems } from '../../lifecycle/state';
import { after } from '../../platform/clock';
import { together } from '../../platform/together';
import { auditedCorrection } from '../corrections/view';
import { markCanary } from '../planning/canary';
import { ORDER } from '../planning/ordering';
import { SURVEY, toPlan, type PlanState } from '../planning/plan';
import { findBatchAhead } from '../planning/queue';
import { skipChanged } from '../planning/skip';
import { LEAVE_TO_PEOPLE, startOrAsk } from './by-rule';
import { startBatch } from './start';

export interface Submission {
  actor: Actor;
  /** The draft's. */
  sensitivity: Sensitivity;
}

/** An import may have given an item a time or a key since it was frozen. */
async function refreshOrder({ tx }: Locked, batchId: number, ids: number[]): Promise<void> {
  const order = sql`select ${eventOrder('d')}, d.ordering_key from dead_letters d where d.id = i.dead_letter_id`;
  await tx.execute(sql`
    update batch_items i set (event_at, ordering_key) = (${order})
    where ${isItemIn(batchId, ids)} and (select (i.event_at, i.ordering_key) is distinct from (o.at, o.key) from (${order}) o (at, key))`);
}

const holdPage = byPage(async (locked, { batch }, { waiting }) => {
  const skipped = await skipChanged(locked, batch, waiting);
  // A discarded item that is let go would be open, and so restored. Each is checked again in its turn.
  if (batch.action === 'restore') return;
  const held = waiting.filter((id) => !skipped.has(id));
  await together([
    holdItems(locked, held, batch.id),
    batch.action === 'replay' && refreshOrder(locked, batch.id, held),
  ]);
});

const TAKE_HOLD: Pass = {
  name: 'hold',
  async step(locked, run) {
    const isQueued = run.cursor === null && (await findBatchAhead(locked.tx, run.batch)) !== null;
    return !isQueued && holdPage(locked, run);
  },
};

/** Takes hold of a draft's items and fixes its plan. The batch is then submitted: it starts, or waits for approval. */
export const HOLD: Job<Submission, PlanState> = {
  kind: 'hold',
  passes: [LEAVE_TO_PEOPLE, TAKE_HOLD, ORDER, SURVEY],
  async finish(locked, run) {
    const { tx, now } = locked;
    const { input, state } = run;
    // An item may have been raised after it was surveyed, and its holder with it.
    if (run.batch.sensitivity !== input.sensitivity)
      state.plan.sensitivity = higherSensitivity(
        state.plan.sensitivity ?? 'standard',
        run.batch.sensitivity,
      );
    await markCanary(tx, run.batch.id, state.plan.canary);
    const batch = await updateBatch(tx, run.batch.id, {
      ...(await toPlan(locked, run)),
      status: 'awaiting_approval',
      submittedAt: now,
      expiresAt: after(now, LIFETIME_MS.awaiting_approval),
    });
    const { skipped, plannedRate, approvalsRequired } = batch;
    const decision = {
      actor: input.actor,
      action: 'batch.submitted' as const,
      reason: batch.reason,
      details: {
        skipped,
        ratePerSecond: plannedRate,
        address: shownAddress(batch),
        approvalsRequired,
        ...(batch.preview.leftOutFor && { leftOutFor: batch.preview.leftOutFor }),
        ...(batch.action === 'correct' && (await auditedCorrection(tx, batch))),
      },
    };
    if (batch.rule) return startOrAsk(locked, batch, decision);
    await (approvalsRequired === 0 ? startBatch : auditBatch)(locked, batch, decision);
  },
};
