import { and, eq, gt, inArray, isNotNull, sql } from 'drizzle-orm';
import { collectors, deadLetters, type CollectorRow } from '@/db/schema';
import { SYSTEM } from '@/domain/access/abilities';
import { whyNoMove } from '@/domain/batches/move';
import { readsMessages } from '@/domain/brokers/registry';
import { groupBy } from '@/domain/common/group-by';
import { underLock } from '../../destinations/lock';
import { finishRegrouping } from '../../lifecycle/groups/regroup';
import { lockEnds, moveItems } from '../../lifecycle/items/move';
import { pickStep } from '../../lifecycle/items/reindex';
import { isAnyOf } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { chooseOrigin, findLink, linkOrigin, originKey, type Origin } from '../collectors/origins';
import { mendStored } from './mend-stored';
import { findStoredIds } from './stored-messages';

const ITEMS_PER_STEP = 100;

/** A transaction of its own, since linking writes an audit record, after which no lock may be taken. */
function findTarget(ctx: Context, slug: string, origin: Origin): Promise<string | null> {
  return ctx.db.transaction(async (tx) => {
    const [collector] = await tx
      .select()
      .from(collectors)
      .where(eq(collectors.slug, slug))
      .for('update');
    if (!collector) return null;
    return (await findLink(tx, collector, origin)) ?? linkOrigin({ ctx, tx, collector, origin });
  });
}

/** Gives those that it did not come to, since large bodies make a step shorter. */
function moveSome(
  ctx: Context,
  collector: CollectorRow,
  { from, to, ids }: { from: string; to: string; ids: number[] },
): Promise<number[]> {
  return ctx.db.transaction(async (tx) => {
    const ends = await lockEnds(tx, from, to);
    const { destination } = ends.from;
    // Nothing is lost in going from one placeholder to another that says more.
    const url = ends.to.destination.url ?? (destination.url === null ? '' : null);
    if (whyNoMove(destination, { ...ends.to.destination, url }, destination.sensitivity)) return [];
    const isFree = inArray(deadLetters.state, ['open', 'discarded']);
    const picked = await pickStep(ends.from, sql`${and(isFree, isAnyOf(deadLetters.id, ids))}`);
    const reason = `The collector ${collector.slug} read them again, and they name this origin.`;
    await moveItems(ends, picked, { actor: SYSTEM, reason, isByAdmin: true });
    return ids.filter((id) => id > (picked.at(-1) ?? Infinity));
  });
}

async function rereadAt(
  ctx: Context,
  collector: CollectorRow,
  from: string,
  ids: number[],
): Promise<void> {
  const named = await underLock(ctx, from, (locked) => mendStored(ctx, locked, collector, ids));
  const bound = named.map(({ id, origin }) => ({
    id,
    origin: chooseOrigin(collector, { origin }),
  }));
  for (const alike of groupBy(bound, ({ origin }) => originKey(origin)).values()) {
    const origin = alike[0]?.origin ?? null;
    const to = origin && (await findTarget(ctx, collector.slug, origin));
    if (to === null || to === from) continue;
    let left = alike.map(({ id }) => id);
    while (left.length > 0) left = await moveSome(ctx, collector, { from, to, ids: left });
  }
}

/** Hands what people wrote on groups to those that their items went to. A destination that is being indexed will do so itself. */
async function finishGroups(ctx: Context, { slug }: CollectorRow): Promise<void> {
  const changed = await ctx.db.execute<{ destination: string }>(sql`
    select distinct g.destination from group_moves m join groups g on g.id = m.from_id
    where g.destination in (select destination from collector_destinations where collector = ${slug})`);
  for (const { destination } of changed) {
    await underLock(ctx, destination, async (locked) => {
      if (locked.destination.reindexedThrough === null) await finishRegrouping(locked);
    });
  }
}

/** Gives the last item that it dealt with, or undefined at the end. Taking a step twice changes nothing more. */
async function rereadSome(
  ctx: Context,
  collector: CollectorRow,
  afterId: number,
): Promise<number | undefined> {
  if (!readsMessages(collector.kind)) return undefined;
  const which = gt(deadLetters.id, afterId);
  const ids = await findStoredIds(ctx.db, collector, { which, limit: ITEMS_PER_STEP });
  const items = await ctx.db
    .select({ id: deadLetters.id, destination: deadLetters.destination })
    .from(deadLetters)
    .where(isAnyOf(deadLetters.id, ids));
  for (const [from, own] of groupBy(items, ({ destination }) => destination)) {
    await rereadAt(
      ctx,
      collector,
      from,
      own.map(({ id }) => id),
    );
  }
  if (ids.length === 0) await finishGroups(ctx, collector);
  return ids.at(-1);
}

/** Takes one step for each collector whose stored messages are being read again. True when there was any. */
export async function rereadStored(ctx: Context): Promise<boolean> {
  const due = await ctx.db.select().from(collectors).where(isNotNull(collectors.reread));
  for (const { reread, ...row } of due) {
    if (!reread) continue;
    const { mapping, afterId } = reread;
    const last = await rereadSome(ctx, { ...row, reread, mapping }, afterId);
    // An admin may have started it afresh meanwhile, or another worker gone further.
    await ctx.db
      .update(collectors)
      .set({ reread: last === undefined ? null : { mapping, afterId: last } })
      .where(and(eq(collectors.slug, row.slug), eq(collectors.reread, reread)));
  }
  return due.length > 0;
}
