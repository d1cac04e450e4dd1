import { eq, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { corrections, deadLetters, type BatchRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { listHiddenInSteps } from '@/domain/masking/steps';
import { loadTypedMasker, type TypedMasker } from '../../lifecycle/items/typed-text';

/**
 * For what is typed about a batch: it takes out its items' hidden values, and those that its steps
 * write. Nothing about a draft is `recorded`.
 */
export async function loadBatchMasker(
  db: Queryable,
  writer: Actor,
  { batch, recorded }: { batch: BatchRow; recorded: boolean },
): Promise<TypedMasker> {
  const ids = sql`select dead_letter_id from batch_items where batch_id = ${batch.id}`;
  const items = sql`${deadLetters.id} in (${ids})`;
  if (!recorded) return loadTypedMasker(db, writer, { items });
  const [steps] = await db
    .select({ patch: corrections.patch })
    .from(corrections)
    .where(eq(corrections.batchId, batch.id));
  return loadTypedMasker(db, writer, {
    items,
    newest: (limit) => sql`${ids} order by dead_letter_id desc limit ${limit}`,
    coming: (policy) => listHiddenInSteps(steps?.patch ?? [], policy),
  });
}
