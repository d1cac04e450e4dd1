import type { DeadLetterRow, DestinationRow } from '@/db/schema';
import { permit, refused, type Actor } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { describeGone } from '@/domain/destinations/body-gone';
import type { EventFacts, Route } from '../masks/event-routes';

export const STILL_DELIVERING = 'Automatic delivery of this event is still under way.';

function findObstacle(destination: DestinationRow, item: DeadLetterRow | null): string | null {
  if (destination.legalHold) return `${destination.slug} is under a legal hold.`;
  if (item?.legalHold) return `Dead letter ${item.id} is under a legal hold.`;
  // Closing it may need an approval, which erasing must not be a way around.
  if (item && !item.closedAt) return `Dead letter ${item.id} must first be resolved or discarded.`;
  return null;
}

/** Pruning leaves batch sums and samples, so a pruned item still has something to erase. */
function isErased({ bodyGone, prunedAt, closedAt }: DeadLetterRow): boolean {
  if (bodyGone?.cause !== 'erased' || !prunedAt || !closedAt) return false;
  return prunedAt >= closedAt;
}

export function whyNotEraseItem(destination: DestinationRow, item: DeadLetterRow): string | null {
  if (item.bodyGone && isErased(item)) return describeGone(item.bodyGone);
  return findObstacle(destination, item);
}

export function whyNotEraseEvent({ bodyGone }: EventFacts, routes: Route[]): string | null {
  const areItemsErased = routes.every(({ item }) => !item || isErased(item));
  if (bodyGone?.cause === 'erased' && areItemsErased) return describeGone(bodyGone);
  const obstacles = routes.map(({ routing, destination, item }) =>
    routing.endedAt ? findObstacle(destination, item) : STILL_DELIVERING,
  );
  return obstacles.find((obstacle) => obstacle !== null) ?? null;
}

/** Every team that has a part in the body has a say. */
export function permitInTeams(
  actor: Actor,
  teams: string[],
  obstacle: string | null = null,
): Permission {
  const permissions = teams.map((team) => permit(actor, 'configure', team));
  const lacking = permissions.find(({ allowed }) => !allowed);
  return lacking ?? (obstacle === null ? { allowed: true } : refused(obstacle));
}

export function teamsOfEvent(routes: Route[]): string[] {
  return routes.flatMap(({ owner, destination }) => [owner, destination.team]);
}
