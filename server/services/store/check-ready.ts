import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import type { Context } from '@/server/services/context';

const TIMEOUT_MS = 3000;

/** Whether the database answers now. One that is silent counts as away. */
export async function checkReady(ctx: Context): Promise<boolean> {
  const answered = ctx.db.execute(sql`SELECT 1`).then(
    () => true,
    () => false,
  );
  return Promise.race([answered, sleep(TIMEOUT_MS, false, { ref: false })]);
}
