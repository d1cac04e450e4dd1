import { z } from 'zod';
import { rateSchema } from '../batches/requests';
import { probeUrlSchema } from '../batches/confirmation';
import { DESTINATION_KINDS } from '../brokers/registry';
import { CATEGORIES } from '../causes/category';
import {
  milliseconds,
  pageShape,
  reasonSchema,
  requiredText,
  slugSchema,
  text,
  whole,
} from '../common/input';
import { bodyFormatSchema } from '../destinations/body-format';
import { contractShape } from '../destinations/contract';
import { COMPLETIONS, SENSITIVITIES, SIGNING_SCHEMES } from '../destinations/delivery-policy';
import { amountSchema } from '../destinations/impact';
import { ownerRulesSchema } from '../destinations/owner-rules';
import { retentionDaysSchema } from '../destinations/retention';
import { sensitivityRulesSchema } from '../destinations/sensitivity-rules';
import { pointerPatternSchema } from '../masking/pointer-pattern';
import { isSendableHeader } from '../payloads/wire-headers';

export const MAX_SECRET_HEADERS = 32;
const MAX_SECRET_LENGTH = 8192;
const MAX_PATHS = 200;
const DAY_MS = 86_400_000;

/** The connection, or Nixie itself, sets these on each send. */
const RESERVED_HEADERS = new Set([
  'connection',
  'content-length',
  'expect',
  'host',
  'idempotency-key',
  'keep-alive',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
  'webhook-id',
]);

function refuseHeaderName(name: string, earlier: Set<string>): string | null {
  if (name.length > 200 || !isSendableHeader(name, '')) return 'HTTP cannot carry this header name';
  if (RESERVED_HEADERS.has(name.toLowerCase())) return 'Nixie sets this header itself';
  return earlier.has(name.toLowerCase()) ? 'This header is given twice' : null;
}

const secretHeaderValueSchema = z
  .string()
  .trim()
  .min(1, 'Must not be empty')
  .max(MAX_SECRET_LENGTH, `Must be at most ${MAX_SECRET_LENGTH} characters`)
  .regex(/^[\t\x20-\x7e]*$/, 'HTTP cannot carry this value: use printable ASCII, on one line');

/** Null removes a header. Names are kept in lower case, since HTTP does not tell cases apart. */
const secretHeadersSchema = z
  .record(z.string(), secretHeaderValueSchema.nullable())
  .superRefine((headers, check) => {
    const earlier = new Set<string>();
    for (const name of Object.keys(headers)) {
      const message = refuseHeaderName(name, earlier);
      if (message) check.addIssue({ code: 'custom', path: [name.slice(0, 200)], message });
      earlier.add(name.toLowerCase());
    }
  })
  .transform((headers) =>
    Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
  );

export const STANDARD_SECRET = /^(whsec_)?[A-Za-z0-9+/]{8,}={0,2}$/;

const signingSchema = z
  .strictObject({ scheme: z.enum(SIGNING_SCHEMES), secret: requiredText(MAX_SECRET_LENGTH) })
  .refine(({ scheme, secret }) => scheme !== 'standard' || STANDARD_SECRET.test(secret), {
    path: ['secret'],
    message: 'A Standard Webhooks secret is base64, usually after whsec_',
  });

/** Null returns one setting to its default. */
const retrySchema = z
  .strictObject({
    maxAttempts: whole(1, 10_000).nullable(),
    maxElapsedMs: milliseconds(1, 7 * DAY_MS, '7 days').nullable(),
    baseDelayMs: milliseconds(1, DAY_MS, '1 day').nullable(),
    maxDelayMs: milliseconds(1, DAY_MS, '1 day').nullable(),
  })
  .partial();

const statusMapSchema = z.record(
  z.string().regex(/^[345]\d\d$/),
  z.enum([...CATEGORIES, 'already_processed']),
  { error: ({ code }) => (code === 'invalid_key' ? 'Use a status from 300 to 599' : undefined) },
);

const pathsSchema = z.array(pointerPatternSchema).max(MAX_PATHS, `Give at most ${MAX_PATHS} paths`);

const settingsSchema = z
  .strictObject({
    slug: slugSchema,
    kind: z.enum(DESTINATION_KINDS),
    url: requiredText(2000),
    /** In place of `url`: a queue that is reached over this collector's connection. */
    collector: slugSchema,
    queue: requiredText(500),
    team: slugSchema,
    name: requiredText(200),
    sensitivity: z.enum(SENSITIVITIES),
    sensitivityRules: sensitivityRulesSchema,
    maxRatePerSecond: rateSchema.nullable(),
    concurrency: whole(1, 1000),
    timeoutMs: milliseconds(10, 300_000, '5 minutes'),
    retry: retrySchema,
    statusMap: statusMapSchema,
    headers: secretHeadersSchema,
    signing: signingSchema.nullable(),
    idempotent: z.boolean(),
    completion: z.enum(COMPLETIONS),
    confirmWithinMs: milliseconds(100, 30 * DAY_MS, '30 days'),
    probeUrl: probeUrlSchema.nullable(),
    correctionKeepsWebhookId: z.boolean(),
    maskPaths: pathsSchema,
    visiblePaths: pathsSchema,
    approvalThreshold: whole(0, 1_000_000_000).nullable(),
    approvalsRequired: whole(1, 2),
    amount: amountSchema.nullable(),
    ownerRules: ownerRulesSchema,
    responseTimeMs: milliseconds(1, 365 * DAY_MS, '365 days').nullable(),
    retentionDays: retentionDaysSchema.nullable(),
    bodyFormat: bodyFormatSchema.nullable(),
    ...contractShape,
  })
  .partial();

export const createDestinationSchema = settingsSchema
  .extend({ slug: slugSchema, team: slugSchema.default('default') })
  .refine(({ url, collector, queue }) => (url ?? collector ?? queue) !== undefined, {
    path: ['url'],
    message: 'Required',
    // Named together with any other mistakes.
    when: ({ value }) => typeof value === 'object' && value !== null,
  });

export const updateDestinationSchema = settingsSchema.extend({
  /** Lets the stored secrets follow `url` to another origin. */
  keepSecrets: z.boolean().optional(),
  reason: reasonSchema.optional(),
});
export type DestinationChange = z.output<typeof updateDestinationSchema>;

export const listDestinationsSchema = z.strictObject({ ...pageShape, team: text(100).optional() });
export const testDestinationSchema = z.strictObject({});
export const lowerItemsSchema = z.strictObject({ reason: reasonSchema });
export const mergeDestinationSchema = z.strictObject({ to: slugSchema, reason: reasonSchema });
export const countApproversSchema = z.strictObject({ team: slugSchema });
