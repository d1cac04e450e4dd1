import { sql } from 'drizzle-orm';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Transaction } from '@/db/database';
import {
  destinationActivity,
  destinations,
  type ActivityRow,
  type DestinationRow,
} from '@/db/schema';
import { Problem } from '@/domain/common/problem';
import { perContext, type Context } from '../platform/context';
import { columnsOf, toRow } from '../platform/rows';

const LOCKED = sql`${columnsOf(destinationActivity, '(activity)')}, ${columnsOf(destinations, '(destination)')}, won_at as "wonAt"`;

export class NoDestination extends Problem {}

/** A transaction that holds one destination's lock. Functions that need the lock take this. */
export interface Locked {
  tx: Transaction;
  destination: DestinationRow;
  activity: ActivityRow;
  /** By the database's clock, once the lock was won. */
  now: Date;
}

/**
 * Changes to a destination and to its dead letters, batches and claims happen one transaction at a
 * time, across all processes. Take this before any other lock, and several in order of slug.
 */
export async function lockDestination(tx: Transaction, slug: string): Promise<Locked> {
  const [row] = await tx.execute(sql`select ${LOCKED} from nixie_lock_destination(${slug})`);
  if (!row?.slug) throw new NoDestination('not_found', `There is no destination ${slug}.`);
  const now = new Date(String(row.wonAt));
  return {
    tx,
    activity: toRow(destinationActivity, row),
    destination: toRow(destinations, row),
    now,
  };
}

/** Takes each one's lock once, in the order that keeps transactions from waiting for each other. */
export async function lockDestinations(tx: Transaction, slugs: string[]): Promise<Locked[]> {
  const locks = [];
  for (const slug of [...new Set(slugs)].sort()) locks.push(await lockDestination(tx, slug));
  return locks;
}

export function lockOf(locks: Locked[], slug: string): Locked {
  const locked = locks.find(({ destination }) => destination.slug === slug);
  if (!locked) throw new Error(`The lock of ${slug} is not held.`);
  return locked;
}

const queuesOf = perContext(() => new Map<string, { run: LimitFunction; length: number }>());

async function inQueue<Result>(
  ctx: Context,
  slug: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const queue = queuesOf(ctx).get(slug) ?? { run: pLimit(1), length: 0 };
  queuesOf(ctx).set(slug, queue);
  queue.length += 1;
  try {
    return await queue.run(work);
  } finally {
    queue.length -= 1;
    if (queue.length === 0) queuesOf(ctx).delete(slug);
  }
}

/**
 * A transaction that will lock these destinations. It takes a connection only once this process's
 * earlier ones for them have ended, so a crowd at one destination leaves the pool to the others.
 */
export function transactionFor<Result>(
  ctx: Context,
  slugs: string[],
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  const [first, ...rest] = [...new Set(slugs)].sort();
  if (first === undefined) return ctx.db.transaction(work);
  return inQueue(ctx, first, () => transactionFor(ctx, rest, work));
}

/** A transaction that begins by taking one destination's lock. */
export function underLock<Result>(
  ctx: Context,
  slug: string,
  work: (locked: Locked) => Promise<Result>,
): Promise<Result> {
  return transactionFor(ctx, [slug], async (tx) => work(await lockDestination(tx, slug)));
}
