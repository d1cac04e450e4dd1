import { sql } from 'drizzle-orm';
import type { Context } from './context';

/** The embedded database has no autovacuum, so this does its work, on much the same thresholds. */
export async function tidyEmbeddedStore(ctx: Context): Promise<void> {
  const tables = await ctx.db.execute<{ name: string }>(sql`
    select relname as name from pg_stat_user_tables
    where greatest(n_dead_tup, n_mod_since_analyze) > 500 + 0.2 * n_live_tup`);
  for (const { name } of tables)
    await ctx.db.execute(sql`vacuum (analyze) ${sql.identifier(name)}`);
}
