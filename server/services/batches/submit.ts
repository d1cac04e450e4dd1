import { sql } from 'drizzle-orm';
import type { BatchRow } from '@/db/schema';
import { optionalReasonSchema, stateTakenBy } from '@/domain/batch';
import { LIFETIME_MS } from '@/domain/batch-rules';
import { Problem } from '@/domain/problem';
import { after } from '../clock';
import { auditedCorrection } from '../corrections/view';
import type { Locked } from '../destinations/lock';
import { batchCommand } from './command';
import { eventOrder, fixPlan, stateInWords, waitingItems } from './plan';
import { auditBatch, shownAddress, updateBatch } from './row';
import { startBatch } from './start';

/** An endpoint has since received the event that `d` was reported for, and is delivering it. */
const IS_LIVE = sql`exists (
  select from events e join deliveries live on live.event_key = e.key and live.destination = d.destination
  where (e.id, e.source) = (d.event_id, d.source) and e.endpoint is not null and live.batch_id is null)`;

async function skipChangedItems({ tx, now }: Locked, batch: BatchRow): Promise<void> {
  const state = stateTakenBy(batch.action);
  const skip = sql`outcome = 'skipped', settled_at = ${now.toISOString()}`;
  const changed = await tx.execute(sql`
    update batch_items i set ${skip}, detail = case
      when d.state <> ${state} then ${stateInWords}
      when d.owner <> ${batch.owner} then 'Moved to another team after the preview'
      when ${IS_LIVE} then 'An automatic delivery of this event is under way'
      when d.revision <> i.revision then 'Corrected after the preview'
      else 'Failed again after the preview' end
    from dead_letters d
    where i.batch_id = ${batch.id} and d.id = i.dead_letter_id
      and ((d.state, d.owner, d.revision, d.attempt_count) <> (${state}, ${batch.owner}, i.revision, i.attempt_count)
        or (${batch.action === 'replay'} and ${IS_LIVE}))`);
  if (changed.count === 0 || batch.action !== 'replay') return;

  await tx.execute(sql`
    update batch_items i set ${skip}, detail = 'Held back: an earlier event with its ordering key was skipped'
    from dead_letters d, (
      select ordering_key, min(${eventOrder('earlier')}) as at
      from batch_items join dead_letters earlier on earlier.id = dead_letter_id
      where batch_items.batch_id = ${batch.id} and outcome = 'skipped' and closed_at is null
      group by 1
    ) unsent
    where i.batch_id = ${batch.id} and i.outcome = 'waiting' and d.id = i.dead_letter_id
      and d.ordering_key = unsent.ordering_key and ${eventOrder('d')} > unsent.at`);
}

/** Fixes the plan and takes hold of its items; then it starts, or waits for approval. */
export const submitBatch = batchCommand(
  'submit',
  optionalReasonSchema,
  async ({ locked, batch: draft, actor, input }) => {
    const { tx, destination, now } = locked;
    // A draft takes no lock, so one made during a change of address escapes being voided.
    if (draft.action === 'replay' && draft.address !== destination.url) {
      throw new Problem(
        'conflict',
        'The destination’s address changed after this preview. Draft the batch again.',
      );
    }
    await skipChangedItems(locked, draft);
    const plan = await fixPlan(tx, draft, destination);
    await tx.execute(sql`
    update dead_letters set state = 'held', batch_id = ${plan.id}, closed_at = null
    where id in (select d.id from ${waitingItems(plan.id)})`);

    const batch = await updateBatch(tx, plan.id, {
      status: 'awaiting_approval',
      reason: input.reason ?? plan.reason,
      submittedAt: now,
      expiresAt: after(now, LIFETIME_MS.awaiting_approval),
    });
    const { skipped, plannedRate, approvalsRequired } = batch;
    const decision = {
      actor,
      action: 'batch.submitted' as const,
      reason: batch.reason,
      details: {
        skipped,
        ratePerSecond: plannedRate,
        address: shownAddress(batch),
        approvalsRequired,
        ...(batch.action === 'correct' && (await auditedCorrection(tx, batch))),
      },
    };
    await (approvalsRequired === 0
      ? startBatch(locked, batch, decision)
      : auditBatch(locked, batch, decision));
  },
);
