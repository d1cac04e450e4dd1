import { array, nullable, object, optional, z } from 'zod';
import { can } from '../access/replies';
import { STOP_REASONS } from '../causes/category';
import { category } from '../causes/replies';
import { boolean, count, each, id, instant, number, page, string } from '../common/reply-parts';
import { bodyGone, legalHold, sensitivity } from '../destinations/replies';
import { header } from '../payloads/replies';
import { ATTEMPT_ORIGINS, RESOLUTIONS, STATES, UNSEARCHED } from './dead-letter';
import { EVENT_STATES } from './event-state';

export const deadLetter = object({
  id,
  state: z.enum(STATES),
  resolution: z.enum(RESOLUTIONS).nullable(),
  category,
  cause: string.describe("Its group's title."),
  groupId: id,
  status: nullable(number).describe('Of the latest failure.'),
  destination: string,
  owner: string,
  sensitivity,
  event: object({
    source: string,
    id: string,
    type: nullable(string),
    time: nullable(string),
    orderingKey: nullable(string),
  }),
  firstAttemptAt: instant,
  lastAttemptAt: instant,
  attemptCount: count,
  corrected: boolean.describe('It has a correction that has not been undone.'),
  revision: number,
  batchId: nullable(id).describe('The batch that holds it.'),
  conflict: boolean.describe('Another body was reported under the same reference.'),
  hasUnknownOutcome: boolean.describe('Some attempt may have been processed without our knowing.'),
  overdue: boolean.describe("Open for longer than its destination's response time."),
  bodyGone: nullable(bodyGone).describe('Set when it has no body to show or send.'),
  legalHold: nullable(legalHold).describe('Its own. Its destination may have one too.'),
}).meta({ id: 'DeadLetter', description: 'A list row. It holds nothing from the payload.' });
export type DeadLetter = z.infer<typeof deadLetter>;

export const deadLetterPage = object({
  ...page(deadLetter).shape,
  newestId: id.describe('The last item stored when this page was read; "0" in an empty store.'),
  unsearched: z
    .enum(UNSEARCHED)
    .array()
    .describe('When words or fields match nothing: why they may have missed something.'),
}).meta({ id: 'DeadLetterPage' });
export type DeadLetterPage = z.infer<typeof deadLetterPage>;

export const deadLetterSummary = object({
  total: count,
  capped: boolean.describe('True when counting stopped early: there are at least this many.'),
  facets: each(
    ['state', 'category', 'destination', 'owner'],
    object({ value: string, count }).array(),
  ),
}).meta({ id: 'DeadLetterSummary' });
export type DeadLetterSummary = z.infer<typeof deadLetterSummary>;
export type Facet = keyof DeadLetterSummary['facets'];

export const attemptView = object({
  origin: z.enum(ATTEMPT_ORIGINS),
  category: nullable(category).describe('Null when it succeeded.'),
  status: nullable(number),
  message: nullable(string),
  durationMs: nullable(number),
  count: count.describe('A report can stand for many tries, the first of them at `firstAt`.'),
  firstAt: nullable(instant),
  revision: number,
  batchId: nullable(id),
  via: object({
    kind: z.enum(['collector', 'file']),
    collector: nullable(string).describe('Its slug. Null for a file, or when it is not known.'),
    queue: nullable(string).describe('What the collector read, where that is known.'),
  })
    .nullable()
    .describe('How a `reported` failure came in, unless its sender reported it.'),
}).meta({ id: 'AttemptView' });
export type AttemptView = z.infer<typeof attemptView>;

export const deliveryState = z
  .enum(['blocked', 'ready', 'sending', 'retrying', 'unconfirmed'])
  .meta({
    id: 'DeliveryState',
    description:
      '`blocked` waits for an earlier event with its ordering key; `ready` has not been tried yet.',
  });
export type DeliveryState = z.infer<typeof deliveryState>;

export const reportStatus = z
  .enum(['created', 'duplicate', 'reopened', 'conflict'])
  .meta({ id: 'ReportStatus' });
