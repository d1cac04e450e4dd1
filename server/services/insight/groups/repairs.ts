import { and, desc, gt, inArray } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { auditRecords, type AuditRow } from '@/db/schema';
import type { Category } from '@/domain/causes/category';
import { AFTER_REPAIR } from '@/domain/causes/next-step';

interface Failure {
  destination: string;
  category: Category;
  lastFailureAt: Date;
}

/** Of the details that `auditedChanges` gives. */
interface Change {
  changes?: Record<string, unknown>;
  secretsReplaced?: string[];
}

function mends({ details }: Pick<AuditRow, 'details'>, category: Category): boolean {
  const { changes = {}, secretsReplaced = [] } = details as Change;
  if (category === 'configuration') return 'url' in changes || 'queue' in changes;
  return secretsReplaced.length > 0 || 'headerNames' in changes || 'signingScheme' in changes;
}

/** For each of these failures: when the credential or address at fault last changed, if it has since. */
export async function loadRepairs(
  db: Queryable,
  failures: Failure[],
): Promise<(failure: Failure) => string | null> {
  const isRepairable = ({ category }: Failure): boolean => category in AFTER_REPAIR;
  const repairable = failures.filter(isRepairable);
  if (repairable.length === 0) return () => null;
  const { destination, action, at, details, seq } = auditRecords;
  const earliest = Math.min(...repairable.map(({ lastFailureAt }) => lastFailureAt.getTime()));
  const records = await db
    .select({ destination, at, details })
    .from(auditRecords)
    .where(
      and(
        // A placeholder that is completed is recorded as created.
        inArray(action, ['destination.created', 'destination.updated']),
        inArray(destination, [...new Set(repairable.map((one) => one.destination))]),
        gt(at, new Date(earliest)),
      ),
    )
    .orderBy(desc(seq));
  return (failure) => {
    const repair = records.find(
      (record) =>
        record.destination === failure.destination &&
        record.at > failure.lastFailureAt &&
        mends(record, failure.category),
    );
    return repair && isRepairable(failure) ? repair.at.toISOString() : null;
  };
}
