import { sql } from 'drizzle-orm';
import type { Database } from '@/db/database';

/** Puts `nixie_now()` this far ahead of the real time, for every connection. */
export async function setClockAhead(db: Database, aheadMs: number) {
  await db.execute(
    sql.raw(`
      CREATE OR REPLACE FUNCTION nixie_now() RETURNS timestamptz LANGUAGE sql VOLATILE AS $$
        SELECT date_trunc('milliseconds', clock_timestamp() + ${aheadMs} * interval '1 ms')
      $$`),
  );
}
