import { sql } from 'drizzle-orm';
import type { Database } from '@/db/database';

/** Each table's rows as JSON, by their count and one hash, whatever order they are stored in. */
export async function digestTables(db: Database) {
  const tables = await db.execute<{ name: string }>(sql`
    select tablename as name from pg_tables
    where schemaname = current_schema() and tablename <> 'nixie_migrations'`);
  const digests: Record<string, { rows: number; hash: string }> = {};
  await db.transaction(async (tx) => {
    await tx.execute(sql`set local time zone 'UTC'`);
    for (const { name } of tables) {
      [digests[name]] = await tx.execute<{ rows: number; hash: string }>(sql`
        select count(*)::int as rows, md5(string_agg(hash, '' order by hash collate "C")) as hash
        from (select md5(to_json(stored.*)::text) as hash from ${sql.identifier(name)} stored) hashes`);
    }
  });
  return digests;
}
