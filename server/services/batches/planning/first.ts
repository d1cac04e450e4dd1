import { sql, type SQL } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { deadLetters } from '@/db/schema';
import { formatNumber } from '@/domain/common/format';
import { COUNT_CAP } from '@/domain/common/limits';
import { eventOrder } from '../../lifecycle/holders/items';
import { canTake, findScope, type LeftOutInFull, type Scope } from './scope';

/** The last item that a limit admits. */
export type Cut = Record<'at' | 'id', string>;

export function isUpTo({ at, id }: Cut): SQL {
  return sql`(${eventOrder('dead_letters')}, dead_letters.id) <= (${at}::timestamptz, ${id}::bigint)`;
}

/**
 * Narrows a scope to `limit` items, and accounts for the rest. They are the earliest in the order
 * that ordering keys keep, so none overtakes one that is left.
 */
export async function takeFirst(
  tx: Transaction,
  selected: SQL,
  taken: Parameters<typeof canTake>[0],
  { scope, limit }: { scope: Scope; limit: number | undefined },
): Promise<{ scope: Scope; rest: LeftOutInFull[]; cut?: Cut }> {
  if (limit === undefined || scope.count <= limit) return { scope, rest: [] };
  const [cut] = await tx.execute<Cut>(sql`
    select at::text, id::text from (
      select ${eventOrder('dead_letters')} as at, id from ${deadLetters} where ${selected} and ${canTake(taken)} offset 0) matches
    order by matches.at, matches.id offset ${limit - 1} limit 1`);
  if (!cut) throw new Error('A selection shrank within its snapshot.');
  const reason = `Beyond the first ${formatNumber(limit)}`;
  const count = scope.count - limit;
  const beyond =
    count <= COUNT_CAP &&
    (await tx.execute<{ id: number }>(sql`
      select id::float8 from ${deadLetters} where ${selected} and ${canTake(taken)} and not ${isUpTo(cut)}`));
  return {
    cut,
    scope: await findScope(tx, sql`${selected} and ${isUpTo(cut)}`, taken, ''),
    rest: [
      {
        reason,
        count,
        destination: scope.destination,
        batchId: null,
        ids: [],
        allIds: beyond ? beyond.map(({ id }) => id) : null,
      },
    ],
  };
}
