import { array, nullable, object, optional, union, z } from 'zod';
import { can, person } from '../access/replies';
import { auditRecord } from '../audit/replies';
import { BATCH_ACTIONS, ITEM_OUTCOMES } from '../batches/batch';
import { CATEGORIES, STOP_REASONS } from '../causes/category';
import { exceptionView } from '../causes/replies';
import { boolean, count, each, id, instant, number, string } from '../common/reply-parts';
import { contractCheck, legalHold } from '../destinations/replies';
import { attemptView, deadLetter, deliveryState, payloadAccess } from '../events/replies';
import { header } from '../payloads/replies';
import { ALERT_KINDS, ALERT_STATES } from './alert';
import { SPAN_NAMES, TRAFFICS } from './overview';

const revisionView = object({
  revision: number,
  author: nullable(person).describe('Null for the original.'),
  reason: nullable(string),
  batchId: nullable(id).describe('The correct batch that wrote it.'),
  restores: nullable(number).describe('Set in an undo: the revision whose bytes it has again.'),
  undoneBy: nullable(number).describe('The later revision that took it back.'),
  createdAt: instant,
  sizeBytes: nullable(number).describe('Null for a compressed correction while values are hidden.'),
  gone: boolean.describe('Its body and headers were pruned or erased.'),
  hiddenChanges: nullable(array(string)).describe(
    'Where it changed a value that is hidden from you. Null for the original, when nothing is hidden, and for its own author, whom it would tell whether a guess at a value was right.',
  ),
  sha256: nullable(string).describe('Null unless the payload is shown in full.'),
  headers: nullable(array(header)).describe('Null when the payload is denied or gone.'),
}).meta({ id: 'RevisionView' });
export type RevisionView = z.infer<typeof revisionView>;

const timelineEntry = union([
  object({ at: instant, kind: z.literal('attempt'), attempt: attemptView }),
  object({ at: instant, kind: z.literal('decision'), record: auditRecord }),
  // What a batch made of this item.
  object({
    at: instant,
    kind: z.literal('outcome'),
    batchId: id,
    action: z.enum(BATCH_ACTIONS),
    outcome: z.enum(ITEM_OUTCOMES),
    detail: nullable(string),
  }),
  object({ at: instant, kind: z.literal('conflict'), conflictId: id }),
]).meta({ id: 'TimelineEntry' });
export type TimelineEntry = z.infer<typeof timelineEntry>;

export const deadLetterDetail = object({
  ...deadLetter.shape,
  stopReason: z.enum(STOP_REASONS),
  movedFrom: nullable(string).describe(
    'The destination that it was first reported for, if it was moved or followed a merge.',
  ),
  message: nullable(string).describe("The latest failure's text, less hidden values."),
  exceptions: array(exceptionView).describe(
    'The chain in `message`, the outermost first. Empty when that is no stack trace.',
  ),
  nextStep: string,
  destinationLegalHold: nullable(legalHold).describe('Its destination’s, which covers it too.'),
  payload: payloadAccess,
  headers: nullable(array(header)).describe(
    'Of the current revision; null when the payload is denied.',
  ),
  traceLinks: object({ name: string, url: string })
    .array()
    .describe('To its trace or logs. They hold no hidden value, even after a reveal.'),
  contract: nullable(contractCheck).describe(
    'How the current revision stands against the contract; null when the payload is denied.',
  ),
  revisions: array(revisionView).describe('Oldest first, starting with the original.'),
  conflicts: object({ id, reportedAt: instant, sizeBytes: number, gone: boolean }).array(),
  sharedEventKey: nullable(id).describe(
    "The key of the received event that it stands on, while other destinations keep that event's body.",
  ),
  delivery: object({
    state: deliveryState,
    nextAttemptAt: nullable(instant),
    confirmBy: nullable(string),
  })
    .nullable()
    .describe('The send under way or waiting, while a running batch holds the item.'),
  timeline: array(timelineEntry).describe('Oldest first.'),
  timelineCut: boolean.describe('True when there was too much history and the oldest is left out.'),
  can: can([
    ...BATCH_ACTIONS.filter((action) => action !== 'give_back'),
    'giveBack',
    'undo',
    'reveal',
    'erase',
    'legalHold',
  ]),
}).meta({ id: 'DeadLetterDetail' });
export type DeadLetterDetail = z.infer<typeof deadLetterDetail>;

