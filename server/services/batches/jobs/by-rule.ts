import { isDeepStrictEqual } from 'node:util';
import { eq, sql } from 'drizzle-orm';
import { approvals, ruleRuns, type BatchRow } from '@/db/schema';
import { SYSTEM } from '@/domain/access/abilities';
import { DEFAULT_PACE } from '@/domain/batches/batch';
import type { Locked } from '../../destinations/lock';
import { auditBatch, type Decision } from '../../lifecycle/holders/batch-row';
import { settleItems } from '../../lifecycle/holders/items';
import { byPage, type Pass } from '../../lifecycle/holders/job';
import { someDeadLetters, whyLeft } from '../../lifecycle/rules/left';
import { findStanding, isApproved } from '../../lifecycle/rules/standing';
import { startBatch } from './start';

/** An item may have become a person's, or had an unknown outcome, between the rule's choice and its draft. */
export const LEAVE_TO_PEOPLE: Pass = {
  name: 'leave to people',
  appliesTo: ({ batch }) => batch.rule !== null,
  step: byPage(async (locked, { batch }, { waiting }) => {
    const standing = await findStanding(locked.tx, batch.rule?.slug ?? '');
    const why = standing
      ? whyLeft(standing.rule, locked.destination)
      : sql`'Its rule was removed'::text`;
    const left = await locked.tx.execute<{ id: number; outcome: 'skipped'; detail: string }>(sql`
      select * from (select dead_letters.id::float8, 'skipped' as outcome, ${why} as detail from ${someDeadLetters(waiting)}) items
      where detail is not null`);
    await settleItems(locked, batch.id, left);
  }),
};

/** The owner whose approval of the rule covers this batch, if it does. It never covers a financial one. */
async function findStandingApprover(
  { tx, destination }: Locked,
  batch: BatchRow,
): Promise<string | null> {
  const standing = await findStanding(tx, batch.rule?.slug ?? '');
  if (!standing || standing.status !== 'active' || !isApproved(standing)) return null;
  const { rule } = standing;
  const isCovered =
    rule.batchId === batch.id &&
    batch.sensitivity !== 'financial' &&
    (batch.sensitivity === 'standard' || batch.sensitivity === destination.sensitivity) &&
    // Its author can change the draft like any other of theirs.
    isDeepStrictEqual(batch.pace, { ...DEFAULT_PACE, ...rule.pace });
  return isCovered ? rule.approvedBy : null;
}

/** Starts a rule's batch that has just been submitted, or leaves it to wait for an owner. */
export async function startOrAsk(
  locked: Locked,
  batch: BatchRow,
  submission: Decision,
): Promise<void> {
  const { tx } = locked;
  const decision = { ...submission, actor: SYSTEM };
  if (batch.approvalsRequired === 0) return startBatch(locked, batch, decision);
  const userId = await findStandingApprover(locked, batch);
  if (userId === null) {
    await tx.update(ruleRuns).set({ isAsked: true }).where(eq(ruleRuns.batchId, batch.id));
    return auditBatch(locked, batch, decision);
  }
  await tx.insert(approvals).values({ batchId: batch.id, userId, planHash: batch.planHash });
  await startBatch(locked, batch, {
    ...decision,
    details: { ...decision.details, approvedWithRule: true },
  });
}
