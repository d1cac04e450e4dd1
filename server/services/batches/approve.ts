import { approvals } from '@/db/schema';
import { approveSchema, rejectSchema } from '@/domain/batch';

import { batchCommand } from './command';
import { stopBatch } from './end';
import { auditBatch, requirePlan } from './row';
import { startBatch } from './start';

/** An approval binds the plan that the owner saw. The last one needed starts the batch. */
export const approveBatch = batchCommand(
  'approve',
  approveSchema,
  async ({ locked, batch, people, actor, input }) => {
    requirePlan(batch, input.planHash);
    await locked.tx
      .insert(approvals)
      .values({ batchId: batch.id, userId: actor.id, planHash: batch.planHash });
    const details = { given: people.approvedBy.length + 1, required: batch.approvalsRequired };
    const decision = { actor, action: 'batch.approved' as const, reason: input.reason, details };
    await (details.given >= details.required
      ? startBatch(locked, batch, decision)
      : auditBatch(locked, batch, decision));
  },
);

export const rejectBatch = batchCommand('reject', rejectSchema, ({ locked, batch, actor, input }) =>
  stopBatch(locked, batch, { status: 'rejected', actor, reason: input.reason }),
);
