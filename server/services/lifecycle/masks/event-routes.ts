import { and, asc, eq, isNull, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import {
  deadLetters,
  deliveries,
  destinationActivity,
  destinations,
  events,
  NOW,
  routings,
  type DeadLetterRow,
  type DeliveryRow,
  type DestinationRow,
  type RoutingRow,
} from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { reaches } from '@/domain/access/limits';
import { higherSensitivity, type Sensitivity } from '@/domain/destinations/delivery-policy';
import { chooseOwner } from '@/domain/destinations/owner-rules';
import { sensitivityOfType } from '@/domain/destinations/sensitivity-rules';
import type { EventState } from '@/domain/events/event-state';
import type { ReceivedEvent } from '@/domain/events/replies';
import { isAnyOf } from '../../platform/bulk';
import { toIso } from '../../platform/clock';

/** A routing, with everything that says where its event stands. */
export interface Route {
  routing: RoutingRow;
  destination: DestinationRow;
  /** The automatic one. A replay's belongs to the dead letter. */
  delivery: DeliveryRow | null;
  item: DeadLetterRow | null;
  /** The team whose roles decide who reads its payload: its dead letter's, now or to come. */
  owner: string;
  sensitivity: Sensitivity;
  holdUntil: Date | null;
  state: EventState;
}

export const isItsDelivery = and(
  eq(deliveries.eventKey, routings.eventKey),
  eq(deliveries.destination, routings.destination),
  isNull(deliveries.batchId),
);

/**
 * By reference, since a report may have made the dead letter from its own copy of the event. One that
 * was delivered has no part in the dead letter of another body under its reference.
 */
export const isItsDeadLetter = and(
  eq(deadLetters.eventId, events.id),
  eq(deadLetters.source, events.source),
  eq(deadLetters.destination, routings.destination),
  sql`(${routings.resolution} is null or ${events.sha256} = (select own.sha256 from events own where own.key = ${deadLetters.eventKey}))`,
);

/** In SQL, so that a filter and the row that it finds cannot disagree. */
export const eventState = sql<EventState>`case
  when ${deliveries.state} in ('blocked', 'ready') then 'waiting'
  when ${deliveries.state} is not null then ${deliveries.state}
  when ${routings.resolution} is null or ${deadLetters.state} <> 'resolved' then 'dead_letter'
  when ${routings.resolution} = 'accepted' then 'accepted'
  else 'confirmed' end`;

/** At all destinations, whoever may view them. */
export async function loadRoutes(db: Queryable, keys: number[]): Promise<Route[]> {
  const hold = sql`case when ${destinationActivity.holdUntil} > ${NOW} then ${destinationActivity.holdUntil} end`;
  const rows = await db
    .select({
      event: { source: events.source, type: events.type },
      routing: routings,
      destination: destinations,
      delivery: deliveries,
      item: deadLetters,
      holdUntil: hold.mapWith(destinationActivity.holdUntil),
      state: eventState,
    })
    .from(routings)
    .innerJoin(events, eq(events.key, routings.eventKey))
    .innerJoin(destinations, eq(destinations.slug, routings.destination))
    .innerJoin(destinationActivity, eq(destinationActivity.destination, routings.destination))
    .leftJoin(deliveries, isItsDelivery)
    .leftJoin(deadLetters, isItsDeadLetter)
    .where(isAnyOf(routings.eventKey, keys))
    .orderBy(asc(routings.destination));
  return rows.map(({ event, ...route }) => ({
    ...route,
    owner: route.item?.owner ?? chooseOwner(route.destination, event),
    sensitivity: [route.routing.sensitivity, route.item?.sensitivity ?? 'standard'].reduce(
      higherSensitivity,
      sensitivityOfType(route.destination, event.type),
    ),
  }));
}

export function mayView(actor: Actor, { destination, owner }: Route): boolean {
  if (!reaches(actor, destination.slug)) return false;
  return can(actor, 'view', destination.team) || can(actor, 'view', owner);
}

export type EventFacts = Omit<ReceivedEvent, 'deliveries'>;

/** Received events, newest first. No body is read. */
export async function readEvents(
  db: Queryable,
  where: SQL | undefined,
  limit: number,
): Promise<EventFacts[]> {
  const { key, source, id, type, time, orderingKey, storedAt } = events;
  const rows = await db
    .select({
      ...{ key, source, id, type, time, orderingKey, storedAt },
      endpoint: sql<string>`${events.endpoint}`,
      sizeBytes: sql<number>`coalesce(${events.prunedBytes}, length(${events.body}))`,
      bodyGone: events.bodyGone,
      duplicateCount: sql`${events.prunedDuplicates} + (
        select count(*) from requests where event_key = events.key and duplicate)`.mapWith(Number),
    })
    .from(events)
    .where(and(sql`${events.endpoint} is not null`, where))
    .orderBy(sql`${key} desc`)
    .limit(limit);
  return rows.map(({ storedAt: receivedAt, ...row }) => ({
    ...row,
    key: String(row.key),
    time: toIso(row.time),
    receivedAt: receivedAt.toISOString(),
  }));
}
