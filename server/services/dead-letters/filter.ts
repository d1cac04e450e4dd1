import { inArray, sql, type SQL, type SQLWrapper } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters, groupCounts, groups } from '@/db/schema';
import type { Actor } from '@/domain/access';
import { invalidField } from '@/domain/problem';
import { parseQuery, resolveInstant, type Flag, type Term } from '@/domain/query';
import { readClock } from '../clock';
import { inTeamsWith } from '../team-scope';
import { isOverdue } from './overdue';
import { searchQuery } from './search-index';

type Columns = Partial<Record<NonNullable<Term['qualifier']>, SQLWrapper>>;

const ITEM_COLUMNS = {
  state: deadLetters.state,
  category: deadLetters.category,
  destination: deadLetters.destination,
  owner: deadLetters.owner,
  group: deadLetters.groupId,
  source: deadLetters.source,
  id: deadLetters.eventId,
  type: deadLetters.eventType,
  status: deadLetters.status,
  attempts: deadLetters.attemptCount,
  stop: deadLetters.stopReason,
  resolution: deadLetters.resolution,
} satisfies Columns;

const COUNTER_COLUMNS: Columns = {
  state: groupCounts.state,
  category: groups.category,
  destination: groups.destination,
  owner: groupCounts.owner,
  group: groups.id,
};

/** A parsed `q`, limited to what the actor may view. */
export interface Filter {
  /** On `dead_letters`. */
  items: SQL;
  /** On `group_counts` joined to `groups`; null when counters cannot answer the query. */
  counters: SQL | null;
  now: Date;
}

function allOf(conditions: SQL[]): SQL {
  return sql`(${sql.join(conditions, sql` and `)})`;
}

/** An item with no type or status is not of any given one, so a negation keeps it. */
function matchColumn(column: SQLWrapper, { values, negated }: Term): SQL {
  const isAny = inArray(column, values);
  return negated ? sql`(${isAny}) is not true` : isAny;
}

function signed({ negated }: Term, condition: SQL): SQL {
  return negated ? sql`not (${condition})` : condition;
}

/** All the words go in one subquery, since the time to plan them grows steeply with their number. */
function matchText(actor: Actor, terms: Term[]): SQL[] {
  if (terms.length === 0) return [];
  const found = (clauses: string[][]): SQL => sql`exists (
    select from search_tokens s
    where s.dead_letter_id = ${deadLetters.id} and s.tokens @@ ${searchQuery(clauses, true)}
      and (${inTeamsWith(actor, 'operate', deadLetters.owner)} or s.tokens @@ ${searchQuery(clauses, false)}))`;
  const wanted = terms.filter(({ negated }) => !negated).map(({ values }) => values);
  const unwanted = terms.filter(({ negated }) => negated).flatMap(({ values }) => values);
  return [
    // Until they are rebuilt, a destination's tokens may hold values that have just been hidden.
    sql`${deadLetters.destination} in (select slug from destinations where reindexed_through is null)`,
    ...(wanted.length > 0 ? [found(wanted)] : []),
    ...(unwanted.length > 0 ? [sql`not ${found([unwanted])}`] : []),
  ];
}

function matchBatch(term: Term, terms: Term[]): SQL {
  const outcomes = term.negated ? [] : terms.filter(({ qualifier }) => qualifier === 'outcome');
  const conditions = [
    sql`i.dead_letter_id = ${deadLetters.id}`,
    inArray(sql`i.batch_id`, term.values),
    ...outcomes.map((outcome) => matchColumn(sql`i.outcome`, outcome)),
  ];
  return signed(term, sql`exists (select from batch_items i where ${allOf(conditions)})`);
}

function matchOrigin(term: Term): SQL {
  const own = sql`a.event_key = ${deadLetters.eventKey} and a.destination = ${deadLetters.destination}`;
  return signed(
    term,
    sql`exists (select from attempts a where ${own} and ${inArray(sql`a.origin`, term.values)})`,
  );
}

function anyOf(conditions: SQL[]): SQL {
  return sql`(${sql.join(conditions, sql` or `)})`;
}

function inGroups(groupId: SQLWrapper, condition: SQL): SQL {
  return sql`${groupId} in (select g.id from groups g where ${condition})`;
}

function matchAssignee(actor: Actor, term: Term, groupId: SQLWrapper): SQL {
  const choices = term.values.map((value) => {
    const name = value.toLowerCase();
    if (name === 'none') return sql`g.assignee_id is null`;
    const email = name === 'me' && actor.kind === 'user' ? actor.email : name;
    return sql`g.assignee_id in (select u.id from users u where u.email = ${email})`;
  });
  return signed(term, inGroups(groupId, anyOf(choices)));
}

