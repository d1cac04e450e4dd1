import { asc, desc, eq, sql, type SQL } from 'drizzle-orm';
import { z } from 'zod';
import type { Queryable } from '@/db/database';
import { deadLetters, groups } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { listDeadLettersSchema } from '@/domain/events/dead-letter-input';
import type { DeadLetter, DeadLetterPage } from '@/domain/events/replies';
import { buildFilter, type Filter } from '../../lifecycle/search/filter';
import { listedColumns, toDeadLetter, type Listed } from '../../lifecycle/search/listed';
import {
  findCovers,
  inListOrder,
  isCovered,
  mergeRanges,
  type Cover,
  type Covers,
  type Direction,
} from '../../lifecycle/search/ranges';
import { findUnsearched } from '../../lifecycle/search/unsearched';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { inSnapshot } from '../../platform/snapshot';

const cursorSchema = z.tuple([z.iso.datetime().refine((at) => at >= '0001'), z.int()]);

/** How many items a short walk looks at for each that it wants. */
const SHORT_WALK = 4;
const LONG_WALK = 10_000;
/** Walking past this share of the items costs about as much as scanning them all. */
const LONGEST_WALK = 0.1;
const FEW_RANGES = 8;

interface Wanted {
  /** The condition that an item comes after the cursor. */
  beyond: SQL;
  direction: Direction;
  count: number;
}

/** The shortest first. */
function planWalks({ byState, byGroup }: Covers, count: number): [Cover, length: number][] {
  const best = byGroup ?? byState;
  const walks: [Cover, number][] = [];
  if (best.ranges.length > FEW_RANGES) walks.push([byState, count * SHORT_WALK]);
  walks.push([best, count * SHORT_WALK], [best, LONG_WALK]);
  const longest = Math.floor(best.size * LONGEST_WALK);
  return longest > 2 * LONG_WALK ? [...walks, [best, longest]] : walks;
}

/**
 * Where matches are common, a short walk in list order finds a page of them. Where they are rare or
 * far back, finding them all and sorting is quicker. Trying settles which it is.
 */
async function findItems(db: Queryable, filter: Filter, wanted: Wanted): Promise<Listed[]> {
  const { beyond, direction, count } = wanted;
  const by = direction === 'asc' ? asc : desc;
  function firstOf(items: SQL): Promise<Listed[]> {
    const ids = sql`select id from ${items} ${inListOrder(direction)} limit ${count}`;
    return db
      .select(listedColumns)
      .from(deadLetters)
      .innerJoin(groups, eq(groups.id, deadLetters.groupId))
      .where(sql`${deadLetters.id} = any(array(${ids}))`)
      .orderBy(by(deadLetters.lastAttemptAt), by(deadLetters.id));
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
    const rows = await firstOf(sql`${walked} where ${filter.items}`);
    if (rows.length === count || size <= length) return rows;
  }
  return firstOf(allMatches(isCovered(covers)));
}

/** The first rows of the list for `q`. */
export async function findLatest(
  db: Queryable,
  actor: Actor,
  q: string,
  count: number,
): Promise<DeadLetter[]> {
  const filter = await buildFilter(db, actor, q);
  return (await findItems(db, filter, { beyond: sql`true`, direction: 'desc', count })).map(
    toDeadLetter,
  );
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
  const comparison = sort === 'newest' ? sql`<` : sql`>`;
  const beyond = from
    ? sql`(${deadLetters.lastAttemptAt}, ${deadLetters.id}) ${comparison} (${from[0]}, ${from[1]})`
    : sql`true`;

  return inSnapshot(ctx, async (tx) => {
    const filter = await buildFilter(tx, actor, q);
    const rows = await findItems(tx, filter, { beyond, direction, count: limit + 1 });
    const page = toPage(rows, limit, ({ item }) => [item.lastAttemptAt, item.id], toDeadLetter);
    const unsearched = rows.length === 0 && !from ? await findUnsearched(tx, actor, q) : [];
    return { ...page, newestId: String(filter.newestId), unsearched };
  });
}
