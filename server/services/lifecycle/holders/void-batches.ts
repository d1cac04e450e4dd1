import { and, eq, inArray } from 'drizzle-orm';
import { batches, type BatchRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { isPaced, LIVE_STATUSES, UNSUBMITTED_STATUSES } from '@/domain/batches/batch';
import { isFaster, lowestRate } from '@/domain/batches/pace';
import { capOf, countApprovalsNeeded } from '@/domain/batches/rules';
import type { Locked } from '../../destinations/lock';
import { stopBatch } from './end';

/** Ends each unfinished batch of the destination whose plan, by `whyVoid`, no longer stands. */
export async function voidBatches(
  locked: Locked,
  actor: Actor,
  whyVoid: (batch: BatchRow) => string | false,
): Promise<void> {
  const unfinished = await locked.tx
    .select()
    .from(batches)
    .where(
      and(
        eq(batches.destination, locked.destination.slug),
        inArray(batches.status, [...UNSUBMITTED_STATUSES, ...LIVE_STATUSES]),
      ),
    );
  for (const batch of unfinished) {
    const reason = whyVoid(batch);
    if (reason) await stopBatch(locked, batch, { status: 'voided', actor, reason });
  }
}

/** The rest of a draft's plan is worked out again when it is submitted. */
export function needsMoreApproval({ destination }: Locked, batch: BatchRow): boolean {
  const needed = countApprovalsNeeded({ ...batch, size: batch.total - batch.skipped }, destination);
  return batch.submittedAt !== null && needed > batch.approvalsRequired;
}

/** After items have become more sensitive, or have left `formerTeam`. */
export function voidOutgrown(locked: Locked, actor: Actor, formerTeam?: string): Promise<void> {
  return voidBatches(locked, actor, (batch) => {
    if (batch.owner === formerTeam) return 'The destination moved to another team.';
    return (
      needsMoreApproval(locked, batch) &&
      'The destination now needs more approval than this batch asked for.'
    );
  });
}

/** An approval covers the planned top rate and anything below it. */
export function outrunsApproval(batch: BatchRow, cap: number | null): boolean {
  const top = lowestRate(batch.pace.ratePerSecond, capOf(batch.action, cap));
  return isPaced(batch.action) && batch.approvalsRequired > 0 && isFaster(top, batch.plannedRate);
}
