import { MAX_SECRET_HEADERS } from '@/domain/setup/destination-input';
import { DISPLAY_NAME, SLUG, type FieldTexts } from './texts';

const EVENT_TYPE = 'An event type. If it ends in `*`, every type that starts so.';

/** A collector gives these to the destinations that it makes. */
export const PROTECTION: FieldTexts = {
  sensitivity: 'Decides what is hidden, and who must approve a batch. The default is `standard`.',
  maskPaths:
    'JSON Pointers to values that stay hidden until they are revealed. `*` stands for any key or index.',
  visiblePaths: 'JSON Pointers to the only values that are shown of a `financial` item.',
};

export const DESTINATION: FieldTexts = {
  ...PROTECTION,
  slug: `${SLUG} Reports name the destination by it.`,
  kind: '`http`, or its collector’s kind. The default follows from the address.',
  url: 'The `http` or `https` address to which events are posted. It cannot hold a user name or password, and redirects are not followed.',
  collector: 'With `queue`, in place of `url`: the collector whose connection reaches the broker.',
  queue: 'The queue or topic that events are sent to, at that collector’s broker.',
  team: 'The team that owns its dead letters. Changing it takes an admin of both teams.',
  name: DISPLAY_NAME,
  sensitivityRules: 'Each rule raises the sensitivity of some event types.',
  'sensitivityRules.type': EVENT_TYPE,
  'sensitivityRules.sensitivity': 'The sensitivity of those events.',
  maxRatePerSecond:
    'The cap on all batches, live deliveries and processes together. The default is 100, and null is no cap.',
  concurrency: 'The most requests that await a reply at once. The default is 16.',
  timeoutMs: 'The time for one attempt, from connecting to the reply. The default is 10 seconds.',
  retry:
    'How temporary failures are retried, in replays and live deliveries. A change is merged by name, and null returns a setting to its default.',
  'retry.maxAttempts':
    'The most attempts, including the first. The default is 50 for a live delivery and 3 for each replay.',
  'retry.maxElapsedMs': 'How long to keep retrying. The default is an hour.',
  'retry.baseDelayMs':
    'The longest wait after the first attempt. It doubles with each attempt, and the actual wait is a random part of it. The default is a second.',
  'retry.maxDelayMs': 'The longest wait between any two attempts. The default is a minute.',
  statusMap:
    'Gives statuses from 300 to 599 another meaning, as in `{"409": "already_processed"}`.',
  headers: `Up to ${MAX_SECRET_HEADERS} headers to add to each send. They are stored encrypted and never returned. A change is merged by name, and null removes one.`,
  signing:
    'Signs each attempt afresh. It is stored encrypted and never returned. By default nothing is signed.',
  'signing.scheme': 'Whose signature headers to send. `standard` is Standard Webhooks.',
  'signing.secret':
    'The secret that the receiver checks with. For `standard` it is base64, usually after `whsec_`.',
  idempotent:
    'Whether an attempt with an unknown outcome is repeated without asking. The default is true, or false for a `financial` destination.',
  completion:
    'What a success reply means. With `handoff`, the default, the receiver has stored the event and will say no more. With `response` it has processed it. With `callback` it will confirm later, and with `probe` Nixie asks `probeUrl`.',
  confirmWithinMs:
    'With `callback` or `probe`, how long to wait for a confirmation before the event becomes an open dead letter. The default is 15 minutes.',
  probeUrl:
    'The status address that `probe` needs. Put `{id}` or `{webhookId}` after the host, and `{source}` if you need it.',
  correctionKeepsWebhookId:
    'Whether the correction of a refused event keeps its `webhook-id`. The default is true.',
  approvalThreshold:
    'A `standard` batch with more items than this needs an owner’s approval. With null, the default, none does.',
  approvalsRequired: 'How many owners must approve a `financial` batch. The default is 1.',
  amount:
    'Where a body has its amount of money, so that a batch can show its total. The default is null.',
  'amount.path': 'A JSON Pointer to a number, or to a string that holds one.',
  'amount.currencyPath': 'A JSON Pointer to a three-letter currency code. Give this or `currency`.',
  ownerRules:
    'The first rule that fits a new dead letter gives it its owner. With none, the destination’s team owns it.',
  'ownerRules.type': EVENT_TYPE,
  'ownerRules.source': 'An event source. If it ends in `*`, every source that starts so.',
  'ownerRules.team': 'The team that owns those items. You must be an admin there too.',
  responseTimeMs: 'An item that is open for longer is overdue. With null, the default, none is.',
  retentionDays:
    'How long a body is kept after its item is closed or delivered. With null, the default, it is kept for ever.',
  bodyFormat:
    'The Protobuf or Avro schemas with which binary bodies are read, up to 512 KiB in all. Null removes them.',
  'bodyFormat.kind': 'The encoding of the bodies.',
  'bodyFormat.messages': 'Which message type each body is.',
  'bodyFormat.messages.name': 'The message’s full name, such as `shop.v1.Order`.',
  'bodyFormat.schemas': 'Which schema each body was written with.',
  schema: 'The contract: a JSON Schema that every event must fit. Null removes it.',
  schemas:
    'Contracts by event type, in place of `schema`, up to 256 KiB together with it. A change is merged by type: null removes one, and `true` exempts one.',
  keepSecrets:
    'Lets the stored `headers` and `signing` follow `url` to another scheme, host or port. Without it, such a change must give or remove every secret.',
};

export const DESTINATIONS: FieldTexts = {
  ...DESTINATION,
  'listDestinations team': 'Only the destinations of this team.',
  'countApprovers team': 'The team’s slug.',
  to: 'The destination that the reports were meant for. It must be at least as sensitive, and mask the same paths.',
  path: 'A JSON Pointer, in which `*` stands for any key or index.',
  as: 'Whether the path is meant for `maskPaths` or for `visiblePaths`.',
};

export const RETENTION: FieldTexts = { days: 'The retention time to try, in days.' };
