import { and, desc, eq, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters, destinations, events, reveals, type DeadLetterRow } from '@/db/schema';
import type { UserActor } from '@/domain/access';
import { UNKNOWN_VALUES } from '@/domain/mask-text';
import { maskTyped } from '@/domain/mask-typed';
import { maskBody } from '@/domain/masking';
import { loadHiddenValues, maskPolicyOf, type ItemAccess } from './payload';

/*
 * Notes and reasons are read by roles that see no payload, and go into the audit trail for good. To
 * see one come back masked confirms a guess at a value, so this is done only where a record of it
 * stays, or against items that the writer has revealed.
 */

const MAX_REVEALED = 20;
const MAX_SAMPLED = 100;
const MAX_SAMPLED_BYTES = 64 * 1024;

/** An item's reference, type and ordering key are shown to all, even where its body hides them. */
function withoutMetadata(item: DeadLetterRow, hidden: string[] = []): string[] {
  const shown = [item.eventId, item.source, item.eventType, item.orderingKey];
  return hidden.filter((value) => !shown.includes(value) && value !== UNKNOWN_VALUES);
}

/** For text about one item. `newBody` is one that the item is about to get. */
export async function maskAboutItem(
  db: Queryable,
  { item, destination }: Pick<ItemAccess, 'item' | 'destination'>,
  typed: string,
  newBody?: Uint8Array,
): Promise<string> {
  const stored = (await loadHiddenValues(db, destination, [item])).get(item.id) ?? [];
  const added = newBody ? maskBody(newBody, maskPolicyOf(destination, item)).hiddenValues : [];
  return maskTyped(typed, withoutMetadata(item, stored.concat(added)));
}

export interface Subject {
  destination: string;
  /** The condition that a dead letter is among those that the text is about. */
  items: SQL;
  /** A query for the ids of the newest of them. */
  newest: (limit: number) => SQL;
  /** Whether an audit record will hold the text. */
  recorded: boolean;
}

/** For text about many items: those that the writer has revealed, and the newest few. */
export async function maskAboutItems(
  db: Queryable,
  writer: UserActor,
  subject: Subject,
  typed: string,
): Promise<string> {
  const revealed = await db
    .select({ item: deadLetters })
    .from(reveals)
    .innerJoin(deadLetters, eq(deadLetters.id, reveals.deadLetterId))
    .where(and(eq(reveals.userId, writer.id), subject.items))
    .orderBy(desc(reveals.expiresAt))
    .limit(MAX_REVEALED);
  const size = sql<number>`(select length(body) from ${events} where key = dead_letters.event_key)`;
  const newest = subject.recorded
    ? await db
        .select({ item: deadLetters, size })
        .from(deadLetters)
        .where(sql`${deadLetters.id} = any(array(${subject.newest(MAX_SAMPLED)}))`)
        .orderBy(desc(deadLetters.lastAttemptAt), desc(deadLetters.id))
    : [];
  const small = newest.filter((row, index) => index === 0 || row.size <= MAX_SAMPLED_BYTES);
  const items = [...revealed, ...small].map(({ item }) => item);
  const [destination] = await db
    .select()
    .from(destinations)
    .where(eq(destinations.slug, subject.destination));
  if (!destination) return typed;
  const hidden = await loadHiddenValues(db, destination, items);
  return maskTyped(
    typed,
    items.flatMap((item) => withoutMetadata(item, hidden.get(item.id))),
  );
}
