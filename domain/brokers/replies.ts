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
  queues: array(string).describe('In place of `queue`: those that it reads by name.'),
  pattern: nullable(string).describe(
    'It also reads the queues that match. `*` stands for any text.',
  ),
  exceptQueues: array(string).describe('Those that the pattern leaves alone.'),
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

const queueStatus = object({
  name: string,
  health: z.enum([...collectorHealth.options, 'passed_over']),
  backlog: nullable(number),
  collectedCount: count,
  lastContactAt: nullable(instant).describe('It may lag by 10 seconds.'),
  lastMessageAt: nullable(instant),
  lastError: nullable(string).describe('Why the last try failed. Only admins are given it.'),
  unseen: nullable(unseen),
  passedOver: nullable(string).describe('Why the pattern does not read it.'),
}).meta({ id: 'QueueStatus' });
export type QueueStatus = z.infer<typeof queueStatus>;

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
  queueStatuses: array(queueStatus).describe('Empty for a collector of one `queue`.'),
}).meta({ id: 'CollectorStatus', description: 'What anyone in its team may know of a collector.' });
export type CollectorStatus = z.infer<typeof collectorStatus>;

export const collector = object({
  ...collectorStatus.shape,
  ...collectorSettings.shape,
  removes: boolean.describe('Whether collecting removes messages from the source.'),
  givenBackCount: count.describe(
    'The messages that were given back to its queues, and that it leaves there.',
  ),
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
  notice: nullable(string).describe(
    'Why collecting would not see everything, or that the queue looks like a work queue.',
  ),
  message: nullable(string).describe('Why it failed. Null when it succeeded.'),
  checks: object({
    need: z.enum(['read', 'remove', 'replay']),
    result: z.enum(['passed', 'failed', 'unknown']),
    text: string,
  })
    .array()
    .describe('What was tried once it had connected. One that failed fails the test.'),
}).meta({ id: 'CollectorTest' });
export type CollectorTest = z.infer<typeof collectorTest>;

const discoveredQueue = object({
  name: string,
  depth: nullable(number).describe('How many messages collecting would take in.'),
  role: z.enum(['dead_letters', 'in_use', 'unknown']),
  note: nullable(string).describe('What speaks for that role.'),
  sources: array(string).describe('The queues whose dead letters the broker sends there.'),
  otherCollector: nullable(object({ slug: nullable(string) })).describe(
    'The one that reads it. Its slug is only for its own admins.',
  ),
  alreadyRead: boolean.describe('The collector that was asked has it among its many queues.'),
  wouldRead: boolean.describe('It is in `queues`, or the pattern would take it.'),
  passedOver: nullable(string).describe('Why the pattern would not, though it matches.'),
}).meta({ id: 'DiscoveredQueue' });
export type DiscoveredQueue = z.infer<typeof discoveredQueue>;

export const discovery = object({
  ok: boolean,
  message: nullable(string).describe('Why it failed. Null when it succeeded.'),
  queues: array(discoveredQueue),
  total: count.describe('More than are listed where there are over 1,000. A pattern narrows them.'),
}).meta({ id: 'Discovery' });
export type Discovery = z.infer<typeof discovery>;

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
        'The queues that a message sent that way would reach, or the sources of a dead letter queue. Null when that is not known.',
      ),
      problem: nullable(string).describe('Why asking the broker failed.'),
    }),
  ).describe(
    'Null unless a collector made this destination for messages that name no queue, but this.',
  ),
}).meta({ id: 'DestinationRoute' });
export type DestinationRoute = z.infer<typeof destinationRoute>;
