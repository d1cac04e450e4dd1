import { array, nullable, object, z } from 'zod';
import { can } from '../access/replies';
import { batchDetail } from '../batches/replies';
import { destinationKind } from '../brokers/replies';
import { category } from '../causes/replies';
import { boolean, count, instant, number, string } from '../common/reply-parts';
import { bodyFormatSchema } from '../destinations/body-format';
import { COMPLETIONS, SIGNING_SCHEMES } from '../destinations/delivery-policy';
import { amountSchema } from '../destinations/impact';
import { ownerRulesSchema } from '../destinations/owner-rules';
import { contracts, legalHold, retryPolicy, sensitivity, statusMap } from '../destinations/replies';
import { sensitivityRulesSchema } from '../destinations/sensitivity-rules';

/** What an admin sets, less the secrets. */
const destinationSettings = object({
  name: string,
  url: nullable(string).describe('Null in a placeholder. Only admins see its query.'),
  collector: nullable(string).describe(
    "Both are set for a broker's queue, whose `url` follows from them.",
  ),
  queue: nullable(string),
  team: string,
  sensitivity,
  sensitivityRules: sensitivityRulesSchema.describe(
    'Each raises the sensitivity of the event types that it fits.',
  ),
  maxRatePerSecond: nullable(number),
  concurrency: number,
  timeoutMs: number,
  retry: retryPolicy.partial().describe('Only what differs from the defaults.'),
  statusMap,
  idempotent: boolean,
  completion: z.enum(COMPLETIONS),
  confirmWithinMs: number.describe(
    'How long an accepted event may wait for a callback or a probe to confirm it.',
  ),
  probeUrl: nullable(string).describe('Only admins see its query.'),
  correctionKeepsWebhookId: boolean,
  maskPaths: array(string),
  visiblePaths: array(string),
  approvalThreshold: nullable(number),
  approvalsRequired: number,
  amount: nullable(amountSchema).describe("What a batch's impact adds up."),
  ownerRules: ownerRulesSchema.describe(
    'The first that fits gives a new item its owner, in place of `team`.',
  ),
  responseTimeMs: nullable(number).describe(
    'An item that is still open this long after its first attempt is overdue.',
  ),
  retentionDays: nullable(number).describe(
    'How long bodies are kept once closed or delivered. Null keeps them for ever.',
  ),
});
export type DestinationSettings = z.infer<typeof destinationSettings>;

export const destination = object({
  ...destinationSettings.shape,
  slug: string,
  kind: destinationKind,
  placeholder: boolean.describe('Made by a report that named it, and still without an address.'),
  unroutedFrom: nullable(string).describe(
    'The collector whose messages wait here when they name no origin.',
  ),
  headerNames: array(string).describe(
    'The secret headers that are set. Their values are never returned.',
  ),
  signingScheme: z.enum(SIGNING_SCHEMES).nullable(),
  pausedAt: nullable(instant),
  archivedAt: nullable(instant),
  mergedInto: nullable(string).describe('Where reports under this placeholder’s slug go.'),
  legalHold: nullable(legalHold),
  holdUntil: nullable(instant).describe('Set while a `Retry-After` holds it.'),
  lastSuccessAt: nullable(instant),
  lastFailureAt: nullable(instant),
  openCount: count,
  approverCount: count.describe('How many people could approve its batches.'),
  reindexing: boolean.describe(
    'Payload search is off while the index is rebuilt for new masks or schemas.',
  ),
  createdAt: instant,
  can: can(['configure', 'pause']),
}).meta({ id: 'Destination' });
export type Destination = z.infer<typeof destination>;

export const destinationDetail = object({
  ...destination.shape,
  ...contracts.shape,
  bodyFormat: nullable(bodyFormatSchema).describe('How Protobuf or Avro bodies are read.'),
  itemsAbove: object({ count, capped: boolean }).describe(
    'Stored items that are more sensitive than the destination now is.',
  ),
  liveBatches: object({ total: count, replays: number }).describe(
    'Submitted batches that have not ended, and how many of them are replays.',
  ),
  can: can(['configure', 'pause', 'archive', 'restore', 'remove', 'merge']),
}).meta({ id: 'DestinationDetail' });
export type DestinationDetail = z.infer<typeof destinationDetail>;

export const merge = object({
  destination: destinationDetail,
  batches: array(batchDetail).describe(
    'A drafted move for each team that owns open items which can move. Submit each.',
  ),
}).meta({ id: 'DestinationMerge' });
export type Merge = z.infer<typeof merge>;

export const approvers = object({ count, others: number }).meta({
  id: 'Approvers',
  description:
    "The people who can approve a team's batches: all of them, and all but the one who asks.",
});
export type Approvers = z.infer<typeof approvers>;

export const testResult = object({
  ok: boolean,
  status: nullable(number).describe('Null when there was no reply.'),
  durationMs: number,
  category: nullable(category).describe('Null when it succeeded.'),
  message: string.describe('The start of the reply, or why there was none.'),
  eventId: nullable(string).describe(
    "Null for a broker's queue, which is reached and sent nothing.",
  ),
}).meta({ id: 'TestResult' });
export type TestResult = z.infer<typeof testResult>;
