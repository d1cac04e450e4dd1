import { eq } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, type BatchRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import type { AuditAction } from '@/domain/audit/record';
import { ITEM_OUTCOMES } from '@/domain/batches/batch';
import type { BatchCounts, RuleStamp } from '@/domain/batches/replies';
import type { Json } from '@/domain/common/json-value';
import { Problem } from '@/domain/common/problem';
import { withoutQuery } from '@/domain/setup/destination';
import { recordAudit } from '../../audit/record';
import type { Locked } from '../../destinations/lock';
import { selectRows } from '../../platform/rows';
import { raiseForBatch } from '../raise-alerts';

export async function loadBatch(db: Queryable, id: number): Promise<BatchRow> {
  const [batch] = await selectRows(db, batches, eq(batches.id, id));
  if (!batch) throw new Problem('not_found', 'There is no such batch.');
  return batch;
}

/** Gives the row as it now is, counters included. */
export async function updateBatch(
  db: Queryable,
  id: number,
  change: Partial<BatchRow>,
): Promise<BatchRow> {
  const [batch] = await db.update(batches).set(change).where(eq(batches.id, id)).returning();
  if (!batch) throw new Problem('not_found', 'There is no such batch.');
  return batch;
}

export function requirePlan(batch: BatchRow, planHash: string): void {
  if (planHash === batch.planHash) return;
  const message = 'This is not the batch’s plan. Read the batch again first.';
  throw new Problem('conflict', message, { errors: [{ field: 'planHash', message }] });
}

export function isUndecided({ status }: BatchRow): boolean {
  return status === 'draft' || status === 'awaiting_approval';
}

export function countsOf(batch: BatchRow): BatchCounts {
  return Object.fromEntries(
    ITEM_OUTCOMES.map((outcome) => [outcome, batch[outcome]]),
  ) as BatchCounts;
}

/** True until the destination has taken one of a canary that is to be retried until it does. */
export function isAwaitingRecovery({
  pace,
  stage,
  accepted,
  confirmed,
  unconfirmed,
}: BatchRow): boolean {
  return pace.waitForRecovery && stage === 'canary' && accepted + confirmed + unconfirmed === 0;
}

/** An address's query may hold a secret. */
export function shownAddress({ address }: BatchRow): string | null {
  return address && withoutQuery(address);
}

/** As an audit record names a rule. */
export function nameRule({ slug, author, approver }: RuleStamp): Json {
  return { slug, author: author.email, approver: approver?.email ?? null };
}

export interface Decision {
  actor: Actor;
  action: AuditAction;
  reason?: string | null;
  details?: Record<string, Json>;
}

/** Records a decision, and raises the alert that it calls for. */
export async function auditBatch(
  { tx }: Locked,
  batch: BatchRow,
  { actor, action, reason, details }: Decision,
): Promise<void> {
  await raiseForBatch(tx, batch, action, actor);
  await recordAudit(tx, actor, {
    action,
    reason,
    team: batch.owner,
    destination: batch.destination,
    batchId: batch.id,
    sensitivity: batch.sensitivity,
    details: {
      action: batch.action,
      total: batch.total,
      planHash: batch.planHash,
      ...(batch.moveTo !== null && { to: batch.moveTo }),
      ...(batch.rule && { rule: nameRule(batch.rule) }),
      ...(batch.via && { via: batch.via.kind, viaToken: batch.via.name }),
      ...(actor.kind === 'service' && actor.maker && { tokenMaker: actor.maker.email }),
      ...(batch.preview.givesBackTo && { givesBackTo: batch.preview.givesBackTo }),
      ...details,
    },
  });
}
