import { array, nullable, object, record, z } from 'zod';
import { can } from '../access/replies';
import { boolean, count, each, id, instant, number, string } from '../common/reply-parts';
import { sensitivity } from '../destinations/replies';
import { MAPPED_FIELD_NAMES } from '../frameworks/mapping-fields';
import { routeSchema } from '../frameworks/route';
import { COLLECTOR_KINDS, DESTINATION_KINDS } from './registry';

export const destinationKind = z.enum(DESTINATION_KINDS).meta({ id: 'DestinationKind' });

const unseen = object({
  count: nullable(count).describe(
    'A lower bound or an estimate where the text says so. Null when there is none.',
  ),
  text: string,
}).meta({ id: 'Unseen', description: 'The failures that a collector knows of and does not have.' });
export type Unseen = z.infer<typeof unseen>;

/** What an admin sets, less the credentials. The last three are given to its destinations. */
const collectorSettings = object({
  url: string,
  queue: string.describe(
    'The dead letter queue, the queue with failed jobs, or the table. Empty where none is needed.',
  ),
  options: record(string, string),
  mapping: each(MAPPED_FIELD_NAMES, string)
    .partial()
    .describe(
      'Where each field is in a message: a JSON Pointer into its body, or else a header’s name.',
    ),
  name: string,
  team: string,
  sensitivity,
  maskPaths: array(string),
  visiblePaths: array(string),
});
export type CollectorSettings = z.infer<typeof collectorSettings>;

const collectorHealth = z
  .enum(['healthy', 'incomplete', 'starting', 'failing', 'silent', 'paused'])
  .meta({
    id: 'CollectorHealth',
    description:
      '`starting`: no contact yet. `failing`: the last try failed. `silent`: none for a minute. `incomplete`: it reads, and there are failures that it cannot see.',
  });
export type CollectorHealth = z.infer<typeof collectorHealth>;

export const collectorStatus = object({
  slug: string,
  name: string,
  kind: z.enum(COLLECTOR_KINDS),
  team: string,
  health: collectorHealth,
  lastContactAt: nullable(instant),
  backlog: nullable(number).describe(
    'How many wait to be collected, as of the last contact. Null when that is not known.',
  ),
  unseen: nullable(unseen),
  trouble: nullable(string).describe('Why it is failing or silent, with no address or name in it.'),
}).meta({ id: 'CollectorStatus', description: 'What anyone in its team may know of a collector.' });
export type CollectorStatus = z.infer<typeof collectorStatus>;

export const collector = object({
  ...collectorStatus.shape,
  ...collectorSettings.shape,
  removes: boolean.describe('Whether collecting removes messages from the source.'),
  credentialNames: array(string).describe(
    'The credentials that are set. Their values are never returned.',
  ),
  pausedAt: nullable(instant),
  lastMessageAt: nullable(instant),
  collectedCount: count,
  lastError: nullable(string).describe('Why the last try failed. Null once one has succeeded.'),
  lastErrorAt: nullable(instant),
  notice: nullable(string).describe(
    'Why some messages or rows are not collected, even once that is acknowledged.',
  ),
  destinations: array(string).describe('The destinations that it has stored dead letters for.'),
  rereading: boolean.describe('Its stored messages are being read again.'),
  createdAt: instant,
  can: can(['configure']),
}).meta({ id: 'Collector' });
export type Collector = z.infer<typeof collector>;

export const collectorTest = object({
  ok: boolean,
  durationMs: number,
  backlog: nullable(number).describe(
    'How many messages collecting would take in. Null when that is not known.',
  ),
  notice: nullable(string).describe('Why collecting would not see everything.'),
  message: nullable(string).describe('Why it failed. Null when it succeeded.'),
}).meta({ id: 'CollectorTest' });
export type CollectorTest = z.infer<typeof collectorTest>;

export const mappingPreview = object({
  items: array(
    object({
      deadLetterId: id,
      error: nullable(string).describe(
        'Its start. Like the next six, null where the broker’s word stands.',
      ),
      origin: nullable(string),
      id: nullable(string),
      type: nullable(string),
      time: nullable(instant),
      attempts: nullable(count),
      failedAt: nullable(instant),
      unread: array(z.enum(MAPPED_FIELD_NAMES)).describe(
        'The mapped fields for which it has no usable value.',
      ),
    }),
  ),
  sources: array(string).describe('The headers and pointers that these messages have.'),
}).meta({ id: 'MappingPreview' });
export type MappingPreview = z.infer<typeof mappingPreview>;

export const destinationRoute = object({
  route: nullable(
    routeSchema.extend({
      collector: string,
      receivers: nullable(array(string)).describe(
        'The queues that a message sent that way would reach. Null when that is not known.',
      ),
      problem: nullable(string).describe('Why asking the broker failed.'),
    }),
  ).describe(
    'Null unless a collector made this destination for messages that name no queue, but this.',
  ),
}).meta({ id: 'DestinationRoute' });
export type DestinationRoute = z.infer<typeof destinationRoute>;
