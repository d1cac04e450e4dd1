import { inArray, sql } from 'drizzle-orm';
import { leftMessages } from '@/db/schema';
import { LIVE_STATUSES } from '@/domain/batches/batch';
import type { Locked } from '../../destinations/lock';
import { dropMarks } from '../../ingest/collectors/marks';
import { loadBatch } from '../../lifecycle/holders/batch-row';
import { settleItems } from '../../lifecycle/holders/items';
import { releaseItems, resolveItems } from '../../lifecycle/state';
import { idsOf, rowsTable } from '../../platform/bulk';

/** What became of a claimed item. One that is still `waiting` was not tried. */
export interface Returned {
  id: number;
  markId: string;
  outcome: 'applied' | 'failed' | 'unknown' | 'waiting';
  detail?: string;
  /** Its mark's, where the broker gave the message a new id. */
  digest?: Buffer;
}

/** Closes those of the items that nothing else has taken meanwhile, as it may have after a cancel. */
async function closeGivenBack(locked: Locked, batchId: number, sent: Returned[]): Promise<void> {
  if (sent.length === 0) return;
  const marks = await locked.tx.execute<{ id: number; isFree: boolean }>(sql`
    update left_messages m set is_sent = true, digest = coalesce(r.digest, m.digest),
      batch_id = case when d.state = 'open' or d.batch_id = ${batchId} then m.batch_id end
    from ${rowsTable(sent, { markId: 'uuid', digest: 'bytea' })}, dead_letters d
    where m.id = r.mark_id and d.id = m.dead_letter_id
    returning d.id::float8, m.batch_id is not null as "isFree"`);
  await resolveItems(
    locked,
    marks.filter(({ isFree }) => isFree).map(({ id }) => ({ id, resolution: 'given_back' })),
  );
}

/** Stores the results of a claim, whatever has become of its batch. */
export async function settleReturns(
  locked: Locked,
  batchId: number,
  results: Returned[],
): Promise<void> {
  if (results.length === 0) return;
  const { tx } = locked;
  const withOutcome = (...outcomes: Returned['outcome'][]): Returned[] =>
    results.filter(({ outcome }) => outcomes.includes(outcome));
  const markIds = (some: Returned[]): string[] => some.map(({ markId }) => markId);

  await closeGivenBack(locked, batchId, withOutcome('applied'));
  await dropMarks(tx, markIds(withOutcome('failed', 'waiting')));
  // Its item stays open, so if the message did arrive, the collector takes it as that item's.
  await tx
    .update(leftMessages)
    .set({ batchId: null })
    .where(inArray(leftMessages.id, markIds(withOutcome('unknown'))));

  const goesOn = LIVE_STATUSES.includes((await loadBatch(tx, batchId)).status);
  const ended = results.flatMap(({ id, outcome, detail }) => {
    if (outcome !== 'waiting') return { id, outcome, detail };
    return goesOn ? [] : { id, outcome: 'skipped' as const, detail: 'The batch was stopped' };
  });
  await settleItems(locked, batchId, ended);
  await releaseItems(locked, idsOf(ended), batchId);
}
