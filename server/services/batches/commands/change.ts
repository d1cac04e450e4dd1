import { changeBatchSchema } from '@/domain/batches/batch';
import { isFaster, rebase } from '@/domain/batches/pace';
import { changePace } from '@/domain/batches/rules';
import { invalidField, Problem } from '@/domain/common/problem';
import { auditBatch, updateBatch } from '../../lifecycle/holders/batch-row';
import { stopBatch } from '../../lifecycle/holders/end';
import { outrunsApproval } from '../../lifecycle/holders/void-batches';
import { bindPlan } from '../planning/plan';
import { batchCommand } from './command';

/** Changes a draft's reason or pace, or a submitted batch's top rate. */
export const changeBatch = batchCommand(
  'changeRate',
  changeBatchSchema,
  async ({ locked, batch, actor, input }) => {
    const { tx, destination, now } = locked;
    const pace = changePace(batch, input.pace, now);
    if (batch.status === 'draft') {
      if (actor.id !== batch.requestedBy)
        throw new Problem('forbidden', 'Only the person who drafted a batch can change it.');
      const reason = input.reason ?? batch.reason;
      await updateBatch(tx, batch.id, {
        pace,
        reason,
        ...bindPlan({ ...batch, pace }, destination),
      });
      return;
    }

    const fixed = (
      ['canary', 'ramp', 'pauseAboveFailureRate', 'startAt', 'waitForRecovery'] as const
    ).find((name) => pace[name] !== batch.pace[name]);
    if (fixed)
      throw invalidField(`pace.${fixed}`, 'Only the rate can change once a batch is submitted');
    const details = { from: batch.pace.ratePerSecond, to: pace.ratePerSecond };
    if (details.from === details.to) return;

    const reachedTop = batch.rampRate !== null && !isFaster(pace.ratePerSecond, batch.rampRate);
    const changed = await updateBatch(tx, batch.id, {
      pace,
      nextSendMs: rebase({ rate: pace.ratePerSecond, nextSendMs: batch.nextSendMs }, now.getTime()),
      ...(reachedTop && { rampRate: null, stage: batch.stage === 'canary' ? 'canary' : 'steady' }),
    });
    await auditBatch(locked, changed, {
      actor,
      action: 'batch.rate_changed',
      reason: input.reason,
      details,
    });
    if (outrunsApproval(changed, destination.maxRatePerSecond)) {
      await stopBatch(locked, changed, {
        status: 'voided',
        actor,
        reason: 'Its top rate was raised above the one in the plan.',
      });
    }
  },
);
