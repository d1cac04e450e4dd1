import { sql, type SQL } from 'drizzle-orm';
import { EXHAUSTING_STOPS, type EndingKind } from '@/domain/overview';
import { rowsTable } from '../bulk';
import type { FailedAttempt } from '../dead-letters/history';
import type { Ending, Verdict } from '../deliveries/conclude';
import type { Locked } from '../destinations/lock';
import { bucketsOf } from './buckets';

/** `endings` gives rows of (traffic, kind, category, attempts, began_at, ended_at). */
async function addToCounts({ tx, destination, now }: Locked, endings: SQL): Promise<void> {
  const ageMs = sql`greatest(0, extract(epoch from ended_at - began_at) * 1000)`;
  await tx.execute(sql`
    with endings as materialized (${endings}),
    totals as (
      insert into ending_totals as t (destination, traffic, kind, count, sent, attempts, age_ms)
      select ${destination.slug}::text, traffic, kind,
        count(*), count(*) filter (where attempts > 0), sum(attempts), sum(${ageMs})
      from endings group by 2, 3
      on conflict (destination, traffic, kind) do update set
        count = t.count + excluded.count, sent = t.sent + excluded.sent,
        attempts = t.attempts + excluded.attempts, age_ms = t.age_ms + excluded.age_ms)
    insert into ending_counts as c (span, at, destination, traffic, kind, category,
      count, sent, retried, attempts, max_attempts, age_ms, max_age_ms)
    select b.span, b.at, ${destination.slug}::text, traffic, kind,
      case when kind = 'exhausted' then category else '' end,
      count(*), count(*) filter (where attempts > 0), count(*) filter (where attempts > 1),
      sum(attempts), max(attempts), sum(${ageMs}), max(${ageMs})
    from endings, ${bucketsOf(sql`ended_at`, now)} group by 1, 2, 4, 5, 6
    on conflict on constraint ending_counts_bucket do update set
      count = c.count + excluded.count, sent = c.sent + excluded.sent,
      retried = c.retried + excluded.retried, attempts = c.attempts + excluded.attempts,
      max_attempts = greatest(c.max_attempts, excluded.max_attempts),
      age_ms = c.age_ms + excluded.age_ms, max_age_ms = greatest(c.max_age_ms, excluded.max_age_ms)`);
}

function kindOf({ outcome, stopReason }: Verdict): EndingKind {
  if (outcome === 'confirmed' || outcome === 'accepted') return outcome;
  if (stopReason === 'processing_failed' || stopReason === 'not_confirmed') return stopReason;
  return stopReason && EXHAUSTING_STOPS.includes(stopReason) ? 'exhausted' : 'stopped';
}

/** Their last attempts must be stored already. An item that its batch skips was no delivery. */
export async function countEndings(locked: Locked, endings: Ending[]): Promise<void> {
  const rows = endings
    .filter(({ outcome }) => outcome !== 'skipped')
    .map((ending) => ({ ...ending.delivery, kind: kindOf(ending) }));
  if (rows.length === 0) return;
  const table = rowsTable(rows, {
    eventKey: 'bigint',
    batchId: 'bigint',
    deadLetterId: 'bigint',
    kind: 'text',
  });
  // A replayed event has been waiting since it was first tried or stored, whoever tried it.
  await addToCounts(
    locked,
    sql`
    select case when r.batch_id is null then 'live' else 'replay' end as traffic, r.kind,
      coalesce(tries.category, 'unclassified') as category, coalesce(tries.count, 0) as attempts,
      least((select stored_at from events where key = r.event_key),
        (select first_attempt_at from dead_letters where id = r.dead_letter_id)) as began_at,
      ${locked.now.toISOString()}::timestamptz as ended_at
    from ${table}, lateral (
      select sum(a.count) as count, (array_agg(a.category order by a.id desc))[1] as category
      from attempts a
      where a.event_key = r.event_key and a.destination = ${locked.destination.slug}
        and a.batch_id is not distinct from r.batch_id and a.origin in ('live', 'replay')) tries`,
  );
}

/** The reports that opened dead letters, at the time when each sender gave up. */
export async function countReports(locked: Locked, failures: FailedAttempt[]): Promise<void> {
  const table = rowsTable(failures, {
    category: 'text',
    count: 'int',
    firstAt: 'timestamptz',
    at: 'timestamptz',
  });
  await addToCounts(
    locked,
    sql`
    select 'reported' as traffic, case when count > 1 then 'exhausted' else 'stopped' end as kind,
      category, count as attempts, coalesce(first_at, at) as began_at,
      least(at, ${locked.now.toISOString()}::timestamptz) as ended_at
    from ${table}`,
  );
}
