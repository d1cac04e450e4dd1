import type { Query } from './store';

const OUTCOMES = 'waiting unconfirmed confirmed accepted applied failed unknown skipped'.split(' ');

/** Each delivery that has ended, and each report, with the tries that it took. */
const ENDINGS = `
  select destination, 'live' as traffic, resolution is not null as delivered, attempt_count as tries
  from routings where ended_at is not null
  union all
  select a.destination, 'replay', bool_or(a.category is null and a.count > 0), sum(a.count)
  from attempts a join dead_letters d using (event_key, destination)
    join batch_items i on (i.batch_id, i.dead_letter_id) = (a.batch_id, d.id)
    join batches b on b.id = a.batch_id
  where a.origin = 'replay' and i.detail is distinct from 'The batch was cancelled'
  group by a.destination, a.batch_id, a.event_key, b.status, i.settled_at
  -- A cancelled batch frees an item that waits for a retry, which ends no delivery. That comes after its last try.
  having not (b.status = 'cancelled' and i.settled_at > max(a.created_at) and not bool_or(a.category is null and a.count > 0))
  union all
  select destination, 'reported', false, count from attempts where origin = 'reported'`;
const ENDINGS_BY_KIND = `select destination, traffic, delivered, count(*), sum(tries) from (${ENDINGS}) e group by 1, 2, 3`;

function sumEndings(rows: string): string {
  return `select destination, traffic, kind = 'accepted', sum(count), sum(attempts) from ${rows} group by 1, 2, 3`;
}

/** For each counter, what is stored and the same from the rows that it stands for. */
const COUNTERS: Record<string, [string, string]> = {
  group_counts: [
    'select group_id, owner, state, hour, count from group_counts where count <> 0',
    `select group_id, owner, state, date_trunc('hour', first_attempt_at, 'UTC'), count(*)
     from dead_letters group by 1, 2, 3, 4`,
  ],
  group_totals: [
    'select group_id, owner, state, batch_id, count from group_totals where count <> 0',
    'select group_id, owner, state, coalesce(batch_id, 0), count(*) from dead_letters group by 1, 2, 3, 4',
  ],
  type_counts: [
    'select group_id, owner, state, event_type, hour, count from type_counts where count <> 0',
    `select group_id, owner, state, event_type, date_trunc('hour', first_attempt_at, 'UTC'), count(*)
     from dead_letters group by 1, 2, 3, 4, 5`,
  ],
  batch_seconds: [
    'select batch_id, at, sent, failed from batch_seconds',
    `select batch_id, date_trunc('second', at), count(*), count(category)
     from attempts where batch_id is not null and count > 0 group by 1, 2`,
  ],
  batches: [
    `select id, total, ${OUTCOMES.map((outcome) => `"${outcome}"`)} from batches`,
    `select b.id, count(outcome), ${OUTCOMES.map((outcome) => `count(*) filter (where outcome = '${outcome}')`)}
     from batches b left join batch_items on batch_id = b.id group by 1`,
  ],
  dead_letters: [
    'select id, attempt_count, has_unknown_outcome from dead_letters',
    `select d.id, sum(a.count), count(*) filter (where a.category = 'outcome_unknown') > 0
     from dead_letters d left join attempts a using (event_key, destination) group by 1`,
  ],
  routings: [
    'select event_key, attempt_count from routings where ended_at is not null',
    `select event_key, sum(count) from attempts join routings using (event_key, destination)
     where origin = 'live' and ended_at is not null group by 1`,
  ],
  ending_totals: [sumEndings('ending_totals'), ENDINGS_BY_KIND],
  ending_counts: [sumEndings(`ending_counts where span = '24h'`), ENDINGS_BY_KIND],
};

export const COUNTER_TABLES = Object.keys(COUNTERS);

/** The rows in which a counter and its recount differ. */
export async function recount(query: Query, tables = COUNTER_TABLES): Promise<string[]> {
  const differences = [];
  for (const table of tables) {
    const [stored, counted] = COUNTERS[table];
    const rows = await query<{ line: string }>(`
      with stored as (${stored}), counted as (${counted})
      select 'has ' || s::text as line from (table stored except table counted) s
      union all
      select 'should have ' || c::text from (table counted except table stored) c`);
    differences.push(rows.map(({ line }) => `${table} ${line}`));
  }
  return differences.flat();
}
