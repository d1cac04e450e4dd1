import { array, nullable, object, z } from 'zod';
import { BATCH_ACTIONS, BATCH_STATUSES } from '../batches/batch';
import { CATEGORIES } from '../causes/category';
import { requiredText } from '../common/input';
import { MAX_SEARCH_LENGTH } from '../common/limits';
import { boolean, count, id, string } from '../common/reply-parts';
import { deadLetter, receivedEvent } from '../events/replies';

export const searchSchema = z.strictObject({
  text: requiredText(MAX_SEARCH_LENGTH).describe(
    'An event id, a value from a payload, a number such as `#12`, words from a cause or a reason, a name, or a filter.',
  ),
});

const foundGroup = object({
  id,
  title: string,
  category: z.enum(CATEGORIES),
  destination: string,
  openCount: count,
}).meta({ id: 'FoundGroup' });
export type FoundGroup = z.infer<typeof foundGroup>;

const foundBatch = object({
  id,
  action: z.enum(BATCH_ACTIONS),
  status: z.enum(BATCH_STATUSES),
  destination: string,
  reason: nullable(string).describe('Null until it is submitted.'),
}).meta({ id: 'FoundBatch' });
export type FoundBatch = z.infer<typeof foundBatch>;

export const searchResults = object({
  withEventId: array(deadLetter).describe('Dead letters whose event has exactly this id.'),
  events: array(receivedEvent).describe('Received events that have exactly this id.'),
  matching: array(deadLetter).describe(
    'The latest of the other dead letters that match `q`. Hidden values are not searched.',
  ),
  q: nullable(string).describe('The text as a filter for `GET /dead-letters`.'),
  numbered: object({
    isSure: boolean.describe('It was written as `#12` or `batch 12`, and not as digits alone.'),
    deadLetter: nullable(deadLetter),
    group: nullable(foundGroup),
    batch: nullable(foundBatch),
  }).describe('What has this as its own id in Nixie.'),
  groups: array(foundGroup).describe('By title, and the groups of the dead letters above.'),
  batches: array(foundBatch).describe('By reason, among the latest 10,000.'),
  destinations: object({ slug: string, team: string }).array(),
  rules: object({ slug: string, destination: string }).array(),
}).meta({ id: 'SearchResults' });
export type SearchResults = z.infer<typeof searchResults>;