/** The flags that say something of an item's group, which counters can therefore answer. */
const GROUP_FLAGS: string[] = ['snoozed', 'came_back'] satisfies Flag[];

function matchFlags(term: Term, now: Date, table: typeof deadLetters | typeof groupCounts): SQL {
  const instant = sql`${now.toISOString()}::timestamptz`;
  const flags: Record<Flag, SQL> = {
    overdue: isOverdue(instant),
    untyped: sql`${deadLetters.eventType} is null`,
    snoozed: inGroups(table.groupId, sql`g.snoozed_until > ${instant}`),
    came_back: allOf([
      sql`${table.state} not in ('resolved', 'discarded')`,
      inGroups(table.groupId, sql`g.came_back_at is not null`),
    ]),
  };
  return signed(term, anyOf(term.values.map((flag) => flags[flag as Flag])));
}

function matchItems(actor: Actor, term: Term, terms: Term[], now: Date): SQL {
  const instant = (): string => resolveInstant(term.values[0] ?? '', now).toISOString();
  switch (term.qualifier) {
    case 'after':
      return signed(term, sql`${deadLetters.lastAttemptAt} >= ${instant()}`);
    case 'before':
      return signed(term, sql`${deadLetters.lastAttemptAt} < ${instant()}`);
    case 'assignee':
      return matchAssignee(actor, term, deadLetters.groupId);
    case 'is':
      return matchFlags(term, now, deadLetters);
    case 'batch':
      return matchBatch(term, terms);
    case 'origin':
      return matchOrigin(term);
    case null:
    case 'outcome':
      // Words are matched together, and an outcome with its batch.
      return sql`true`;
    default:
      return matchColumn(ITEM_COLUMNS[term.qualifier], term);
  }
}

function matchCounters(actor: Actor, terms: Term[], now: Date): SQL | null {
  const conditions = [inTeamsWith(actor, 'view', groupCounts.owner), sql`${groupCounts.count} > 0`];
  for (const term of terms) {
    const column = term.qualifier && COUNTER_COLUMNS[term.qualifier];
    if (column) {
      conditions.push(matchColumn(column, term));
    } else if (term.qualifier === 'assignee') {
      conditions.push(matchAssignee(actor, term, groupCounts.groupId));
    } else if (term.qualifier === 'is' && term.values.every((flag) => GROUP_FLAGS.includes(flag))) {
      conditions.push(matchFlags(term, now, groupCounts));
    } else {
      return null;
    }
  }
  return allOf(conditions);
}

const MAX_REPEATS = 4;

/** Some qualifiers are a subquery each, and commas do the same work in one. */
function refuseRepeats(terms: Term[]): void {
  const counts = new Map<Term['qualifier'], number>();
  for (const { qualifier, start, end } of terms) {
    const count = (counts.get(qualifier) ?? 0) + 1;
    counts.set(qualifier, count);
    if (count <= MAX_REPEATS || qualifier === null || qualifier in ITEM_COLUMNS) continue;
    throw invalidField(
      'q',
      `Use ${qualifier}: at most ${MAX_REPEATS} times; commas give several values`,
      { position: { start, end } },
    );
  }
}

export async function buildFilter(db: Queryable, actor: Actor, q: string): Promise<Filter> {
  const terms = parseQuery(q);
  refuseRepeats(terms);
  const now = await readClock(db);
  const words = terms.filter(({ qualifier }) => qualifier === null);
  const conditions = [
    ...matchText(actor, words),
    ...terms.map((term) => matchItems(actor, term, terms, now)),
  ];
  return {
    items: allOf([inTeamsWith(actor, 'view', deadLetters.owner), ...conditions]),
    counters: matchCounters(actor, terms, now),
    now,
  };
}

/**
 * What matches, as rows of (group_id, destination, category, owner, state, hour, count): from the
 * counters where they can answer, else one row for each item.
 */
export function matchingCounts({ items, counters }: Filter): SQL {
  if (counters) {
    return sql`
      select group_id, destination, category, owner, state, hour, count
      from ${groupCounts} join ${groups} on ${groups.id} = ${groupCounts.groupId} where ${counters}`;
  }
  return sql`
    select group_id, destination, category, owner, state,
      date_trunc('hour', first_attempt_at, 'UTC') as hour, 1 as count
    from ${deadLetters} where ${items}`;
}
