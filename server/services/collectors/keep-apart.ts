import { createHmac, randomBytes } from 'node:crypto';
import { and, between, eq, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters, storeFacts, type DeadLetterRow } from '@/db/schema';
import type { Report } from '@/domain/report';
import { referenceKey } from '../dead-letters/reference';
import { sha256 } from '../hash';
import { loadKnownBodies } from './known-bodies';
import { fitReference } from './to-report';

const KEY_FACT = 'event_id_key';
/** 64 bits in decimal, which every collation sorts alike, so that `isIdShared` reads one range. */
const MARK_DIGITS = 20;

/** Random and kept in the store, so that ids outlast a new NIXIE_SECRET and a restore. */
async function loadKey(db: Queryable): Promise<string> {
  const [stored] = await db.select().from(storeFacts).where(eq(storeFacts.name, KEY_FACT));
  if (stored) return stored.value;
  const value = randomBytes(32).toString('hex');
  await db.insert(storeFacts).values({ name: KEY_FACT, value }).onConflictDoNothing();
  return loadKey(db);
}

/** Viewers see ids, and a plain hash would let them try guesses at a hidden value. */
function markOf(key: string, reference: string, hash: Buffer): string {
  const digest = createHmac('sha256', key).update(hash).update(reference).digest();
  return digest.readBigUInt64BE().toString().padStart(MARK_DIGITS, '0');
}

/**
 * A publisher may give many messages one id, and once they leave their queue Nixie has the only copy.
 * So one whose id is taken by another body gets an id of its own, the same each time that it comes.
 */
export async function keepApart(db: Queryable, reports: Report[]): Promise<void> {
  const known = await loadKnownBodies(
    db,
    reports.map(({ event }) => event),
  );
  let key: string | undefined;
  for (const { destination, event } of reports) {
    if (event.body === null) continue;
    const hash = sha256(event.body);
    const reference = referenceKey(event);
    const bodies = known.get(reference) ?? [];
    const here = bodies.filter((body) => body.destination === destination);
    if (here.length === 0) bodies.push({ destination, hash });
    else if (!here.some((body) => body.hash.equals(hash))) {
      key ??= await loadKey(db);
      const id = `${event.id}~${markOf(key, reference, hash)}`;
      Object.assign(event, fitReference({ source: event.source, id }));
    }
  }
}

/** Whether a message that was kept apart from this item has the item's id as its broker's id. */
export async function isIdShared(db: Queryable, item: DeadLetterRow): Promise<boolean> {
  const prefix = `${item.eventId}~`;
  const [other] = await db
    .select({ id: deadLetters.id })
    .from(deadLetters)
    .where(
      and(
        between(
          deadLetters.eventId,
          prefix + '0'.repeat(MARK_DIGITS),
          prefix + '9'.repeat(MARK_DIGITS),
        ),
        sql`left(${deadLetters.eventId}, ${-MARK_DIGITS}::int) = ${prefix}`,
        eq(deadLetters.source, item.source),
        eq(deadLetters.destination, item.destination),
      ),
    )
    .limit(1);
  return other !== undefined;
}
