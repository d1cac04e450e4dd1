import { setTimeout as delay } from 'node:timers/promises';
import { getTableName, sql, type SQL, type Table } from 'drizzle-orm';
import type { Queryable, Transaction } from '@/db/database';
import type { Context } from './context';

/** With fewer rows than this, even the worst plan is quick. */
const FEW_ROWS = 20;

/**
 * A table that was last measured nearly empty is planned as if it still were, and joins over a batch
 * then take minutes. Autovacuum would mend that too late, so measure any of these tables that is
 * known to hold `rows` and is believed to hold far fewer. One never measured is judged by its size.
 */
export async function expectRows(db: Queryable, tables: Table[], rows: number): Promise<void> {
  if (rows < FEW_ROWS) return;
  const stale = await db.execute<{ name: string }>(sql`
    select relname as name from pg_class
    where relname in ${tables.map(getTableName)} and pg_table_is_visible(oid)
      and reltuples >= 0 and reltuples < ${rows / 10}`);
  for (const { name } of stale)
    await db.execute(sql`analyze (skip_locked) ${sql.identifier(name)}`);
}

/**
 * For a transaction that finds all of its rows by their keys. Given some hundreds of keys the planner
 * would rather read a table of many thousands whole, which costs several times as much when cached.
 */
export async function planByKeys(tx: Transaction): Promise<void> {
  // The penalty on a scan that cannot be avoided would otherwise have the statement compiled.
  await tx.execute(sql`
    select set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
      set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true)`);
}

/** How much log the embedded database may have to replay after a crash, and so keeps on its disk. */
const CHECKPOINT_AFTER_BYTES = 32 * 2 ** 20;

/** Nothing else runs meanwhile, so the requests that have waited then get as long to finish. */
async function runAndRest({ db }: Context, statement: SQL): Promise<void> {
  const startedAt = performance.now();
  await db.execute(statement);
  await delay(performance.now() - startedAt);
}

/** The embedded database has no autovacuum and no checkpointer, so this does their work. */
export async function tidyEmbeddedStore(ctx: Context): Promise<void> {
  // A session publishes its counts at most once a second unless asked.
  await ctx.db.execute(sql`select pg_stat_force_next_flush()`);
  const tables = await ctx.db.execute<{ name: string }>(sql`
    select relname as name from pg_stat_user_tables
    where greatest(n_dead_tup, n_mod_since_analyze) > 500 + 0.2 * n_live_tup`);
  for (const { name } of tables) {
    await runAndRest(ctx, sql`vacuum ${sql.identifier(name)}`);
    await runAndRest(ctx, sql`analyze ${sql.identifier(name)}`);
  }
  const due = await ctx.db.execute(sql`
    select from pg_control_checkpoint()
    where pg_current_wal_insert_lsn() - redo_lsn > ${CHECKPOINT_AFTER_BYTES}`);
  if (due.length > 0) await ctx.db.execute(sql`checkpoint`);
}
