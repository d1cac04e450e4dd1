import type { State } from '@/domain/events/dead-letter';
import type { EventState } from '@/domain/events/event-state';
import type { EventDelivery } from '@/domain/events/replies';
import type { Route } from '../../lifecycle/masks/event-routes';
import { later, toIso } from '../../platform/clock';

const TURNS: Record<Exclude<EventState, 'dead_letter'> | State, EventDelivery['turn']> = {
  waiting: 'nixie',
  sending: 'nixie',
  retrying: 'nixie',
  unconfirmed: 'receiver',
  accepted: 'receiver',
  confirmed: null,
  open: 'operator',
  held: 'operator',
  resolved: null,
  discarded: null,
};

export function toEventDelivery(route: Route): EventDelivery {
  const { routing, destination, delivery, item, holdUntil, state } = route;
  const waits = state === 'waiting' || state === 'retrying';
  const retryAt = state === 'retrying' ? delivery?.dueAt : null;
  return {
    destination: destination.slug,
    owner: route.owner,
    sensitivity: route.sensitivity,
    state,
    turn: TURNS[state === 'dead_letter' ? (item?.state ?? 'open') : state],
    attemptCount: (delivery ?? item ?? routing).attemptCount,
    nextAttemptAt: toIso(retryAt && later(retryAt, holdUntil ?? retryAt)),
    holdUntil: waits ? toIso(holdUntil) : null,
    pausedAt: waits ? toIso(destination.pausedAt) : null,
    confirmBy: state === 'unconfirmed' ? toIso(delivery?.dueAt) : null,
    endedAt: toIso(routing.endedAt),
    deadLetter: item && { id: String(item.id), state: item.state, stopReason: item.stopReason },
  };
}
