import { and, asc, eq, inArray, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, deadLetters, groupCounts, groups, users } from '@/db/schema';
import type { Actor } from '@/domain/access';
import { LIVE_STATUSES } from '@/domain/batch';
import { TREND_BUCKET_MS, TREND_BUCKETS, type Group, type GroupSplit } from '@/domain/dead-letter';
import { countsOf } from '../batches/row';
import { isAnyOf } from '../bulk';
import { toIso } from '../clock';
import type { Filter } from '../dead-letters/filter';
import { isOverdue, overdueBefore } from '../dead-letters/overdue';
import { personColumns } from '../person';
import { inTeamsWith } from '../team-scope';
import { groupTitle } from './title';

/** The matching items of one group, or of one part of it. */
export type Tally = {
  id: string;
  part: string | null;
  /** Stands for `part` in a cursor, which a long event type would not fit in. */
  part_key: string;
  owners: string[];
  open: number;
  held: number;
  overdue: number;
  total: number;
  /** Counts by how many buckets ago. */
  trend: Record<string, number>;
};

export function emptyTally(id: number, owner: string): Tally {
  const counts = { open: 0, held: 0, overdue: 0, total: 0 };
  return { id: String(id), part: null, part_key: '', owners: [owner], trend: {}, ...counts };
}

/** Rows of (group_id, owner, part, state, hour, count, overdue), from counters where they can answer. */
export function matchingRows({ items, counters }: Filter, now: SQL, splitBy?: GroupSplit): SQL {
  const part = sql.raw(
    { none: 'null::text', owner: 'owner', type: 'event_type' }[splitBy ?? 'none'],
  );
  if (!counters || splitBy === 'type') {
    return sql`
      select group_id, owner, ${part} as part, state, date_trunc('hour', first_attempt_at, 'UTC') as hour,
        1 as count, ${isOverdue(now)}::int as overdue
      from ${deadLetters} where ${items}`;
  }
  // Only the one hour in which the deadline falls needs its items read.
  return sql`
    select group_id, owner, ${part} as part, state, hour, count,
      case
        when state <> 'open' or due is null or hour >= due then 0
        when hour + interval '1 hour' <= due then count
        else (
          select count(*)::int from dead_letters d
          where d.group_id = ${groupCounts.groupId} and d.owner = ${groupCounts.owner} and d.state = 'open'
            and d.last_attempt_at >= hour and d.first_attempt_at >= hour and d.first_attempt_at < due)
      end as overdue
    from ${groupCounts} join ${groups} on ${groups.id} = ${groupCounts.groupId},
      lateral (select ${overdueBefore(groups.destination, now)} as due) deadline
    where ${counters}`;
}

interface TallyOptions {
  splitBy?: GroupSplit;
  from?: [open: number, id: number, partKey: string];
  limit: number;
}

/** Those with the most open items first. */
export async function tallyGroups(
  db: Queryable,
  filter: Filter,
  { splitBy, from, limit }: TallyOptions,
): Promise<Tally[]> {
  const now = sql`${filter.now.toISOString()}::timestamptz`;
  const ageMs = sql`extract(epoch from ${now} - hour) * 1000`;
  const rows = await db.execute<Tally>(sql`
    with buckets as (
      select group_id, part, owner,
        least(greatest(floor(${ageMs} / ${TREND_BUCKET_MS}), 0), ${TREND_BUCKETS})::int as ago,
        sum(count * (state = 'open')::int) as open,
        sum(count * (state in ('held', 'unconfirmed'))::int) as held,
        sum(overdue) as overdue, sum(count) as total
      from (${matchingRows(filter, now, splitBy)}) matching group by 1, 2, 3, 4
    ), spans as (
      select *, sum(total) over (partition by group_id, part, ago) as in_span from buckets
    ), totals as (
      select group_id as id, part, coalesce(md5(part), '') as part_key, json_agg(distinct owner) as owners,
        sum(open)::int as open, sum(held)::int as held, sum(overdue)::int as overdue,
        sum(total)::int as total, jsonb_object_agg(ago, in_span) as trend
      from spans group by group_id, part
    )
    select * from totals
    where ${from ? sql`(open, id, part_key) < (${from[0]}, ${from[1]}, ${from[2]})` : sql`true`}
    order by open desc, id desc, part_key desc limit ${limit}`);
  return [...rows];
}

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
          select from dead_letters d
          where d.state in ('held', 'unconfirmed') and d.group_id = ${groups.id} and d.batch_id = ${batches.id})`,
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
  { now }: Filter,
  tallies: Tally[],
  splitBy?: GroupSplit,
): Promise<Group[]> {
  const idsOf = (some: Tally[]): number[] => some.map(({ id }) => Number(id));
  const rows = await db
    .select({ group: groups, title: groupTitle, assignee: personColumns })
    .from(groups)
    .leftJoin(users, eq(users.id, groups.assigneeId))
    .where(isAnyOf(groups.id, idsOf(tallies)));
  const byId = new Map(rows.map((row) => [String(row.group.id), row]));
  const replays = await loadReplays(db, actor, idsOf(tallies.filter(({ held }) => held > 0)));

  return tallies.flatMap(({ id, part, owners, open, held, overdue, total, trend }) => {
    const row = byId.get(id);
    if (!row) return [];
    const { group, title, assignee } = row;
    const { category, destination, runbookUrl, ticketUrl, snoozedUntil } = group;
    return {
      id,
      title,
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
      trend: Array.from(
        { length: TREND_BUCKETS },
        (_, index) => trend[TREND_BUCKETS - 1 - index] ?? 0,
      ),
      assignee,
      runbookUrl,
      ticketUrl,
      snoozedUntil: snoozedUntil && snoozedUntil > now ? toIso(snoozedUntil) : null,
      cameBackAt: open + held > 0 ? toIso(group.cameBackAt) : null,
      replays: replays
        .filter(({ groupId, owner }) => held > 0 && groupId === group.id && owners.includes(owner))
        .map(({ replay }) => replay),
    };
  });
}
