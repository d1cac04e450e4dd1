import { Problem } from '../common/problem';
import type { Grant, Permission, Person } from './replies';
import { ROLES, type Role, type ServiceScope, type TokenAccess } from './roles';

export interface UserActor extends Person {
  kind: 'user';
  roles: Grant[];
  /** The personal token in use; null when signed in. */
  token: { id: string; name: string; access: TokenAccess; destinations: string[] | null } | null;
  /** Set for a call through the Model Context Protocol. */
  isAssistant?: true;
  /** The session in use, when signed in. */
  sessionId?: string;
}

/** A program's token, which holds no role. A null `destination` means any. */
export interface ServiceActor {
  kind: 'service';
  id: string;
  name: string;
  scopes: ServiceScope[];
  destination: string | null;
  /** With the `replay` scope: who made it and answers for its batches, unless they have left. */
  maker?: UserActor;
}

export type Actor = UserActor | ServiceActor | { kind: 'system' };
export const SYSTEM: Actor = { kind: 'system' };

const ABILITIES = {
  view: { roles: ROLES, needs: 'a role' },
  /** Read payloads, correct, and request batches. */
  operate: { roles: ['operator', 'owner', 'admin'], needs: 'the operator role' },
  approve: { roles: ['owner'], needs: 'the owner role' },
  audit: { roles: ['auditor', 'admin'], needs: 'the auditor role' },
  configure: { roles: ['admin'], needs: 'the admin role' },
} satisfies Record<string, { roles: readonly Role[]; needs: string }>;
export type Ability = keyof typeof ABILITIES;

export function rolesWith(ability: Ability): Role[] {
  return [...ABILITIES[ability].roles];
}

type RoleHolder = Actor | { roles: Grant[] };

/** The teams in which someone has an ability. */
export function teamsWith(holder: RoleHolder, ability: Ability): 'all' | string[] {
  if (!('roles' in holder)) {
    if (holder.kind === 'system') return 'all';
    // A token that replays sees what it could replay, as a viewer would.
    return holder.maker && ability === 'view' ? teamsWith(holder.maker, 'operate') : [];
  }
  const roles: readonly Role[] = ABILITIES[ability].roles;
  const teams = holder.roles.filter(({ role }) => roles.includes(role)).map(({ team }) => team);
  return teams.includes(null) ? 'all' : teams.filter((team) => team !== null);
}

/** A null `team` asks for the ability in all teams. */
export function can(holder: RoleHolder, ability: Ability, team: string | null): boolean {
  const teams = teamsWith(holder, ability);
  return teams === 'all' || (team !== null && teams.includes(team));
}

/** Whether something that the first roles allow is not allowed by the second. */
export function losesAbility(before: { roles: Grant[] }, after: { roles: Grant[] }): boolean {
  return (Object.keys(ABILITIES) as Ability[]).some((ability) => {
    const teams = teamsWith(before, ability);
    return (teams === 'all' ? [null] : teams).some((team) => !can(after, ability, team));
  });
}

export function canAnywhere(holder: RoleHolder, ability: Ability): boolean {
  const teams = teamsWith(holder, ability);
  return teams === 'all' || teams.length > 0;
}
export const ALLOWED: Permission = { allowed: true };

export function refused(reason: string): Permission {
  return { allowed: false, reason };
}

export function permit(holder: RoleHolder, ability: Ability, team: string | null): Permission {
  if (can(holder, ability, team)) return ALLOWED;
  const where = team === null ? 'for all teams' : `in team ${team}`;
  return refused(`This needs ${ABILITIES[ability].needs} ${where}.`);
}

export function enforce(permission: Permission): void {
  if (!permission.allowed) throw new Problem('forbidden', permission.reason);
}

/** Names the team whose auditors should learn of the refusal. */
export class RefusedInTeam extends Problem {
  constructor(
    reason: string,
    readonly team: string | null,
  ) {
    super('forbidden', reason);
  }
}

export function requireAbility(actor: Actor, ability: Ability, team: string | null): void {
  const permission = permit(actor, ability, team);
  if (!permission.allowed) throw new RefusedInTeam(permission.reason, team);
}

export function requireAbilityAnywhere(actor: Actor, ability: Ability): void {
  if (!canAnywhere(actor, ability)) {
    throw new Problem('forbidden', `This needs ${ABILITIES[ability].needs} in some team.`);
  }
}

/** Decisions are made by people, signed in or through a personal token. */
export function requireUser(actor: Actor): UserActor {
  if (actor.kind !== 'user') throw new Problem('forbidden', 'Only a person can do this.');
  return actor;
}
