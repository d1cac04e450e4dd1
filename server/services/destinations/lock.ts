import { eq, sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { destinations, lanes, NOW, type DestinationRow, type LaneRow } from '@/db/schema';
import { Problem } from '@/domain/problem';

/** A transaction that holds one destination's lock. Functions that need the lock take this. */
export interface Locked {
  tx: Transaction;
  destination: DestinationRow;
  lane: LaneRow;
  /** By the database's clock, once the lock was won. */
  now: Date;
}

/**
 * Changes to a destination and to its dead letters, batches and claims happen one transaction at a
 * time, across all processes. Take this before any other lock, and several in order of slug.
 */
export async function lockDestination(tx: Transaction, slug: string): Promise<Locked> {
  const [lane] = await tx.select().from(lanes).where(eq(lanes.destination, slug)).for('update');
  // A second statement, because the first one's snapshot and clock date from before its wait.
  const [row] = await tx
    .select({ destination: destinations, now: sql`${NOW}`.mapWith(destinations.createdAt) })
    .from(destinations)
    .where(eq(destinations.slug, slug));
  if (!lane || !row) throw new Problem('not_found', `There is no destination ${slug}.`);
  return { tx, lane, ...row };
}

/** Takes each one's lock once, in the order that keeps transactions from waiting for each other. */
export async function lockDestinations(tx: Transaction, slugs: string[]): Promise<Locked[]> {
  const locks = [];
  for (const slug of [...new Set(slugs)].sort()) locks.push(await lockDestination(tx, slug));
  return locks;
}
