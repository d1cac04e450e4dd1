import { sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { unstampedReplays } from '@/db/schema';
import { isStorable } from '@/domain/common/input';
import { findPayload } from '@/domain/frameworks/payload';
import { PAYLOAD_HEADER, type Header } from '@/domain/payloads/header';
import type { Collected } from '@/server/connectors/broker';
import { readStamp } from '@/server/connectors/stamp';
import { referenceKey, type Reference } from '../../lifecycle/items/reference';
import { rowsTable } from '../../platform/bulk';
import { sha256 } from '../../platform/hash';
import { loadKnownBodies } from './known-bodies';
import { fitReference } from './to-report';

type Message = Pick<Collected, 'id' | 'headers' | 'body'>;

export interface Replayed {
  reference: Reference;
  /** Where that event has had this body. Empty for an event that this store does not know. */
  destinations: string[];
  /** Its body is the payload out of the event's record of a failure, and so is no other body of that event. */
  isPayload: boolean;
}

async function readStamps<One extends Message>(
  db: Queryable,
  messages: One[],
): Promise<Map<One, Reference>> {
  const ids = messages.flatMap(({ id }) => (id !== null && isStorable(id) ? { id } : []));
  const unstamped = await db
    .select({
      messageId: unstampedReplays.messageId,
      source: unstampedReplays.source,
      id: unstampedReplays.eventId,
    })
    .from(unstampedReplays)
    .where(
      sql`${unstampedReplays.messageId} = any(array(select id from ${rowsTable(ids, { id: 'text' })}))`,
    );
  const stamps = new Map<One, Reference>();
  for (const message of messages) {
    const stamp =
      readStamp(message.headers) ?? unstamped.find(({ messageId }) => messageId === message.id);
    if (stamp) stamps.set(message, fitReference(stamp));
  }
  return stamps;
}

/** Where an event is a record whose payload, which is all that a replay sends, is this body. */
async function findRecords(
  db: Queryable,
  { source, id }: Reference,
  hash: Buffer,
): Promise<string[]> {
  const hasNote = (table: string): SQL =>
    sql`strpos(${sql.raw(table)}.headers, ${JSON.stringify(PAYLOAD_HEADER)}) > 0`;
  const rows = await db.execute<{ destination: string; headers: string; body: Buffer }>(sql`
    select d.destination, e.headers, e.body from dead_letters d join events e on e.key = d.event_key
    where (d.event_id, d.source) = (${id}, ${source}) and ${hasNote('e')}
    union all
    select d.destination, v.headers, v.body from dead_letters d join revisions v on v.dead_letter_id = d.id
    where (d.event_id, d.source) = (${id}, ${source}) and ${hasNote('v')}`);
  return rows
    .filter(({ headers, body }) =>
      sha256(findPayload(JSON.parse(headers) as Header[], body)).equals(hash),
    )
    .map(({ destination }) => destination);
}

/**
 * The events that some of these messages are replays of. A consumer may copy a replay's headers onto
 * messages of its own, so a stamp counts only on a body that its event has had.
 */
export async function findReplays<One extends Message>(
  db: Queryable,
  messages: One[],
): Promise<Map<One, Replayed>> {
  const stamps = await readStamps(db, messages);
  const known = await loadKnownBodies(db, [...stamps.values()]);
  const replays = new Map<One, Replayed>();
  for (const [message, reference] of stamps) {
    const hash = message.body && sha256(message.body);
    const bodies = known.get(referenceKey(reference)) ?? [];
    const same = bodies.filter((body) => !hash || body.hash.equals(hash));
    const isPayload = hash !== null && bodies.length > 0 && same.length === 0;
    const destinations = isPayload
      ? await findRecords(db, reference, hash)
      : same.map(({ destination }) => destination);
    if (!isPayload || destinations.length > 0)
      replays.set(message, { reference, destinations, isPayload });
  }
  return replays;
}
