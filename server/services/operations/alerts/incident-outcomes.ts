import { sql, type SQL } from 'drizzle-orm';
import type { IncidentKind } from '@/domain/triage/alert';
import { ARRIVING_WITHIN_MS } from '@/domain/triage/arrivals';
import { isArriving } from '../../lifecycle/search/is-arriving';
import { openItems, overdueBefore } from '../../lifecycle/search/overdue';
import { IS_UNFINISHED } from '../../lifecycle/state';
import { outages } from '../../sending/deliveries/outage';
import { INCOMPLETE_COLLECTORS, silentCollectors } from './conditions';

export const RECOVERED = 'has recovered';

/** What ends an incident of one kind. */
export interface Ending {
  noun: string;
  /** Of an `alert_incidents` row `i`: what became of its subject, as the end of a sentence. Null while it stands. */
  outcome: (now: Date) => SQL;
  /** How long all of its subjects must stay well, so that one that flaps stays one incident. */
  settleMs: number;
}

const ID = sql`i.subject::bigint`;

function hasItems(condition: SQL): SQL {
  return sql`exists (
    select from group_totals c where c.group_id = ${ID} and c.owner = i.team and c.count > 0 and ${condition})`;
}

/** A snooze ends nothing: the items are still there. */
function groupOutcome(now: Date): SQL {
  return sql`case
    when ${hasItems(IS_UNFINISHED)} then null
    when ${isArriving({ groupId: ID, owner: sql`i.team` }, now)} then null
    when ${hasItems(sql`true`)} then ${RECOVERED}
    else 'has no dead letters of this team any more' end`;
}

/** A held item is not overdue, but it will be again if its batch fails. */
function overdueOutcome(now: Date): SQL {
  const destination = sql`(select destination from groups where id = ${ID})`;
  return sql`case
    when ${hasItems(sql`c.state in ('held', 'unconfirmed')`)} then null
    when (select min(o.first_attempt_at) from ${openItems(ID, sql`i.team`)})
      < ${overdueBefore(destination, sql`${now.toISOString()}::timestamptz`)} then null
    else 'has no overdue dead letters of this team' end`;
}

function batchOutcome(status: string, otherwise: string): () => SQL {
  return () =>
    sql`case when not exists (select from batches where id = ${ID} and status = ${status}) then ${otherwise} end`;
}

function ruleOutcome(): SQL {
  return sql`case (select enabled from rules where slug = i.subject)
    when true then 'is on again' when false then null else 'was removed' end`;
}

/** `well` is of the collector `c`. */
function collectorOutcome(well: SQL): SQL {
  return sql`(
    select case when c.slug is null then 'was removed' when c.team <> i.team then 'went to another team' else ${well} end
    from (select) one left join collectors c on c.slug = i.subject)`;
}

/** New settings start its minute again, so only contact since then counts. */
function silenceOutcome(now: Date): SQL {
  return collectorOutcome(sql`case
    when c.paused_at is not null then 'was paused'
    when c.last_contact_at >= c.started_at and c.slug not in (select topic from (${silentCollectors(now)}) s)
      then 'is in contact with its queue again' end`);
}

function incompleteOutcome(): SQL {
  return collectorOutcome(sql`case when c.slug not in (select topic from (${INCOMPLETE_COLLECTORS}) s)
    then 'reports no unseen failures but those acknowledged' end`);
}

/** Retries that run out end no outage. Only a success does. */
function outageOutcome(now: Date): SQL {
  return sql`case
    when not exists (select from destinations where slug = i.subject and archived_at is null) then 'was archived or removed'
    when not exists (select from destinations where slug = i.subject and team = i.team) then 'went to another team'
    when i.subject not in (select slug from (${outages(now)}) o) then 'is taking deliveries again' end`;
}

export const ENDINGS: Record<IncidentKind, Ending> = {
  'group.opened': { noun: 'Group', outcome: groupOutcome, settleMs: 0 },
  'group.overdue': { noun: 'Group', outcome: overdueOutcome, settleMs: 0 },
  'approval.requested': {
    noun: 'Batch',
    outcome: batchOutcome('awaiting_approval', 'no longer waits for approval'),
    settleMs: 0,
  },
  'batch.paused': {
    noun: 'Batch',
    outcome: batchOutcome('paused', 'is no longer paused'),
    settleMs: 0,
  },
  'rule.stopped': { noun: 'Rule', outcome: ruleOutcome, settleMs: 0 },
  'collector.silent': { noun: 'Collector', outcome: silenceOutcome, settleMs: ARRIVING_WITHIN_MS },
  'collector.incomplete': { noun: 'Collector', outcome: incompleteOutcome, settleMs: 0 },
  'destination.failing': {
    noun: 'Destination',
    outcome: outageOutcome,
    settleMs: ARRIVING_WITHIN_MS,
  },
};
