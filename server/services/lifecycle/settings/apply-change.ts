import { eq, max, sql } from 'drizzle-orm';
import {
  corrections,
  deadLetters,
  destinationActivity,
  impacts,
  type DestinationRow,
  type SweepRow,
} from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { rebase } from '@/domain/batches/pace';
import { highestSensitivity, type Levels } from '@/domain/destinations/sensitivity-rules';
import type { Locked } from '../../destinations/lock';
import { outrunsApproval, voidBatches, voidOutgrown } from '../holders/void-batches';
import { startReindex } from '../items/reindex';
import { maskPolicyAt } from '../masks/payload';
import { applyChangeToRules } from '../rules/decide';
import { stopRepeats } from './stop-repeats';
import { beginSweep } from './sweep';

function levelsOf({ sensitivity, sensitivityRules }: Levels): Levels {
  return { sensitivity, sensitivityRules };
}

/** What needs no look at items. A draft that was dropped has none, and is taken to have had the most sensitive. */
async function raiseBatches({ tx }: Locked, after: DestinationRow): Promise<void> {
  for (const table of [corrections, impacts]) {
    await tx.execute(sql`
      update ${table} t set sensitivity = greatest(t.sensitivity, ${highestSensitivity(after)}::sensitivity)
      from batches b where b.id = t.batch_id and b.destination = ${after.slug}
        and (select batch_id from batch_items where batch_id = b.id order by batch_id, dead_letter_id limit 1) is null`);
  }
  await tx.execute(sql`
    update batches set sensitivity = ${after.sensitivity}
    where destination = ${after.slug} and finished_at is null and sensitivity < ${after.sensitivity}`);
}

/** Carries a change of settings, from `locked.destination` to `after`, to stored items and batches. */
export async function applyDestinationChange(
  locked: Locked,
  actor: Actor,
  after: DestinationRow,
): Promise<void> {
  const { tx, destination: before, activity, now } = locked;
  // First, so that the dead letters that this opens get the changes below.
  if (before.idempotent && !after.idempotent) await stopRepeats(locked);
  const sweep: SweepRow['change'] = { actor };
  if (before.team !== after.team) {
    const [newest] = await tx.select({ id: max(deadLetters.id) }).from(deadLetters);
    sweep.team = { from: before.team, to: after.team, throughId: newest?.id ?? 0 };
  }
  if (JSON.stringify(levelsOf(before)) !== JSON.stringify(levelsOf(after))) {
    // Only upwards. Intake takes no lock, so an event may have come in during a raise: a lowering catches it up.
    sweep.raiseTo = [levelsOf(before), levelsOf(after)];
    await raiseBatches(locked, after);
  }
  const masksOf = (row: DestinationRow): string =>
    JSON.stringify([
      maskPolicyAt(row, row.sensitivity),
      row.bodyFormatHash,
      row.sensitivityRules.filter(({ sensitivity }) => sensitivity === 'financial'),
    ]);
  if (masksOf(before) !== masksOf(after)) await startReindex(locked);

  await tx
    .update(destinationActivity)
    .set({
      nextSendMs: rebase(
        { rate: after.maxRatePerSecond, nextSendMs: activity.nextSendMs },
        now.getTime(),
      ),
      // It was the old address that asked for the wait.
      holdUntil: before.url === after.url ? activity.holdUntil : null,
    })
    .where(eq(destinationActivity.destination, after.slug));

  const changed = { ...locked, destination: after };
  await applyChangeToRules(changed, actor, before);
  await voidBatches(changed, actor, (batch) => {
    if (batch.action === 'replay' && before.url !== after.url)
      return 'The destination’s address changed.';
    const isOutrun = batch.submittedAt !== null && outrunsApproval(batch, after.maxRatePerSecond);
    return isOutrun && 'The destination’s cap was raised above the rate in the plan.';
  });
  await voidOutgrown(changed, actor, sweep.team?.from);
  if (sweep.team || sweep.raiseTo) await beginSweep(changed, sweep);
}
