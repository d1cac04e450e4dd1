import { and, count, eq, gt, inArray, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, deadLetters, destinations } from '@/db/schema';
import { requireAbility, type Actor } from '@/domain/access';
import { LIVE_STATUSES } from '@/domain/batch';
import type { Destination, DestinationDetail } from '@/domain/destination';
import { COUNT_CAP } from '@/domain/limits';
import { Problem } from '@/domain/problem';
import type { Context } from '../context';
import { readContracts } from '../contracts/stored';
import { parseSlug } from './slug';
import { readDestinations } from './view';

/** The condition that an item is at this destination and more sensitive than it. */
export function isAbove({ slug, sensitivity }: Pick<Destination, 'slug' | 'sensitivity'>): SQL {
  // The last term is implied, and is spelt out so that the partial index applies.
  return sql`${eq(deadLetters.destination, slug)} and ${gt(deadLetters.sensitivity, sensitivity)}
    and ${deadLetters.sensitivity} <> 'standard'`;
}

async function countItemsAbove(
  db: Queryable,
  destination: Destination,
): Promise<DestinationDetail['itemsAbove']> {
  const above = db
    .select({ id: deadLetters.id })
    .from(deadLetters)
    .where(isAbove(destination))
    .limit(COUNT_CAP + 1)
    .as('above');
  const [found = { count: 0 }] = await db.select({ count: count() }).from(above);
  return { count: Math.min(found.count, COUNT_CAP), capped: found.count > COUNT_CAP };
}

async function countLiveBatches(
  db: Queryable,
  slug: string,
): Promise<DestinationDetail['liveBatches']> {
  const [live = { total: 0, replays: 0 }] = await db
    .select({ total: count(), replays: count(sql`case when action = 'replay' then 1 end`) })
    .from(batches)
    .where(and(eq(batches.destination, slug), inArray(batches.status, LIVE_STATUSES)));
  return live;
}

export async function getDestination(
  ctx: Context,
  actor: Actor,
  slug: string,
): Promise<DestinationDetail> {
  const where = eq(destinations.slug, parseSlug(slug));
  const [destination] = await readDestinations(ctx.db, actor, where, 1);
  if (!destination) throw new Problem('not_found', `There is no destination ${slug}.`);
  requireAbility(actor, 'view', destination.team);
  const [stored = { contracts: null }] = await ctx.db
    .select({ contracts: destinations.contracts })
    .from(destinations)
    .where(where);
  return {
    ...destination,
    ...readContracts(stored),
    itemsAbove: await countItemsAbove(ctx.db, destination),
    liveBatches: await countLiveBatches(ctx.db, slug),
  };
}
