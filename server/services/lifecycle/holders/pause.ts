import type { BatchRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { LIFETIME_MS } from '@/domain/batches/rules';
import type { Locked } from '../../destinations/lock';
import { after } from '../../platform/clock';
import { auditBatch, updateBatch } from './batch-row';

/** Nothing more is claimed; sends that have left still get their outcomes. */
export async function markPaused(
  locked: Locked,
  batch: BatchRow,
  actor: Actor,
  reason: string | null,
): Promise<void> {
  const by = 'name' in actor ? `Paused by ${actor.name}${reason ? `: ${reason}` : '.'}` : reason;
  await updateBatch(locked.tx, batch.id, {
    status: 'paused',
    statusReason: by,
    expiresAt: after(locked.now, LIFETIME_MS.paused),
  });
  await auditBatch(locked, batch, { actor, action: 'batch.paused', reason });
}
