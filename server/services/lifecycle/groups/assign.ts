import { sql } from 'drizzle-orm';
import type { DeadLetterRow } from '@/db/schema';
import type { Category } from '@/domain/causes/category';
import { describeCause } from '@/domain/causes/fingerprint';
import type { Locked } from '../../destinations/lock';
import { rowsTable } from '../../platform/bulk';
import { earlier, later } from '../../platform/clock';
import { sha256 } from '../../platform/hash';
import { ERASED_TITLE, FORGOTTEN_TITLE } from '../group-title';
import { noteJoiners, standingOf, type Joiner, type Standing } from './arrivals';
import { carryIncidents } from './carry-incidents';
import type { WithFields } from './fields';
import { followRules, type Route } from './rules';

export type Cause = Joiner & {
  category: Category;
  status: number | null;
  /** Less hidden values, since it becomes the group's title. */
  maskedMessage: string | null;
} & (
    | {
        /** As it will be written. */
        item: DeadLetterRow;
      }
    | { item?: undefined; row: WithFields }
  );

/** What an item takes from its group. */
export type Membership = Pick<DeadLetterRow, 'groupId' | 'category' | 'failureCategory'>;

/** A later report of an item that stays closed is history, and no news of its group. */
function isUnfinished({ item }: Cause): boolean {
  return item?.state !== 'resolved' && item?.state !== 'discarded';
}

interface Reading {
  fingerprint: string;
  title: string;
}

/** One for each failure. A text that several share is read once. */
function readCauses(failures: Cause[]): Reading[] {
  const known = new Map<string, Reading>();
  return failures.map(({ category, status, maskedMessage }) => {
    const key = `${category} ${status} ${maskedMessage ?? ''}`;
    let reading = known.get(key);
    if (!reading) {
      const { fingerprint, title } = describeCause({ status, message: maskedMessage });
      reading = { fingerprint: sha256(`${category} ${fingerprint}`).toString('hex', 0, 16), title };
      known.set(key, reading);
    }
    return reading;
  });
}

type Routed = Route & { failure: Cause; title: string };

/** The failures that go to one group, and the time that they span. */
interface Alike extends Route {
  category: Category;
  title: string;
  firstAt: Date;
  at: Date;
  arrivedAt: Date | null;
  joiners: Joiner[];
}

function sortByGroup(routed: Routed[], regrouping: boolean): Map<string, Alike> {
  const byGroup = new Map<string, Alike>();
  for (const { failure, fingerprint, title, partLabel } of routed) {
    const { category, firstAt, at, batchId } = failure;
    let alike = byGroup.get(fingerprint);
    if (!alike) {
      alike = { fingerprint, category, title, firstAt, at, arrivedAt: null, joiners: [] };
      byGroup.set(fingerprint, alike);
    }
    alike.partLabel ??= partLabel;
    alike.firstAt = earlier(alike.firstAt, firstAt);
    alike.at = later(alike.at, at);
    if (regrouping) continue;
    if (!batchId) alike.arrivedAt = later(alike.arrivedAt ?? at, at);
    if (isUnfinished(failure)) alike.joiners.push(failure);
  }
  return byGroup;
}

/**
 * Finds or makes the group of each failure, and widens the group's span of time to hold it. The
 * failures are news to their groups, unless they are old ones that are only being sorted again. Gives
 * their memberships, in order.
 */
export async function assignGroups(
  locked: Locked,
  failures: Cause[],
  { regrouping } = { regrouping: false },
): Promise<Membership[]> {
  if (failures.length === 0) return [];
  const { tx, destination, now } = locked;
  const readings = readCauses(failures);
  const read = failures.map((failure, index) => ({
    ...(readings[index] as Reading),
    failure,
    item: failure.item,
    row: failure.item ?? failure.row,
  }));
  const routes = await followRules(locked, read);
  const routed = read.map((one, index): Routed => Object.assign(one, routes[index]));
  const causes = sortByGroup(routed, regrouping);
  const table = rowsTable([...causes.values()], {
    category: 'text',
    fingerprint: 'text',
    title: 'text',
    partLabel: 'text',
    firstAt: 'timestamptz',
    at: 'timestamptz',
    arrivedAt: 'timestamptz',
  });
  // Not an upsert, which would use up an id for every failure that joins a known group.
  const groups = await tx.execute<Standing & { fingerprint: string; category: Category }>(sql`
    with causes as (select * from ${table}), known as (
      update groups g set
        first_failure_at = least(g.first_failure_at, c.first_at),
        last_failure_at = greatest(g.last_failure_at, c.at),
        last_arrival_at = greatest(g.last_arrival_at, c.arrived_at),
        title = case when g.title in (${FORGOTTEN_TITLE}, ${ERASED_TITLE}) then c.title else g.title end,
        part_label = coalesce(g.part_label, c.part_label)
      from causes c
      where g.destination = ${destination.slug} and g.fingerprint = c.fingerprint
      returning g.fingerprint, g.category, ${standingOf(now)}
    ), added as (
      insert into groups (destination, category, fingerprint, title, first_failure_at, last_failure_at, last_arrival_at)
      select ${destination.slug}, category, fingerprint, title, first_at, at, arrived_at
      from causes where fingerprint not in (select fingerprint from known)
      returning id, fingerprint, category
    )
    select * from known
    union all select fingerprint, category, id, true, false, '[]', '[]' from added`);
  if (!regrouping) {
    await noteJoiners(
      locked,
      groups.map((group) => ({ group, joiners: causes.get(group.fingerprint)?.joiners ?? [] })),
    );
  }
  const groupOf = new Map(groups.map((group) => [group.fingerprint, group]));
  const moves = routed.flatMap(({ fingerprint, failure }) => {
    const { item } = failure;
    const toId = Number(groupOf.get(fingerprint)?.id);
    const isMoving = item && item.groupId !== toId && isUnfinished(failure);
    return isMoving ? { fromId: item.groupId, toId, owner: item.owner } : [];
  });
  await carryIncidents(locked, moves);
  return routed.map(({ fingerprint, failure }) => {
    const { id, category = failure.category } = groupOf.get(fingerprint) ?? {};
    const failureCategory = category === failure.category ? null : failure.category;
    return { groupId: Number(id), category, failureCategory };
  });
}
