import { createHmac } from 'node:crypto';
import { corrections, type BatchRow, type CorrectionRow } from '@/db/schema';
import { requireAbilityAnywhere, requireUser, type Actor } from '@/domain/access/abilities';
import { LIVE_STATUSES } from '@/domain/batches/batch';
import { draftBatchSchema } from '@/domain/batches/requests';
import {
  draftCorrectionSchema,
  MAX_BULK_PATCH_BYTES,
  undoBatchSchema,
} from '@/domain/batches/bulk-correction';
import type { BatchDetail } from '@/domain/batches/replies';
import { requireBatchAccess } from '@/domain/batches/requester';
import { countInForce } from '@/domain/batches/undone';
import { parseId, parseInput } from '@/domain/common/input';
import { invalidField, Problem } from '@/domain/common/problem';
import { refuseBlindSteps } from '@/domain/masking/patch';
import { listHiddenInSteps } from '@/domain/masking/steps';
import { readPatch } from '@/domain/payloads/patch-text';
import type { PatchOperation } from '@/domain/payloads/replies';
import { readRequest, tooLarge } from '@/domain/payloads/request-json';
import { maskTyped } from '@/domain/queries/mask-typed';
import { loadBatch, updateBatch } from '../../lifecycle/holders/batch-row';
import { maskPolicyAt } from '../../lifecycle/masks/payload';
import type { Context } from '../../platform/context';
import { listUndoings } from '../corrections/undone';
import { loadCorrection, loadReusable } from '../corrections/view';
import { seeThrough, type Patience } from '../jobs/step';
import type { Scope } from '../planning/scope';
import { beginDraft, type Complete, type Selection } from './draft';

interface Steps {
  patch: PatchOperation[];
  undoes: number | null;
  /** Where they were taken from, when their values did not come with the request. */
  source?: { batch: BatchRow; correction: CorrectionRow };
}

/** Keyed, because a plain hash would let a short hidden value in the steps be guessed. */
function digestSteps(ctx: Context, { patch, undoes }: Steps): string {
  return createHmac('sha256', ctx.secret)
    .update(JSON.stringify(['correction', patch, undoes]))
    .digest('hex');
}

/** Borrowed values must not land where they would be shown. */
function requireSameMasks(
  batch: BatchRow,
  { lowest }: Scope,
  source: NonNullable<Steps['source']>,
): void {
  if (source.batch.destination !== batch.destination) {
    throw invalidField('patchFrom', `Those steps are for ${source.batch.destination}`);
  }
  if (source.correction.sensitivity === 'financial' && (lowest ?? 'financial') !== 'financial')
    throw invalidField('patchFrom', 'Those steps are for financial items only');
}

/** As `beginDraft`, for a batch that corrects. */
export function beginCorrection(
  ctx: Context,
  actor: Actor,
  selection: Selection,
  steps: Steps,
  complete?: Complete,
): Promise<number> {
  const { patch, undoes, source } = steps;
  return beginDraft(ctx, actor, selection, async (locked, batch, scope) => {
    const { tx, destination } = locked;
    const { sensitivity } = batch;
    if (source) requireSameMasks(batch, scope, source);
    const policy = maskPolicyAt(destination, sensitivity);
    refuseBlindSteps(patch, policy);
    // Borrowed values wait for the submit, or drafts could be used to guess at them.
    const reason = maskTyped(batch.reason, source ? [] : listHiddenInSteps(patch, policy));
    await updateBatch(tx, batch.id, { reason, patchDigest: digestSteps(ctx, steps) });
    await tx
      .insert(corrections)
      .values({ batchId: batch.id, patch, undoes, sensitivity, samples: [] });
    await complete?.(locked, batch, scope);
  });
}

async function draftSteps(
  ctx: Context,
  actor: Actor,
  selection: Selection,
  steps: Steps,
  patience: Patience | undefined,
): Promise<BatchDetail> {
  return seeThrough(ctx, actor, await beginCorrection(ctx, actor, selection, steps), patience);
}

export function readSteps(request: Uint8Array): PatchOperation[] {
  const { patch } = readRequest(request).fields(['patch'], 'ignore');
  if (!patch) throw invalidField('patch', 'Required');
  if (Buffer.byteLength(patch.written) > MAX_BULK_PATCH_BYTES) {
    throw tooLarge('patch', 'Over the limit of 256 KiB for the steps of a batch');
  }
  return readPatch(patch);
}

/** Freezes a selection and tries the steps on all of it. `request` is the text that `input` came from. */
export async function draftCorrection(
  ctx: Context,
  actor: Actor,
  input: unknown,
  request: Uint8Array,
  patience?: Patience,
): Promise<BatchDetail> {
  requireUser(actor);
  requireAbilityAnywhere(actor, 'operate');
  const { patchFrom, ...selection } = parseInput(draftCorrectionSchema, input);
  if (patchFrom === undefined) {
    return draftSteps(ctx, actor, selection, { patch: readSteps(request), undoes: null }, patience);
  }
  const source = await loadReusable(ctx.db, actor, patchFrom, 'patchFrom');
  return draftSteps(
    ctx,
    actor,
    selection,
    {
      patch: source.correction.patch,
      undoes: null,
      source,
    },
    patience,
  );
}

/** Drafts the batch that takes back what a correct batch applied. */
export async function draftUndo(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
  patience?: Patience,
): Promise<BatchDetail> {
  requireUser(actor);
  const batch = await loadBatch(ctx.db, parseId(id, 'batch'));
  requireBatchAccess(actor, 'operate', batch);
  const { reason } = parseInput(undoBatchSchema, input);
  if (batch.action !== 'correct' || (await loadCorrection(ctx.db, batch.id)).undoes !== null) {
    throw new Problem('conflict', 'Only a correction can be undone.');
  }
  if (LIVE_STATUSES.includes(batch.status) || batch.status === 'stopping') {
    throw new Problem('conflict', 'This batch has not ended. Cancel it, or let it finish, first.');
  }
  if (batch.applied === 0) throw new Problem('conflict', 'This batch changed nothing.');
  const undoneBy = await listUndoings(ctx.db, await loadCorrection(ctx.db, batch.id));
  if (countInForce({ counts: batch }, undoneBy) === 0) {
    throw new Problem('conflict', 'This correction has already been undone.');
  }
  const q = `batch:${batch.id} outcome:applied`;
  const selection = parseInput(draftBatchSchema, { action: 'correct', reason, q });
  return draftSteps(ctx, actor, selection, { patch: [], undoes: batch.id }, patience);
}
