import type { BatchRow } from '@/db/schema';
import { changeBatchSchema } from '@/domain/batches/requests';
import { isFaster, rebase } from '@/domain/batches/pace';
import { changePace } from '@/domain/batches/rules';
import { permitLeavingOut } from '@/domain/batches/subsets';
import type { WarningKind } from '@/domain/batches/warnings';
import { invalidField, Problem } from '@/domain/common/problem';
import type { Locked } from '../../destinations/lock';
import { auditBatch, updateBatch } from '../../lifecycle/holders/batch-row';
import { stopBatch } from '../../lifecycle/holders/end';
import { beginJob } from '../../lifecycle/holders/job';
import { outrunsApproval } from '../../lifecycle/holders/void-batches';
import { NARROW } from '../jobs/narrow';
import { beginPlan, bindPlan } from '../planning/plan';
import { batchCommand } from './command';

/** A warning that the draft does not have changes nothing, so a script may name any. */
async function leaveOutWarned(
  locked: Locked,
  draft: BatchRow,
  kinds: WarningKind[],
): Promise<void> {
  const { action, preview } = draft;
  const leaveOut = preview.warnings.map(({ kind }) => kind).filter((kind) => kinds.includes(kind));
  if (leaveOut.length === 0) return;
  for (const kind of leaveOut) {
    const permission = permitLeavingOut({ action, ...preview }, kind);
    if (!permission.allowed) throw invalidField('leaveOut', permission.reason);
  }
  const leftOutFor = [...new Set([...(preview.leftOutFor ?? []), ...leaveOut])];
  const batch = await updateBatch(locked.tx, draft.id, {
    status: 'preparing',
    expiresAt: null,
    preview: { ...preview, leftOutFor },
  });
  await beginJob(locked, batch, NARROW, { input: { leaveOut }, state: beginPlan() });
}

/** Changes a draft's reason, pace or items, or a submitted batch's top rate. */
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
      const draft = await updateBatch(tx, batch.id, {
        pace,
        reason,
        ...bindPlan({ ...batch, pace }, destination),
      });
      return leaveOutWarned(locked, draft, input.leaveOut ?? []);
    }

    if (input.leaveOut) throw invalidField('leaveOut', 'Only a draft can leave items out');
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
