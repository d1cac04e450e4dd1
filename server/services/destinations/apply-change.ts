import { and, eq, inArray, lt } from 'drizzle-orm';
import {
  batches,
  corrections,
  deadLetters,
  lanes,
  routings,
  type BatchRow,
  type DestinationRow,
} from '@/db/schema';
import type { Actor } from '@/domain/access';
import { LIVE_STATUSES } from '@/domain/batch';
import { countApprovalsNeeded } from '@/domain/batch-rules';
import { higherSensitivity } from '@/domain/delivery-policy';
import { rebase } from '@/domain/pace';
import { outrunsApproval } from '../batches/change';
import { stopBatch } from '../batches/end';
import { maskPolicyOf } from '../dead-letters/payload';
import { startReindex } from '../dead-letters/reindex';
import type { Locked } from './lock';

/** Why a batch's plan no longer stands, if it does not. */
function whyVoid(batch: BatchRow, before: DestinationRow, after: DestinationRow): string | null {
  if (batch.action === 'replay' && before.url !== after.url)
    return 'The destination’s address changed.';
  if (before.team !== after.team && batch.owner === before.team)
    return 'The destination moved to another team.';
  // The rest of a draft's plan is worked out again when it is submitted.
  if (batch.status === 'draft') return null;
  if (outrunsApproval(batch, after.maxRatePerSecond))
    return 'The destination’s cap was raised above the rate in the plan.';
  const sensitivity = higherSensitivity(batch.sensitivity, after.sensitivity);
  const needed = countApprovalsNeeded(
    { action: batch.action, sensitivity, size: batch.total - batch.skipped },
    after,
  );
  return needed > batch.approvalsRequired
    ? 'The destination now needs more approval than this batch asked for.'
    : null;
}

/** Carries a change of settings, from `locked.destination` to `after`, to stored items and batches. */
export async function applyDestinationChange(
  locked: Locked,
  actor: Actor,
  after: DestinationRow,
): Promise<void> {
  const { tx, destination: before, lane, now } = locked;
  const here = eq(deadLetters.destination, after.slug);
  if (before.team !== after.team) {
    await tx
      .update(deadLetters)
      .set({ owner: after.team })
      .where(and(here, eq(deadLetters.owner, before.team)));
  }
  if (before.sensitivity !== after.sensitivity) {
    // Only upwards: lowering stored items is a decision of its own.
    await tx
      .update(deadLetters)
      .set({ sensitivity: after.sensitivity })
      .where(and(here, lt(deadLetters.sensitivity, after.sensitivity)));
    // Intake takes no lock, so an event may have come in during a raise. A lowering catches it up.
    const sensitivity = higherSensitivity(before.sensitivity, after.sensitivity);
    await tx
      .update(routings)
      .set({ sensitivity })
      .where(and(eq(routings.destination, after.slug), lt(routings.sensitivity, sensitivity)));
    const own = tx
      .select({ id: batches.id })
      .from(batches)
      .where(eq(batches.destination, after.slug));
    await tx
      .update(corrections)
      .set({ sensitivity })
      .where(and(inArray(corrections.batchId, own), lt(corrections.sensitivity, sensitivity)));
  }
  const masksOf = (destination: DestinationRow): string =>
    JSON.stringify(maskPolicyOf(destination, destination.sensitivity));
  if (masksOf(before) !== masksOf(after)) await startReindex(locked);

  await tx
    .update(lanes)
    .set({
      nextSendMs: rebase(
        { rate: after.maxRatePerSecond, nextSendMs: lane.nextSendMs },
        now.getTime(),
      ),
      // It was the old address that asked for the wait.
      holdUntil: before.url === after.url ? lane.holdUntil : null,
    })
    .where(eq(lanes.destination, after.slug));

  const unfinished = await tx
    .select()
    .from(batches)
    .where(
      and(
        eq(batches.destination, after.slug),
        inArray(batches.status, ['draft', ...LIVE_STATUSES]),
      ),
    );
  for (const batch of unfinished) {
    const reason = whyVoid(batch, before, after);
    if (reason) await stopBatch(locked, batch, { status: 'voided', actor, reason });
  }
}
