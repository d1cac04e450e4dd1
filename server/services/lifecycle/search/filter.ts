import { between, inArray, sql, type SQL, type SQLWrapper } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters, groups, NOW } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { readIdRange, type IdRange } from '@/domain/common/id-range';
import { COUNT_CAP } from '@/domain/common/limits';
import { invalidField } from '@/domain/common/problem';
import type { Flag } from '@/domain/queries/qualifiers';
import { parseQuery } from '@/domain/queries/query';
import { isSearchTerm, type Term } from '@/domain/queries/term';
import { resolveInstant } from '@/domain/queries/times';
import { inReachOf, inTeamsWith } from '../../platform/team-scope';
import { hasCorrection } from './corrected';
import { listSuccessors } from './group-successors';
import { isArriving } from './is-arriving';
import { matchBatches } from './match-batches';
import { matchText } from './match-text';
import { COUNTS_UNTYPED, countsType, matchType } from './match-types';
import { isOverdue } from './overdue';

type Columns = Partial<Record<NonNullable<Term['qualifier']>, SQLWrapper>>;

const ITEM_COLUMNS = {
  state: deadLetters.state,
  category: deadLetters.category,
  destination: deadLetters.destination,
  owner: deadLetters.owner,
  group: deadLetters.groupId,
  source: deadLetters.source,
  id: deadLetters.eventId,
  status: deadLetters.status,
  attempts: deadLetters.attemptCount,
  stop: deadLetters.stopReason,
  resolution: deadLetters.resolution,
} satisfies Columns;

const COUNTER = { groupId: sql`c.group_id`, owner: sql`c.owner`, state: sql`c.state` };

const COUNTER_COLUMNS: Columns = {
  state: COUNTER.state,
  category: groups.category,
  destination: groups.destination,
  owner: COUNTER.owner,
  group: groups.id,
};

/** A parsed `q`, limited to what the actor may view. */
export interface Filter {
  /** On `dead_letters`. */
  items: SQL;
  /** The part of `items` that limits the time of the latest attempt. */
  span: SQL;
  /** Whether `items` names a few items, which an index of their own finds. */
  isPointed: boolean;
  /** On a table of counters named `c`, joined to `groups`: the rows that may count a match. */
  counters: SQL;
  /** Whether those rows count matches and nothing else. */
  isCounted: boolean;
  now: Date;
  /** The last dead letter stored by then, or 0. Later arrivals have higher ids. */
  newestId: number;
}

function allOf(conditions: SQL[]): SQL {
  return sql`(${sql.join(conditions, sql` and `)})`;
}

/** An item with no status is not of any given one, so a negation keeps it. */
function matchColumn(column: SQLWrapper, { values, negated }: Term): SQL {
  const isAny = inArray(column, values);
  return negated ? sql`(${isAny}) is not true` : isAny;
}

