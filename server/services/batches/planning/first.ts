import { sql, type SQL } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { deadLetters } from '@/db/schema';
import { formatNumber } from '@/domain/common/format';
import type { LeftOut } from '@/domain/common/replies';
import { canTake, findScope, type Scope } from './scope';

/** Narrows a scope to the `limit` items that were stored first, and accounts for the rest. */
export async function takeFirst(
  tx: Transaction,
  selected: SQL,
  taken: Parameters<typeof canTake>[0],
  { scope, limit }: { scope: Scope; limit: number | undefined },
): Promise<{ scope: Scope; rest: LeftOut[] }> {
  if (limit === undefined || scope.count <= limit) return { scope, rest: [] };
  const [last] = await tx.execute<{ id: string }>(sql`
    select id from (select id from ${deadLetters} where ${selected} and ${canTake(taken)} offset 0) matches
    order by id offset ${limit - 1} limit 1`);
  const reason = `Beyond the first ${formatNumber(limit)}`;
  return {
    scope: await findScope(tx, sql`${selected} and id <= ${last?.id ?? 0}`, taken, ''),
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
