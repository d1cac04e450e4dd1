import { z } from 'zod';
import { decodeBase64 } from '../../common/base64';
import { requiredText } from '../../common/input';
import { encodeText } from '../../payloads/body';
import { readHeaderName, type DropReason, type Header } from '../../payloads/header';
import type { HeaderValue } from '../../payloads/header-value';
import { propertyHeader, sortBrokerHeaders } from '../headers';
import { QUEUE_COMPLETIONS, type BrokerKind, type SortedHeaders } from '../kind';
import { REMOVE_OPTION } from '../removal';
import { CA_CERTIFICATE, refuseUnusedCa } from '../tls';
import { findManagementApi, readVirtualHost } from './address';
import { findRoutingKey } from './deaths';
import { chooseNumberType } from './numbers';

const MAX_SHORT_BYTES = 255;
const MAX_COPY_KEYS = 100;

/** The key with which a replay is published. Without one, that is its queue's name. */
export const ROUTING_KEY_HEADER = propertyHeader('routingKey');
export const USER_HEADER = propertyHeader('userId');

/** The properties that a replay carries: text, or a whole number up to the one given. */
export const SENT_PROPERTIES: Record<string, 'text' | number> = {
  routingKey: 'text',
  contentType: 'text',
  contentEncoding: 'text',
  correlationId: 'text',
  replyTo: 'text',
  messageId: 'text',
  type: 'text',
  appId: 'text',
  priority: 255,
  timestamp: Number.MAX_SAFE_INTEGER,
};

const STALE_PROPERTIES: Record<string, DropReason> = { expiration: 'death', userId: 'hop_by_hop' };
/** The broker reads these. Sent again, they can route a copy elsewhere or have the message dropped. */
const DEATH = /^(x-death$|x-(first|last)-death-|x-(delivery|acquired)-count$)/;
/** Left by a bridge from HTTP. A correction would make it wrong. */
const HOP_BY_HOP = /^content-length$/i;
const ROUTING = /^(BCC|x-delay|x-stream-offset|x-received-from|x-shovelled(-timestamp)?)$/;

function isShort(text: string): boolean {
  return encodeText(text).length <= MAX_SHORT_BYTES;
}

function isPort(text: string): boolean {
  return /^[1-9]\d*$/.test(text) && Number(text) <= 65_535;
}

