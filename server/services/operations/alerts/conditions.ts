import { sql, type SQL } from 'drizzle-orm';
import { groups } from '@/db/schema';
import { SILENT_AFTER_MS } from '@/domain/brokers/collector';
import { withGroups } from '../../lifecycle/search/filter';
import { openItems, overdueBefore } from '../../lifecycle/search/overdue';
import { outages } from '../../sending/deliveries/outage';

/** Of a `groups` row. */
export function isAwake(now: Date): SQL {
  return sql`(${groups.snoozedUntil} is null or ${groups.snoozedUntil} <= ${now.toISOString()})`;
}

/**
 * Rows of (team, topic, subject, group_id, open, due): each owner with overdue items in a group. That
 * takes one step into an index for each, to its oldest open item.
 */
export function overdueGroups(now: Date): SQL {
  const due = overdueBefore(groups.destination, sql`${now.toISOString()}::timestamptz`);
  return sql`
    select c.owner as team, ${groups.destination} as topic, c.group_id::text as subject,
      c.group_id, c.count as open, due
    from ${withGroups('group_totals')}, lateral (select ${due} as due) deadline
    where c.state = 'open' and c.count > 0 and ${isAwake(now)} and due is not null and due > (
      select min(o.first_attempt_at) from ${openItems(sql`c.group_id`, sql`c.owner`)})`;
}

/** Rows of (team, topic, subject, silent_ms, last_error), for the collectors that `judgeHealth` calls silent. */
export function silentCollectors(now: Date): SQL {
  const silentMs = sql`extract(epoch from ${now.toISOString()}::timestamptz - greatest(started_at, last_contact_at)) * 1000`;
  return sql`
    select team, slug as topic, slug as subject, (${silentMs})::float8 as silent_ms, last_error
    from collectors where paused_at is null and ${silentMs} > ${SILENT_AFTER_MS}`;
}

/**
 * Rows of (team, topic, subject, failing_ms). An outage is noticed while an event is being retried, and
 * then holds until it ends, so that a lull in traffic does not make two of it.
 */
export function failingDestinations(now: Date): SQL {
  return sql`
    select team, slug as topic, slug as subject,
      (extract(epoch from ${now.toISOString()}::timestamptz - failing_since) * 1000)::float8 as failing_ms
    from (${outages(now)}) o
    where is_retrying or exists (
      select from alert_conditions c where (c.kind, c.team, c.subject) = ('destination.failing', o.team, o.slug))`;
}

/** Rows of (team, topic, subject), for the collectors of which `describeUnseen` has something to say. */
export const INCOMPLETE_COLLECTORS = sql`
  select team, slug as topic, slug as subject from collectors
  where missed_count > 0 or has_missed_more or notice <> coalesce(acknowledged_notice, '')`;
