import { and, desc, eq } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { attempts, requests } from '@/db/schema';
import { permit, refused, type Actor } from '@/domain/access/abilities';
import { describeGone } from '@/domain/destinations/body-gone';
import { MAX_HISTORY_SHOWN } from '@/domain/events/event';
import type { EventDeliveryDetail, EventDetail, EventRequest } from '@/domain/events/replies';
import type { MaskPolicy } from '@/domain/masking/policy';
import { UNKNOWN_VALUES } from '@/domain/masking/text';
import { permitInTeams, teamsOfEvent, whyNotEraseEvent } from '../../lifecycle/erasure/permit';
import { bodyOfEvent } from '../../lifecycle/masks/event-masks';
import { accessEvent, loadPayload, type EventAccess } from '../../lifecycle/masks/event-payload';
import type { Route } from '../../lifecycle/masks/event-routes';
import { loadHidden, type Payload } from '../../lifecycle/masks/payload';
import { maskHeaderLists, type Hidden } from '../../lifecycle/masks/tasks';
import { describeState } from '../../lifecycle/state';
import { toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { toAttemptViews } from '../dead-letters/timeline';
import { toEventDelivery } from './to-delivery';

function permitActions(actor: Actor, route: Route): EventDeliveryDetail['can'] {
  const { routing, destination, delivery, item, state } = route;
  const byRole = permit(actor, 'operate', destination.team);
  const can = { sendNow: byRole, redeliver: byRole };
  if (!byRole.allowed) return can;
  if (state !== 'retrying') can.sendNow = refused('It is not waiting for an automatic retry.');
  if (delivery) can.redeliver = refused('Automatic delivery is still under way.');
  else if (routing.bodyGone) can.redeliver = refused(describeGone(routing.bodyGone));
  else if (item && item.state !== 'open' && item.state !== 'resolved') {
    can.redeliver = refused(describeState(item));
  }
  return can;
}

async function describeDelivery(
  db: Queryable,
  actor: Actor,
  route: Route,
  hiddenInEvent: Hidden | undefined,
): Promise<EventDeliveryDetail> {
  const { routing, destination, item } = route;
  // An error may quote the dead letter's other bodies too, which only its own reveal uncovers.
  const hasOtherBodies = item && (item.revision > 0 || item.conflict);
  const hiddenInItem = await loadHidden(db, destination, hasOtherBodies ? [item] : []);
  const hidden = [hiddenInEvent ?? [], ...hiddenInItem.values()].flat();
  const rows = await db
    .select()
    .from(attempts)
    .where(and(eq(attempts.eventKey, routing.eventKey), eq(attempts.destination, destination.slug)))
    .orderBy(desc(attempts.at), desc(attempts.id))
    .limit(MAX_HISTORY_SHOWN + 1);
  const views = await toAttemptViews(db, item, rows.slice(0, MAX_HISTORY_SHOWN).reverse(), hidden);
  return {
    ...toEventDelivery(route),
    attempts: views.map(({ at, attempt }) => ({ at, ...attempt })),
    attemptsCut: rows.length > MAX_HISTORY_SHOWN,
    can: permitActions(actor, route),
  };
}

async function loadRequests(db: Queryable, key: number): Promise<EventRequest[]> {
  const { receivedAt, sizeBytes, duplicate, bodyDiffers, retryHeaders } = requests;
  const rows = await db
    .select({ receivedAt, sizeBytes, duplicate, bodyDiffers, retryHeaders })
    .from(requests)
    .where(eq(requests.eventKey, key))
    .orderBy(desc(requests.duplicate), desc(requests.id))
    .limit(MAX_HISTORY_SHOWN);
  return rows.reverse().map((row) => ({ ...row, receivedAt: row.receivedAt.toISOString() }));
}

function hiddenIn(
  { event, routes }: EventAccess,
  payload: Payload | null,
  policy: MaskPolicy,
): Hidden {
  return payload
    ? { policy, bodies: [bodyOfEvent(routes, event.type, payload)] }
    : { policy, bodies: [], also: [UNKNOWN_VALUES] };
}

async function describeEvent(db: Queryable, actor: Actor, id: string): Promise<EventDetail> {
  const access = await accessEvent(db, actor, id);
  const { key, mask, readPayload } = access;
  const payload = access.event.bodyGone ? null : await loadPayload(db, key);
  const headers = payload?.headers ?? [];
  const hidden = mask ? hiddenIn(access, payload, mask) : undefined;
  const deliveries = [];
  for (const route of access.visible) {
    deliveries.push(await describeDelivery(db, actor, route, hidden));
  }
  const shown = mask ? 'masked' : 'shown';
  const [shownHeaders = []] = await maskHeaderLists(hidden, [headers]);
  return {
    ...access.event,
    payload: {
      access: readPayload.allowed ? shown : 'denied',
      revealedUntil: toIso(access.revealedUntil),
    },
    headers: readPayload.allowed && payload ? shownHeaders : null,
    requests: await loadRequests(db, key),
    deliveries,
    can: {
      reveal: access.reveal,
      erase: permitInTeams(
        actor,
        teamsOfEvent(access.routes),
        whyNotEraseEvent(access.event, access.routes),
      ),
    },
  };
}

export function getEvent(ctx: Context, actor: Actor, id: string): Promise<EventDetail> {
  // One snapshot, so that states and attempts agree.
  return ctx.db.transaction((tx) => describeEvent(tx, actor, id), {
    isolationLevel: 'repeatable read',
  });
}
