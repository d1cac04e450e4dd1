import { sql } from 'drizzle-orm';
import { corrections, deadLetters, impacts, type DeadLetterRow } from '@/db/schema';
import { SYSTEM } from '@/domain/access';
import { LIVE_STATUSES } from '@/domain/batch';
import { countApprovalsNeeded } from '@/domain/batch-rules';
import { higherSensitivity } from '@/domain/delivery-policy';
import type { Report } from '@/domain/report';
import { sensitivityOfType } from '@/domain/sensitivity-rules';
import { stopBatch } from '../batches/end';
import { loadBatch, updateBatch } from '../batches/row';
import { isAnyOf, updateRows } from '../bulk';
import type { Locked } from '../destinations/lock';

/** A repeated report may name a more sensitive type than the first, and its body is kept with the item. */
export async function raiseByReports(
  { tx, destination }: Locked,
  repeats: { item: DeadLetterRow; report: Report }[],
): Promise<DeadLetterRow[]> {
  const raised = new Set<DeadLetterRow>();
  for (const { item, report } of repeats) {
    const reported = sensitivityOfType(destination, report.event.type);
    if (higherSensitivity(item.sensitivity, reported) === item.sensitivity) continue;
    item.sensitivity = reported;
    raised.add(item);
  }
  await updateRows(tx, deadLetters, [...raised], { sensitivity: 'sensitivity' });
  const hidden = [...raised].filter(({ sensitivity }) => sensitivity === 'financial');
  if (hidden.length === 0) return [...raised];
  // Sums and steps are masked by a sensitivity of their own.
  const theirs = isAnyOf(
    sql`dead_letter_id`,
    hidden.map(({ id }) => id),
  );
  for (const table of [corrections, impacts]) {
    await tx.execute(sql`
      update ${table} set sensitivity = 'financial'
      where batch_id in (select batch_id from batch_items where ${theirs})`);
  }
  return [...raised];
}

/** A batch that holds a raised item takes its sensitivity, and ends if that needs more approval. */
export async function raiseHolders(locked: Locked, raised: DeadLetterRow[]): Promise<void> {
  for (const { batchId, sensitivity: level } of raised) {
    if (batchId === null) continue;
    const holder = await loadBatch(locked.tx, batchId);
    const sensitivity = higherSensitivity(holder.sensitivity, level);
    if (sensitivity === holder.sensitivity || !LIVE_STATUSES.includes(holder.status)) continue;
    const batch = await updateBatch(locked.tx, batchId, { sensitivity });
    const size = batch.total - batch.skipped;
    if (countApprovalsNeeded({ ...batch, size }, locked.destination) <= batch.approvalsRequired)
      continue;
    const reason =
      'A report raised an item’s sensitivity, so it needs more approval than it asked for.';
    await stopBatch(locked, batch, { status: 'voided', actor: SYSTEM, reason });
  }
}
