import { sql } from 'drizzle-orm';
import type { Context } from '../../platform/context';

/** No transaction of Nixie's waits for anything but the database, so this is far beyond a busy process. */
const STALLED_AFTER_MS = 20_000;

/**
 * A process that freezes or loses its network inside a transaction would keep its locks until TCP
 * gave up, which takes hours. This ends such sessions of Nixie's own, where another waits for them,
 * and gives their number. PostgreSQL's own timeout would miss one that stalls in mid-statement.
 */
export async function evictStalled(ctx: Context, afterMs = STALLED_AFTER_MS): Promise<number> {
  const evicted = await ctx.db.execute(sql`
    with own as materialized (
      select pid, wait_event_type, state_change from pg_stat_activity
      where datname = current_database() and usename = current_user and application_name = current_setting('application_name')
    )
    select pg_terminate_backend(pid) from own
    where wait_event_type = 'Client' and state_change <= clock_timestamp() - ${afterMs}::int * interval '1 ms'
      and pid in (select unnest(pg_blocking_pids(pid)) from own where wait_event_type = 'Lock')`);
  if (evicted.length > 0) {
    ctx.log.warn(
      { sessions: evicted.length },
      'Ended the transaction of a process that had stalled',
    );
  }
  return evicted.length;
}
