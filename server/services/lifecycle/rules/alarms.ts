import { and, eq, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { heldAlarms, rules } from '@/db/schema';
import { UNSUBMITTED_STATUSES } from '@/domain/batches/batch';
import { QUIET_MS } from '@/domain/triage/arrivals';
import type { Locked } from '../../destinations/lock';
import { rowsTable } from '../../platform/bulk';
import { after } from '../../platform/clock';
import { raiseAlerts, type AlertCause } from '../raise-alerts';
import { isArriving } from '../search/is-arriving';
import { IS_UNFINISHED } from '../state';
import { promisedItems } from './promises';
import { loadStandings, mayAct, type Standing } from './standing';

const LOOK_EVERY_MS = 5000;

/** Rows of (group_id, team, in_hand): how many unfinished items these rules hold or will take. */
function countInHand(standings: Standing[]): SQL {
  const promised = promisedItems(standings) ?? sql`select 0 as group_id, '' as owner where false`;
  const running = standings.filter(mayAct).flatMap(({ rule }) => rule.batchId ?? []);
  const isHeld = running.length > 0 ? sql`batch_id in ${running}` : sql`false`;
  return sql`select group_id, owner as team, sum(count)::int as in_hand from (
      select group_id, owner, 1 as count from (${promised}) items
      union all select group_id, owner, count from group_totals where ${isHeld} and ${IS_UNFINISHED}) each_count
    group by 1, 2`;
}

/** Of the group and team in the row `a`. */
const UNFINISHED_COUNT = sql`(select coalesce(sum(count), 0)::int from group_totals c
  where (c.group_id, c.owner) = (a.group_id, a.team) and ${IS_UNFINISHED})`;

/** Given rows of (group_id, team), adds how many items are `unfinished`, and how many of those rules have `in_hand`. */
function withCounts(alarms: SQL, standings: Standing[]): SQL {
  return sql`select a.*, ${UNFINISHED_COUNT} as unfinished, coalesce(in_hand, 0) as in_hand
    from (${alarms}) a left join (${countInHand(standings)}) hands using (group_id, team)`;
}

/** Names a team's part of a group, as `listArrivingInHand` does. */
export function namePart(groupId: string, team: string): string {
  return `${groupId}/${team}`;
}

/** The parts of groups that are still arriving, and whose unfinished items rules will all see to without asking. */
export async function listArrivingInHand(db: Queryable, now: Date): Promise<string[]> {
  const acting = (await loadStandings(db, eq(rules.enabled, true))).filter(
    (standing) => mayAct(standing) && standing.destination.sensitivity !== 'financial',
  );
  if (acting.length === 0) return [];
  const arrives = isArriving({ groupId: sql`a.group_id`, owner: sql`a.team` }, now);
  // In a steady stream there is always an item that the rules have yet to see, so their last verdict counts too.
  const rows = await db.execute<Record<'group_id' | 'team', string>>(sql`
    select group_id::text, team from (${countInHand(acting)}) a
    where in_hand > 0 and ${arrives} and (in_hand >= ${UNFINISHED_COUNT} or exists (
      select from held_alarms h
      where (h.group_id, h.team) = (a.group_id, a.team) and h.is_taken_up and h.left_before = 0))`);
  return rows.map(({ group_id, team }) => namePart(group_id, team));
}

/** Raises the alerts of groups that items are about to join, but keeps back those that a rule may make needless. */
export async function raiseUnlessRuled(
  { tx, destination }: Locked,
  causes: AlertCause[],
): Promise<void> {
  if (causes.length === 0) return;
  const standings = await loadStandings(
    tx,
    and(eq(rules.destination, destination.slug), rules.enabled),
  );
  const teams = standings.filter(mayAct).map(({ rule }) => rule.owner);
  await raiseAlerts(
    tx,
    'group.opened',
    causes.filter(({ team }) => !teams.includes(team)),
  );
  const held = causes.filter(({ team }) => teams.includes(team));
  if (held.length === 0) return;
  const given = sql`select distinct on (1, 2) subject::bigint as group_id, team, topic
    from ${rowsTable(held, { subject: 'text', team: 'text', topic: 'text' })}`;
  await tx.execute(sql`
    insert into held_alarms (group_id, team, destination, topic, left_before)
    select group_id, team, ${destination.slug}, topic, unfinished - in_hand from (${withCounts(given, standings)}) counted
    on conflict (group_id, team) do update set topic = excluded.topic, look_at = excluded.look_at`);
}

type Counted = Record<'group_id' | 'team' | 'topic', string> &
  Record<'left_before' | 'unfinished' | 'in_hand', number> &
  Record<'is_taken_up' | 'is_quiet', boolean>;

function judgeAlarm({
  unfinished,
  in_hand,
  left_before,
  is_taken_up,
  is_quiet,
}: Counted): 'raise' | 'keep' | 'drop' {
  if (unfinished === 0) return 'drop';
  if (unfinished - in_hand > left_before) return 'raise';
  if (in_hand > 0) return 'keep';
  if (!is_taken_up) return 'raise';
  // Until the group is quiet, a further failure raises nothing of its own.
  return is_quiet ? 'drop' : 'keep';
}

/** Raises each alert whose group has an item that no rule will take. The rules must have seen every change. */
export async function judgeAlarms(
  { tx, destination, now }: Locked,
  standings: Standing[],
): Promise<void> {
  // A draft's items are spent, and not yet held.
  if (
    standings.some(({ batchStatus }) => batchStatus && UNSUBMITTED_STATUSES.includes(batchStatus))
  )
    return;
  if ((await tx.$count(heldAlarms, eq(heldAlarms.destination, destination.slug))) === 0) return;
  const own = sql`select h.*, not exists (
      select from group_arrivals g where (g.group_id, g.owner) = (h.group_id, h.team)
        and g.last_at > ${after(now, -QUIET_MS).toISOString()}) as is_quiet
    from held_alarms h where destination = ${destination.slug}`;
  for (const alarm of await tx.execute<Counted>(withCounts(own, standings))) {
    const { team, topic, group_id: groupId } = alarm;
    const isIt = and(eq(heldAlarms.groupId, Number(groupId)), eq(heldAlarms.team, team));
    const verdict = judgeAlarm(alarm);
    if (verdict === 'raise')
      await raiseAlerts(tx, 'group.opened', [{ team, topic, subject: String(groupId) }]);
    const seen = {
      leftBefore: alarm.unfinished - alarm.in_hand,
      isTakenUp: true,
      lookAt: after(now, LOOK_EVERY_MS),
    };
    await (verdict === 'keep' ? tx.update(heldAlarms).set(seen) : tx.delete(heldAlarms)).where(
      isIt,
    );
  }
}
