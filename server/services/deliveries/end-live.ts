import { and, asc, eq, sql } from 'drizzle-orm';
import { attempts, events, routings } from '@/db/schema';
import type { StopReason } from '@/domain/category';
import { isAnyOf, rowsTable } from '../bulk';
import { hasFailed, type FailedAttempt, type NewAttempt } from '../dead-letters/history';
import { openDeadLetters, type Opening } from '../dead-letters/open';
import { findByReference, referenceKey, storeReports } from '../dead-letters/store-reports';
import type { Locked } from '../destinations/lock';
import type { Ending } from './conclude';
import { toNote } from './finding';

export interface Stranded {
  eventKey: number;
  stopReason: StopReason;
}

const REDELIVERY = { category: 'unclassified', message: 'Opened to be sent again' } as const;

/** Sums up an event's history, oldest first, as its latest failure with the count of all its tries. */
function summarise(
  history: NewAttempt[],
  { eventKey, stopReason }: Stranded,
  now: Date,
): Pick<Opening, 'failure' | 'earlier'> {
  const sends = history.filter(({ count }) => count > 0);
  const fallback: FailedAttempt = {
    ...toNote({ eventKey, batchId: null, revision: 0 }, now, REDELIVERY),
    ...REDELIVERY,
  };
  const latest = (stopReason !== 'redelivery' && history.findLast(hasFailed)) || fallback;
  return {
    failure: { ...latest, count: sends.length, firstAt: history[0]?.at ?? null },
    earlier: {
      lastSendAt: sends.at(-1)?.at ?? null,
      hasUnknownOutcome: history.some(({ category }) => category === 'outcome_unknown'),
    },
  };
}

/** Makes dead letters of received events whose live delivery is over. */
export async function openFromRoutings(locked: Locked, stranded: Stranded[]): Promise<void> {
  if (stranded.length === 0) return;
  const { tx, destination, now } = locked;
  const keys = stranded.map(({ eventKey }) => eventKey);
  const isOurs = and(isAnyOf(routings.eventKey, keys), eq(routings.destination, destination.slug));
  await tx.update(routings).set({ resolution: null }).where(isOurs);
  const rows = await tx
    .select({ event: events, sensitivity: routings.sensitivity })
    .from(routings)
    .innerJoin(events, eq(events.key, routings.eventKey))
    .where(isOurs);
  const histories = new Map<number, NewAttempt[]>(keys.map((key) => [key, []]));
  const tries = await tx
    .select()
    .from(attempts)
    .where(and(isAnyOf(attempts.eventKey, keys), eq(attempts.destination, destination.slug)))
    .orderBy(asc(attempts.at), asc(attempts.id));
  for (const attempt of tries) histories.get(attempt.eventKey)?.push(attempt);

  const stored = new Map(rows.map((row) => [row.event.key, row]));
  const taken = new Set(
    (
      await findByReference(
        locked,
        rows.map(({ event }) => event),
      )
    ).keys(),
  );
  const fresh: Opening[] = [];
  const repeats: Opening[] = [];
  for (const entry of stranded) {
    const row = stored.get(entry.eventKey);
    if (!row) continue;
    const reference = referenceKey(row.event);
    (taken.has(reference) ? repeats : fresh).push({
      ...row,
      ...summarise(histories.get(entry.eventKey) ?? [], entry, now),
      stopReason: entry.stopReason,
    });
    taken.add(reference);
  }
  if (fresh.length > 0) await openDeadLetters(locked, fresh);
  if (repeats.length === 0) return;

  // A report, or another endpoint, got there first with this reference: the failure joins that item.
  await storeReports(
    locked,
    repeats.map(({ event, failure: { status, message, category, count } }) => ({
      destination: destination.slug,
      event: { ...event, headers: stored.get(event.key)?.event.headers ?? [] },
      failure: {
        status,
        message,
        category,
        attempts: count,
        firstAttemptAt: null,
        lastAttemptAt: null,
      },
    })),
  );
}

/** A dead letter reported for the same bytes, before they were sent, needs no replay now. */
async function resolveReported(
  { tx, destination, now }: Locked,
  delivered: Ending[],
): Promise<void> {
  if (delivered.length === 0) return;
  const rows = delivered.map(({ delivery: { eventKey, sentAt }, resolution }) => ({
    eventKey,
    sentAt,
    resolution,
  }));
  await tx.execute(sql`
    update dead_letters d set state = 'resolved', resolution = r.resolution, closed_at = ${now.toISOString()}, last_send_at = r.sent_at
    from ${rowsTable(rows, { eventKey: 'bigint', sentAt: 'timestamptz', resolution: 'text' })} join events e on e.key = r.event_key
    where (d.event_id, d.source, d.destination) = (e.id, e.source, ${destination.slug})
      and d.state = 'open' and d.revision = 0 and d.last_attempt_at <= r.sent_at
      and e.sha256 = (select sha256 from events where key = d.event_key)`);
}

/** Records how live deliveries ended. One that was not resolved becomes a dead letter. */
export async function endLiveDeliveries(locked: Locked, endings: Ending[]): Promise<void> {
  if (endings.length === 0) return;
  const { tx, destination, now } = locked;
  const rows = endings.map(({ delivery: { eventKey }, resolution }) => ({ eventKey, resolution }));
  await tx.execute(sql`
    update routings t set ended_at = ${now.toISOString()}, resolution = r.resolution, attempt_count = (
      select coalesce(sum(count), 0) from attempts a where a.event_key = t.event_key and a.destination = t.destination)
    from ${rowsTable(rows, { eventKey: 'bigint', resolution: 'text' })}
    where t.event_key = r.event_key and t.destination = ${destination.slug}`);
  await resolveReported(
    locked,
    endings.filter(({ resolution }) => resolution),
  );
  await openFromRoutings(
    locked,
    endings.flatMap(({ delivery: { eventKey }, stopReason }) =>
      stopReason ? { eventKey, stopReason } : [],
    ),
  );
}
