import { array, nullable, object, z } from 'zod';
import { CATEGORIES } from '../causes/category';
import { boolean, count, instant, number, string } from '../common/reply-parts';
import { MAPPED_FIELD_NAMES } from '../frameworks/mapping-fields';

const category = z.enum(CATEGORIES);

const sampledMessage = object({
  queue: string.describe('Where it was read.'),
  id: nullable(string).describe('Null where it has none, and would be given a random one.'),
  type: nullable(string),
  origin: nullable(string).describe('Where it died. Null where neither it nor a setting says.'),
  destination: string,
  attempts: nullable(count),
  failedAt: nullable(instant),
  body: nullable(string).describe('Its start, decoded and masked. Null where it is not text.'),
  sizeBytes: count,
  masked: boolean.describe('Whether any value in the body is hidden.'),
  unread: array(z.enum(MAPPED_FIELD_NAMES)).describe(
    'The mapped fields for which it has no usable value.',
  ),
}).meta({ id: 'SampledMessage' });
export type SampledMessage = z.infer<typeof sampledMessage>;

const sampledGroup = object({
  title: string,
  category,
  destination: string,
  isPlaceholder: boolean.describe(
    'Its destination has no address, so nothing can be replayed yet.',
  ),
  messages: array(sampledMessage),
}).meta({ id: 'SampledGroup' });
export type SampledGroup = z.infer<typeof sampledGroup>;

export const collectorSample = object({
  groups: array(sampledGroup).describe('The largest first.'),
  backlog: nullable(number).describe('How many wait in all of its queues, if each could be asked.'),
  notes: array(string).describe(
    'Why a queue was not sampled or looks like a work queue, or some messages are not shown.',
  ),
  sources: array(string).describe('The headers and pointers that a mapping could name.'),
}).meta({ id: 'CollectorSample' });
export type CollectorSample = z.infer<typeof collectorSample>;
