import { and, eq, inArray, or } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import {
  collectedFrom,
  collectorDestinations,
  collectors,
  type AttemptRow,
  type DeadLetterRow,
} from '@/db/schema';
import { locateQueue } from '@/domain/brokers/place';
import { readsMany } from '@/domain/brokers/queue-choice';
import type { AttemptView } from '@/domain/events/replies';

type Via = AttemptView['via'];
type Item = Pick<DeadLetterRow, 'id' | 'source' | 'destination' | 'stopReason' | 'createdAt'>;

/** As `keyOf` gives it. A record of a log keeps its place in the same column. */
const KEY_OF_FILE_ROW = /^[0-9a-z]+$/;

/** For the kinds that record no queue: the collector that names the item's source, or made its destination. */
async function inferCollector(db: Queryable, item: Item): Promise<Via> {
  const isCollected = item.stopReason === 'collected';
  const { collector, destination, isOwn } = collectorDestinations;
  const routing = db
    .select({ collector })
    .from(collectorDestinations)
    .where(and(eq(destination, item.destination), isCollected ? undefined : eq(isOwn, true)));
  const found = await db
    .select()
    .from(collectors)
    .where(or(eq(collectors.slug, item.source), inArray(collectors.slug, routing)));
  const row = found.length === 1 ? found[0] : found.find(({ slug }) => slug === item.source);
  if (!row) return isCollected ? { kind: 'collector', collector: null, queue: null } : null;
  const queue = readsMany(row) ? null : locateQueue(row).queue || null;
  return { kind: 'collector', collector: row.slug, queue };
}

/** Tells how each of an item's reported failures came in. An attempt does not store it. */
export async function loadWaysIn(db: Queryable, item: Item): Promise<(row: AttemptRow) => Via> {
  const [read] = await db
    .select()
    .from(collectedFrom)
    .where(eq(collectedFrom.deadLetterId, item.id));
  const collected: Via = read
    ? { kind: 'collector', collector: read.collector, queue: read.queue || null }
    : item.stopReason === 'reported'
      ? null
      : await inferCollector(db, item);
  return ({ origin, rowKey, createdAt }) => {
    if (origin !== 'reported') return null;
    if (rowKey && KEY_OF_FILE_ROW.test(rowKey))
      return { kind: 'file', collector: null, queue: null };
    // Its sender reported it, and a collector met its message later.
    return read?.url === null && createdAt <= item.createdAt ? null : collected;
  };
}
