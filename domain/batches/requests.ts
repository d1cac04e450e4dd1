import { z } from 'zod';
import { idSchema, pageShape, reasonSchema, slugSchema, text, whole } from '../common/input';
import { MAX_SELECTED_IDS } from '../common/limits';
import { BATCH_ACTIONS, BATCH_STATUSES, ITEM_OUTCOMES, RATE_BOUNDS, type Pace } from './batch';
import { WARNING_KINDS } from './warnings';

const RATE_RANGE = 'Must be a number from 0.01 to 1000000, with no commas or units';
export const rateSchema = z
  .number(RATE_RANGE)
  .min(RATE_BOUNDS.min, RATE_RANGE)
  .max(RATE_BOUNDS.max, RATE_RANGE);

export const paceSchema = z.strictObject({
  ratePerSecond: rateSchema
    .nullable()
    .describe("The top rate; null leaves it to the destination's cap."),
  canary: z
    .number()
    .int()
    .min(0)
    .max(10_000)
    .describe('How many go first, with the rest waiting for their outcomes.'),
  ramp: z.boolean(),
  pauseAboveFailureRate: z.number().min(0).max(1).describe('1 never pauses.'),
  startAt: z.iso
    .datetime({ offset: true, error: 'Must be an RFC 3339 time' })
    .transform((at) => new Date(at).toISOString())
    .nullable()
    .describe('Nothing is sent before this time.'),
  waitForRecovery: z
    .boolean()
    .describe(
      'The canary is retried through passing faults until the destination first takes one of it.',
    ),
}) satisfies z.ZodType<Pace>;

export const draftBatchSchema = z
  .strictObject({
    action: z.enum(BATCH_ACTIONS),
    reason: reasonSchema,
    /** With `ids` as well, only those of them that match. */
    q: text(2000).trim().min(1, 'Must not be empty; use state:open for every open item').optional(),
    ids: z.array(idSchema).min(1).max(MAX_SELECTED_IDS).optional(),
    limit: whole(1, 100_000_000)
      .optional()
      .describe('Takes only this many of the selection: those whose events are earliest.'),
    pace: paceSchema.partial().optional(),
    to: slugSchema.optional().describe('The destination that a move takes the items to.'),
  })
  .refine(({ action, to }) => (action === 'move') === (to !== undefined), {
    path: ['to'],
    message: 'A move needs this, and no other action takes it',
  })
  .refine(({ q, ids }) => q !== undefined || ids !== undefined, {
    path: ['q'],
    message: 'Give q or ids',
  });
export type DraftBatchInput = z.input<typeof draftBatchSchema>;

/** A draft takes any of these; a submitted batch only `pace.ratePerSecond`. */
export const changeBatchSchema = z.strictObject({
  reason: reasonSchema.optional(),
  pace: paceSchema.partial().optional(),
  leaveOut: z
    .array(z.enum(WARNING_KINDS))
    .max(WARNING_KINDS.length)
    .optional()
    .describe(
      'Skips the items that have any of these warnings, and works the preview and `planHash` out again.',
    ),
});

export const approveSchema = z.strictObject({
  planHash: text(100),
  reason: reasonSchema.optional(),
});
export const rejectSchema = z.strictObject({ reason: reasonSchema });
/** With `planHash`, a draft that has changed since it was read is refused. */
export const submitSchema = approveSchema.partial();
/** For pause, resume and cancel. */
export const optionalReasonSchema = z.strictObject({ reason: reasonSchema.optional() });

export const listBatchesSchema = z.strictObject({
  ...pageShape,
  /** Comma-separated; everything but drafts when left out. */
  status: z
    .string()
    .transform((list) => list.split(','))
    .pipe(z.array(z.enum(BATCH_STATUSES)))
    .optional(),
  destination: slugSchema.optional(),
  rule: slugSchema.optional().describe('Only the batches of this rule.'),
});

export const listBatchItemsSchema = z.strictObject({
  ...pageShape,
  outcome: z.enum(ITEM_OUTCOMES).optional(),
  /** Only items that the plan sends as a corrected revision. */
  corrected: z.literal('true').optional(),
});
