import { sql, type SQL } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { deadLetters, leftOutItems } from '@/db/schema';
import { stateTakenBy, type BatchAction } from '@/domain/batches/batch';
import { OTHER_REASONS } from '@/domain/batches/subsets';
import { formatNumber } from '@/domain/common/format';
import { COUNT_CAP } from '@/domain/common/limits';
import { invalidField, Problem } from '@/domain/common/problem';
import type { LeftOut } from '@/domain/common/replies';
import type { Sensitivity } from '@/domain/destinations/delivery-policy';
import { whyItStays } from '../../lifecycle/items/move';
import { whyNotGiveBack } from '../../lifecycle/items/returnable';
import { GONE_IN_WORDS, needsBody } from '../../lifecycle/masks/gone';

/* Each selected item either can take the action, and so is in one part, or is left out with a reason. */

const MAX_REASONS_LISTED = 50;
const IDS_PER_REASON = 5;

/** Why the dead letter `d` is in no state for an action. */
export const stateInWords = sql`case
  when d.batch_id is not null then 'Held by batch ' || d.batch_id || coalesce((
    select ', a ' || replace(b.action, '_', '-') || ' requested by ' || u.name
    from batches b join users u on u.id = b.requested_by where b.id = d.batch_id), '')
  when d.state = 'open' then 'Not discarded'
  else 'Already ' || d.state || coalesce((
    select ' by batch ' || b.id || ', requested by ' || u.name
    from batch_items other join batches b on b.id = other.batch_id join users u on u.id = b.requested_by
    where other.dead_letter_id = d.id and other.settled_at = d.closed_at and other.outcome <> 'skipped'
    order by b.id desc limit 1), '')
  end`;

/** The state of the dead letter with this alias, for an action. One that was given back is restored like a discarded one. */
export function stateFor(action: BatchAction, alias: 'd' | 'dead_letters'): SQL {
  const item = sql.raw(alias);
  if (action !== 'restore') return sql`${item}.state`;
  return sql`(case when ${item}.resolution = 'given_back' then 'discarded' else ${item}.state end)`;
}

interface Action {
  action: BatchAction;
  to?: string;
}

/** Why a `dead_letters` row that is in the right state cannot take the action, or null. */
function whyUnfit({ action, to }: Action): SQL {
  if (to !== undefined) return whyItStays(to);
  if (action === 'give_back') return whyNotGiveBack('dead_letters');
  return sql`case when ${needsBody(action)} and body_gone is not null then ${GONE_IN_WORDS} end`;
}

/** The condition that a `dead_letters` row can take the action. */
export function canTake(taken: Action): SQL {
  return sql`(${stateFor(taken.action, 'dead_letters')} = ${stateTakenBy(taken.action)} and (${whyUnfit(taken)}) is null)`;
}

/** An entry of a preview's `leftOut`, with all of its items unless they are too many to keep. */
export type LeftOutInFull = LeftOut & { allIds: number[] | null };

export function withoutIds({ reason, count, destination, batchId, ids }: LeftOutInFull): LeftOut {
  return { reason, count, destination, batchId, ids };
}

export async function storeLeftOut(
  tx: Transaction,
  batchId: number,
  entries: LeftOutInFull[],
): Promise<void> {
  const rows = entries.flatMap(({ allIds: ids }, index) =>
    ids ? { batchId, position: index + 1, ids } : [],
  );
  if (rows.length > 0) await tx.insert(leftOutItems).values(rows);
}

export async function listLeftOut(
  tx: Transaction,
  selected: SQL,
  taken: Action,
): Promise<LeftOutInFull[]> {
  const state = stateTakenBy(taken.action);
  const rows = await tx.execute<{ [Name in keyof LeftOutInFull]: LeftOutInFull[Name] }>(sql`
    select reason, count(*)::int as count, destination, batch_id::text as "batchId",
      (array_agg(id::text order by id))[1:${IDS_PER_REASON}] as ids,
      case when count(*) <= ${COUNT_CAP} then to_json(array_agg(id)) end as "allIds"
    from (
      select d.id, d.batch_id, d.destination,
        case when ${stateFor(taken.action, 'd')} = ${state} then d.unfit else ${stateInWords} end as reason
      from (select *, ${whyUnfit(taken)} as unfit from ${deadLetters} where ${selected} and not ${canTake(taken)}) d
    ) items
    group by reason, destination, batch_id order by 2 desc, 1, 3`);
  const rest = rows.slice(MAX_REASONS_LISTED).reduce((sum, row) => sum + row.count, 0);
  const others = { reason: OTHER_REASONS, count: rest, batchId: null, ids: [], allIds: null };
  return [...rows.slice(0, MAX_REASONS_LISTED), ...(rest > 0 ? [others] : [])];
}

/** The items of a selection that can take an action. The rest is null or 0 where there are none. */
export interface Scope {
  destination: string;
  owner: string;
  count: number;
  /** Whether the selection has no other items. */
  isAll: boolean;
  firstId: number;
  lastId: number;
  lowest: Sensitivity | null;
  highest: Sensitivity | null;
}

/** Refuses a selection whose items are not all of one destination and owner. */
export async function findScope(
  tx: Transaction,
  selected: SQL,
  taken: Action,
  q: string,
): Promise<Scope> {
  const ofTakers = sql`filter (where ${canTake(taken)})`;
  const all = await tx
    .select({
      destination: deadLetters.destination,
      owner: deadLetters.owner,
      count: sql<number>`(count(*) ${ofTakers})::int`,
      isAll: sql<boolean>`count(*) = count(*) ${ofTakers}`,
      firstId: sql<number>`coalesce(min(id) ${ofTakers}, 0)::float8`,
      lastId: sql<number>`coalesce(max(id) ${ofTakers}, 0)::float8`,
      lowest: sql<Sensitivity | null>`min(sensitivity) ${ofTakers}`,
      highest: sql<Sensitivity | null>`max(sensitivity) ${ofTakers}`,
    })
    .from(deadLetters)
    .where(selected)
    .groupBy(deadLetters.destination, deadLetters.owner)
    .orderBy(deadLetters.destination, deadLetters.owner);
  const parts = all.length === 1 ? all : all.filter((part) => part.count > 0);
  const [scope] = parts;
  if (scope && parts.length === 1) return { ...scope, isAll: scope.isAll && all.length === 1 };

  const leftOut = (await listLeftOut(tx, selected, taken)).map(withoutIds);
  if (!scope) {
    const [most] = leftOut;
    const wanted = taken.action === 'restore' ? 'discarded or given-back' : 'open';
    const message = most
      ? `Every item that matches is left out. ${formatNumber(most.count)} at ${most.destination}: ${most.reason}`
      : `No ${wanted} dead letter matches`;
    throw invalidField('q', message, { leftOut });
  }
  const names = parts.map((part) => `${part.destination} (${part.count})`).join(', ');
  throw new Problem(
    'invalid',
    `A batch has one destination, and this selection has several: ${names}.`,
    {
      destinations: parts.map(({ destination, owner, count }) => ({
        destination,
        owner,
        count,
        q: `${q} destination:${destination} owner:${owner}`.trim(),
      })),
      leftOut,
    },
  );
}
