import { array, nullable, object, z } from 'zod';
import { can, person } from '../access/replies';
import { COLLECTOR_KINDS } from '../brokers/registry';
import { destinationKind } from '../brokers/replies';
import { leftOut } from '../common/replies';
import { boolean, count, each, id, instant, keyOf, number, string } from '../common/reply-parts';
import { changeSummary } from '../corrections/replies';
import { impact, sensitivity } from '../destinations/replies';
import { RESOLUTIONS } from '../events/dead-letter';
import { deadLetter } from '../events/replies';
import { dropReason } from '../payloads/replies';
import { BATCH_ACTIONS, BATCH_STATUSES, ITEM_OUTCOMES } from './batch';
import { paceSchema } from './requests';
import { batchCorrection } from './correction-replies';
import { WARNING_TEXT } from './warning-text';

const batchCounts = each(ITEM_OUTCOMES, count).meta({ id: 'BatchCounts' });
export type BatchCounts = z.infer<typeof batchCounts>;

const stage = z.enum(['canary', 'ramp', 'steady']);
export type Stage = z.infer<typeof stage>;

const ruleStamp = object({ slug: string, author: person, approver: nullable(person) }).meta({
  id: 'RuleStamp',
  description: 'A rule, with its author and its approver at the time.',
});
export type RuleStamp = z.infer<typeof ruleStamp>;
const via = object({ kind: z.enum(['assistant', 'token']), id, name: string }).meta({
  id: 'Via',
  description:
    "The program that drafted a batch in its requester's name: an assistant with their personal token, or a service token that they made. `id` and `name` are the token's.",
});
export type Via = z.infer<typeof via>;

export const batch = object({
  id,
  action: z.enum(BATCH_ACTIONS),
  status: z.enum(BATCH_STATUSES),
  statusReason: nullable(string).describe('Why it is paused, or why it ended early.'),
  destination: string,
  to: nullable(string).describe('Where a move takes its items; null for the other actions.'),
  owner: string,
  sensitivity,
  reason: string,
  q: nullable(string).describe('What it was selected by; null for a list of ids.'),
  requestedBy: person,
  rule: nullable(ruleStamp).describe('Set when a rule drafted it, with the role of `requestedBy`.'),
  via: nullable(via),
  planHash: string,
  total: count,
  counts: batchCounts.describe('They always add up to `total`.'),
  progress: object({ done: number, total: count })
    .nullable()
    .describe(
      'Set while it is `preparing`, `holding` or `stopping`: how far it has come, in items.',
    ),
  pace: paceSchema,
  stage: nullable(stage).describe('Null unless it is a replay that has started and not ended.'),
  awaitingRecovery: boolean.describe('Its canary is being retried until the destination recovers.'),
  rateLimited: boolean.describe('The destination has lately answered 429, so it has slowed down.'),
  currentRatePerSecond: nullable(number).describe(
    'The rate allowed now, on the way to the top rate; null when there is no limit or no stage.',
  ),
  plannedRatePerSecond: nullable(number).describe(
    "The lower of the chosen rate and the destination's cap when submitted; null for no limit.",
  ),
  approval: object({
    required: number,
    given: object({ by: person, at: instant }).array(),
    lapsed: object({ by: person, at: instant, reason: string })
      .array()
      .describe('Approvals that do not count, since their owners were disabled or lost the role.'),
    blocked: nullable(string).describe(
      'Set while too few people could approve it: why, and how to mend that.',
    ),
  }),
  undoes: nullable(id).describe('The correct batch that this one takes back.'),
  undoneCount: count.describe('Of a correct batch: the items whose correction has been undone.'),
  createdAt: instant,
  submittedAt: nullable(instant),
  startedAt: nullable(instant),
  finishedAt: nullable(instant),
  expiresAt: nullable(instant).describe(
    'When a draft, a request for approval or a paused batch lapses.',
  ),
  can: can(['submit', 'approve', 'reject', 'pause', 'resume', 'cancel', 'changeRate']),
}).meta({ id: 'Batch' });
export type Batch = z.infer<typeof batch>;
export type BatchCommand = keyof Batch['can'];

const returnTarget = object({
  collector: string,
  kind: z.enum(COLLECTOR_KINDS),
  url: string,
  queue: string,
  count,
}).meta({ id: 'ReturnTarget' });
export type ReturnTarget = z.infer<typeof returnTarget>;

