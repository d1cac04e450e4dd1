import { sql, type SQL } from 'drizzle-orm';
import { groupCounts, groups } from '@/db/schema';
import { SILENT_AFTER_MS } from '@/domain/collector';
import { matchingRows } from '../groups/view';

/** Of a `groups` row. */
export function isAwake(now: Date): SQL {
  return sql`(${groups.snoozedUntil} is null or ${groups.snoozedUntil} <= ${now.toISOString()})`;
}

/** Rows of (team, topic, subject, count): each owner's overdue items in a group, from the counters. */
export function overdueGroups(now: Date): SQL {
  const counters = sql`${groupCounts.state} = 'open' and ${groupCounts.count} > 0 and ${isAwake(now)}
    and ${groups.destination} in (select slug from destinations where response_time_ms is not null)`;
  const rows = matchingRows(
    { items: sql`false`, counters, now },
    sql`${now.toISOString()}::timestamptz`,
  );
  return sql`
    select m.owner as team, g.destination as topic, g.id::text as subject, sum(m.overdue)::int as count
    from (${rows}) m join groups g on g.id = m.group_id
    group by m.owner, g.id having sum(m.overdue) > 0`;
}

/** Rows of (team, topic, subject, silent_ms), for the collectors that `judgeHealth` calls silent. */
export function silentCollectors(now: Date): SQL {
  const silentMs = sql`extract(epoch from ${now.toISOString()}::timestamptz - greatest(started_at, last_contact_at)) * 1000`;
  return sql`
    select team, slug as topic, slug as subject, (${silentMs})::float8 as silent_ms
    from collectors where paused_at is null and ${silentMs} > ${SILENT_AFTER_MS}`;
}
