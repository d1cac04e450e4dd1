import { submitSchema } from '@/domain/batches/requests';
import { Problem } from '@/domain/common/problem';
import { requireReplayable } from '@/domain/setup/destination';
import { requirePlan, updateBatch } from '../../lifecycle/holders/batch-row';
import { beginJob } from '../../lifecycle/holders/job';
import { maskAboutEvent } from '../../lifecycle/masks/event-masks';
import { refuseFormerTeam } from '../../lifecycle/settings/sweep';
import { HOLD } from '../jobs/hold';
import { requireMovable } from '../planning/move';
import { beginPlan } from '../planning/plan';
import { batchCommand } from './command';
import { openAtSubmit } from './from-event';

/** Has a draft take hold of its items. It is submitted once it has them all. */
export const submitBatch = batchCommand(
  'submit',
  submitSchema,
  async ({ locked, batch: draft, actor, input }) => {
    const { tx, destination } = locked;
    if (input.planHash !== undefined) requirePlan(draft, input.planHash);
    if (draft.action === 'replay' && draft.address !== destination.url) {
      throw new Problem(
        'conflict',
        'The destination’s address changed after this preview. Draft the batch again.',
      );
    }
    if (draft.action === 'replay') requireReplayable(destination);
    await refuseFormerTeam(locked, draft.owner);
    await requireMovable(tx, actor, draft, destination);
    let reason = input.reason ?? draft.reason;
    if (draft.sendsAgain) {
      reason = await maskAboutEvent(tx, Number(draft.sendsAgain.eventKey), reason);
      await openAtSubmit(locked, draft, draft.sendsAgain, { actor, reason });
    }
    const batch = await updateBatch(tx, draft.id, { status: 'holding', reason, expiresAt: null });
    await beginJob(locked, batch, HOLD, {
      input: { actor, sensitivity: batch.sensitivity },
      state: beginPlan(batch.pace.canary),
    });
  },
);
