import { sql } from 'drizzle-orm';
import type { Category } from '@/domain/category';
import { describeCause } from '@/domain/fingerprint';
import { toStorable } from '@/domain/input';
import { rowsTable } from '../bulk';
import type { Locked } from '../destinations/lock';
import { sha256 } from '../hash';
import { FORGOTTEN_TITLE } from './title';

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
  });
  // Not an upsert, which would use up an id for every failure that joins a known group.
  const groups = await tx.execute<{ id: string; fingerprint: string }>(sql`
    with causes as (
      select category, fingerprint, min(title) as title, min(first_at) as first_at, max(at) as last_at,
        max(arrived_at) as arrived_at
      from ${table} group by 1, 2
    ), known as (
      update groups g set
        first_failure_at = least(g.first_failure_at, c.first_at),
        last_failure_at = greatest(g.last_failure_at, c.last_at),
        last_arrival_at = greatest(g.last_arrival_at, c.arrived_at),
        title = case when g.title = ${FORGOTTEN_TITLE} then c.title else g.title end,
        came_back_at = case
          when ${regrouping}::boolean or exists (
            select from group_counts n
            where n.group_id = g.id and n.state in ('open', 'held', 'unconfirmed') and n.count > 0)
          then g.came_back_at else ${now.toISOString()}::timestamptz end
      from causes c
      where g.destination = ${destination.slug} and g.category = c.category and g.fingerprint = c.fingerprint
      returning g.id, g.fingerprint
    ), added as (
      insert into groups (destination, category, fingerprint, title, first_failure_at, last_failure_at, last_arrival_at)
      select ${destination.slug}, c.* from causes c where fingerprint not in (select fingerprint from known)
      returning id, fingerprint
    )
    select * from known union all select * from added`);
  const ids = new Map(groups.map(({ id, fingerprint }) => [fingerprint, id]));
  return causes.map(({ failure, fingerprint }) => ({
    ...failure,
    groupId: Number(ids.get(fingerprint)),
  }));
}