export type ReportStatus = z.infer<typeof reportStatus>;

export const payloadAccess = object({
  access: z
    .enum(['shown', 'masked', 'denied'])
    .describe(
      '`masked`: some values are hidden until a reveal. `denied`: this role reads no payloads.',
    ),
  revealedUntil: nullable(instant),
}).meta({ id: 'PayloadAccess' });

export const revealed = object({ revealedUntil: instant });

export const reportResult = object({ id, status: reportStatus }).meta({ id: 'ReportResult' });
export type ReportResult = z.infer<typeof reportResult>;

const storedEvent = object({
  source: string,
  id: string,
  status: z.enum(['created', 'duplicate']),
}).meta({ id: 'StoredEvent' });
export type StoredEvent = z.infer<typeof storedEvent>;

export const storedEvents = object({ items: array(storedEvent) });
export const addressCheck = object({ challenge: optional(string) });
/** `check` answers a sender that only tests the address. */
export type Receipt = z.infer<typeof storedEvents> | { check: z.infer<typeof addressCheck> };

const VIEWABLE = 'At the destinations that the reader may view.';

const eventDelivery = object({
  destination: string,
  owner: string,
  sensitivity,
  state: z.enum(EVENT_STATES),
  turn: z
    .enum(['nixie', 'receiver', 'operator'])
    .nullable()
    .describe('Who must act next; null when nothing is left to do.'),
  attemptCount: count,
  nextAttemptAt: nullable(instant).describe(
    'The earliest that a retry goes, with any `Retry-After` taken into account.',
  ),
  holdUntil: nullable(instant).describe('These two are set while they keep the event waiting.'),
  pausedAt: nullable(instant),
  confirmBy: nullable(string),
  endedAt: nullable(instant).describe('When automatic delivery ended.'),
  deadLetter: object({ id, state: z.enum(STATES), stopReason: z.enum(STOP_REASONS) }).nullable(),
}).meta({ id: 'EventDelivery' });
export type EventDelivery = z.infer<typeof eventDelivery>;

export const receivedEvent = object({
  key: id.describe("Nixie's own number for it. `source` and `id` are the sender's."),
  endpoint: string,
  source: string,
  id: string,
  type: nullable(string),
  time: nullable(string),
  orderingKey: nullable(string),
  receivedAt: instant,
  sizeBytes: number,
  duplicateCount: count,
  bodyGone: nullable(bodyGone).describe('Set once no destination keeps its body.'),
  deliveries: array(eventDelivery).describe(VIEWABLE),
}).meta({ id: 'ReceivedEvent', description: 'A list row. It holds nothing from the payload.' });
export type ReceivedEvent = z.infer<typeof receivedEvent>;

const eventRequest = object({
  receivedAt: instant,
  sizeBytes: number,
  duplicate: boolean,
  bodyDiffers: boolean.describe(
    'A duplicate whose body was not the stored one. Its own body is not kept.',
  ),
  retryHeaders: z.tuple([string, string]).array(),
}).meta({ id: 'EventRequest' });
export type EventRequest = z.infer<typeof eventRequest>;

const eventDeliveryDetail = object({
  ...eventDelivery.shape,
  attempts: attemptView.extend({ at: instant }).array().describe('Oldest first.'),
  attemptsCut: boolean,
  can: can(['sendNow', 'redeliver']),
}).meta({ id: 'EventDeliveryDetail' });
export type EventDeliveryDetail = z.infer<typeof eventDeliveryDetail>;

export const eventDetail = object({
  ...receivedEvent.shape,
  payload: payloadAccess,
  headers: nullable(array(header)).describe('Null when the payload is denied.'),
  requests: array(eventRequest).describe('Oldest first.'),
  deliveries: array(eventDeliveryDetail).describe(VIEWABLE),
  can: can(['reveal', 'erase']),
}).meta({ id: 'EventDetail' });
export type EventDetail = z.infer<typeof eventDetail>;
