import type { BrokerKind, BrokerOption } from '@/domain/brokers/kind';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { DEFAULT_MAX_WAITING, DEFAULT_TOLERANCE_MS } from '@/domain/setup/endpoint';
import { PROTECTION } from './destinations';
import { DISPLAY_NAME, listCodes, SLUG, type FieldTexts } from './texts';

/** A paragraph for each name, in the words of the collector's form. */
function listByKind(
  pick: (kind: BrokerKind) => Record<string, Omit<BrokerOption, 'schema'>>,
): string {
  const kindsByText = new Map<string, string[]>();
  for (const [kind, described] of Object.entries(BROKER_KINDS)) {
    for (const [name, { label, hint, whenTicked }] of Object.entries(pick(described))) {
      const text = [
        `\`${name}\`: ${label}.`,
        hint,
        whenTicked && `To choose this, give \`${whenTicked}\`.`,
      ]
        .filter(Boolean)
        .join(' ');
      kindsByText.set(text, [...(kindsByText.get(text) ?? []), kind]);
    }
  }
  const lines = [...kindsByText].map(([text, kinds]) => `\n\n${text} For ${listCodes(kinds)}.`);
  return lines.sort().join('');
}

const MERGED = 'A change is merged by name, and null removes one.';
const EXAMPLE_URLS = Object.values(BROKER_KINDS).map(({ url }) => url.example ?? '');

export const COLLECTOR: FieldTexts = {
  ...PROTECTION,
  slug: `${SLUG} It is the \`source\` of events that do not name their own.`,
  kind: 'The broker or database. It cannot be changed.',
  url: `Its address, such as ${listCodes([...new Set(EXAMPLE_URLS)])}. A user name and password in it are moved to \`credentials\`.`,
  queue: 'The one dead letter queue, topic, subscription or table to read.',
  queues:
    'In place of `queue`, several queues to read by name. For RabbitMQ, SQS, Kafka and BullMQ.',
  pattern:
    'In place of `queue`, reads every dead letter queue that matches, now and later. `*` stands for any text, as in `*.dlq`.',
  exceptQueues: 'Queues that `pattern` leaves alone.',
  team: 'The team that owns the destinations that the collector makes.',
  name: DISPLAY_NAME,
  options: `The settings of its kind. ${MERGED}${listByKind(({ options }) => options)}`,
  credentials: `They are stored encrypted and never returned. ${MERGED}${listByKind(({ credentials }) => credentials)}`,
  mapping: `Where messages have their fields, if no known framework wrote them. Each value is a header’s name, or a JSON Pointer into the body. ${MERGED}`,
  'mapping.error': 'Where the error message is.',
  'mapping.errorType': 'Where the error’s type or class is.',
  'mapping.stack': 'Where the stack trace is.',
  'mapping.origin': 'Where the name of the queue that it failed in is.',
  'mapping.id': 'Where the event’s id is.',
  'mapping.type': 'Where the event’s type is.',
  'mapping.time': 'Where the event’s time is. A time with no zone is read as UTC.',
  'mapping.attempts': 'Where the number of attempts is.',
  'mapping.failedAt': 'Where the time of the last failure is.',
  paused: 'With true, the collector does not read until it is resumed. The default is false.',
  keepSecrets: 'Lets the stored credentials follow `url` to another scheme, host or port.',
};

export const COLLECTORS: FieldTexts = {
  ...COLLECTOR,
  'listCollectors team': 'Only the collectors of this team.',
  'listCollectorStatuses team': 'Only the collectors of this team.',
};

const HEADER = 'The name of a header, such as `X-Event-Id`. Give this or `pointer`.';

export const ENDPOINT: FieldTexts = {
  slug: `${SLUG} Senders post to \`/in/{slug}\`.`,
  scheme:
    'How the sender proves itself and identifies its events. `standard` is Standard Webhooks or Svix. It cannot be changed.',
  secrets:
    'The sender’s secrets, of which any may match. They are stored encrypted and never returned. A change replaces them all.',
  destinations:
    'The slugs of the destinations that each event is delivered to. A change applies only to later events.',
  name: DISPLAY_NAME,
  idFrom:
    'For `bearer`, where the event’s id is. By default it is the header `webhook-id` or `Idempotency-Key`, or else `/id`.',
  'idFrom.header': HEADER,
  'idFrom.pointer': 'A JSON Pointer into the body, such as `/data/id`.',
  typeFrom:
    'For `bearer`, where the event’s type is. By default it is `/type`, or else `/event_type`.',
  'typeFrom.header': HEADER,
  'typeFrom.pointer': 'A JSON Pointer into the body, such as `/data/type`.',
  toleranceMs: `For \`standard\`, \`stripe\` and \`slack\`, how far the signed time may be from Nixie’s clock. The default is ${DEFAULT_TOLERANCE_MS / 60_000} minutes.`,
  maxWaiting: `Requests get a 503 while one of the destinations has this many unfinished live deliveries. The default is ${DEFAULT_MAX_WAITING.toLocaleString('en')}.`,
  disabled:
    'With true, requests get a 404 and are not stored. To stop sending and lose nothing, pause the destination instead. The default is false.',
};

export const ENDPOINTS: FieldTexts = {
  ...ENDPOINT,
  secret: 'The new secret. It is stored encrypted and never returned.',
};
