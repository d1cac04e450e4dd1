import { sql } from 'drizzle-orm';
import type { BatchRow } from '@/db/schema';
import { stateTakenBy } from '@/domain/batches/batch';
import type { Locked } from '../../destinations/lock';
import { hasLiveDeliveries } from '../../lifecycle/endings/end-live';
import { settleItems, waitingItems } from '../../lifecycle/holders/items';
import { whyNotGiveBack } from '../../lifecycle/items/returnable';
import { GONE_IN_WORDS, needsBody } from '../../lifecycle/masks/gone';
import { stateFor, stateInWords } from './scope';

/**
 * An endpoint has since received the event that `d` was reported for, and is delivering it. With `exists`,
 * the planner would list every such event in the store at each step.
 */
const IS_LIVE = sql`((
  select live.id from events e join deliveries live on live.event_key = e.key and live.destination = d.destination
  where (e.id, e.source) = (d.event_id, d.source) and e.endpoint is not null and live.batch_id is null
  limit 1) is not null)`;

/** Skips those of these items that the batch must not act on, and gives their ids. */
export async function skipChanged(
  locked: Locked,
  batch: BatchRow,
  ids: number[],
): Promise<Set<number>> {
  const state = stateTakenBy(batch.action);
  const current = stateFor(batch.action, 'd');
  const isGone = sql`(${needsBody(batch.action)} and d.body_gone is not null)`;
  const isLive = (await hasLiveDeliveries(locked)) ? IS_LIVE : sql`false`;
  const unfit = batch.action === 'give_back' ? whyNotGiveBack('d') : sql`null::text`;
  const skipped = await locked.tx.execute<{ id: number; outcome: 'skipped'; detail: string }>(sql`
    select d.id::float8, 'skipped' as outcome, case
      when d.destination <> ${batch.destination} then 'Moved to another destination after the preview'
      when ${current} <> ${state} then ${stateInWords}
      when ${isGone} then ${GONE_IN_WORDS}
      when ${unfit} is not null then ${unfit}
      when d.owner <> ${batch.owner} then 'Moved to another team after the preview'
      when ${isLive} then 'An automatic delivery of this event is under way'
      when d.revision <> i.revision then 'Corrected after the preview'
      else 'Failed again after the preview' end as detail
    from ${waitingItems(batch.id, ids)}
    where (d.destination, ${current}, d.owner, d.revision, d.attempt_count)
          <> (${batch.destination}, ${state}, ${batch.owner}, i.revision, i.attempt_count)
        or ${isGone} or ${unfit} is not null or (${batch.action === 'replay'} and ${isLive})`);
  await settleItems(locked, batch.id, skipped);
  return new Set(skipped.map(({ id }) => id));
}
