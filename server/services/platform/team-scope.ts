import { inArray, sql, type SQL, type SQLWrapper } from 'drizzle-orm';
import { teamsWith, type Ability, type Actor } from '@/domain/access/abilities';
import { destinationsOf } from '@/domain/access/limits';

/** The condition that a row's team is one in which the actor has the ability. */
export function inTeamsWith(actor: Actor, ability: Ability, team: SQLWrapper): SQL {
  const teams = teamsWith(actor, ability);
  return teams === 'all' ? sql`true` : inArray(team, teams);
}

/** The condition that a row's destination is not one that the actor's token is kept from. */
export function inReachOf(actor: Actor, destination: SQLWrapper): SQL {
  const slugs = destinationsOf(actor);
  return slugs ? inArray(destination, slugs) : sql`true`;
}
