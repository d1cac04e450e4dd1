import { sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { COUNT_CAP } from '@/domain/common/limits';
import { summariseSchema } from '@/domain/events/dead-letter-input';
import type { DeadLetterSummary, Facet } from '@/domain/events/replies';
import type { Context } from '../../platform/context';
import { inSnapshot } from '../../platform/snapshot';
import { buildFilter, withGroups, type Filter } from './filter';
import { findCovers, isCovered } from './ranges';

const FACETS: Facet[] = ['state', 'category', 'destination', 'owner'];

/** Rows of (state, category, destination, owner, count), one for each item up to the cap. */
async function matchingItems(
  db: Queryable,
  filter: Filter,
  cap: number,
  afterId?: number,
): Promise<SQL> {
  let within = sql`true`;
  if (afterId !== undefined) within = sql`${deadLetters.id} > ${afterId}`;
  else if (!filter.isPointed) within = isCovered(await findCovers(db, filter));
  return sql`
    select state, category, destination, owner, 1 as count from ${deadLetters}
    where ${filter.items} and ${within} limit ${cap}`;
}

export async function hasMatch(db: Queryable, filter: Filter): Promise<boolean> {
  return (await db.execute(await matchingItems(db, filter, 1))).length > 0;
}

export async function countMatches(
  db: Queryable,
  filter: Filter,
  afterId?: number,
): Promise<DeadLetterSummary> {
  const isCounted = filter.isCounted && afterId === undefined;
  const matching = isCounted
    ? sql`select state, category, destination, owner, count from ${withGroups('group_totals')} where ${filter.counters}`
    : await matchingItems(db, filter, COUNT_CAP, afterId);
  const rows = await db.execute<Record<Facet, string> & { count: number }>(sql`
    select state, category, destination, owner, sum(count)::int as count
    from (${matching}) matching group by 1, 2, 3, 4`);

  const countBy = (facet: Facet): DeadLetterSummary['facets'][Facet] => {
    const counts = new Map<string, number>();
    for (const row of rows) counts.set(row[facet], (counts.get(row[facet]) ?? 0) + row.count);
    return [...counts]
      .map(([value, count]) => ({ value, count }))
      .sort((a, b) => b.count - a.count || a.value.localeCompare(b.value));
  };
  const total = rows.reduce((sum, { count }) => sum + count, 0);
  return {
    total,
    capped: !isCounted && total === COUNT_CAP,
    facets: Object.fromEntries(
      FACETS.map((facet) => [facet, countBy(facet)]),
    ) as DeadLetterSummary['facets'],
  };
}

export async function summariseDeadLetters(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<DeadLetterSummary> {
  requireAbilityAnywhere(actor, 'view');
  const { q, afterId } = parseInput(summariseSchema, input);
  return inSnapshot(ctx, async (tx) => countMatches(tx, await buildFilter(tx, actor, q), afterId));
}
