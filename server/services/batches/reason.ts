import { sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters, type BatchRow } from '@/db/schema';
import type { UserActor } from '@/domain/access';
import { maskAboutItems, type Subject } from '../dead-letters/typed-text';

/** A reason given for a batch, less its items' hidden values. Nothing about a draft is `recorded`. */
export function maskReason(
  db: Queryable,
  writer: UserActor,
  { batch, recorded }: { batch: BatchRow; recorded: boolean },
  reason: string,
): Promise<string> {
  const ids = sql`select dead_letter_id from batch_items where batch_id = ${batch.id}`;
  const subject: Subject = {
    destination: batch.destination,
    items: sql`${deadLetters.id} in (${ids})`,
    newest: (limit) => sql`${ids} order by dead_letter_id desc limit ${limit}`,
    recorded,
  };
  return maskAboutItems(db, writer, subject, reason);
}
