import { parseInstant } from '@/domain/common/instant';
import { MAX_EVENTS_PER_BATCH } from '@/domain/common/limits';
import { Problem } from '@/domain/common/problem';
import type { JsonCursor } from '@/domain/json/cursor';
import type { Header } from '@/domain/payloads/header';
import { tooLarge } from '@/domain/payloads/request-json';
import { listEventHeaders } from './headers';
import { bytesOf, readJson } from './read-json';
import {
  badEnvelope,
  hasContentType,
  readHeader,
  requireReference,
  toLabel,
  type ArrivedEvent,
  type Opened,
  type Webhook,
} from './webhook';

const ATTRIBUTES = ['specversion', 'id', 'source', 'type', 'time', 'partitionkey'] as const;
type Attribute = (typeof ATTRIBUTES)[number];
type Envelope = Omit<ArrivedEvent, 'headers' | 'body'>;

/** These speak of a whole batch. Copied to each event, its id would make them all look like one. */
const BATCH_HEADER = /^(content-(type|encoding)|ce-.*|webhook-id|svix-id|(x-)?idempotency-key)$/i;
const STRUCTURED_TYPE: Header = ['content-type', 'application/cloudevents+json; charset=utf-8'];

/** Only the required attributes can refuse an event. The others stay in its bytes, whatever they hold. */
function readAttributes(prefix: string, read: (name: Attribute) => string | undefined): Envelope {
  if (read('specversion') !== '1.0') throw badEnvelope(`${prefix}specversion`, 'Must be "1.0"');
  const type = toLabel(read('type'));
  if (type === null) throw badEnvelope(`${prefix}type`, 'Required');
  return {
    source: requireReference(`${prefix}source`, read('source')),
    id: requireReference(`${prefix}id`, read('id')),
    type,
    time: parseInstant(read('time') ?? ''),
    orderingKey: toLabel(read('partitionkey')),
  };
}

/** Undoes quoting, then percent-encoding, once. What is not UTF-8 becomes U+FFFD. */
function decodeAttribute(value: string): string {
  const unquoted = /^"(.*)"$/.exec(value)?.[1]?.replace(/\\(.)/g, '$1') ?? value;
  const bytes = unquoted.replace(/%([0-9a-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  return Buffer.from(bytes, 'latin1').toString();
}

function readBinary(webhook: Webhook): Envelope {
  return readAttributes('ce-', (name) => decodeAttribute(readHeader(webhook, `ce-${name}`) ?? ''));
}

function readStructured(event: JsonCursor | undefined, place?: string): Envelope {
  if (event?.kind !== 'object') throw badEnvelope(place ?? 'body', 'Must be a JSON object');
  const members = event.pick(...ATTRIBUTES);
  return readAttributes(place ? `${place}.` : '', (name) =>
    name === 'partitionkey' ? members[name]?.stringOrNumber : members[name]?.string,
  );
}

function readBatch(batch: JsonCursor | undefined, shared: Header[]): ArrivedEvent[] {
  if (batch?.kind !== 'array') throw badEnvelope('body', 'Must be a JSON array of events');
  const headers = [STRUCTURED_TYPE, ...shared.filter(([name]) => !BATCH_HEADER.test(name))];
  const events: ArrivedEvent[] = [];
  for (const [index, event] of batch.entries()) {
    if (events.length === MAX_EVENTS_PER_BATCH) {
      throw tooLarge('body', 'Over the limit of 1,000 events in a batch');
    }
    events.push({ ...readStructured(event, `[${index}]`), headers, body: bytesOf(event) });
  }
  return events;
}

/** CloudEvents 1.0 in binary, structured or batch mode. */
export function readCloudEvents(webhook: Opened): ArrivedEvent[] {
  const { body, payload } = webhook;
  const headers = listEventHeaders(webhook);
  if (hasContentType(webhook, 'application/cloudevents-batch+json')) {
    return readBatch(readJson(payload), headers);
  }
  if (hasContentType(webhook, 'application/cloudevents+json')) {
    return [{ ...readStructured(readJson(payload)), headers, body }];
  }
  if (hasContentType(webhook, 'application/cloudevents')) {
    throw new Problem('unsupported_media_type', 'Of the CloudEvents formats, only JSON is read.');
  }
  return [{ ...readBinary(webhook), headers, body }];
}
