import { createHmac, randomBytes } from 'node:crypto';
import { eq, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { storeFacts, type DeadLetterRow } from '@/db/schema';
import { laterJobSuffix } from '@/domain/brokers/bullmq';
import { describeCopy } from '@/domain/brokers/copies';
import type { Report } from '@/domain/events/report';
import type { Header } from '@/domain/payloads/header';
import { referenceKey } from '../../lifecycle/items/reference';
import { rowsTable } from '../../platform/bulk';
import { sha256 } from '../../platform/hash';
import { isKeptApartFrom, loadKnownBodies, MARK_DIGITS } from './known-bodies';
import { recogniseRows } from './recognise-rows';
import { fitReference } from './to-report';

const KEY_FACT = 'event_id_key';

/** Random and kept in the store, so that ids outlast a new NIXIE_SECRET and a restore. */
export async function loadKey(db: Queryable): Promise<string> {
  const [stored] = await db.select().from(storeFacts).where(eq(storeFacts.name, KEY_FACT));
  if (stored) return stored.value;
  const value = randomBytes(32).toString('hex');
  await db.insert(storeFacts).values({ name: KEY_FACT, value }).onConflictDoNothing();
  return loadKey(db);
}

/** Viewers see ids, and a plain hash would let them try guesses at a hidden value. */
export function markOf(key: string, reference: string, hash: Buffer): string {
  const digest = createHmac('sha256', key).update(hash).update(reference).digest();
  return digest.readBigUInt64BE().toString().padStart(MARK_DIGITS, '0');
}

/** The reports whose id is taken at their destination, by other bodies only. */
async function findCollisions(db: Queryable, reports: Report[]): Promise<Report[]> {
  const known = await loadKnownBodies(
    db,
    reports.map(({ event }) => event),
  );
  return reports.filter(({ destination, event }) => {
    if (event.body === null) return false;
    const hash = sha256(event.body);
    const bodies = known.get(referenceKey(event)) ?? [];
    const here = bodies.filter((body) => [body.destination, body.movedFrom].includes(destination));
    if (here.length === 0) bodies.push({ destination, movedFrom: null, hash });
    return here.length > 0 && !here.some((body) => body.hash.equals(hash));
  });
}

function addToId({ event }: Report, suffix: string): void {
  Object.assign(event, fitReference({ source: event.source, id: event.id + suffix }));
}

/**
 * A publisher may give many messages one id. So one whose id is taken by another body gets an id of
 * its own, the same each time that it comes. Gives the reports whose id may have changed.
 */
export async function keepBodiesApart(
  db: Queryable,
  reports: Report[],
  { areRows }: { areRows: boolean },
): Promise<Report[]> {
  const collisions = await findCollisions(db, reports);
  const others = areRows ? await recogniseRows(db, collisions) : collisions;
  if (others.length === 0) return collisions;
  const key = await loadKey(db);
  for (const report of others) {
    const { event } = report;
    addToId(report, `~${markOf(key, referenceKey(event), sha256(event.body ?? ''))}`);
  }
  return collisions;
}

/** Something besides its body that tells a message from others with its id. */
interface Trait {
  name: string;
  /** Of the dead letter `d` and its event `e`. Null where it is not known. */
  stored: SQL;
  readStored(text: string): string;
  read(report: Report): string | null;
}

const TYPE: Trait = {
  name: 'type',
  stored: sql`d.event_type`,
  readStored: (type) => type,
  read: ({ event }) => event.type,
};

const HEADERS: Trait = {
  name: 'headers',
  stored: sql`case when e.pruned_bytes is null then e.headers end`,
  readStored: (headers) => describeCopy(JSON.parse(headers) as Header[]),
  read: ({ event }) => describeCopy(event.headers),
};

function byQueue(queue: string): Trait {
  return {
    name: 'queue',
    stored: sql`(select queue from collected_from where dead_letter_id = d.id)`,
    readStored: (stored) => stored,
    read: () => queue,
  };
}

async function keepApartBy(db: Queryable, reports: Report[], trait: Trait): Promise<void> {
  const told = reports.flatMap((report) => {
    const value = trait.read(report);
    const place = `${report.destination} ${referenceKey(report.event)}`;
    return value === null ? [] : { report, value, place };
  });
  if (told.length === 0) return;
  const places = [...new Map(told.map(({ place, report }) => [place, report])).values()].map(
    ({ destination, event: { source, id } }) => ({ destination, source, id }),
  );
  const stored = await db.execute<(typeof places)[number] & { value: string }>(sql`
    select r.destination, r.source, r.id, found.value
    from ${rowsTable(places, { destination: 'text', source: 'text', id: 'text' })}, lateral (
      select ${trait.stored} as value from dead_letters d join events e on e.key = d.event_key
      where (d.event_id, d.source) = (r.id, r.source) and r.destination in (d.destination, d.moved_from)
        and ${trait.stored} is not null limit 1) found`);
  const firsts = new Map(
    stored.map((one) => [`${one.destination} ${referenceKey(one)}`, trait.readStored(one.value)]),
  );
  const others = told.filter(({ place, value }) => {
    if (!firsts.has(place)) firsts.set(place, value);
    return firsts.get(place) !== value;
  });
  const key = others.length > 0 ? await loadKey(db) : '';
  for (const { report, value } of others)
    addToId(
      report,
      `~${markOf(key, referenceKey(report.event), sha256(`${trait.name} ${value}`))}`,
    );
}

/**
 * The same for messages with one id and one body, but different types, such as `user.created` and
 * `user.deleted`. Those in `mayBeCopies` do not say where they died, so other headers may mean that an
 * exchange gave them to another consumer, which needs its own replay. So may another `queue`, for a
 * collector that reads many.
 */
export async function keepLookalikesApart(
  db: Queryable,
  reports: Report[],
  mayBeCopies: Report[],
  queue: string | null = null,
): Promise<void> {
  await keepApartBy(db, reports, TYPE);
  await keepApartBy(db, mayBeCopies, HEADERS);
  if (queue !== null) await keepApartBy(db, mayBeCopies, byQueue(queue));
}

/**
 * The same for jobs, which their time tells apart. A body cannot: a worker may change its job's data,
 * and the next job may have the same. An item keeps its time when it is pruned.
 */
export async function keepJobsApart(db: Queryable, reports: Report[]): Promise<Report[]> {
  if (reports.length === 0) return [];
  const jobs = reports.map(({ destination, event: { source, id, time } }, position) => ({
    position,
    destination,
    source,
    id,
    time,
  }));
  const stored = await db.execute<{ position: number; isLater: boolean | null }>(sql`
    select r.position, (
      select bool_and(event_time <> r.time) from dead_letters
      where (event_id, source) = (r.id, r.source) and r.destination in (destination, moved_from)) as "isLater"
    from ${rowsTable(jobs, { position: 'int', destination: 'text', source: 'text', id: 'text', time: 'timestamptz' })}
    order by r.position`);
  // Sidekiq's dead set can hold both at once, and then the first that is read keeps the id.
  const firstTimes = new Map<string, number>();
  const changed = reports.filter(({ destination, event }, position) => {
    const isLater = stored[position]?.isLater ?? null;
    if (isLater !== null || event.time === null) return isLater;
    const place = `${destination} ${referenceKey(event)}`;
    if (!firstTimes.has(place)) firstTimes.set(place, event.time.getTime());
    return firstTimes.get(place) !== event.time.getTime();
  });
  for (const report of changed) addToId(report, laterJobSuffix(Number(report.event.time)));
  return changed;
}

/**
 * Whether a confirmation that names this item may mean another, which has its id as the broker's. Once
 * the item has been replayed, only one whose own replay has had no answer can be meant.
 */
export async function isIdAmbiguous(db: Queryable, item: DeadLetterRow): Promise<boolean> {
  const isUnanswered = sql`(d.batch_id is not null or (d.last_send_at is not null and d.state <> 'resolved'))`;
  const others = await db.execute(sql`
    select 1 from dead_letters d
    where ${isKeptApartFrom(sql`${item.eventId}::text`)}
      and (d.source, d.destination) = (${item.source}, ${item.destination})
      and (${item.lastSendAt === null} or ${isUnanswered})
    limit 1`);
  return others.length > 0;
}
