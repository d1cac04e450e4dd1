import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import { readMigrations } from '@/db/migrate';
import { perContext, type Context } from '@/server/services/context';

const TIMEOUT_MS = 3000;
const AWAY = 'The database does not answer.';

const countMigrations = perContext(() => readMigrations().length);

async function askDatabase(ctx: Context): Promise<string | null> {
  const [facts] = await ctx.db.execute<{ readOnly: boolean; migrations: number }>(sql`
    select current_setting('transaction_read_only') = 'on' as "readOnly", count(*)::int as migrations
    from nixie_migrations`);
  if (facts?.readOnly) return 'The database is read-only, so nothing can be stored.';
  if (facts?.migrations === countMigrations(ctx)) return null;
  return 'Another version of Nixie has migrated the database.';
}

/** Why this process could not store an event now, if it could not. A silent database is away. */
export function findUnready(ctx: Context): Promise<string | null> {
  return Promise.race([
    askDatabase(ctx).catch(() => AWAY),
    sleep(TIMEOUT_MS, AWAY, { ref: false }),
  ]);
}
