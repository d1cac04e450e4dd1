import { and, asc, eq, isNotNull, sql, type SQL } from 'drizzle-orm';
import { attempts, deadLetters, events, routings, type RoutingRow } from '@/db/schema';
import type { StopReason } from '@/domain/causes/category';
import type { Report } from '@/domain/events/report';
import type { EventMask } from '@/domain/masking/policy';
import type { Locked } from '../../destinations/lock';
import { idsOf, isAnyOf, rowsTable } from '../../platform/bulk';
import { earlier, later } from '../../platform/clock';
import { keepsEventMask, loadEventMasks } from '../masks/event-masks';
import { markReopened, reopenItems, resolveItems } from '../state';
import { adoptEvent } from './adopt';
import type { Ending } from './ending';
import { toNote } from './finding';
import {
  adoptCauses,
  countAttempt,
  hasFailed,
  saveItems,
  type FailedAttempt,
  type NewAttempt,
} from './history';
import { mergeReports, toAttempt } from './merge-reports';
import { openDeadLetters, type Opening } from './open';
import { findByReference, referenceKey } from './reference';
import { reindexItems } from './reindex';

// Dead letters for the events that endpoints received. Such an item stands on the received event
// itself, so that a replay has its bytes, its webhook-id and its history.

interface Received {
  event: typeof events.$inferSelect;
  routing: RoutingRow;
  /** Oldest first. */
  history: NewAttempt[];
  mask: EventMask | undefined;
}

async function loadReceived(locked: Locked, which: SQL): Promise<Received[]> {
  const { tx, destination } = locked;
  const rows = await tx
    .select({ event: events, routing: routings })
    .from(events)
    .innerJoin(
      routings,
      and(eq(routings.eventKey, events.key), eq(routings.destination, destination.slug)),
    )
    .where(and(isNotNull(events.endpoint), which))
    .orderBy(asc(events.key));
  if (rows.length === 0) return [];
  const masks = await loadEventMasks(
    locked,
    rows.map(({ event }) => event.key),
  );
  const received = new Map<number, Received>(
    rows.map((row) => [row.event.key, { ...row, history: [], mask: masks.get(row.event.key) }]),
  );
  const tries = await tx
    .select()
    .from(attempts)
    .where(
      and(
        isAnyOf(attempts.eventKey, [...received.keys()]),
        eq(attempts.destination, destination.slug),
      ),
    )
    .orderBy(asc(attempts.at), asc(attempts.id));
  for (const attempt of tries) received.get(attempt.eventKey)?.history.push(attempt);
  return [...received.values()];
}

/** An item's start: `failure` as its cause, with the count and span of the live sends so far. */
function toOpening(
  { event, routing, history, mask }: Received,
  failure: FailedAttempt,
  stopReason: StopReason,
): Opening {
  const sends = history.filter(({ origin, count }) => origin === 'live' && count > 0);
  const lastSendAt = sends.at(-1)?.at ?? null;
  return {
    event,
    stopReason,
    sensitivity: routing.sensitivity,
    bodyGone: routing.bodyGone,
    eventMask: keepsEventMask(stopReason) ? mask : undefined,
    failure: {
      ...failure,
      // The sends of a delivery that goes on are counted when it ends.
      count: routing.endedAt ? sends.length : 0,
      firstAt: earlier(history[0]?.at ?? failure.at, failure.at),
      at: later(failure.at, lastSendAt ?? failure.at),
    },
    earlier: {
      lastSendAt,
      hasUnknownOutcome: history.some(({ category }) => category === 'outcome_unknown'),
    },
  };
}

/** The keys of the events with the `id` and `source` of a row `r`, that an endpoint received for this destination. */
export function receivedOfRow(slug: string): SQL {
  return sql`(
    select key from (select key from events where (id, source) = (r.id, r.source) and endpoint is not null offset 0) namesakes
    where (select true from routings where (event_key, destination) = (key, ${slug})))`;
}

/**
 * Makes items for the reports that name a received event, in the state that its delivery has reached.
 * Gives those reports, which are then merged like any repeat.
 */
