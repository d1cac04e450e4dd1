import { z } from 'zod';
import { idSchema, pageShape, reasonSchema, text } from '../common/input';
import { decodedSchema } from '../payloads/decoded-schema';

export const querySchema = text(2000).describe(
  'Free text and qualifiers, such as `state:open destination:billing timeout`.',
);

export const listDeadLettersSchema = z.strictObject({
  ...pageShape,
  q: querySchema.default(''),
  /** By latest attempt. */
  sort: z.enum(['newest', 'oldest']).default('newest'),
});

export const summariseSchema = z.strictObject({
  q: querySchema.default(''),
  /** Counts only what was stored after a list's `newestId`. */
  afterId: z.union([z.literal('0').transform(Number), idSchema]).optional(),
});

export const suggestFieldsSchema = z.strictObject({ q: querySchema.default('') });

export const readBodySchema = z.strictObject({
  /** The current revision when left out. */
  revision: z.coerce.number().int().min(0).max(1_000_000).optional(),
  /** One of the other bodies reported under the same reference. */
  conflict: idSchema.optional(),
  decoded: decodedSchema,
  /** Only the start, for a preview. */
  maxBytes: z.coerce.number().int().min(1).optional(),
});

export const revealSchema = z.strictObject({ reason: reasonSchema });
