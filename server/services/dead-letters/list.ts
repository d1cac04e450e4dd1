import { asc, desc, eq, sql, type SQL } from 'drizzle-orm';
import { z } from 'zod';
import type { Queryable } from '@/db/database';
import { deadLetters, groups } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access';
import { listDeadLettersSchema, type DeadLetterPage } from '@/domain/dead-letter';
import { parseInput } from '@/domain/input';
import { isAnyOf } from '../bulk';
import type { Context } from '../context';
import { readCursor, toPage } from '../paging';
import { inSnapshot } from '../snapshot';
import { buildFilter, type Filter } from './filter';
import {
  findCovers,
  inListOrder,
  isCovered,
  mergeRanges,
  type Cover,
  type Covers,
  type Direction,
} from './ranges';
import { listedColumns, readNewestId, toDeadLetter } from './view';

const cursorSchema = z.tuple([z.iso.datetime().refine((at) => at >= '0001'), z.int()]);

/** How many items a walk looks at for each that it wants: first a few, then many. */
const SHORT_WALK = 4;
const LONG_WALK = 200;
const FEW_RANGES = 8;

interface Wanted {
  /** The condition that an item comes after the cursor. */
  beyond: SQL;
  direction: Direction;
  count: number;
}

/** The cheapest first. */
function planWalks({ byState, byGroup }: Covers, count: number): [Cover, length: number][] {
  const short = byGroup ? [byGroup] : [];
  if (!byGroup || byGroup.ranges.length > FEW_RANGES) short.unshift(byState);
  return [
    ...short.map((cover): [Cover, number] => [cover, count * SHORT_WALK]),
    [byGroup ?? byState, Math.max(count, 50) * LONG_WALK],
  ];
}

/**
 * Where matches are common, a short walk in list order finds a page of them. Where they are rare or
 * far back, finding them all and sorting is quicker. Trying settles which it is.
 */
async function findIds(db: Queryable, filter: Filter, wanted: Wanted): Promise<number[]> {
  const { beyond, direction, count } = wanted;
  async function firstOf(items: SQL): Promise<number[]> {
    const rows = await db.execute<{ id: string }>(
      sql`select id from ${items} ${inListOrder(direction)} limit ${count}`,
    );
    return rows.map(({ id }) => Number(id));
  }
  // `offset 0` keeps the planner from making a walk of this too.
  const allMatches = (within: SQL): SQL => sql`(
    select id, last_attempt_at from dead_letters
    where ${filter.items} and ${beyond} and ${within} offset 0) found`;
  if (filter.isPointed) return firstOf(allMatches(sql`true`));

  const covers = await findCovers(db, filter);
  if (covers.byState.size === 0) return [];
  for (const [{ ranges, size }, length] of planWalks(covers, count)) {
    const walked = mergeRanges(ranges, sql`${filter.span} and ${beyond}`, direction, length);
    const ids = await firstOf(sql`${walked} where ${filter.items}`);
    if (ids.length === count || size <= length) return ids;
  }
  return firstOf(allMatches(isCovered(covers)));
}

export async function listDeadLetters(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<DeadLetterPage> {
  requireAbilityAnywhere(actor, 'view');
  const { q, sort, limit, cursor } = parseInput(listDeadLettersSchema, input);
  const from = readCursor(cursor, cursorSchema);
  const direction = sort === 'newest' ? 'desc' : 'asc';
  const [by, comparison] = sort === 'newest' ? [desc, sql`<`] : [asc, sql`>`];
  const beyond = from
    ? sql`(${deadLetters.lastAttemptAt}, ${deadLetters.id}) ${comparison} (${from[0]}, ${from[1]})`
    : sql`true`;

  return inSnapshot(ctx, async (tx) => {
    const filter = await buildFilter(tx, actor, q);
    const ids = await findIds(tx, filter, { beyond, direction, count: limit + 1 });
    const rows = await tx
      .select(listedColumns)
      .from(deadLetters)
      .innerJoin(groups, eq(groups.id, deadLetters.groupId))
      .where(isAnyOf(deadLetters.id, ids))
      .orderBy(by(deadLetters.lastAttemptAt), by(deadLetters.id));
    const page = toPage(rows, limit, ({ item }) => [item.lastAttemptAt, item.id], toDeadLetter);
    return { ...page, newestId: String(await readNewestId(tx)) };
  });
}
