import { sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';

/** Any number that no other advisory lock has. */
const CLAIMS_LOCK = 7_265_117;

/**
 * Held by whatever gives a collector a queue, and taken before any row's lock. An index could not do
 * this: addresses are equal in more ways than by their text, and a store may have two on one queue.
 */
export async function lockClaims(tx: Transaction): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(${CLAIMS_LOCK}::bigint)`);
}
