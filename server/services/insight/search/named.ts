/* What the search finds by the words of its title, reason or name. */
import {
  and,
  desc,
  eq,
  inArray,
  isNotNull,
  isNull,
  or,
  sql,
  type SQL,
  type SQLWrapper,
} from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, destinations, groups, rules } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { COUNT_CAP } from '@/domain/common/limits';
import type { FoundBatch, FoundGroup, SearchResults } from '@/domain/triage/search';
import { groupTitle } from '../../lifecycle/group-title';
import { inReachOf, inTeamsWith } from '../../platform/team-scope';

export const MOST_OF_A_KIND = 5;
const MAX_WORDS = 12;

function hasWords(column: SQLWrapper, text: string): SQL {
  const words = text.split(' ').slice(0, MAX_WORDS);
  const patterns = words.map((word) => `%${word.replace(/[\\%_]/g, '\\$&')}%`);
  return sql`${column} ilike all(${sql.param(patterns)}::text[])`;
}

/** As on a group's page, that is its destination's team and each team that owns one of its items. */
export function findGroups(db: Queryable, actor: Actor, where: SQL): Promise<FoundGroup[]> {
  const ownCounts = sql`group_totals c
    where c.group_id = ${groups.id} and c.count > 0 and ${inTeamsWith(actor, 'view', sql`c.owner`)}`;
  const openCount = sql<number>`(select coalesce(sum(c.count), 0)::int from ${ownCounts} and c.state = 'open')`;
  const { category, destination } = groups;
  return db
    .select({
      id: sql<string>`${groups.id}::text`,
      title: groupTitle,
      category,
      destination,
      openCount,
    })
    .from(groups)
    .innerJoin(destinations, eq(destinations.slug, destination))
    .where(
      and(
        where,
        inReachOf(actor, destination),
        or(inTeamsWith(actor, 'view', destinations.team), sql`exists (select from ${ownCounts})`),
      ),
    )
    .orderBy(desc(openCount), desc(groups.lastFailureAt))
    .limit(MOST_OF_A_KIND);
}

/** The title is matched as it is shown, so one that waits for new masks gives nothing away. */
export function isGroupFor(text: string, alsoIds: number[]): SQL {
  const named = hasWords(sql`concat_ws(' ', ${groupTitle}, ${groups.destination})`, text);
  return sql`(${isNull(groups.mergedInto)} and (${named} or ${inArray(groups.id, alsoIds)}))`;
}

/** A draft's reason has not been checked for hidden values yet, so it is neither searched nor shown. */
export function findBatches(db: Queryable, actor: Actor, where: SQL): Promise<FoundBatch[]> {
  const { id, action, status, destination, submittedAt } = batches;
  const reason = sql<string | null>`case when ${isNotNull(submittedAt)} then ${batches.reason} end`;
  return db
    .select({ id: sql<string>`${id}::text`, action, status, destination, reason })
    .from(batches)
    .where(and(where, inTeamsWith(actor, 'view', batches.owner), inReachOf(actor, destination)))
    .orderBy(sql`batches.id desc`)
    .limit(MOST_OF_A_KIND);
}

export function isBatchFor(text: string): SQL {
  return sql`${batches.id} > (select max(id) - ${COUNT_CAP}::int from batches)
    and ${isNotNull(batches.submittedAt)} and ${hasWords(batches.reason, text)}`;
}

export async function findSettings(
  db: Queryable,
  actor: Actor,
  text: string,
): Promise<Pick<SearchResults, 'destinations' | 'rules'>> {
  const isFound = (slug: SQLWrapper, team: SQLWrapper, at: SQLWrapper): SQL | undefined =>
    and(hasWords(slug, text), inTeamsWith(actor, 'view', team), inReachOf(actor, at));
  return {
    destinations: await db
      .select({ slug: destinations.slug, team: destinations.team })
      .from(destinations)
      .where(isFound(destinations.slug, destinations.team, destinations.slug))
      .orderBy(sql`length(${destinations.slug})`, destinations.slug)
      .limit(MOST_OF_A_KIND),
    rules: await db
      .select({ slug: rules.slug, destination: rules.destination })
      .from(rules)
      .where(isFound(rules.slug, rules.owner, rules.destination))
      .orderBy(sql`length(${rules.slug})`, rules.slug)
      .limit(MOST_OF_A_KIND),
  };
}
