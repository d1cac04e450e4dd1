import { z } from 'zod';
import { idSchema, pageShape, requiredText, slugSchema } from '../common/input';
import { timeRangeShape } from '../common/instant';
import { MAX_REFERENCE_BYTES } from '../common/limits';
import { SENSITIVITIES } from '../destinations/delivery-policy';
import { EXPORT_FORMATS, markSchema } from './evidence';
import { AUDIT_ACTIONS } from './record';

const commaList = z.string().transform((list) => list.split(','));

const filterSchema = z.strictObject({
  /** An email address. */
  actor: requiredText(320).toLowerCase().optional(),
  action: commaList.pipe(z.array(z.enum(AUDIT_ACTIONS))).optional(),
  destination: slugSchema.optional(),
  deadLetterId: idSchema.optional(),
  eventId: requiredText(MAX_REFERENCE_BYTES)
    .optional()
    .describe(
      'The records of every dead letter and received event with this id, and of their batches.',
    ),
  batchId: idSchema.optional(),
  sensitivity: commaList.pipe(z.array(z.enum(SENSITIVITIES))).optional(),
  ...timeRangeShape,
});

export type AuditFilter = z.output<typeof filterSchema>;

export const listAuditSchema = filterSchema.extend(pageShape);

export const exportAuditSchema = filterSchema.extend({
  format: z.enum(EXPORT_FORMATS).default('bundle'),
});

export const verifyAuditSchema = z.strictObject({
  /** One that was kept outside Nixie, which the chain must still lead to. */
  checkpoint: markSchema.optional(),
});
