import { and, eq, inArray, isNull, ne } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { collectorQueues, collectors, destinations, type CollectorRow } from '@/db/schema';
import { isSamePlace, locateQueue } from '@/domain/brokers/place';
import { readsMany } from '@/domain/brokers/queue-choice';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { openCredentials, type Reachable } from '../../destinations/brokers/connection';
import type { Context } from '../../platform/context';

export function sharesPlace(ctx: Context, a: Reachable, b: Reachable): boolean {
  const [signer = ''] = Object.keys(BROKER_KINDS[a.kind].credentials);
  return isSamePlace(
    a,
    b,
    () =>
      a.options.roleArn === b.options.roleArn &&
      openCredentials(ctx, a)?.[signer] === openCredentials(ctx, b)?.[signer],
  );
}

/** What others have to do with the queues at a collector's address. */
export interface Claims {
  /** The other collector that reads each queue, paused or not. */
  rivals: Map<string, Pick<CollectorRow, 'slug' | 'team'>>;
  /** The queues that replays are sent to, by any collector there. */
  replayTargets: Set<string>;
}

export async function readClaims(
  ctx: Context,
  db: Queryable,
  collector: Reachable,
): Promise<Claims> {
  const alike = await db
    .select()
    .from(collectors)
    .where(and(eq(collectors.kind, collector.kind), ne(collectors.slug, collector.slug)));
  const neighbours = alike.filter((other) => sharesPlace(ctx, collector, other));
  const slugs = neighbours.map(({ slug }) => slug);
  const taken = await db
    .select({ of: collectorQueues.collector, name: collectorQueues.name })
    .from(collectorQueues)
    .where(and(inArray(collectorQueues.collector, slugs), isNull(collectorQueues.passedOver)));
  const rivals = neighbours.flatMap((other) =>
    readsMany(other)
      ? taken.filter(({ of }) => of === other.slug).map(({ name }) => [name, other] as const)
      : [[locateQueue(other).queue, other] as const],
  );
  const reached = await db
    .select({ queue: destinations.queue })
    .from(destinations)
    .where(inArray(destinations.collector, [collector.slug, ...slugs]));
  // A job is retried in the very queue that it is read from.
  const targets = BROKER_KINDS[collector.kind].replay?.retriesJob ? [] : reached;
  const origins = [collector, ...neighbours].map(({ options }) => options.originQueue);
  return {
    rivals: new Map(rivals),
    replayTargets: new Set(
      [...targets.map(({ queue }) => queue), ...origins].flatMap((one) => one ?? []),
    ),
  };
}
