import { and, eq, isNull } from 'drizzle-orm';
import { approvals } from '@/db/schema';
import { approveSchema, rejectSchema } from '@/domain/batches/requests';
import { Problem } from '@/domain/common/problem';
import { auditBatch, requirePlan } from '../../lifecycle/holders/batch-row';
import { stopBatch } from '../../lifecycle/holders/end';
import { startBatch } from '../jobs/start';
import { batchCommand } from './command';
import { applyLapses } from './lapse';

/** An approval binds the plan that the owner saw. The last one needed starts the batch. */
export const approveBatch = batchCommand(
  'approve',
  approveSchema,
  async ({ locked, batch, actor, input }) => {
    requirePlan(batch, input.planHash);
    const { tx, now } = locked;
    const { status, statusReason } = await applyLapses(locked, batch.id);
    if (status === 'voided')
      throw new Problem('conflict', `It cannot be approved. ${statusReason}`);
    const approval = { planHash: batch.planHash, lapsedBecause: null, createdAt: now };
    await tx
      .insert(approvals)
      .values({ ...approval, batchId: batch.id, userId: actor.id })
      .onConflictDoUpdate({ target: [approvals.batchId, approvals.userId], set: approval });
    const counting = and(eq(approvals.batchId, batch.id), isNull(approvals.lapsedBecause));
    const details = {
      given: await tx.$count(approvals, counting),
      required: batch.approvalsRequired,
    };
    const decision = { actor, action: 'batch.approved' as const, reason: input.reason, details };
    await (details.given >= details.required
      ? startBatch(locked, batch, decision)
      : auditBatch(locked, batch, decision));
  },
);

export const rejectBatch = batchCommand('reject', rejectSchema, ({ locked, batch, actor, input }) =>
  stopBatch(locked, batch, { status: 'rejected', actor, reason: input.reason }),
);
