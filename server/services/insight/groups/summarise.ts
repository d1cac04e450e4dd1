import { sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { invalidField } from '@/domain/common/problem';
import { UNFINISHED } from '@/domain/events/dead-letter';
import { summariseGroupsSchema } from '@/domain/triage/group-input';
import type { Group, GroupCounts, GroupSummary } from '@/domain/triage/group-replies';
import { listArrivingInHand } from '../../lifecycle/rules/alarms';
import { buildFilter, withGroups, type Filter } from '../../lifecycle/search/filter';
import { isArriving } from '../../lifecycle/search/is-arriving';
import type { Context } from '../../platform/context';
import { inSnapshot } from '../../platform/snapshot';
import { inReachOf, inTeamsWith } from '../../platform/team-scope';
import { outages } from '../../sending/deliveries/outage';
import { tallyGroups } from './tally';
import { describeGroups } from './view';

type Counts = Record<keyof GroupCounts, number> & { isSnoozed: boolean | null };

/** Over all groups, and over the snoozed ones alone. */
async function countGroups(
  db: Queryable,
  { counters, now }: Filter,
): Promise<GroupCounts & { snoozed: GroupCounts }> {
  const arrives = isArriving({ groupId: sql`c.group_id`, owner: sql`c.owner` }, now);
  const inHand = await listArrivingInHand(db, now);
  const isInHand =
    inHand.length > 0 ? sql`(c.group_id || '/' || c.owner) in ${inHand}` : sql`false`;
  const rows = await db.execute<Counts>(sql`
    with each_group as (
      select destination, (snoozed_until > ${now.toISOString()}::timestamptz) is true as is_snoozed,
        sum(c.count * (c.state = 'open')::int) as open,
        bool_or(${arrives}) as is_arriving, bool_and(${isInHand}) filter (where ${arrives}) as is_in_hand
      from ${withGroups('group_totals')}
      where ${counters} group by groups.id
    )
    select is_snoozed as "isSnoozed", count(*)::int as "groupCount", coalesce(sum(open), 0)::int as "openCount",
      (count(distinct destination) filter (where open > 0))::int as "destinationCount",
      (count(*) filter (where is_arriving))::int as "arrivingCount",
      (count(*) filter (where is_in_hand))::int as "inHandCount"
    from each_group group by rollup (is_snoozed)`);
  const countsOf = (wanted: true | null): GroupCounts => {
    const row = rows.find(({ isSnoozed }) => isSnoozed === wanted);
    const { groupCount = 0, openCount = 0, destinationCount = 0, arrivingCount = 0 } = row ?? {};
    return {
      groupCount,
      openCount,
      destinationCount,
      arrivingCount,
      inHandCount: row?.inHandCount ?? 0,
    };
  };
  return { ...countsOf(null), snoozed: countsOf(true) };
}

async function countCategories(
  db: Queryable,
  { counters }: Filter,
): Promise<GroupSummary['categories']> {
  const rows = await db.execute<GroupSummary['categories'][number]>(sql`
    select category as value, sum(c.count)::int as count from ${withGroups('group_totals')}
    where ${counters} and c.state = 'open' group by 1 order by 2 desc, 1`);
  return [...rows];
}

async function findLargest(db: Queryable, actor: Actor, q: string): Promise<Group | null> {
  const awake = await buildFilter(db, actor, `${q} -is:snoozed`);
  const tallies = await tallyGroups(db, awake, { limit: 1 });
  const [largest] = await describeGroups(db, actor, awake, tallies);
  return largest && largest.openCount > 0 ? largest : null;
}

async function findPausedReplays(db: Queryable, { counters }: Filter): Promise<string[]> {
  const rows = await db.execute<{ id: string }>(sql`
    select b.id::text from batches b where status = 'paused' and action = 'replay'
      and b.id in (select c.batch_id from ${withGroups('group_totals')} where ${counters})
    order by b.id`);
  return rows.map(({ id }) => id);
}

async function findFailing(
  db: Queryable,
  actor: Actor,
  now: Date,
): Promise<GroupSummary['failingDestinations']> {
  const rows = await db.execute<{ slug: string; failing_since: string }>(sql`
    select slug, failing_since from (${outages(now)}) o
    where is_retrying and ${inTeamsWith(actor, 'view', sql`team`)} and ${inReachOf(actor, sql`slug`)}
    order by failing_since, slug`);
  return rows.map(({ slug, failing_since }) => ({
    slug,
    since: new Date(failing_since).toISOString(),
  }));
}

/** Adds up every group with unfinished items that the actor may view, from counters alone. */
export async function summariseGroups(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<GroupSummary> {
  requireAbilityAnywhere(actor, 'view');
  const { q } = parseInput(summariseGroupsSchema, input);
  // After `q`, so that an error in it is reported at its own position.
  const unfinished = `${q} ${UNFINISHED}`;
  return inSnapshot(ctx, async (tx) => {
    const filter = await buildFilter(tx, actor, unfinished);
    if (!filter.isCounted) {
      throw invalidField(
        'q',
        'Use only state:, category:, destination:, owner:, group:, assignee:, is:snoozed, is:arriving and is:came_back',
      );
    }
    return {
      ...(await countGroups(tx, filter)),
      categories: await countCategories(tx, filter),
      largest: await findLargest(tx, actor, unfinished),
      pausedReplayIds: await findPausedReplays(tx, filter),
      failingDestinations: await findFailing(tx, actor, filter.now),
    };
  });
}