function signed({ negated }: Term, condition: SQL): SQL {
  return negated ? sql`not (${condition})` : condition;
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

function rangesOf({ values }: Term): IdRange[] {
  return values.flatMap((value) => readIdRange(value) ?? []);
}

function matchIds(term: Term): SQL {
  const ranges = rangesOf(term).map(({ first, last }) => between(deadLetters.id, first, last));
  return signed(term, anyOf(ranges));
}

function namesFewItems(term: Term): boolean {
  if (term.negated) return false;
  if (term.qualifier !== 'item') return term.qualifier === 'id';
  return rangesOf(term).reduce((sum, { first, last }) => sum + last - first + 1, 0) <= COUNT_CAP;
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
const GROUP_FLAGS: string[] = ['snoozed', 'arriving', 'came_back'] satisfies Flag[];

function matchFlags(term: Term, now: Date, table: typeof deadLetters | typeof COUNTER): SQL {
  const instant = sql`${now.toISOString()}::timestamptz`;
  const flags: Record<Flag, SQL> = {
    overdue: isOverdue(instant),
    untyped: sql`${deadLetters.eventType} is null`,
    corrected: hasCorrection,
    snoozed: inGroups(table.groupId, sql`g.snoozed_until > ${instant}`),
    arriving: isArriving(table, now),
    came_back: allOf([
      sql`${table.state} not in ('resolved', 'discarded')`,
      inGroups(table.groupId, sql`g.came_back_at is not null`),
    ]),
  };
  return signed(term, anyOf(term.values.map((flag) => flags[flag as Flag])));
}

function matchItems(actor: Actor, term: Term, now: Date): SQL {
  const instant = (): string => resolveInstant(term.values[0] ?? '', now).toISOString();
  switch (term.qualifier) {
    case 'after':
      return signed(term, sql`${deadLetters.lastAttemptAt} >= ${instant()}`);
    case 'before':
      return signed(term, sql`${deadLetters.lastAttemptAt} < ${instant()}`);
    case 'first_after':
      return signed(term, sql`${deadLetters.firstAttemptAt} >= ${instant()}`);
    case 'first_before':
      return signed(term, sql`${deadLetters.firstAttemptAt} < ${instant()}`);
    case 'assignee':
      return matchAssignee(actor, term, deadLetters.groupId);
    case 'is':
      return matchFlags(term, now, deadLetters);
    case 'item':
      return matchIds(term);
    case 'origin':
      return matchOrigin(term);
    case 'type':
      return matchType(term);
    case null:
    case 'field':
    case 'has':
    case 'batch':
    case 'outcome':
    case 'correction':
      // Words and fields are matched together, and so are batches and outcomes.
      return sql`true`;
    default:
      return matchColumn(ITEM_COLUMNS[term.qualifier], term);
  }
}

/** Null when counters do not tell which items match. */
function matchCounters(actor: Actor, term: Term, now: Date): SQL | null {
  const column = term.qualifier && COUNTER_COLUMNS[term.qualifier];
  if (column) return matchColumn(column, term);
  if (term.qualifier === 'assignee') return matchAssignee(actor, term, COUNTER.groupId);
  const isOfGroups = term.values.every((flag) => GROUP_FLAGS.includes(flag));
  return term.qualifier === 'is' && isOfGroups ? matchFlags(term, now, COUNTER) : null;
}

/** What counters can still rule out, for a term that they cannot answer. */
function boundCounters(term: Term): SQL {
  const { qualifier, values, negated } = term;
  if (negated) return sql`true`;
  if (qualifier === 'resolution') return sql`c.state = 'resolved'`;
  if (qualifier === 'type') return countsType(term);
  const flag = qualifier === 'is' ? values.join() : null;
  if (flag === 'untyped') return COUNTS_UNTYPED;
  if (flag !== 'overdue') return sql`true`;
  return sql`c.state = 'open'
    and ${groups.destination} in (select slug from destinations where response_time_ms is not null)`;
}

const MAX_REPEATS = 4;

/** Some qualifiers are a subquery each, and commas do the same work in one. */
function refuseRepeats(terms: Term[]): void {
  const counts = new Map<Term['qualifier'], number>();
  for (const { qualifier, start, end } of terms.filter((term) => !isSearchTerm(term))) {
    const count = (counts.get(qualifier) ?? 0) + 1;
    counts.set(qualifier, count);
    if (count <= MAX_REPEATS || qualifier === 'type' || String(qualifier) in ITEM_COLUMNS) continue;
    throw invalidField(
      'q',
      `Use ${qualifier}: at most ${MAX_REPEATS} times; commas give several values`,
      { position: { start, end } },
    );
  }
}

async function readPresent(db: Queryable): Promise<Pick<Filter, 'now' | 'newestId'>> {
  const [row] = await db.execute<{ ms: number; id: string | null }>(sql`
    select (extract(epoch from ${NOW}) * 1000)::float8 as ms, max(id) as id from dead_letters`);
  return { now: new Date(Number(row?.ms)), newestId: Number(row?.id) };
}

/** Times such as `after:1h` count from `at`, or else from now. */
export async function buildFilter(
  db: Queryable,
  actor: Actor,
  q: string,
  at?: Date,
): Promise<Filter> {
  const terms = parseQuery(q);
  refuseRepeats(terms);
  for (const { qualifier, values } of terms)
    if (qualifier === 'group')
      values.push(...(await listSuccessors(db, values.map(Number))).map(String));
  const { now: present, newestId } = await readPresent(db);
  const now = at ?? present;
  const text = await matchText(db, actor, terms.filter(isSearchTerm));
  const batch = await matchBatches(db, terms);
  const times = terms.filter(({ qualifier }) => qualifier === 'after' || qualifier === 'before');
  const toItems = (term: Term): SQL => matchItems(actor, term, now);
  const counted = terms.map((term) => matchCounters(actor, term, now));
  return {
    items: allOf([
      inTeamsWith(actor, 'view', deadLetters.owner),
      inReachOf(actor, deadLetters.destination),
      ...text.conditions,
      ...batch.conditions,
      ...terms.map(toItems),
    ]),
    span: allOf([sql`true`, ...times.map(toItems)]),
    isPointed: text.isRare || batch.isRare || terms.some(namesFewItems),
    counters: allOf([
      inTeamsWith(actor, 'view', COUNTER.owner),
      inReachOf(actor, groups.destination),
      sql`c.count > 0`,
      ...terms.map((term, index) => counted[index] ?? boundCounters(term)),
    ]),
    isCounted: !counted.includes(null),
    now,
    newestId,
  };
}

/** For a `from`: the rows of a table of counters, as `c`, each with its group. */
export function withGroups(table: 'group_totals' | 'type_counts'): SQL {
  return sql`${sql.identifier(table)} c join ${groups} on ${groups.id} = c.group_id`;
}
