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

/**
 * Rows of (team, topic, subject, queue, silent_ms, last_error), for the collectors that `judgeHealth` calls silent,
 * and the silent queues of the others. Each queue is a subject, so that one hides no later one.
 */
export function silentCollectors(now: Date): SQL {
  const since = (instants: string): SQL =>
    sql`(extract(epoch from ${now.toISOString()}::timestamptz - greatest(${sql.raw(instants)})) * 1000)::float8`;
  const ofCollector = since('c.started_at, c.last_contact_at');
  const ofQueue = since('c.started_at, q.taken_at, q.last_contact_at');
  return sql`
    select team, slug as topic, slug as subject, null as queue, ${ofCollector} as silent_ms, last_error
    from collectors c where paused_at is null and ${ofCollector} > ${SILENT_AFTER_MS}
    union all
    select team, slug, slug || ' ' || q.name, q.name, ${ofQueue}, q.last_error
    from collectors c join collector_queues q on q.collector = c.slug and q.passed_over is null
    where paused_at is null and ${ofCollector} <= ${SILENT_AFTER_MS} and ${ofQueue} > ${SILENT_AFTER_MS}`;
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
