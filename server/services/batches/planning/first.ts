import { sql, type SQL } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { deadLetters } from '@/db/schema';
import { formatNumber } from '@/domain/common/format';
import type { LeftOut } from '@/domain/common/replies';
import { eventOrder } from '../../lifecycle/holders/items';
import { canTake, findScope, type Scope } from './scope';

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
): Promise<{ scope: Scope; rest: LeftOut[]; cut?: Cut }> {
  if (limit === undefined || scope.count <= limit) return { scope, rest: [] };
  const [cut] = await tx.execute<Cut>(sql`
    select at::text, id::text from (
      select ${eventOrder('dead_letters')} as at, id from ${deadLetters} where ${selected} and ${canTake(taken)} offset 0) matches
    order by matches.at, matches.id offset ${limit - 1} limit 1`);
  if (!cut) throw new Error('A selection shrank within its snapshot.');
  const reason = `Beyond the first ${formatNumber(limit)}`;
  return {
    cut,
    scope: await findScope(tx, sql`${selected} and ${isUpTo(cut)}`, taken, ''),
    rest: [
      {
        reason,
        count: scope.count - limit,
        destination: scope.destination,
        batchId: null,
        ids: [],
      },
    ],
  };
}
