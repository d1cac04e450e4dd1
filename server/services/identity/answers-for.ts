import { and, eq, gt } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { groups, groupTotals, type DestinationRow } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { inTeamsWith } from '../platform/team-scope';

/** A team that a rule gives items to, or once did, has to see where they were going. */
export async function answersFor(
  db: Queryable,
  actor: Actor,
  destination: Pick<DestinationRow, 'slug' | 'team' | 'ownerRules'>,
): Promise<boolean> {
  const teams = [destination, ...destination.ownerRules].map(({ team }) => team);
  if (teams.some((team) => can(actor, 'view', team))) return true;
  const owned = await db
    .select({ id: groups.id })
    .from(groups)
    .innerJoin(groupTotals, eq(groupTotals.groupId, groups.id))
    .where(
      and(
        eq(groups.destination, destination.slug),
        gt(groupTotals.count, 0),
        inTeamsWith(actor, 'view', groupTotals.owner),
      ),
    )
    .limit(1);
  return owned.length > 0;
}
