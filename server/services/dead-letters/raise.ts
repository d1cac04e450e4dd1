import { deadLetters, type DeadLetterRow } from '@/db/schema';
import { higherSensitivity } from '@/domain/delivery-policy';
import type { Report } from '@/domain/report';
import { sensitivityOfType } from '@/domain/sensitivity-rules';
import { updateRows } from '../bulk';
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
  return [...raised];
}
