import { inArray, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, deadLetters, type BatchRow } from '@/db/schema';
import { ITEM_OUTCOMES, type ItemOutcome } from '@/domain/batches/batch';
import { readSubset, type Subset } from '@/domain/batches/subsets';
import type { Term } from '@/domain/queries/term';
import type { Match } from './match-text';

/** Up to this many items are looked up by id, and then sorted. */
const FEW_ITEMS = 5000;

/** The batch item `i` got a correction, which has not been undone. */
const IS_IN_FORCE = sql`exists (
  select from revisions c where (c.dead_letter_id, c.revision) = (i.dead_letter_id, i.revision + 1)
    and c.batch_id = i.batch_id and c.restores is null and c.undone_by is null)`;

const NO_MEMBERS = sql`select 0::bigint as dead_letter_id where false`;

/** The ids that one value of a term names, and at most how many they are. */
interface Members {
  select: SQL;
  count: number;
}

function listSubset({ id, preview }: BatchRow, subset: Subset, items: SQL): Members {
  if (subset.of === 'warning') {
    return {
      select: sql`${items} and ${subset.kind} = any(string_to_array(i.warnings, ' '))`,
      count: preview.warnings.find(({ kind }) => kind === subset.kind)?.count ?? 0,
    };
  }
  const lines = subset.of === 'skipped' ? preview.skips : preview.leftOut;
  const { reason = null, count = 0 } = lines?.[subset.position - 1] ?? {};
  const select =
    subset.of === 'skipped'
      ? sql`${items} and i.outcome = 'skipped' and i.detail = ${reason}`
      : sql`select json_array_elements_text(ids::json)::bigint as dead_letter_id from left_out_items
          where (batch_id, position) = (${id}, ${subset.position})`;
  return { select, count };
}

async function listMembers(db: Queryable, term: Term, outcomes: ItemOutcome[]): Promise<Members[]> {
  const named = term.values.map((value) => value.split('/'));
  const ids = named.map(([id]) => Number(id));
  const rows = await db.select().from(batches).where(inArray(batches.id, ids));
  const isCorrection = term.qualifier === 'correction';
  const wanted: ItemOutcome[] = isCorrection ? ['applied'] : outcomes;
  const hasOutcome = term.negated ? sql`true` : inArray(sql`i.outcome`, wanted);
  return named.flatMap(([id, name = '']) => {
    const batch = rows.find((row) => row.id === Number(id));
    if (!batch) return [];
    const select = sql`select dead_letter_id from batch_items i
      where i.batch_id = ${batch.id} and ${hasOutcome} and ${isCorrection ? IS_IN_FORCE : sql`true`}`;
    const subset = readSubset(name);
    if (!subset) return { select, count: wanted.reduce((sum, outcome) => sum + batch[outcome], 0) };
    // What a batch left out has no outcome in it.
    const isRuledOut = !term.negated && wanted.length < ITEM_OUTCOMES.length;
    return subset.of === 'left-out' && isRuledOut ? [] : listSubset(batch, subset, select);
  });
}

/** `batch:`, `outcome:` and `correction:`. A batch's own counts tell its size, which statistics learn only later. */
export async function matchBatches(db: Queryable, terms: Term[]): Promise<Match> {
  const outcomeTerms = terms.filter(({ qualifier }) => qualifier === 'outcome');
  const outcomes = ITEM_OUTCOMES.filter((outcome) =>
    outcomeTerms.every(({ values, negated }) => values.includes(outcome) !== negated),
  );
  const match: Match = { conditions: [], isRare: false };
  for (const term of terms) {
    if (term.qualifier !== 'batch' && term.qualifier !== 'correction') continue;
    const listed = await listMembers(db, term, outcomes);
    const members = listed.filter(({ count }) => term.negated || count > 0);
    const ids = sql.join(
      members.length > 0 ? members.map(({ select }) => select) : [NO_MEMBERS],
      sql` union all `,
    );
    const isMember = sql`exists (select from (${ids}) m where m.dead_letter_id = ${deadLetters.id})`;
    if (term.negated) {
      match.conditions.push(sql`not ${isMember}`);
      continue;
    }
    const isRare = members.reduce((sum, { count }) => sum + count, 0) <= FEW_ITEMS;
    match.conditions.push(isRare ? sql`${deadLetters.id} = any(array(${ids}))` : isMember);
    match.isRare ||= isRare;
  }
  return match;
}
