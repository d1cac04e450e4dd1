import { z } from 'zod';
import { idSchema, reasonSchema } from '../common/input';
import { draftBatchSchema } from './requests';

/** It is applied to every item, and sent with the batch each time that is read. */
export const MAX_BULK_PATCH_BYTES = 256 * 1024;

export const draftCorrectionSchema = draftBatchSchema
  .safeExtend({
    /** Read apart, from the request's own text. */
    patch: z.array(z.unknown()).min(1, 'Give at least one step').optional(),
    /** An earlier correct batch, whose steps are used again with any values that are hidden. */
    patchFrom: idSchema.optional(),
  })
  .refine(({ patch, patchFrom }) => (patch === undefined) !== (patchFrom === undefined), {
    path: ['patch'],
    message: 'Give one of patch and patchFrom',
  });

export const undoBatchSchema = z.strictObject({ reason: reasonSchema });
export const undoRevisionSchema = z.strictObject({
  baseRevision: z.int().min(0).max(1_000_000),
  reason: reasonSchema,
});
export const saveCorrectionSchema = z.strictObject({ batchId: idSchema });
