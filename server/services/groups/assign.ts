import { sql } from 'drizzle-orm';
import type { Category } from '@/domain/category';
import { describeCause } from '@/domain/fingerprint';
import { toStorable } from '@/domain/input';
import { raiseAlerts } from '../alerts/raise';
import { rowsTable } from '../bulk';
import type { Locked } from '../destinations/lock';
import { sha256 } from '../hash';
import { ERASED_TITLE, FORGOTTEN_TITLE } from './title';

const MAX_TITLE_LENGTH = 300;

export interface Cause {
  category: Category;
  status: number | null;
  /** Less hidden values, since it becomes the group's title. */
  maskedMessage: string | null;
  firstAt: Date;
  at: Date;
  /** Set when it was a replay that failed. */
  batchId?: number | null;
  /** The team to alert if this is its only unfinished item in the group. Left out when nothing has failed afresh. */
  alertTeam?: string;
}

/**
 * Finds or makes the group of each failure, and widens the group's span of time to hold it. A known
 * group with nothing unfinished has come back, unless old failures are only being sorted again.
 */
export async function assignGroups<Failure extends Cause>(
  { tx, destination, now }: Locked,
  failures: Failure[],
  { regrouping } = { regrouping: false },
): Promise<(Failure & { groupId: number })[]> {
  if (failures.length === 0) return [];
  const causes = failures.map((failure) => {
    const { category, status, maskedMessage, firstAt, at } = failure;
    const { fingerprint, title } = describeCause({ status, message: maskedMessage });
    const hash = sha256(`${category} ${fingerprint}`).toString('hex', 0, 16);
    return {
      failure,
      category,
      fingerprint: hash,
      title: toStorable(title, MAX_TITLE_LENGTH),
      firstAt,
      at,
      team: failure.alertTeam,
      arrivedAt: regrouping || failure.batchId ? null : at,
    };
  });
  const table = rowsTable(causes, {
    category: 'text',
    fingerprint: 'text',
    title: 'text',
    firstAt: 'timestamptz',
    at: 'timestamptz',
    arrivedAt: 'timestamptz',
    team: 'text',
  });
  // Not an upsert, which would use up an id for every failure that joins a known group.
  const groups = await tx.execute<{ id: string; fingerprint: string; news_to: string[] }>(sql`
    with causes as (
      select category, fingerprint, min(title) as title, min(first_at) as first_at, max(at) as last_at,
        max(arrived_at) as arrived_at, array_remove(array_agg(distinct team), null) as teams
      from ${table} group by 1, 2
    ), known as (
      update groups g set
        first_failure_at = least(g.first_failure_at, c.first_at),
        last_failure_at = greatest(g.last_failure_at, c.last_at),
        last_arrival_at = greatest(g.last_arrival_at, c.arrived_at),
        title = case when g.title in (${FORGOTTEN_TITLE}, ${ERASED_TITLE}) then c.title else g.title end,
        came_back_at = case
          when ${regrouping}::boolean or exists (
            select from group_totals n
            where n.group_id = g.id and n.state in ('open', 'held', 'unconfirmed') and n.count > 0)
          then g.came_back_at else ${now.toISOString()}::timestamptz end
      from causes c
      where g.destination = ${destination.slug} and g.category = c.category and g.fingerprint = c.fingerprint
      returning g.id, g.fingerprint, to_json(array(
        select team from unnest(c.teams) team
        where not exists (
          select from group_totals n
          where n.group_id = g.id and n.owner = team and n.state in ('open', 'held', 'unconfirmed') and n.count > 0)
        and (g.snoozed_until is null or g.snoozed_until <= ${now.toISOString()}::timestamptz))) as news_to
    ), added as (
      insert into groups (destination, category, fingerprint, title, first_failure_at, last_failure_at, last_arrival_at)
      select ${destination.slug}, category, fingerprint, title, first_at, last_at, arrived_at
      from causes where fingerprint not in (select fingerprint from known)
      returning id, fingerprint
    )
    select * from known
    union all select id, fingerprint, to_json(teams) from added join causes using (fingerprint)`);
  // A sender can make any number of placeholders, so together they count as one destination.
  const topic = destination.url === null ? '' : destination.slug;
  await raiseAlerts(
    tx,
    'group.opened',
    groups.flatMap(({ id, news_to }) => news_to.map((team) => ({ team, topic, subject: id }))),
  );
  const ids = new Map(groups.map(({ id, fingerprint }) => [fingerprint, id]));
  return causes.map(({ failure, fingerprint }) => ({
    ...failure,
    groupId: Number(ids.get(fingerprint)),
  }));
}
