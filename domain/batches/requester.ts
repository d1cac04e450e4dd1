import { requireAbility, requireUser, type Actor, type UserActor } from '../access/abilities';
import { requireReach } from '../access/limits';
import { Problem } from '../common/problem';
import type { Batch, Via } from './replies';

/*
 * A batch's requester is always a person: their roles must last until it starts, and they cannot
 * approve it. `via` names the program, if any, that drafted it in their name.
 */

/** The person who answers for what this actor drafts. */
export function requireRequester(actor: Actor): UserActor {
  return actor.kind === 'service' && actor.maker ? actor.maker : requireUser(actor);
}

export function viaOf(actor: Actor): Via | null {
  if (actor.kind === 'service') return { kind: 'token', id: actor.id, name: actor.name };
  if (actor.kind !== 'user' || !actor.isAssistant || !actor.token) return null;
  return { kind: 'assistant', id: actor.token.id, name: actor.token.name };
}

export const NOT_ITS_BATCH = 'This token can follow only the batches that it drafted.';

export function isForeignTo(actor: Actor, { via }: Pick<Batch, 'via'>): boolean {
  return actor.kind === 'service' && via?.id !== actor.id;
}

export function requireBatchAccess(
  actor: Actor,
  ability: 'view' | 'operate',
  batch: Pick<Batch, 'owner' | 'destination' | 'via'>,
): void {
  requireAbility(actor, ability, batch.owner);
  requireReach(actor, batch.destination);
  if (isForeignTo(actor, batch)) throw new Problem('forbidden', NOT_ITS_BATCH);
}

/** Who asked, for a list or a line of history. */
export function nameRequester({
  requestedBy,
  via,
  rule,
}: Pick<Batch, 'requestedBy' | 'via' | 'rule'>): string {
  if (rule) return `${requestedBy.name}’s rule ${rule.slug}`;
  if (via?.kind === 'token') return `${requestedBy.name}’s token “${via.name}”`;
  return via ? `${requestedBy.name} (with an assistant)` : requestedBy.name;
}
