import { eq, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { destinations, groups, type GroupRow } from '@/db/schema';
import { ALLOWED, can, enforce, permit, refused, type Actor } from '@/domain/access/abilities';
import { requireReach } from '@/domain/access/limits';
import { Problem } from '@/domain/common/problem';
import type { GroupDetail } from '@/domain/triage/group-replies';
import type { AuditEntry } from '../../audit/record';
import { underLock, type Locked } from '../../destinations/lock';
import { listSuccessors } from '../../lifecycle/search/group-successors';
import type { Context } from '../../platform/context';

export interface GroupAccess {
  group: GroupRow;
  /** The destination's team, and every team that owns one of its items. */
  teams: string[];
  /** The one of them that the actor acts in. */
  team: string;
  can: GroupDetail['can'];
}

/** Loads a group that the actor may view. What is written on it is shared by all its teams. */
export async function accessGroup(
  db: Queryable,
  actor: Actor,
  asked: number,
): Promise<GroupAccess> {
  const [id = asked] = await listSuccessors(db, [asked]);
  const [row] = await db
    .select({ group: groups, home: destinations.team })
    .from(groups)
    .innerJoin(destinations, eq(destinations.slug, groups.destination))
    .where(eq(groups.id, id));
  if (!row) throw new Problem('not_found', 'There is no such group.');
  requireReach(actor, row.group.destination);
  const owners = await db.execute<{ owner: string; waits: boolean }>(sql`
    select owner, bool_or(state not in ('resolved', 'discarded')) as waits
    from group_totals where group_id = ${id} and count > 0 group by owner order by owner`);

  const teams = [...new Set([row.home, ...owners.map(({ owner }) => owner)])];
  const team =
    teams.find((slug) => can(actor, 'operate', slug)) ??
    teams.find((slug) => can(actor, 'view', slug)) ??
    row.home;
  enforce(permit(actor, 'view', team));
  const change = permit(actor, 'operate', team);
  // A snooze hides the group from everyone, so one team must not set it for another.
  const forAll = owners.every(({ owner, waits }) => !waits || can(actor, 'operate', owner))
    ? ALLOWED
    : refused('Another team has unfinished items in this group, and a snooze would hide them.');
  const ofAll = owners.every(({ owner }) => can(actor, 'operate', owner))
    ? ALLOWED
    : refused('Another team has items in this group, which this would change too.');
  return {
    group: row.group,
    teams,
    team,
    can: {
      change,
      snooze: change.allowed ? forAll : change,
      regroup: change.allowed ? ofAll : change,
    },
  };
}

/** Runs a change under the destination's lock, so that it cannot cross the end of a regrouping. */
export async function withGroup(
  ctx: Context,
  actor: Actor,
  id: number,
  change: (locked: Locked, access: GroupAccess) => Promise<void>,
): Promise<void> {
  const { group } = await accessGroup(ctx.db, actor, id);
  await underLock(ctx, group.destination, async (locked) => {
    const { tx } = locked;
    const access = await accessGroup(tx, actor, id);
    enforce(access.can.change);
    await change(locked, access);
  });
}

/** A record names a group by its number, since its title may hold a value that is hidden later. */
export function aboutGroup(
  { group, team }: GroupAccess,
  details: AuditEntry['details'] = {},
): Omit<AuditEntry, 'action'> {
  return {
    team,
    destination: group.destination,
    details: { ...details, groupId: String(group.id) },
  };
}
