import { z } from 'zod';
import { shortenError } from '../causes/shorten';
import { reasonSchema, requiredText, slugSchema, text } from '../common/input';
import { MAX_MESSAGE_LENGTH, MAX_REFERENCE_BYTES } from '../common/limits';

const referencePart = text(MAX_REFERENCE_BYTES).min(1, 'Must not be empty');

/** What a receiver says became of an event, in a confirmation or in answer to a probe. */
const findingShape = {
  /** The receiver's own record of it, such as a ledger entry. */
  reference: text(500).nullish(),
  message: z
    .string()
    .transform((message) => shortenError(message, MAX_MESSAGE_LENGTH))
    .nullish(),
};

export const confirmationSchema = z
  .strictObject({
    destination: slugSchema,
    /** With `revision` it is a replay's stamp, whose id is one item's even where messages share theirs. */
    event: z
      .strictObject({
        source: referencePart,
        id: referencePart,
        revision: z.int().min(0).optional(),
      })
      .optional(),
    webhookId: text(8192).min(1, 'Must not be empty').optional(),
    outcome: z.enum(['processed', 'failed']),
    ...findingShape,
  })
  .refine(({ event, webhookId }) => event !== undefined || webhookId !== undefined, {
    path: ['event'],
    message: 'Give event or webhookId',
  });

export const probeReplySchema = z.object({
  outcome: z.enum(['processed', 'failed', 'pending']),
  ...findingShape,
});

export interface Finding {
  outcome: 'processed' | 'failed';
  reference?: string | null;
  message?: string | null;
}

const PLACEHOLDER = /\{(source|id|webhookId)\}/g;

export const probeUrlSchema = requiredText(2000)
  .refine((url) => /\{(id|webhookId)\}/.test(url), 'Must hold {id} or {webhookId}')
  .refine(
    (url) => !/[{}]/.test(url.replace(PLACEHOLDER, '')),
    'The placeholders are {source}, {id} and {webhookId}',
  )
  .refine(
    (url) => /^\w+:\/\/[^/\\?{]+[/?]/.test(url),
    'Placeholders belong in the path or the query, not in the host',
  );

const DOT_SEGMENT = /^[^?]*\/\.\.?([/?]|$)/;

/**
 * Values are escaped, so an event can change neither the host nor the shape of the address. Null where one
 * would be a step of the path, as `..` is however it is escaped.
 */
export function fillProbeUrl(
  template: string,
  values: Record<'source' | 'id' | 'webhookId', string>,
): string | null {
  const url = template.replace(PLACEHOLDER, (_, name: keyof typeof values) =>
    encodeURIComponent(values[name]),
  );
  return DOT_SEGMENT.test(url) && !DOT_SEGMENT.test(template) ? null : url;
}

export const sendAgainSchema = z.strictObject({ reason: reasonSchema });
