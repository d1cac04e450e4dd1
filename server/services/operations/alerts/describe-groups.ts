import { sql, type SQL } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { groups } from '@/db/schema';
import { CATEGORY_TEXT, type Category } from '@/domain/causes/category';
import { formatNumber, plural } from '@/domain/common/format';
import { groupBy } from '@/domain/common/group-by';
import { WAKE_TEXT, type WakeReason } from '@/domain/triage/arrivals';
import type { AlertContent } from '@/domain/triage/replies';
import { countOverdue } from '../../lifecycle/search/overdue';
import { isInGroupRange } from '../../lifecycle/search/ranges';
import { IS_UNFINISHED } from '../../lifecycle/state';
import { isAnyOf } from '../../platform/bulk';
import { isAwake, overdueGroups } from './conditions';
import { linkGroups, listRows, nameDestinations, type Describe, type Gathered } from './words';

type Found = {
  subject: string;
  destination: string;
  category: Category;
  status: number | null;
  returned: boolean;
  woke: WakeReason | null;
  count: number;
};

/** Largest first. The title is never read: it is error text, which can repeat the payload. */
async function findGroups(
  tx: Transaction,
  { subjects, now }: Gathered,
  counted: SQL,
): Promise<Found[]> {
  const found = await tx.execute<Found>(sql`
    select groups.id::text as subject, destination, category, n.count,
      began_at is not null as returned, woke_because as woke,
      (select latest.status from group_totals c, lateral (
          select status, last_attempt_at from dead_letters
          where ${isInGroupRange(sql`c.group_id`, sql`c.state`)} order by last_attempt_at desc limit 1) latest
        where c.group_id = groups.id and c.count > 0 order by last_attempt_at desc limit 1) as status
    from ${groups} join (${counted}) n on n.id = groups.id
    where ${isAnyOf(groups.id, [...subjects.keys()].map(Number))} and ${isAwake(now)} and n.count > 0
    order by n.count desc, groups.id`);
  return [...found];
}

function totalOf(found: Found[]): number {
  return found.reduce((sum, group) => sum + group.count, 0);
}

/** Groups that an alert cannot tell apart, since it holds no titles. */
type Alike = Found & { groupCount: number };

/** A line for each set of alike groups. Every destination has its first before any has a second. */
function listGroups(
  found: Found[],
  describe: (alike: Alike) => string,
): Pick<AlertContent, 'lines' | 'subjects'> {
  const sets = groupBy(found, (one) =>
    [one.destination, one.category, one.status, one.woke].join(),
  );
  const merged = [...sets.values()]
    .map((set) => ({ ...set[0], count: totalOf(set), groupCount: set.length }))
    .sort((a, b) => b.count - a.count);
  const places = [...groupBy(merged, ({ destination }) => destination).values()];
  const rows = [...places.map(([first]) => first), ...places.flatMap(([, ...rest]) => rest)];
  return { ...listRows(rows, describe), subjects: found.map(({ subject }) => subject) };
}

function describeGroup(
  { category, status, destination, groupCount }: Alike,
  items: string,
): string {
  const { label, nextStep } = CATEGORY_TEXT[category];
  const spread = groupCount > 1 ? ` in ${plural(groupCount, 'group')}` : '';
  return `${label}${status === null ? '' : ` (${status})`} at ${destination}: ${items}${spread}. ${nextStep}.`;
}

function describeOpenedGroup(group: Alike): string {
  const line = describeGroup(group, plural(group.count, 'dead letter'));
  return group.woke ? `${line} It was snoozed, and woke because ${WAKE_TEXT[group.woke]}.` : line;
}

function leadOf(found: Found[]): string {
  if (found.every(({ woke }) => woke === 'surge')) return 'Failures are growing';
  return found.every(({ returned }) => returned) ? 'Failures are back' : 'New failures';
}

export const describeOpened: Describe = async (tx, gathered) => {
  const found = await findGroups(
    tx,
    gathered,
    sql`select group_id as id, sum(count)::int as count from group_totals
      where ${isAnyOf(sql`group_id`, [...gathered.subjects.keys()].map(Number))}
        and owner = ${gathered.team} and ${IS_UNFINISHED} group by 1`,
  );
  const [first, second] = found;
  if (!first) return null;
  const spread = second ? ` in ${plural(found.length, 'group')}` : '';
  return linkGroups(gathered.team, {
    title: `${leadOf(found)} at ${nameDestinations(found)}: ${plural(totalOf(found), 'dead letter')}${spread}`,
    ...listGroups(found, describeOpenedGroup),
  });
};

export const describeOverdue: Describe = async (tx, gathered) => {
  const { team, now } = gathered;
  const part = { groupId: sql`late.group_id`, owner: sql`late.team`, count: sql`late.open` };
  const found = await findGroups(
    tx,
    gathered,
    sql`select group_id as id, ${countOverdue(part, sql`late.due`)}::int as count
      from (${overdueGroups(now)}) late where team = ${team}`,
  );
  if (found.length === 0) return null;
  const content = {
    title: `${plural(totalOf(found), 'dead letter')} overdue at ${nameDestinations(found)}`,
    ...listGroups(found, (group) => describeGroup(group, `${formatNumber(group.count)} overdue`)),
  };
  return linkGroups(team, content, 'overdue');
};
