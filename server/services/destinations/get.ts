import { and, count, eq, inArray, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, destinations } from '@/db/schema';
import { permit, refused, requireAbility, type Actor } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { LIVE_STATUSES } from '@/domain/batches/batch';
import { COUNT_CAP } from '@/domain/common/limits';
import { Problem } from '@/domain/common/problem';
import type { Destination, DestinationDetail } from '@/domain/setup/destination-replies';
import { answersFor } from '../identity/answers-for';
import type { Context } from '../platform/context';
import { readContracts } from './contracts/stored';
import { measureAbove } from './items-above';
import { findMergeTarget } from './merge-target';
import { readBodyFormat } from './payloads/format';
import { findObstacles } from './retirement';
import { parseSlug } from './slug';
import { readDestinations } from './view';

async function countItemsAbove(
  db: Queryable,
  destination: Destination,
): Promise<DestinationDetail['itemsAbove']> {
  const { total } = await measureAbove(db, destination, COUNT_CAP + 1);
  return { count: Math.min(total, COUNT_CAP), capped: total > COUNT_CAP };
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

async function permitCommands(
  db: Queryable,
  actor: Actor,
  destination: Destination,
): Promise<DestinationDetail['can']> {
  const { configure } = destination.can;
  const obstacles = configure.allowed ? await findObstacles(db, destination) : null;
  const target =
    configure.allowed && destination.mergedInto && (await findMergeTarget(db, destination.slug));
  const atBoth = target ? permit(actor, 'configure', target.team) : configure;
  const unless = (obstacle?: string | null): Permission => (obstacle ? refused(obstacle) : atBoth);
  return {
    ...destination.can,
    archive: unless(obstacles?.archive),
    restore: atBoth,
    remove: unless(obstacles?.remove),
    merge: unless(obstacles?.merge),
  };
}

export async function getDestination(
  ctx: Context,
  actor: Actor,
  slug: string,
): Promise<DestinationDetail> {
  const where = eq(destinations.slug, parseSlug(slug));
  const [destination] = await readDestinations(ctx.db, actor, where, 1);
  if (!destination) throw new Problem('not_found', `There is no destination ${slug}.`);
  if (!(await answersFor(ctx.db, actor, destination)))
    requireAbility(actor, 'view', destination.team);
  const [stored = { contracts: null, bodyFormat: null }] = await ctx.db
    .select({ contracts: destinations.contracts, bodyFormat: destinations.bodyFormat })
    .from(destinations)
    .where(where);
  return {
    ...destination,
    ...readContracts(stored),
    bodyFormat: readBodyFormat(stored),
    itemsAbove: await countItemsAbove(ctx.db, destination),
    liveBatches: await countLiveBatches(ctx.db, slug),
    can: await permitCommands(ctx.db, actor, destination),
  };
}
