import { array, nullable, object, z } from 'zod';
import { can, person } from '../access/replies';
import { batch } from '../batches/replies';
import { category, causeExplanation, variation } from '../causes/replies';
import { boolean, count, id, instant, keyOf, number, string } from '../common/reply-parts';
import { rulePromise } from '../rules/replies';
import { WAKE_TEXT } from './arrivals';
import { GROUP_SPLITS } from './group';

const groupCounts = object({
  groupCount: count,
  openCount: count,
  destinationCount: count.describe('Those with an open item.'),
  arrivingCount: count.describe('The groups that are still arriving.'),
  inHandCount: count.describe('Those of them that rules have in hand.'),
}).meta({ id: 'GroupCounts' });
export type GroupCounts = z.infer<typeof groupCounts>;

export const group = object({
  id,
  title: string,
  category,
  destination: string,
  owner: string.describe('The first of `owners`.'),
  owners: array(string).describe('The teams that own the items that match `q`.'),
  part: object({ by: z.enum(GROUP_SPLITS), value: nullable(string) })
    .nullable()
    .describe(
      'With `splitBy`, the part of the group that is counted. A null value is "no event type".',
    ),
  openCount: count.describe('Counts are of the items that match `q`.'),
  heldCount: count.describe('Held or unconfirmed.'),
  overdueCount: count,
  totalCount: count,
  firstFailureAt: instant,
  lastFailureAt: instant,
  lastArrivalAt: nullable(instant).describe(
    "The reported time of the latest failure that was not a replay's.",
  ),
  arriving: boolean.describe(
    'Whether Nixie stored such a failure for one of `owners` in the last five minutes.',
  ),
  inHand: boolean.describe(
    'It is arriving, and rules will see to all of its unfinished items without asking.',
  ),
  beganAt: instant.describe(
    'The start of its latest incident: its first failure since it was empty, or quiet.',
  ),
  trend: array(number).describe(
    'Items by the time of their first attempt: `TREND_BUCKETS` spans, the last of which ends now.',
  ),
  assignee: nullable(person),
  runbookUrl: nullable(string),
  ticketUrl: nullable(string),
  snoozedUntil: nullable(instant).describe('Null unless it is snoozed now.'),
  wokeBecause: keyOf(WAKE_TEXT)
    .nullable()
    .describe('Set when its snooze ended early in this incident.'),
  cameBackAt: nullable(instant).describe(
    'When a failure joined it after every item had been dealt with; null once they are again.',
  ),
  replays: batch
    .pick({ id: true, status: true, total: true, counts: true })
    .array()
    .describe(
      'The unfinished replays that hold some of its items. Their counts are of the whole batch.',
    ),
  repairedAt: nullable(instant).describe(
    "When its destination's credential or address changed, if that was the fault and it has not failed since.",
  ),
  replayRefusal: nullable(string).describe('Why its destination can take no replay, if it cannot.'),
  rule: nullable(rulePromise).describe('The rule that will take the most of its open items.'),
}).meta({ id: 'Group' });
export type Group = z.infer<typeof group>;

export const groupSummary = object({
  ...groupCounts.shape,
  snoozed: groupCounts.describe('The part of the counts that is in snoozed groups.'),
  categories: object({ value: category, count })
    .array()
    .describe('Open items, the commonest category first.'),
  largest: nullable(group).describe(
    'The group with the most open items, of those that are not snoozed.',
  ),
  pausedReplayIds: array(id),
  failingDestinations: object({ slug: string, since: instant })
    .array()
    .describe("Those of the reader's teams whose live deliveries keep failing, whatever `q` is."),
}).meta({
  id: 'GroupSummary',
  description:
    'Of every group with an unfinished item that matches `q` and that the reader may view.',
});
export type GroupSummary = z.infer<typeof groupSummary>;

const note = object({
  id,
  author: nullable(person).describe('Null when Nixie wrote it.'),
  text: string,
  createdAt: instant,
}).meta({ id: 'Note' });

const spread = object({
  values: object({ value: nullable(string), count })
    .array()
    .describe('The commonest values. Null stands for items that have none.'),
  others: number.describe('Items with any other value.'),
}).meta({ id: 'Spread' });
export type Spread = z.infer<typeof spread>;

export const groupDetail = object({
  ...group.shape,
  spread: object({ type: spread, status: spread, capped: boolean }).describe(
    'Of its unfinished items, or of all when none is. `capped`: only the latest were counted.',
  ),
  fingerprint: causeExplanation
    .extend({ deadLetterId: id, message: nullable(string) })
    .nullable()
    .describe('From its latest item; null when it has none.'),
  lastSuccessAt: nullable(instant).describe("Nixie's latest successful send to the destination."),
  notes: array(note).describe('Oldest first.'),
  notesCut: boolean.describe('True when there are too many, and the oldest are left out.'),
  readCategory: nullable(category).describe(
    'The one that Nixie read, where a person has chosen another.',
  ),
  mergedIds: array(id).describe('The groups that were merged into it.'),
  splitFromId: nullable(id).describe('The group that it is a part of.'),
  parts: group
    .pick({ id: true, title: true, openCount: true })
    .array()
    .describe('Those split from it.'),
  regrouping: boolean.describe(
    'True while its items are still following a merge, a split or a new category.',
  ),
  can: can(['change', 'snooze', 'regroup']),
}).meta({
  id: 'GroupDetail',
  description: 'Its counts are of the items that the reader may view.',
});
export type GroupDetail = z.infer<typeof groupDetail>;

const commonField = object({
  field: string.describe('As a query names it.'),
  value: nullable(string).describe('Null where the items lack the field.'),
  share: number.describe('Of the sampled items, from 0 to 1.'),
  shareElsewhere: number,
  q: string.describe('The query term that finds such items.'),
}).meta({ id: 'CommonField' });
export type CommonField = z.infer<typeof commonField>;

export const groupSample = object({
  size: count.describe('How many of its latest items were read.'),
  variation: array(variation),
  common: object({
    size: count.describe('Those whose payloads the reader may read.'),
    othersSize: count.describe(
      'The items of other groups at the destination that they were compared with.',
    ),
    findings: array(commonField).describe('The strongest first. Empty when nothing stands out.'),
    fields: object({ field: string, distinct: count })
      .array()
      .describe('Those that it could be split by.'),
  })
    .nullable()
    .describe('Null when the reader may read none of the payloads.'),
}).meta({ id: 'GroupSample' });
export type GroupSample = z.infer<typeof groupSample>;
