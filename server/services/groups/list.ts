import { sql } from 'drizzle-orm';
import { z } from 'zod';
import { groups } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access';
import type { Category } from '@/domain/category';
import { listGroupsSchema, TREND_BUCKET_MS, TREND_BUCKETS, type Group } from '@/domain/dead-letter';
import { parseInput, type Page } from '@/domain/input';
import type { Context } from '../context';
import { buildFilter, matchingCounts } from '../dead-letters/filter';
import { readCursor, toPage } from '../paging';
import { groupTitle } from './title';

type GroupRow = {
  id: string;
  title: string;
  category: Category;
  destination: string;
  owner: string;
  open: number;
  held: number;
  total: number;
  first_ms: number;
  last_ms: number;
  /** Counts by how many buckets ago. */
  trend: Record<string, number> | null;
};

const cursorSchema = z.tuple([z.int32(), z.int()]);

function toGroup(row: GroupRow): Group {
  const { id, title, category, destination, owner } = row;
  return {
    id,
    title,
    category,
    destination,
    owner,
    openCount: row.open,
    heldCount: row.held,
    totalCount: row.total,
    firstFailureAt: new Date(row.first_ms).toISOString(),
    lastFailureAt: new Date(row.last_ms).toISOString(),
    trend: Array.from(
      { length: TREND_BUCKETS },
      (_, index) => row.trend?.[TREND_BUCKETS - 1 - index] ?? 0,
    ),
  };
}

/** The groups with an item that matches, those with the most open items first. */
export async function listGroups(ctx: Context, actor: Actor, input: unknown): Promise<Page<Group>> {
  requireAbilityAnywhere(actor, 'view');
  const { q, limit, cursor } = parseInput(listGroupsSchema, input);
  const from = readCursor(cursor, cursorSchema);
  const filter = await buildFilter(ctx.db, actor, q);
  const ageMs = sql`extract(epoch from ${filter.now.toISOString()}::timestamptz - hour) * 1000`;

  const rows = await ctx.db.execute<GroupRow>(sql`
    with buckets as (
      select group_id, min(owner) as owner,
        least(greatest(floor(${ageMs} / ${TREND_BUCKET_MS}), 0), ${TREND_BUCKETS})::int as ago,
        sum(count * (state = 'open')::int) as open,
        sum(count * (state in ('held', 'unconfirmed'))::int) as held,
        sum(count) as total
      from (${matchingCounts(filter)}) matching group by group_id, ago
    ), totals as (
      select group_id, min(owner) as owner, sum(open)::int as open, sum(held)::int as held,
        sum(total)::int as total, json_object_agg(ago, total) as trend
      from buckets group by group_id
    )
    select id, ${groupTitle} as title, category, destination, owner, open, held, total, trend,
      (extract(epoch from first_failure_at) * 1000)::float8 as first_ms,
      (extract(epoch from last_failure_at) * 1000)::float8 as last_ms
    from totals join ${groups} on id = group_id
    where ${from ? sql`(open, id) < (${from[0]}, ${from[1]})` : sql`true`}
    order by open desc, id desc limit ${limit + 1}`);
  return toPage([...rows], limit, ({ open, id }) => [open, Number(id)], toGroup);
}