function fitsProperty(name: string, value: HeaderValue): boolean {
  const rule = Object.hasOwn(SENT_PROPERTIES, name) ? SENT_PROPERTIES[name] : undefined;
  if (rule === undefined || value === null) return false;
  if (rule === 'text') return typeof value === 'string' && isShort(value);
  const written = typeof value === 'string' ? value : value.value;
  return /^\d+$/.test(written) && Number(written) <= rule;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function fitsTable(value: HeaderValue): boolean {
  if (value === null || typeof value === 'string' || value.type === 'text') return true;
  if (value.type === 'number')
    return value.value === 'NaN' || (value.value !== '' && !Number.isNaN(Number(value.value)));
  if (value.type === 'boolean') return value.value === 'true' || value.value === 'false';
  return value.type === 'bytes' ? decodeBase64(value.value) !== null : isJson(value.value);
}

/** The further routing keys in a `CC` header, by which a dead letter exchange routes too. Null if it is no such list. */
export function readCopyKeys(value: HeaderValue | undefined): string[] | null {
  if (typeof value !== 'object' || value?.type !== 'json' || !isJson(value.value)) return null;
  return z.array(z.string()).max(MAX_COPY_KEYS).safeParse(JSON.parse(value.value)).data ?? null;
}

function findReason([stored, value]: Header, kept: readonly Header[]): DropReason | null {
  const { name, isProperty } = readHeaderName(stored);
  if (isProperty && Object.hasOwn(STALE_PROPERTIES, name)) return STALE_PROPERTIES[name] ?? null;
  if (!isProperty && DEATH.test(name)) return 'death';
  if (!isProperty && ROUTING.test(name)) return 'routing';
  if (stored === 'CC' && readCopyKeys(value) === null) return 'routing';
  if (!isProperty && HOP_BY_HOP.test(name)) return 'hop_by_hop';
  if (kept.some(([other]) => other === stored)) return 'repeated';
  const fits = isProperty ? fitsProperty(name, value) : isShort(name) && fitsTable(value);
  return fits ? null : 'unsupported';
}

function describeNumber(written: string, wireType: string | undefined): string | null {
  if (chooseNumberType(written, wireType) === wireType) return null;
  return Math.abs(Number(written)) > Number.MAX_SAFE_INTEGER
    ? 'Above 2^53 and stored without its type, so it may have been rounded'
    : 'Its value is kept, and it goes as a 64-bit number';
}

function findAlteration([name, value]: Header): string | null {
  if (value === null || typeof value === 'string' || readHeaderName(name).isProperty) return null;
  if (value.type === 'number') return describeNumber(value.value, value.wireType);
  const isTable = value.type === 'json';
  if (isTable && value.wireType === undefined) return 'Numbers inside it may change their width';
  const hasRawText = isTable ? value.value.includes('"!":"longstr"') : value.wireType === 'longstr';
  return hasRawText ? 'Text that is not UTF-8 goes as a byte array, with the same bytes' : null;
}

/** Where no key is stored, the record of the message's deaths may still tell it. */
export function sortRabbitmqHeaders(headers: readonly Header[], queue: string): SortedHeaders {
  const hasKey = headers.some(([name]) => name === ROUTING_KEY_HEADER);
  const key = hasKey ? null : findRoutingKey(headers, queue);
  const all: readonly Header[] = key === null ? headers : [[ROUTING_KEY_HEADER, key], ...headers];
  return sortBrokerHeaders(all, findReason, findAlteration);
}

/** A message goes back with its record of deaths, its expiry and whatever routed it. */
function findReturnReason(header: Header, kept: readonly Header[]): DropReason | null {
  const [stored, value] = header;
  const { name, isProperty } = readHeaderName(stored);
  if (stored === 'CC' || stored === 'BCC') return findReason(header, kept);
  if (kept.some(([other]) => other === stored)) return 'repeated';
  if (!isProperty) return isShort(name) && fitsTable(value) ? null : 'unsupported';
  const isStale = Object.hasOwn(STALE_PROPERTIES, name) && typeof value === 'string';
  return isStale || fitsProperty(name, value) ? null : 'unsupported';
}

function findReturnAlteration(header: Header): string | null {
  if (header[0] === USER_HEADER)
    return 'RabbitMQ takes it only if it names the collector’s own user';
  return header[0] === 'x-death' ? null : findAlteration(header);
}

export function sortReturnedRabbitmqHeaders(headers: readonly Header[]): SortedHeaders {
  return sortBrokerHeaders(headers, findReturnReason, findReturnAlteration, { keepsFailure: true });
}

export const RABBITMQ: BrokerKind = {
  label: 'RabbitMQ',
  summary: 'A dead letter queue. Replays go to the queue that each message died in.',
  removes: true,
  collecting:
    'Collecting removes messages from this queue, each one only after Nixie has stored it. Anything else that reads the queue will no longer see them.',
  keeping: {
    text: 'Collecting removes nothing. Nixie reads through the queue, stores each message once, and puts them all back in their order. A replay sends a copy, and leaves the message here too. This needs a classic queue.',
    instead:
      'Declare a second queue, bind it to the dead letter exchange with the same routing key, and collect from that. It gets a copy of each new dead letter, and the first queue stays as it is.',
  },
  giveBack: {
    text: 'RabbitMQ gets it as a persistent message, with x-death and with the routing key that its consumer saw, or else the queue’s name. The collector leaves it there. It stops reading a quorum queue until that is empty. The batch pauses where the queue would drop a message, but sees a policy’s limit beforehand only with the collector’s management port.',
    sortHeaders: sortReturnedRabbitmqHeaders,
    // The key depends on how the message came, and a broker may be set to write the rest on all that it takes.
    unstable: /^(:routingKey|:timestamp|timestamp_in_ms|x-routed-by)$/,
  },
  ports: { 'amqp:': 5672, 'amqps:': 5671 },
  urlParameters: [],
  url: {
    label: 'Broker URL',
    hint: 'The path is the virtual host.',
    example: 'amqp://rabbit.example.com:5672/shop',
  },
  queue: { label: 'Dead letter queue', example: 'orders.dlq' },
  options: {
    originQueue: {
      label: 'Origin queue',
      hint: 'Where to replay messages that do not say which queue they died in. Those already stored move there too.',
      example: 'orders',
      schema: requiredText(MAX_SHORT_BYTES).refine(isShort, 'Must be at most 255 bytes'),
    },
    managementPort: {
      label: 'Management port',
      hint: 'Of the management API on the same host, if it is not 15672, or 15671 with TLS. Once it is given, Nixie also lists the queues behind an exchange that a message names, and sees a policy’s limits before it gives back.',
      schema: requiredText(5).refine(isPort, 'Must be a port, from 1 to 65535'),
    },
    caCertificate: CA_CERTIFICATE,
    remove: REMOVE_OPTION,
  },
  credentials: { username: { label: 'User name' }, password: { label: 'Password' } },
  refuse: (address) =>
    address.queue === ''
      ? { field: 'queue', message: 'Required' }
      : refuseUnusedCa(address, 'amqps:'),
  locate: (address) => ({ space: readVirtualHost(address), queue: address.queue }),
  discovery: {
    noun: 'queue',
    hint: 'Nixie asks the management API, so the user needs the management tag.',
    examplePattern: '*.dlq',
    longestRestMs: 4000,
    findApi: findManagementApi,
  },
  replay: {
    text: 'A replay publishes the message to this queue alone, with its routing key, and counts once the broker confirms it.',
    completions: QUEUE_COMPLETIONS,
    sortHeaders: sortRabbitmqHeaders,
  },
};
