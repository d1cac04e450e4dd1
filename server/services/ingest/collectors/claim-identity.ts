import { and, eq, isNull, ne } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { collectorQueues, collectors, type CollectorRow } from '@/db/schema';
import { describeRival } from '@/domain/brokers/queue-choice';
import type { Json } from '@/domain/common/json-value';
import { BrokerError } from '@/server/connectors/broker';
import type { Context } from '../../platform/context';
import { inStore } from './in-store';
import { renewLease, type Lease } from './lease';
import { lockClaims } from './lock-claims';
import { saveProgress } from './progress';

function fieldsOf(cursor: Json): Record<string, Json> {
  return Object(cursor) as Record<string, Json>;
}

/** The other collectors of this kind that read a queue of this name, wherever it is. */
async function listNamesakes(
  tx: Transaction,
  own: CollectorRow,
): Promise<Pick<CollectorRow, 'slug' | 'team' | 'cursor'>[]> {
  const { slug, team, cursor, kind, queue } = collectors;
  const isOther = and(eq(kind, own.kind), ne(slug, own.slug));
  const ofOne = await tx
    .select({ slug, team, cursor })
    .from(collectors)
    .where(and(isOther, eq(queue, own.queue)));
  const ofMany = await tx
    .select({ slug, team, cursor: collectorQueues.cursor })
    .from(collectorQueues)
    .innerJoin(collectors, eq(slug, collectorQueues.collector))
    .where(and(isOther, eq(collectorQueues.name, own.queue), isNull(collectorQueues.passedOver)));
  return [...ofOne, ...ofMany];
}

/**
 * Two addresses may lead to one queue, which only its broker can tell. So a queue is that collector's
 * whose cursor first has its `identity`. For any other this throws, before anything is stored.
 */
export async function claimIdentity(
  ctx: Context,
  lease: Lease,
  { stored, next }: { stored: Json; next: Json },
): Promise<void> {
  const { collector } = lease;
  const { identity } = fieldsOf(next);
  if (typeof identity !== 'string' || identity === fieldsOf(stored).identity) return;
  const rival = await inStore(ctx, lease, () =>
    ctx.db.transaction(async (tx) => {
      await lockClaims(tx);
      await renewLease(tx, lease);
      const others = await listNamesakes(tx, collector);
      const first = others.find(({ cursor }) => fieldsOf(cursor).identity === identity);
      if (!first) await saveProgress(tx, lease, { cursor: { ...fieldsOf(stored), identity } }, 0);
      return first;
    }),
  );
  if (!rival) return;
  const who = describeRival({ slug: rival.team === collector.team ? rival.slug : null });
  throw new BrokerError(
    'configuration',
    `${who} already reads ${collector.queue}, at another address of the same cluster. Remove it from one of the two.`,
  );
}
