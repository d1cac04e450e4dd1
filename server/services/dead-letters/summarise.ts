import { sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access';
import { summariseSchema, type DeadLetterSummary, type Facet } from '@/domain/dead-letter';
import { parseInput } from '@/domain/input';
import { COUNT_CAP } from '@/domain/limits';
import type { Context } from '../context';
import { buildFilter, matchingCounts, type Filter } from './filter';

const FACETS: Facet[] = ['state', 'category', 'destination', 'owner'];

export async function countMatches(
  db: Queryable,
  all: Filter,
  afterId?: number,
): Promise<DeadLetterSummary> {
  const filter =
    afterId === undefined
      ? all
      : { ...all, items: sql`${all.items} and ${deadLetters.id} > ${afterId}`, counters: null };
  const rows = await db.execute<Record<Facet, string> & { count: number }>(sql`
    select state, category, destination, owner, sum(count)::int as count
    from (${matchingCounts(filter)} limit ${filter.counters ? null : COUNT_CAP}) matching
    group by 1, 2, 3, 4`);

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
    capped: filter.counters === null && total === COUNT_CAP,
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
  return countMatches(ctx.db, await buildFilter(ctx.db, actor, q), afterId);
}
