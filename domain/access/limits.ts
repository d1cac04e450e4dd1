import { Problem } from '../common/problem';
import type { Actor, UserActor } from './abilities';
import type { TokenAccess } from './roles';

/* What a token leaves of its person's roles. A limit only ever takes away. */

export function accessOf(actor: Actor): TokenAccess {
  return (actor.kind === 'user' && actor.token?.access) || 'full';
}

/** The only destinations that the actor may know of or act at; null when roles alone decide. */
export function destinationsOf(actor: Actor): string[] | null {
  if (actor.kind === 'user') return actor.token?.destinations ?? null;
  return actor.kind === 'service' && actor.destination !== null ? [actor.destination] : null;
}

export function reaches(actor: Actor, destination: string): boolean {
  return destinationsOf(actor)?.includes(destination) ?? true;
}

/** The refusal does not name `destination`, which the caller may know only by an item's id. */
export function requireReach(actor: Actor, destination: string): void {
  if (reaches(actor, destination)) return;
  throw new Problem('forbidden', `This token is only for ${destinationsOf(actor)?.join(', ')}.`);
}

/** A token that cannot reveal does not see what its person has revealed either. */
export function sharesReveals(actor: Actor): actor is UserActor {
  return actor.kind === 'user' && accessOf(actor) === 'full';
}

/** Whatever its token allows, an assistant does no more than draft. */
export function toAssistant(actor: Actor): UserActor {
  if (actor.kind !== 'user' || !actor.token)
    throw new Problem('forbidden', 'An assistant needs a personal token.');
  const access = accessOf(actor) === 'read' ? 'read' : 'draft';
  return { ...actor, token: { ...actor.token, access }, isAssistant: true };
}
