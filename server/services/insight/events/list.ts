import { and, eq, exists, gte, inArray, isNotNull, isNull, lt, or, type SQL } from 'drizzle-orm';
import type { z } from 'zod';
import type { Queryable } from '@/db/database';
import {
  deadLetters,
  deliveries,
  destinations,
  events,
  groups,
  groupTotals,
  routings,
} from '@/db/schema';
import { requireAbilityAnywhere, teamsWith, type Actor } from '@/domain/access/abilities';
import { destinationsOf } from '@/domain/access/limits';
import { idSchema, parseInput, type Page } from '@/domain/common/input';
import { listEventsSchema } from '@/domain/events/event';
import type { EventState } from '@/domain/events/event-state';
import type { DeliveryState, ReceivedEvent } from '@/domain/events/replies';
import {
  eventState,
  isItsDeadLetter,
  isItsDelivery,
  loadRoutes,
  mayView,
  readEvents,
} from '../../lifecycle/masks/event-routes';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { inReachOf, inTeamsWith } from '../../platform/team-scope';
import { toEventDelivery } from './to-delivery';

type Filter = Omit<z.output<typeof listEventsSchema>, 'limit' | 'cursor'>;

const UNFINISHED: Partial<Record<EventState, DeliveryState[]>> = {
  waiting: ['blocked', 'ready'],
  sending: ['sending'],
  retrying: ['retrying'],
  unconfirmed: ['unconfirmed'],
};

function hasRoute(db: Queryable, actor: Actor, { destination, state }: Filter): SQL {
  return exists(
    db
      .select({ key: routings.eventKey })
      .from(routings)
      .innerJoin(destinations, eq(destinations.slug, routings.destination))
      .leftJoin(deliveries, isItsDelivery)
      .leftJoin(deadLetters, isItsDeadLetter)
      .where(
        and(
          eq(routings.eventKey, events.key),
          inReachOf(actor, routings.destination),
          or(
            inTeamsWith(actor, 'view', destinations.team),
            inTeamsWith(actor, 'view', deadLetters.owner),
          ),
          destination === undefined ? undefined : eq(routings.destination, destination),
          state && inArray(eventState, state),
        ),
      ),
  );
}

/** The only destinations at which a route can match, or null for all. */
async function findDestinations(
  db: Queryable,
  actor: Actor,
  { destination }: Filter,
): Promise<string[] | null> {
  if (destination !== undefined) return [destination];
  const teams = teamsWith(actor, 'view');
  const narrowed = destinationsOf(actor);
  if (narrowed || teams === 'all') return narrowed;
  const withOwnItems = db
    .select({ slug: groups.destination })
    .from(groupTotals)
    .innerJoin(groups, eq(groups.id, groupTotals.groupId))
    .where(inArray(groupTotals.owner, teams));
  const rows = await db
    .select({ slug: destinations.slug })
    .from(destinations)
    .where(or(inArray(destinations.team, teams), inArray(destinations.slug, withOwnItems)));
  return rows.map(({ slug }) => slug);
}

/** Implied by `hasRoute`. Spelt out, they let a rare match be found without trying every event. */
function listShortcuts(db: Queryable, slugs: string[] | null, { state }: Filter): SQL[] {
  const shortcuts: SQL[] = [];
  if (slugs) {
    const routed = db.select({ key: routings.eventKey }).from(routings);
    shortcuts.push(inArray(events.key, routed.where(inArray(routings.destination, slugs))));
  }
  if (state?.every((one) => UNFINISHED[one])) {
    const states = state.flatMap((one) => UNFINISHED[one] ?? []);
    const hasDeadline = state.includes('waiting') ? undefined : isNotNull(deliveries.dueAt);
    const isLive = and(isNull(deliveries.batchId), inArray(deliveries.state, states), hasDeadline);
    const unfinished = db.select({ key: deliveries.eventKey }).from(deliveries);
    shortcuts.push(inArray(events.key, unfinished.where(isLive)));
  }
  if (state?.every((one) => one === 'dead_letter')) {
    shortcuts.push(inArray(events.id, db.select({ id: deadLetters.eventId }).from(deadLetters)));
  }
  return shortcuts;
}

/** Newest first, each with the deliveries that the actor may view. */
export async function findEvents(
  db: Queryable,
  actor: Actor,
  where: SQL | undefined,
  count: number,
  filter: Filter = {},
): Promise<ReceivedEvent[]> {
  const found = await readEvents(db, and(where, hasRoute(db, actor, filter)), count);
  const routes = await loadRoutes(
    db,
    found.map(({ key }) => Number(key)),
  );
  const visible = routes.filter((route) => mayView(actor, route));
  return found.map((event) => ({
    ...event,
    deliveries: visible
      .filter(({ routing }) => routing.eventKey === Number(event.key))
      .map(toEventDelivery),
  }));
}

/** What endpoints received for the destinations that the actor may view. */
export async function listEvents(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Page<ReceivedEvent>> {
  requireAbilityAnywhere(actor, 'view');
  const { limit, cursor, ...filter } = parseInput(listEventsSchema, input);
  const before = readCursor(cursor, idSchema);
  const where = and(
    before === undefined ? undefined : lt(events.key, before),
    filter.endpoint === undefined ? undefined : eq(events.endpoint, filter.endpoint),
    filter.id === undefined ? undefined : eq(events.id, filter.id),
    filter.type === undefined ? undefined : eq(events.type, filter.type),
    filter.after && gte(events.storedAt, filter.after),
    filter.before && lt(events.storedAt, filter.before),
    ...listShortcuts(ctx.db, await findDestinations(ctx.db, actor, filter), filter),
  );
  const found = await findEvents(ctx.db, actor, where, limit + 1, filter);
  return toPage(
    found,
    limit,
    ({ key }) => key,
    (event) => event,
  );
}
