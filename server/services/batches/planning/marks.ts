import { sql } from 'drizzle-orm';
import { groupBy } from '@/domain/common/group-by';
import type { Locked } from '../../destinations/lock';
import { isItemIn } from '../../lifecycle/holders/items';
import { idsOf } from '../../platform/bulk';

/* Each item of a batch is marked with the warnings that count it, so that they can be listed and left out. */

/** Only a walk through an ordering key can tell these. */
export const ORDER_WARNINGS = ['newer_event', 'earlier_event'] as const;

export function readMarks(warnings: string | null): string[] {
  return warnings?.split(' ').filter(Boolean) ?? [];
}

export interface Marked {
  id: number;
  /** As stored. */
  warnings: string | null;
  marks: string[];
}

/** Writes only what has changed, which for most items is nothing. */
export async function storeMarks({ tx }: Locked, batchId: number, items: Marked[]): Promise<void> {
  const changed = items
    .map(({ id, warnings, marks }) => ({ id, warnings, next: marks.toSorted().join(' ') || null }))
    .filter(({ warnings, next }) => warnings !== next);
  for (const [next, alike] of groupBy(changed, (item) => item.next))
    await tx.execute(
      sql`update batch_items i set warnings = ${next} where ${isItemIn(batchId, idsOf(alike))}`,
    );
}
