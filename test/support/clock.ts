import { sql } from 'drizzle-orm';
import type { Database } from '@/db/database';

/** The statement that puts `nixie_now()` this far ahead of the real time, for every connection. */
export function defineClock(aheadMs: number): string {
  return `
    CREATE OR REPLACE FUNCTION nixie_now() RETURNS timestamptz LANGUAGE sql VOLATILE AS $$
      SELECT date_trunc('milliseconds', clock_timestamp() + ${aheadMs} * interval '1 ms')
    $$`;
}

export async function setClockAhead(db: Database, aheadMs: number): Promise<void> {
  await db.execute(sql.raw(defineClock(aheadMs)));
}
