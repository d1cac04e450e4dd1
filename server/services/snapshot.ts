import { sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import type { Context } from './context';

/**
 * Runs reads that must agree with each other, such as counters and the items that they count.
 * PostgreSQL would compile any query that it expects to be long, which takes longer than these do.
 * With its default memory, it forgets which rows of a page a common word is in, and reads them all.
 */
export function inSnapshot<Result>(
  ctx: Context,
  read: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  return ctx.db.transaction(async (tx) => {
    await tx.execute(sql`
      set transaction isolation level repeatable read; set local jit = off; set local work_mem = '32MB'`);
    return read(tx);
  });
}
