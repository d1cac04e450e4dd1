import { and, inArray, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { rules } from '@/db/schema';
import type { RulePromise } from '@/domain/rules/replies';
import type { GroupSplit } from '@/domain/triage/group';
import { promisedItems } from '../../lifecycle/rules/promises';
import { loadStandings } from '../../lifecycle/rules/standing';
import type { Filter } from '../../lifecycle/search/filter';
import { isAnyOf } from '../../platform/bulk';

type Row = { rule: string; groupId: string; part: string | null; count: number; at: string };

/** For a group, or a part of one: the rule that will take the most of its open items that match. */
export async function loadPromises(
  db: Queryable,
  filter: Filter,
  groups: { id: number; destination: string }[],
  splitBy?: GroupSplit,
): Promise<(groupId: string, part: string | null) => RulePromise | null> {
  const slugs = [...new Set(groups.map(({ destination }) => destination))];
  const standings = await loadStandings(db, and(inArray(rules.destination, slugs), rules.enabled));
  const isShown = sql`${isAnyOf(
    sql`dead_letters.group_id`,
    groups.map(({ id }) => id),
  )} and ${filter.items}`;
  const promised = promisedItems(standings, isShown);
  const partOf = { type: sql`event_type`, owner: sql`owner` };
  const rows = promised
    ? await db.execute<Row>(sql`
        select rule, group_id::text as "groupId", ${splitBy ? partOf[splitBy] : sql`null::text`} as part,
          count(*)::int as count, min(due_at) as at
        from (${promised}) items group by 1, 2, 3 order by 4 desc, 1`)
    : [];
  return (groupId, part) => {
    const row = rows.find((one) => one.groupId === groupId && (!splitBy || one.part === part));
    const standing = standings.find(({ rule }) => rule.slug === row?.rule);
    if (!row || !standing) return null;
    const asks = standing.destination.sensitivity === 'financial';
    return {
      slug: row.rule,
      action: standing.rule.action,
      asks,
      count: row.count,
      at: new Date(row.at).toISOString(),
    };
  };
}