export async function openForReports(locked: Locked, reports: Report[]): Promise<Set<Report>> {
  if (reports.length === 0) return new Set();
  const references = rowsTable(
    reports.map(({ event }) => event),
    { id: 'text', source: 'text' },
  );
  const keys = await locked.tx.execute<{ id: number }>(sql`
    select e.key::float8 as id from ${references}, lateral ${receivedOfRow(locked.destination.slug)} e`);
  const found = await loadReceived(locked, isAnyOf(events.key, idsOf(keys)));
  const receivedOf = new Map(found.map((received) => [referenceKey(received.event), received]));
  const pairs = reports.flatMap((report) => {
    const received = receivedOf.get(referenceKey(report.event));
    return received ? { report, received } : [];
  });
  if (pairs.length === 0) return new Set();

  const openings = pairs.map(({ report, received }) =>
    toOpening(received, toAttempt(locked, report, received.event.key, 0), 'reported'),
  );
  const ids = await openDeadLetters(locked, openings);
  await resolveItems(
    locked,
    pairs.flatMap(({ received: { routing } }, index) => {
      const { resolution, endedAt } = routing;
      return resolution ? { id: Number(ids[index]), resolution, closedAt: endedAt } : [];
    }),
  );
  return new Set(pairs.map(({ report }) => report));
}

/** A report, or another endpoint, got there first with this reference: the failure joins that item. */
async function joinItem(locked: Locked, received: Received, opening: Opening): Promise<Ending[]> {
  const { event } = received;
  const { failure, earlier: sent, stopReason } = opening;
  const item = (await findByReference(locked, [event])).get(referenceKey(event));
  if (!item) return [];
  // Whoever discarded a report has not seen this event, which Nixie has acknowledged.
  const reopened =
    item.state === 'resolved' || (item.state === 'discarded' && item.eventKey !== event.key)
      ? [item.id]
      : [];
  if (reopened.length > 0) markReopened(item);

  if (await adoptEvent(locked, item, event, opening.eventMask)) {
    countAttempt(item, failure, failure.count);
    Object.assign(item, {
      stopReason,
      lastSendAt: sent?.lastSendAt,
      hasUnknownOutcome: item.hasUnknownOutcome || sent?.hasUnknownOutcome,
    });
    await adoptCauses(locked, new Map([[item, failure]]));
    await saveItems(locked, [item]);
    await reopenItems(locked, reopened);
    await reindexItems(locked, eq(deadLetters.id, item.id));
    return [];
  }
  await reopenItems(locked, reopened);
  const { status, message, category, count } = failure;
  const reported = {
    status,
    message,
    category,
    attempts: count,
    firstAttemptAt: null,
    lastAttemptAt: null,
  };
  const asReported = { ...event, body: received.routing.bodyGone ? null : event.body };
  const { endings } = await mergeReports(locked, [
    { item, report: { destination: item.destination, event: asReported, failure: reported } },
  ]);
  return endings;
}

export interface Stranded {
  eventKey: number;
  stopReason: StopReason;
}

const REDELIVERY = { category: 'unclassified', message: 'Opened to be sent again' } as const;

/** Makes dead letters of received events whose live delivery is over. Gives the replays that their failures end. */
export async function openFromRoutings(locked: Locked, stranded: Stranded[]): Promise<Ending[]> {
  if (stranded.length === 0) return [];
  const { tx, destination, now } = locked;
  const reasonOf = new Map(stranded.map(({ eventKey, stopReason }) => [eventKey, stopReason]));
  const keys = [...reasonOf.keys()];
  await tx
    .update(routings)
    .set({ resolution: null })
    .where(and(isAnyOf(routings.eventKey, keys), eq(routings.destination, destination.slug)));

  const all = await loadReceived(locked, isAnyOf(events.key, keys));
  const taken = new Set(
    (
      await findByReference(
        locked,
        all.map(({ event }) => event),
      )
    ).keys(),
  );
  const fresh: Opening[] = [];
  const repeats = new Map<Received, Opening>();
  for (const received of all) {
    const { event, history } = received;
    const stopReason = reasonOf.get(event.key) ?? 'redelivery';
    const failure = (stopReason !== 'redelivery' && history.findLast(hasFailed)) || {
      ...toNote({ eventKey: event.key, batchId: null, revision: 0 }, now, REDELIVERY),
      ...REDELIVERY,
    };
    const opening = toOpening(received, failure, stopReason);
    if (taken.has(referenceKey(event))) repeats.set(received, opening);
    else fresh.push(opening);
    taken.add(referenceKey(event));
  }
  if (fresh.length > 0) await openDeadLetters(locked, fresh);
  const endings = new Map<number, Ending>();
  for (const [received, opening] of repeats)
    for (const ending of await joinItem(locked, received, opening))
      endings.set(ending.delivery.id, ending);
  return [...endings.values()];
}
