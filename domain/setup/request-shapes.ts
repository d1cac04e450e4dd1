/**
 * Descriptions, for the API reference, of requests that no single schema reads: those with a payload
 * are read from their own text, so that its bytes are kept. Tests hold each to its reader.
 */
import { z } from 'zod';
import { createTokenSchema } from '../access/token';
import { credentialsShape } from '../access/user';
import { BATCH_ACTIONS } from '../batches/batch';
import { draftBatchSchema } from '../batches/requests';
import { draftCorrectionSchema } from '../batches/bulk-correction';
import { CATEGORIES } from '../causes/category';
import { reasonSchema, slugSchema } from '../common/input';
import { MAX_PATCH_OPERATIONS, MAX_REFERENCE_BYTES, MAX_REPORTS_PER_CALL } from '../common/limits';

const name = z.string().max(MAX_REFERENCE_BYTES);
const time = z.string().meta({ format: 'date-time' }).nullish();

const payloadShape = {
  headers: z
    .union([z.record(z.string(), z.unknown()), z.array(z.tuple([z.string(), z.unknown()]))])
    .describe(
      'An object, or up to 10,000 [name, value] pairs. Their order, repeats and types are kept, and the values of credentials are not.',
    )
    .nullish(),
  body: z
    .unknown()
    .describe('A string is stored as its UTF-8 bytes, and other JSON exactly as it is written.')
    .optional(),
  bodyBase64: z.string().describe('Any bytes in base64, in place of `body`.').nullish(),
};

export const reportShape = z.strictObject({
  destination: slugSchema.describe(
    'The slug of the destination that the event was going to. An unknown one becomes a placeholder.',
  ),
  event: z
    .strictObject({
      source: name
        .min(1)
        .describe(
          'The system that the event came from. Together with `id`, it identifies the event.',
        ),
      id: name
        .min(1)
        .describe(
          'The event’s id at its source. Another report of it is about the same dead letter.',
        ),
      type: name.describe('The event’s type, such as `invoice.paid`.').nullish(),
      time: time.describe('When the event happened.'),
      orderingKey: name.describe('Events that share one are replayed in order.').nullish(),
      ...payloadShape,
    })
    .describe('The event that failed. One that an endpoint received needs no body.'),
  failure: z
    .strictObject({
      status: z
        .union([z.literal(0), z.int().min(100).max(599)])
        .describe('The HTTP status, or 0 for no reply.')
        .nullish(),
      message: z
        .unknown()
        .describe(
          'The error or stack trace, as text or any JSON. It is shortened to 8,192 characters.',
        )
        .optional(),
      category: z
        .enum(CATEGORIES)
        .describe('By default it is worked out from the status and the message.')
        .nullish(),
      attempts: z
        .int()
        .min(0)
        .max(1_000_000)
        .describe('How many attempts there were. The default is 1.')
        .nullish(),
      firstAttemptAt: time.describe(
        'When the first attempt was. Reports with the same one describe one run, so their attempts are not added together.',
      ),
      lastAttemptAt: time.describe(
        'When the last attempt was. With neither time, the failure is dated when it is stored.',
      ),
    })
    .describe(
      'What the last attempt got. What you leave out is read from a framework’s headers, where there are any.',
    )
    .nullish(),
});

export const reportsShape = z.union([reportShape, z.array(reportShape).max(MAX_REPORTS_PER_CALL)]);

const importedShape = reportShape.extend({
  row: z
    .strictObject({
      key: name
        .min(1)
        .describe('Identifies the row, and stays the same when the file is imported again.'),
      zoneless: z
        .boolean()
        .describe('Whether the row’s times have no zone, and were assumed to be UTC.')
        .optional(),
      atInUtc: time.describe('What the failure’s time would be if it were read as UTC.'),
    })
    .describe('With this, a row that is imported again updates its attempt instead of adding one.')
    .optional(),
});

export const importedReportsShape = z.union([
  importedShape,
  z.array(importedShape).max(MAX_REPORTS_PER_CALL),
]);

const patchShape = z
  .array(
    z.looseObject({
      op: z
        .string()
        .describe(
          '`add`, `remove`, `replace`, `move`, `copy` or `test`, with `value` or `from` as in JSON Patch. Nixie adds `convert` (with `to`: `number` or `string`), `scale` (with `by`, and optionally `decimals`) and `substitute` (with `find` and `replacement`).',
        ),
      path: z
        .string()
        .describe('A JSON Pointer to the value. `*` stands for every entry of an array.'),
    }),
  )
  .max(MAX_PATCH_OPERATIONS)
  .describe('The steps to apply to the body, in order, as a JSON Patch (RFC 6902).');

export const editShape = z.strictObject({
  baseRevision: z.int().min(0).max(1_000_000),
  patch: patchShape.nullish(),
  ...payloadShape,
});

export const correctionShape = editShape.extend({ reason: reasonSchema });

export const newBatchShape = z.union([
  z.strictObject({ ...draftBatchSchema.shape, action: z.enum(BATCH_ACTIONS).exclude(['correct']) }),
  z.strictObject({
    ...draftCorrectionSchema.shape,
    action: z.literal('correct'),
    patch: patchShape.optional(),
  }),
]);

export const newTokenShape = z.strictObject({
  ...createTokenSchema.shape,
  ...z.object(credentialsShape).partial().shape,
});