/** What an alert says. It never holds a payload, or error text, which can repeat one. */
const alertContent = object({
  title: string.describe("Only Nixie's own words, numbers and slugs."),
  lines: array(string).describe("These may hold a person's name or reason."),
  path: string.describe('The page to open, under `NIXIE_URL`.'),
  subjects: array(string).describe(
    'The first groups, batches, collectors or destinations that it is about.',
  ),
});
export type AlertContent = z.infer<typeof alertContent>;

/** An alert on its way out. `id` is the same in every attempt. */
const alertMessage = object({
  ...alertContent.omit({ path: true }).shape,
  id: string,
  kind: z.enum([...ALERT_KINDS, 'test']),
  team: nullable(string),
  incidentKey: nullable(string).describe(
    'The same in the alerts of one incident, from its opening to its end. Null in a mere notice.',
  ),
  url: string,
  createdAt: instant,
});
export type AlertMessage = z.infer<typeof alertMessage>;

export const alert = object({
  ...alertMessage.shape,
  kind: z.enum(ALERT_KINDS),
  channel: string,
  state: z.enum(ALERT_STATES),
  attemptCount: count,
  error: nullable(string).describe('Why the latest attempt failed, or why there will be no other.'),
  nextAttemptAt: nullable(instant).describe('Set while it waits for a retry.'),
  endedAt: nullable(instant),
}).meta({ id: 'Alert' });
export type Alert = z.infer<typeof alert>;

const signals = object({
  count,
  age: object({
    meanMs: nullable(number),
    maxMs: nullable(number),
    oldestWaitingMs: nullable(number).describe(
      'The greatest age seen among live deliveries that had not ended.',
    ),
  }),
  attempts: object({ mean: nullable(number), max: nullable(number), retried: number }).describe(
    'Among those that were sent at all.',
  ),
  exhaustion: object({
    count,
    byCategory: each(CATEGORIES, optional(count)).describe('By the last failure.'),
    stopped: number.describe('Failures that ended with retries to spare. They are not in `count`.'),
  }),
  completion: object({ confirmed: number, accepted: number, failed: number, unknown: number }),
}).meta({
  id: 'Signals',
  description: 'Of the deliveries that ended in some period. A mean or a maximum of none is null.',
});
export type Signals = z.infer<typeof signals>;

const signalSeries = object({
  total: signals,
  buckets: signals
    .extend({ at: instant })
    .array()
    .describe('Oldest first, with no gaps. The last is still filling.'),
}).meta({ id: 'SignalSeries' });
export type SignalSeries = z.infer<typeof signalSeries>;

const waiting = object({
  count,
  retrying: number,
  unconfirmed: number,
  capped: boolean.describe('True when counting stopped early: there are at least this many.'),
  oldest: object({ ageMs: number, destination: string, paused: boolean }).nullable(),
}).meta({ id: 'Waiting', description: 'Live deliveries that have not ended.' });
export type Waiting = z.infer<typeof waiting>;

export const overview = object({
  ...each(TRAFFICS, signalSeries).shape,
  span: z.enum(SPAN_NAMES),
  destination: nullable(string),
  from: instant,
  to: instant,
  stepMs: number,
  waiting,
  resolution: object({
    count: count.describe(
      'The times that a replay resolved an item in this span. One that came back counts each time.',
    ),
    meanMs: nullable(number).describe('From their first failure to their resolution.'),
    maxMs: nullable(number),
    byRules: object({ resolved: count, discarded: count, meanMs: nullable(number) }).describe(
      'The items that needed nobody: a rule closed them without asking, and they have stayed closed.',
    ),
  }),
}).meta({ id: 'Overview' });
export type Overview = z.infer<typeof overview>;
