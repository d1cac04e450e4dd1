import { array, nullable, object, union, z } from 'zod';
import { can } from '../access/replies';
import { discovery } from '../brokers/replies';
import { collectorSample } from '../brokers/sample';
import { boolean, count, id, instant, json, number, string } from '../common/reply-parts';
import { ALERT_KINDS } from '../triage/alert';
import { CHANNEL_KINDS, SMTP_SECURITIES } from './alert-channel';
import { SECTIONS } from './configuration';
import { ENDPOINT_SCHEMES } from './endpoint';

const fieldSource = union([object({ header: string }), object({ pointer: string })]);

const refusalCause = z
  .enum(['signature', 'timestamp', 'envelope', 'too_large', 'disabled', 'backlog', 'unavailable'])
  .meta({ id: 'RefusalCause' });
export type RefusalCause = z.infer<typeof refusalCause>;

export const endpoint = object({
  slug: string,
  name: string,
  scheme: z.enum(ENDPOINT_SCHEMES),
  url: string,
  destinations: array(string).describe('Those that the reader may view.'),
  idFrom: nullable(fieldSource),
  typeFrom: nullable(fieldSource),
  toleranceMs: number.describe('How far a signed time may be from ours, in either direction.'),
  maxWaiting: number.describe(
    'Requests are refused while one of its destinations has this many live deliveries.',
  ),
  disabled: boolean,
  archivedAt: nullable(instant),
  lastEventAt: nullable(instant),
  refusedLastDay: number.describe('Over the last 24 whole hours and this one.'),
  createdAt: instant,
  can: can(['configure']),
}).meta({ id: 'Endpoint' });
export type Endpoint = z.infer<typeof endpoint>;

export const endpointDetail = object({
  ...endpoint.shape,
  secrets: object({ id, addedAt: instant, lastUsedAt: nullable(instant) })
    .array()
    .describe('`lastUsedAt` is by the latest `SECRET_SAMPLE_EVENTS` events.'),
  refusals: object({ hour: instant, cause: refusalCause, count, lastAt: instant })
    .array()
    .describe('Newest first.'),
  can: can(['configure', 'archive', 'remove']),
}).meta({ id: 'EndpointDetail' });
export type EndpointDetail = z.infer<typeof endpointDetail>;

const emailSettings = object({
  host: string,
  port: number,
  security: z.enum(SMTP_SECURITIES),
  username: nullable(string),
  from: string,
  to: array(string),
}).meta({ id: 'EmailSettings' });
export type EmailSettings = z.infer<typeof emailSettings>;

const channelHealth = z
  .enum(['untried', 'working', 'failing', 'disabled'])
  .meta({ id: 'ChannelHealth' });
export type ChannelHealth = z.infer<typeof channelHealth>;

export const alertChannel = object({
  slug: string,
  kind: z.enum(CHANNEL_KINDS),
  team: nullable(string).describe('Null for all teams.'),
  alerts: z.enum(ALERT_KINDS).array(),
  disabled: boolean,
  address: string.describe(
    'What may be shown of it: the origin of its URL, a PagerDuty URL less its query, or a mail server.',
  ),
  email: nullable(emailSettings).describe(
    'Null but for email. It has a password when it has a username.',
  ),
  health: channelHealth,
  lastSuccessAt: nullable(instant),
  failingSince: nullable(string),
  error: nullable(string).describe('Why the latest send failed, while the channel is failing.'),
  waitingCount: count,
  openIncidentCount: count.describe('The incidents that it was told of and that have not ended.'),
  createdAt: instant,
}).meta({ id: 'AlertChannel' });
export type AlertChannel = z.infer<typeof alertChannel>;

export const channelTestResult = object({ ok: boolean, error: nullable(string) }).meta({
  id: 'ChannelTestResult',
});
export type ChannelTestResult = z.infer<typeof channelTestResult>;

export const traceLink = object({
  slug: string,
  name: string,
  url: string.describe(
    'A template, with `{traceId}`, `{spanId}`, `{traceparent}` or `{correlationId}`.',
  ),
  team: nullable(string).describe('Null for all teams.'),
}).meta({ id: 'TraceLink' });
export type TraceLink = z.infer<typeof traceLink>;

const configurationChange = object({
  section: z.enum(SECTIONS),
  slug: string,
  action: z.enum(['create', 'update']),
  fields: object({ name: string, from: json, to: json })
    .array()
    .describe('As the audit record has them. `from` is null in something new.'),
  secretsReplaced: array(string).describe('Secrets that get another value.'),
  consequences: array(string).describe('What else follows from it, such as a batch being voided.'),
  removal: string
    .optional()
    .describe('Set where a collector would begin to remove messages from a queue.'),
}).meta({ id: 'ConfigurationChange' });
export type ConfigurationChange = z.infer<typeof configurationChange>;

const unlisted = object({
  section: z.enum(SECTIONS),
  slug: string,
  names: array(string).describe('Such as `headers.x-tenant`.'),
}).meta({ id: 'Unlisted' });
export type Unlisted = z.infer<typeof unlisted>;

export const appliedConfiguration = object({
  applied: boolean.describe('False for a dry run.'),
  changes: array(configurationChange),
  unchanged: number,
  unlisted: array(unlisted).describe(
    'What an entry leaves out of a field that it gives and that is merged by name. It stays.',
  ),
  planHash: string,
  matches: object({ slug: string, ...discovery.shape })
    .array()
    .optional()
    .describe('Set in a dry run: what each new or changed pattern matches now.'),
  samples: object({ slug: string, ...collectorSample.shape })
    .array()
    .optional()
    .describe('Set in a dry run with `sample`.'),
}).meta({ id: 'AppliedConfiguration' });
export type AppliedConfiguration = z.infer<typeof appliedConfiguration>;

const demoService = object({
  slug: string.describe('Also the slug of the destination that points at it.'),
  name: string,
  fault: string.describe('What it does while it is broken.'),
  broken: boolean,
  accepted: number,
  refused: number,
}).meta({ id: 'DemoService' });
export type DemoService = z.infer<typeof demoService>;

const demoReceipt = object({
  seq: number,
  at: instant,
  service: string,
  webhookId: nullable(string),
  status: nullable(number).describe('Null when the connection was dropped in place of a reply.'),
}).meta({
  id: 'DemoReceipt',
  description: 'Holds nothing from a body, so that it can be shown to any role.',
});
export type DemoReceipt = z.infer<typeof demoReceipt>;

export const demoReceiver = object({
  url: string,
  services: array(demoService),
  latest: array(demoReceipt).describe('Newest first.'),
}).meta({ id: 'DemoReceiver', description: 'The reply of `GET /demo/receiver`.' });
export type DemoReceiver = z.infer<typeof demoReceiver>;
