import { eq } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, corrections, destinations, type BatchRow, type CorrectionRow } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import type { BatchCorrection } from '@/domain/batches/correction-replies';
import { requireBatchAccess } from '@/domain/batches/requester';
import { toStorable } from '@/domain/common/input';
import type { Json } from '@/domain/common/json-value';
import { invalidField, Problem } from '@/domain/common/problem';
import { maskSteps } from '@/domain/masking/steps';
import { stopAtMask } from '../../destinations/contracts/violations';
import { maskPolicyAt } from '../../lifecycle/masks/payload';
import { listUndoings } from './undone';

const MAX_STEPS_AUDITED = 20;

export async function loadCorrection(db: Queryable, batchId: number): Promise<CorrectionRow> {
  const [correction] = await db.select().from(corrections).where(eq(corrections.batchId, batchId));
  if (!correction) throw new Problem('not_found', 'This batch is not a correction.');
  return correction;
}

/** A batch whose steps this actor may use again. `field` is where the request named it. */
export async function loadReusable(
  db: Queryable,
  actor: Actor,
  batchId: number,
  field: string,
): Promise<{ batch: BatchRow; correction: CorrectionRow }> {
  const [found] = await db
    .select({ batch: batches, correction: corrections })
    .from(batches)
    .innerJoin(corrections, eq(corrections.batchId, batches.id))
    .where(eq(batches.id, batchId));
  if (!found || found.correction.undoes !== null) {
    throw invalidField(field, `Batch ${batchId} is not a correction with steps`);
  }
  requireBatchAccess(actor, 'operate', found.batch);
  if (found.correction.pruned) {
    throw invalidField(field, `The steps of batch ${batchId} were pruned with its items’ bodies`);
  }
  return found;
}

/** A reveal is of one item, so it never uncovers the values in a batch's steps. */
export async function describeCorrection(
  db: Queryable,
  actor: Actor,
  batch: BatchRow,
): Promise<BatchCorrection> {
  const correction = await loadCorrection(db, batch.id);
  const { patch, undoes, dryRun, sensitivity, pruned } = correction;
  const [destination] = await db
    .select()
    .from(destinations)
    .where(eq(destinations.slug, batch.destination));
  const policy =
    destination && can(actor, 'operate', batch.owner)
      ? maskPolicyAt(
          destination,
          sensitivity === 'financial' ? sensitivity : destination.sensitivity,
        )
      : null;
  // A violation's path may name a body's own keys.
  const contract = dryRun?.contract && {
    ...dryRun.contract,
    violations: policy
      ? dryRun.contract.violations.map((violation) => ({
          ...violation,
          ...stopAtMask(violation, policy),
        }))
      : [],
  };
  return {
    steps: maskSteps(patch, policy),
    pruned,
    undoes: undoes?.toString() ?? null,
    undoneBy: await listUndoings(db, correction),
    dryRun: dryRun && { ...dryRun, contract: contract ?? null },
  };
}

/** What the record of a submit says of a correction: its operations and paths, and no value. */
export async function auditedCorrection(
  db: Queryable,
  batch: BatchRow,
): Promise<Record<string, Json>> {
  const { patch, undoes, dryRun } = await loadCorrection(db, batch.id);
  if (!dryRun)
    throw new Problem('conflict', 'The dry run has not finished. Draft the batch again.');
  if (undoes !== null) return { undoes: String(undoes) };
  return { steps: nameSteps(patch), stepCount: patch.length };
}

export function nameSteps(patch: CorrectionRow['patch']): string[] {
  return patch.slice(0, MAX_STEPS_AUDITED).map((step) => {
    const from = 'from' in step ? `${step.from} to ` : '';
    return toStorable(`${step.op} ${from}${step.path}`, 300);
  });
}
