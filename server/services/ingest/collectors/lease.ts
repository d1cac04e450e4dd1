import { and, eq, isNull, lte, or, sql, type SQL } from 'drizzle-orm';
import type { PgUpdateSetSource } from 'drizzle-orm/pg-core';
import type { Queryable, Transaction } from '@/db/database';
import { collectors, NOW, type CollectorRow } from '@/db/schema';
import type { Context } from '../../platform/context';

/** How long a dead process keeps the others from its collectors. */
const LEASE_MS = 5000;
export const RENEW_EVERY_MS = 1000;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 15_000;

/** The right to read one collector, with the settings that it had then. Any change ends it. */
export interface Lease {
  /** A collector of many queues has a session for each, and there `queue` and `cursor` are that one's. */
  collector: CollectorRow;
  token: string;
}

/** The collector was changed, paused or removed, or another process has taken it over. */
export class LeaseLost extends Error {}

function inMs(ms: number): SQL {
  return sql`${NOW} + ${Math.round(ms)}::int * interval '1 millisecond'`;
}

const IS_FREE = and(
  isNull(collectors.pausedAt),
  or(isNull(collectors.leaseUntil), lte(collectors.leaseUntil, NOW)),
);

function isHeld({ collector, token }: Lease): SQL | undefined {
  return and(eq(collectors.slug, collector.slug), eq(collectors.leaseToken, token));
}

export async function findFreeCollectors(ctx: Context): Promise<string[]> {
  const rows = await ctx.db.select({ slug: collectors.slug }).from(collectors).where(IS_FREE);
  return rows.map(({ slug }) => slug);
}

/** Null when another process was first. */
export async function takeLease(ctx: Context, slug: string): Promise<Lease | null> {
  const [collector] = await ctx.db
    .update(collectors)
    .set({ leaseToken: sql`gen_random_uuid()`, leaseUntil: inMs(LEASE_MS) })
    .where(and(eq(collectors.slug, slug), IS_FREE))
    .returning();
  return collector?.leaseToken ? { collector, token: collector.leaseToken } : null;
}

/** Keeps the lease, and writes what its holder has to say. Throws `LeaseLost` if it has ended. */
export async function renewLease(
  db: Queryable,
  lease: Lease,
  news: PgUpdateSetSource<typeof collectors> = {},
): Promise<void> {
  const [held] = await db
    .update(collectors)
    .set({ leaseUntil: inMs(LEASE_MS), ...news })
    .where(isHeld(lease))
    .returning({ slug: collectors.slug });
  if (!held) throw new LeaseLost();
}

/** A transaction that holds the collector's row, so that its settings cannot change under it. */
export function underLease<Value>(
  ctx: Context,
  lease: Lease,
  work: (tx: Transaction) => Promise<Value>,
): Promise<Value> {
  return ctx.db.transaction(async (tx) => {
    await renewLease(tx, lease);
    return work(tx);
  });
}

export async function releaseLease(ctx: Context, lease: Lease): Promise<void> {
  await ctx.db.update(collectors).set({ leaseToken: null, leaseUntil: null }).where(isHeld(lease));
}

/** Gives the lease up until after a backoff. Then any process may try, from wherever it is. */
export async function failLease(
  ctx: Context,
  lease: Lease,
  { message, earlierFailures }: { message: string; earlierFailures: number },
): Promise<void> {
  const boundMs = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** earlierFailures);
  await ctx.db
    .update(collectors)
    .set({
      leaseToken: null,
      leaseUntil: inMs((boundMs * (1 + ctx.random())) / 2),
      failureCount: earlierFailures + 1,
      lastError: message,
      lastErrorAt: NOW,
    })
    .where(isHeld(lease));
}