/** Worked out when the set is frozen, and again at submit. */
const batchPreview = object({
  leftOut: array(leftOut).describe(
    'What matched but cannot take this action. With `total`, it adds up to the selection.',
  ),
  skips: object({ reason: string, count })
    .array()
    .optional()
    .describe('Why items of the batch are skipped before it starts. Older previews lack it.'),
  warnings: object({ kind: keyOf(WARNING_TEXT), count }).array(),
  itemised: z
    .literal(true)
    .optional()
    .describe(
      'Set when a query can list the items behind each line: `batch:12/unknown_outcome` for a warning, and `batch:12/skipped-1` or `batch:12/left-out-1` for the first entry of `skips` or `leftOut`. An entry of `leftOut` with more than 10,000 items is not kept.',
    ),
  leftOutFor: array(keyOf(WARNING_TEXT))
    .optional()
    .describe('The warnings whose items its requester left out. They are among `skips`.'),
  subscriptions: object({ names: array(string), count })
    .optional()
    .describe(
      'Those of the Pub/Sub topic that a replay goes to, when it was drafted, with the first 50 names. Left out if they could not be listed.',
    ),
  givesBackTo: array(returnTarget)
    .optional()
    .describe('Only in a give-back: the dead letter queues that its items go to.'),
  correctedCount: count,
  correctedBy: object({ batchId: id, count })
    .array()
    .describe('The correct batches whose steps are in force on its items, largest first.'),
  eventTypes: object({ type: nullable(string), count }).array(),
  headers: object({
    kept: array(string),
    dropped: object({ name: string, reason: dropReason }).array(),
    altered: object({ name: string, note: string })
      .array()
      .optional()
      .describe('Sent, but perhaps not just as they came. Older previews lack it.'),
    sampled: number,
  }).describe(
    'Stored header names, read from the first `sampled` items. Empty but for a replay or a give-back.',
  ),
});
export type BatchPreview = z.infer<typeof batchPreview>;

const sendAgainCommand = z.enum(['sendNow', 'redeliver']).meta({ id: 'SendAgainCommand' });
export type SendAgainCommand = z.infer<typeof sendAgainCommand>;

const sentAgain = object({
  command: sendAgainCommand,
  eventKey: id,
  eventId: string,
  resolution: z
    .enum(RESOLUTIONS)
    .nullable()
    .describe(
      'How it was resolved until then, and is again if the replay stops before it is sent.',
    ),
}).meta({
  id: 'SentAgain',
  description: 'A received event, which its replay opens as a dead letter when it is submitted.',
});
export type SentAgain = z.infer<typeof sentAgain>;

export const batchItem = object({
  deadLetter,
  revision: number.describe('The revision in the plan.'),
  outcome: z.enum(ITEM_OUTCOMES),
  detail: nullable(string).describe('Why it was skipped or failed.'),
}).meta({ id: 'BatchItem' });
export type BatchItem = z.infer<typeof batchItem>;

export const HISTORY_KINDS = [
  'paused',
  'resumed',
  'rate_changed',
  'rejected',
  'cancelled',
  'voided',
] as const;

const historyEntry = object({
  kind: z.enum(HISTORY_KINDS),
  at: instant,
  by: nullable(string).describe('The name of the person or token; null where Nixie did it.'),
  reason: nullable(string).describe('Why it was paused or stopped.'),
  rate: nullable(object({ from: nullable(number), to: nullable(number) })).describe(
    'Set for `rate_changed`, in items a second; null is no limit.',
  ),
}).meta({ id: 'BatchHistoryEntry' });
export type HistoryEntry = z.infer<typeof historyEntry>;

export const batchDetail = object({
  ...batch.shape,
  ...batchPreview.shape,
  target: object({
    address: nullable(string).describe('The address in the plan, without its query.'),
    kind: destinationKind,
    queue: nullable(string).describe("The broker's queue in the plan."),
    retriesJob: boolean.describe('Whether a replay retries a job where it is, and sends nothing.'),
    hasSubscriptions: boolean.describe('Whether it is a topic with named subscriptions.'),
    maxRatePerSecond: nullable(number),
    paused: boolean,
    holdUntil: nullable(instant).describe('Set while a `Retry-After` holds the destination.'),
  }),
  sendsAgain: nullable(sentAgain).describe(
    "Set for a replay that was drafted from an event's page.",
  ),
  correction: nullable(batchCorrection).describe('Null unless the action is `correct`.'),
  changes: nullable(changeSummary).describe(
    'Null unless it is a replay with corrected items, and for a viewer.',
  ),
  impact: nullable(impact).describe(
    'Null where the destination names no amount, in a correction, and for a role that reads no payloads.',
  ),
  approvers: array(person).describe(
    'Who could still approve it. Empty where approval is required means that nobody can.',
  ),
  stalledBecause: string
    .nullable()
    .describe('Why it has done nothing for 10 seconds, though no pause, wait or rate keeps it.'),
  newSinceDraft: number.describe(
    'Items that match `q` and arrived after the set was frozen. They stay out.',
  ),
  estimatedDurationMs: nullable(number).describe(
    'For what is still waiting, at the pace of its latest sends where that is slower than planned. Null when no rate limits it, or when nothing is getting through.',
  ),
  history: array(historyEntry).describe(
    'Its latest 100 pauses, resumes, changes of rate and early ends, oldest first.',
  ),
  throughput: object({ at: instant, sent: number, failed: number })
    .array()
    .describe('Attempts in each of the latest 120 seconds of sending, oldest first, with no gaps.'),
}).meta({ id: 'BatchDetail' });
export type BatchDetail = z.infer<typeof batchDetail>;

export const confirmationResult = object({
  status: z.enum(['applied', 'duplicate']),
  deadLetterId: nullable(id),
}).meta({
  id: 'ConfirmationResult',
  description: '`duplicate`: it said the same as the last one, and changed nothing.',
});
export type ConfirmationResult = z.infer<typeof confirmationResult>;

export const sendAgainResult = object({ batch: nullable(batchDetail) }).meta({
  id: 'SendAgainResult',
  description:
    "Where a person's decision needs a preview or an approval, it goes on as this draft.",
});
export type SendAgainResult = z.infer<typeof sendAgainResult>;
