import { sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { auditRecords, type BatchRow } from '@/db/schema';
import { HISTORY_KINDS, type HistoryEntry } from '@/domain/batches/replies';

const MAX_ENTRIES = 100;

function readRate(value: unknown): number | null {
  return typeof value === 'number' ? value : null;
}

/** Anyone who can view the batch reads this, so it has only the reasons that its status has shown them. */
export async function loadHistory(db: Queryable, batch: BatchRow): Promise<HistoryEntry[]> {
  if (batch.status === 'draft' || batch.status === 'preparing') return [];
  const { seq, at, actor, action, reason, details, batchId } = auditRecords;
  // With no order or other condition, the batch's own index is the only way in.
  const rows = await db
    .select({ seq, at, actor, action, reason, details })
    .from(auditRecords)
    .where(sql`${batchId} = ${batch.id}`);
  return rows
    .sort((a, b) => a.seq - b.seq)
    .flatMap((row): HistoryEntry[] => {
      const kind = HISTORY_KINDS.find((known) => row.action === `batch.${known}`);
      if (!kind) return [];
      const isRate = kind === 'rate_changed';
      return [
        {
          kind,
          at: row.at.toISOString(),
          by: row.actor.kind === 'system' ? null : row.actor.name,
          reason: isRate || kind === 'resumed' ? null : row.reason,
          rate: isRate ? { from: readRate(row.details.from), to: readRate(row.details.to) } : null,
        },
      ];
    })
    .slice(-MAX_ENTRIES);
}
