import { isDeepStrictEqual } from 'node:util';
import { and, eq, inArray, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { collectorQueues, NOW, type CollectorQueueRow } from '@/db/schema';
import type { FoundQueue } from '@/domain/brokers/kind';
import { isMatched, MAX_FOUND } from '@/domain/brokers/queue-choice';
import { formatNumber } from '@/domain/common/format';
import { BrokerError, type SharedConnection } from '@/server/connectors/broker';
import type { Context } from '../../platform/context';
import { inStore } from '../collectors/in-store';
import { renewLease, type Lease } from '../collectors/lease';
import { lockClaims } from '../collectors/lock-claims';
import { readClaims } from './claims';
import { judgeQueues, readQueueRows } from './match';

const LONGEST_TRUST_MS = 600_000;
/** A listing that is slow, as among millions of keys, takes no more than a tenth of the time. */
const REST_FACTOR = 10;

interface Described {
  queue: FoundQueue;
  firstSeenAt: number;
  staleAt: number;
}

interface Difference {
  changed: Pick<CollectorQueueRow, 'collector' | 'name' | 'passedOver'>[];
  gone: string[];
}

async function compare(
  ctx: Context,
  db: Queryable,
  { collector }: Lease,
  found: FoundQueue[],
): Promise<Difference> {
  const rows = await readQueueRows(db, collector.slug);
  const stored = new Map(rows.map(({ name, passedOver }) => [name, passedOver]));
  const judged = judgeQueues(collector, found, {
    ...(await readClaims(ctx, db, collector)),
    rows,
    mayName: (team) => team === collector.team,
  });
  const kept = new Set([...collector.queues, ...found.map(({ name }) => name)]);
  return {
    changed: judged
      .filter(({ name, passedOver }) => !isDeepStrictEqual(stored.get(name), passedOver))
      .map(({ name, passedOver }) => ({ collector: collector.slug, name, passedOver })),
    gone: [...stored.keys()].filter((name) => !kept.has(name)),
  };
}

/** Makes the collector's rows those of the queues that match. Mostly they are, and no lock is needed. */
async function settle(ctx: Context, lease: Lease, found: FoundQueue[]): Promise<void> {
  const seen = await compare(ctx, ctx.db, lease, found);
  if (seen.changed.length + seen.gone.length === 0) return;
  const { collector, name } = collectorQueues;
  await ctx.db.transaction(async (tx) => {
    await lockClaims(tx);
    await renewLease(tx, lease);
    const { changed, gone } = await compare(ctx, tx, lease, found);
    await tx
      .delete(collectorQueues)
      .where(and(eq(collector, lease.collector.slug), inArray(name, gone)));
    if (changed.length === 0) return;
    await tx
      .insert(collectorQueues)
      .values(changed)
      .onConflictDoUpdate({
        target: [collector, name],
        set: { passedOver: sql`excluded.passed_over`, lastError: null, takenAt: NOW },
      });
  });
}

/**
 * Gives the single pass of a pattern: list the broker's queues, take up the new ones that are safe, and
 * let go of those that are gone. A queue is looked into again after as long as it has been known, since a
 * new one's bindings may be yet to come, and some brokers charge for each look. The pass gives the
 * least time to rest before the next.
 */
export function followPattern(
  ctx: Context,
  lease: Lease,
  shared: SharedConnection,
): () => Promise<number> {
  const { collector } = lease;
  let known = new Map<string, Described>();

  return async () => {
    const startedAt = performance.now();
    const names = (await shared.listQueues()).filter((name) => isMatched(collector, name));
    if (names.length > MAX_FOUND) {
      const message = `The pattern matches more than ${formatNumber(MAX_FOUND)} queues. Narrow it.`;
      throw new BrokerError('configuration', message);
    }
    const now = performance.now();
    const isFresh = (name: string): boolean => (known.get(name)?.staleAt ?? 0) > now;
    const described = await shared.describeQueues(names.filter((name) => !isFresh(name)));
    const renewed = described.map((queue): Described => {
      const firstSeenAt = known.get(queue.name)?.firstSeenAt ?? now;
      return { queue, firstSeenAt, staleAt: now + Math.min(now - firstSeenAt, LONGEST_TRUST_MS) };
    });
    const all = [...names.filter(isFresh).flatMap((name) => known.get(name) ?? []), ...renewed];
    known = new Map(all.map((one) => [one.queue.name, one]));
    const found = all.map(({ queue }) => queue);
    await inStore(ctx, lease, () => settle(ctx, lease, found));
    return (now - startedAt) * REST_FACTOR;
  };
}
