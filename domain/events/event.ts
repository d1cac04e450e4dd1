import { z } from 'zod';
import { pageShape, slugSchema, text } from '../common/input';
import { timeRangeShape } from '../common/instant';
import { MAX_REFERENCE_BYTES } from '../common/limits';
import { decodedSchema } from '../payloads/decoded-schema';
import { EVENT_STATES } from './event-state';

/** An event shows this many of its latest requests, and of its attempts at each destination. */
export const MAX_HISTORY_SHOWN = 100;

const referencePart = text(MAX_REFERENCE_BYTES).min(1, 'Must not be empty');

export const listEventsSchema = z.strictObject({
  ...pageShape,
  ...timeRangeShape,
  endpoint: slugSchema.optional(),
  destination: slugSchema.optional(),
  /** The sender's id. */
  id: referencePart.optional(),
  type: referencePart.optional(),
  /** At `destination` when that is given, and otherwise at any. */
  state: z
    .string()
    .transform((list) => list.split(','))
    .pipe(z.array(z.enum(EVENT_STATES)))
    .optional(),
});

export const readEventBodySchema = z.strictObject({
  decoded: decodedSchema,
  /** Only the start, for a preview. */
  maxBytes: z.coerce.number().int().min(1).optional(),
});
