import { and, asc, eq, inArray, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, destinations, groups, users } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { LIVE_STATUSES } from '@/domain/batches/batch';
import { whyNoReplay } from '@/domain/setup/destination';
import { TREND_BUCKETS, type GroupSplit } from '@/domain/triage/group';
import type { Group } from '@/domain/triage/group-replies';
import { groupTitle, groupTitleWithValue } from '../../lifecycle/group-title';
import { countsOf } from '../../lifecycle/holders/batch-row';
import { listArrivingInHand, namePart } from '../../lifecycle/rules/alarms';
import type { Filter } from '../../lifecycle/search/filter';
import { findArriving } from '../../lifecycle/search/is-arriving';
import { isAnyOf } from '../../platform/bulk';
import { later, toIso } from '../../platform/clock';
import { personColumns } from '../../platform/person';
import { inTeamsWith } from '../../platform/team-scope';
import { loadPromises } from './promises';
import { loadRepairs } from './repairs';
import type { Tally } from './tally';

/** The unfinished replays that hold items of these groups. */
async function loadReplays(
  db: Queryable,
  actor: Actor,
  ids: number[],
): Promise<{ groupId: number; owner: string; replay: Group['replays'][number] }[]> {
  if (ids.length === 0) return [];
  const rows = await db
    .select({ groupId: groups.id, batch: batches })
    .from(batches)
    .innerJoin(groups, and(eq(groups.destination, batches.destination), isAnyOf(groups.id, ids)))
    .where(
      and(
        inArray(batches.status, LIVE_STATUSES),
        eq(batches.action, 'replay'),
        inTeamsWith(actor, 'view', batches.owner),
        sql`exists (
          select from group_totals c where c.group_id = ${groups.id} and c.batch_id = ${batches.id} and c.count > 0)`,
      ),
    )
    .orderBy(asc(batches.id));
  return rows.map(({ groupId, batch }) => ({
    groupId,
    owner: batch.owner,
    replay: {
      id: String(batch.id),
      status: batch.status,
      total: batch.total,
      counts: countsOf(batch),
    },
  }));
}

/** Adds to each tally what is known of its group. One that a regrouping has just removed is left out. */
export async function describeGroups(
  db: Queryable,
  actor: Actor,
  filter: Filter,
  tallies: Tally[],
  splitBy?: GroupSplit,
): Promise<Group[]> {
  const { now } = filter;
  const idsOf = (some: Tally[]): number[] => some.map(({ id }) => Number(id));
  const rows = await db
    .select({
      group: groups,
      title: groupTitle,
      titleWithValue: groupTitleWithValue,
      assignee: personColumns,
      target: { url: destinations.url, archivedAt: destinations.archivedAt },
    })
    .from(groups)
    .innerJoin(destinations, eq(destinations.slug, groups.destination))
    .leftJoin(users, eq(users.id, groups.assigneeId))
    .where(isAnyOf(groups.id, idsOf(tallies)));
  const byId = new Map(rows.map((row) => [String(row.group.id), row]));
  const arrivingFor = await findArriving(db, idsOf(tallies), now);
  const inHand = await listArrivingInHand(db, now);
  const replays = await loadReplays(db, actor, idsOf(tallies.filter(({ held }) => held > 0)));
  const shown = rows.map(({ group }) => group);
  const promiseOf = await loadPromises(db, filter, shown, splitBy);
  const repairOf = await loadRepairs(db, shown);

  return tallies.flatMap(({ id, part, owners, open, held, overdue, total, trend }) => {
    const row = byId.get(id);
    if (!row) return [];
    const { group, assignee } = row;
    const { category, destination, runbookUrl, ticketUrl, snoozedUntil } = group;
    const arriving = owners.filter((owner) => arrivingFor.get(id)?.includes(owner));
    return {
      id,
      title: owners.some((owner) => can(actor, 'operate', owner)) ? row.titleWithValue : row.title,
      category,
      destination,
      owner: owners[0] ?? '',
      owners,
      part: splitBy ? { by: splitBy, value: part } : null,
      openCount: open,
      heldCount: held,
      overdueCount: overdue,
      totalCount: total,
      firstFailureAt: group.firstFailureAt.toISOString(),
      lastFailureAt: group.lastFailureAt.toISOString(),
      lastArrivalAt: group.lastArrivalAt?.toISOString() ?? null,
      arriving: arriving.length > 0,
      inHand:
        arriving.length > 0 && arriving.every((owner) => inHand.includes(namePart(id, owner))),
      beganAt: later(group.beganAt ?? group.firstFailureAt, group.firstFailureAt).toISOString(),
      trend: Array.from(
        { length: TREND_BUCKETS },
        (_, index) => trend[TREND_BUCKETS - 1 - index] ?? 0,
      ),
      assignee,
      runbookUrl,
      ticketUrl,
      snoozedUntil: snoozedUntil && snoozedUntil > now ? toIso(snoozedUntil) : null,
      wokeBecause: open + held > 0 ? group.wokeBecause : null,
      cameBackAt: open + held > 0 ? toIso(group.cameBackAt) : null,
      repairedAt: repairOf(group),
      replayRefusal: whyNoReplay(row.target),
      rule: promiseOf(id, part),
      replays: replays
        .filter(({ groupId, owner }) => held > 0 && groupId === group.id && owners.includes(owner))
        .map(({ replay }) => replay),
    };
  });
}
