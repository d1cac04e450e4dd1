import { and, inArray, max, sql } from 'drizzle-orm';
import { deadLetters } from '@/db/schema';
import { SYSTEM } from '@/domain/access/abilities';
import { whyNoMove } from '@/domain/batches/move';
import { mayBeDelayQueue } from '@/domain/brokers/rabbitmq/deaths';
import type { Header } from '@/domain/payloads/header';
import type { Reader } from '@/server/connectors/broker';
import { lockEnds, moveItems } from '../../../lifecycle/items/move';
import { pickStep } from '../../../lifecycle/items/reindex';
import { isAnyOf } from '../../../platform/bulk';
import type { Context } from '../../../platform/context';
import { renewLease, underLease, type Lease } from '../lease';
import { chooseOrigin, type Origin } from '../origins';

const ITEMS_PER_STEP = 100;

type Stored = { id: number; destination: string; queue: string; headers: string };

/** The next items at the collector's queues, with the headers of those that have ever expired. */
function readStored(ctx: Context, slug: string, afterId: number): Promise<Stored[]> {
  return ctx.db.execute<Stored>(sql`
    select page.id::float8 as id, page.destination, page.queue, coalesce((
      select headers from events where key = page.event_key and headers like '%expired%'), '[]') as headers
    from (
      select d.id, d.destination, d.event_key, t.queue from destinations t, lateral (
        select id, destination, event_key from dead_letters
        where destination = t.slug and id > ${afterId} order by id limit ${ITEMS_PER_STEP}
      ) d
      where t.collector = ${slug} order by d.id limit ${ITEMS_PER_STEP}
    ) page order by page.id`);
}

/** Gives those that it did not come to, since large bodies make a step shorter. */
function moveSome(
  ctx: Context,
  lease: Lease,
  { from, to, ids }: { from: Stored; to: string; ids: number[] },
): Promise<number[]> {
  return underLease(ctx, lease, async (tx) => {
    const ends = await lockEnds(tx, from.destination, to);
    const { destination } = ends.from;
    if (whyNoMove(destination, ends.to.destination, destination.sensitivity)) return [];
    const isFree = inArray(deadLetters.state, ['open', 'discarded']);
    const picked = await pickStep(ends.from, sql`${and(isFree, isAnyOf(deadLetters.id, ids))}`);
    const reason = `${from.queue} is a delay queue.`;
    await moveItems(ends, picked, { actor: SYSTEM, reason, isByAdmin: false });
    return ids.filter((id) => id > (picked.at(-1) ?? Infinity));
  });
}

/**
 * Gives a step that moves items stored under a delay queue to where the same message would go today.
 * It is true while there may be more. Those with no known origin stay, and are refused when sent.
 */
export function createDelayCheck(
  ctx: Context,
  lease: Lease,
  findOrigin: Reader['findOrigin'],
  findDestination: (origin: Origin) => Promise<string>,
): () => Promise<boolean> {
  const { collector } = lease;
  let through = collector.delaysCheckedThrough;
  /** What this session stores later is already where it would go today. */
  let lastId: number | undefined;

  return async () => {
    if (through === null || !findOrigin) return false;
    lastId ??= (await ctx.db.select({ id: max(deadLetters.id) }).from(deadLetters))[0]?.id ?? 0;
    const page = await readStored(ctx, collector.slug, through);
    const moves = new Map<string, { from: Stored; to: string; ids: number[] }>();
    for (const item of page) {
      const headers = JSON.parse(item.headers) as Header[];
      if (headers.length === 0 || !mayBeDelayQueue(item.queue, headers)) continue;
      const queue = await findOrigin(headers);
      const origin = chooseOrigin(collector, { origin: queue === null ? null : { queue } });
      if (queue === item.queue || origin === null) continue;
      const to = await findDestination(origin);
      const move = moves.get(`${item.destination} ${to}`) ?? { from: item, to, ids: [] };
      moves.set(`${item.destination} ${to}`, { ...move, ids: [...move.ids, item.id] });
    }
    for (const move of moves.values())
      while (move.ids.length > 0) move.ids = await moveSome(ctx, lease, move);

    const reached = page[ITEMS_PER_STEP - 1]?.id ?? lastId;
    const delaysCheckedThrough = reached < lastId ? reached : null;
    await renewLease(ctx.db, lease, { delaysCheckedThrough });
    through = delaysCheckedThrough;
    return through !== null;
  };
}
