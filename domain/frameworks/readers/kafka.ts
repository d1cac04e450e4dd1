import { decodeBase64 } from '../../common/base64';
import type { HeaderValue } from '../../payloads/header-value';
import { printError, toCount, toTime, type Reading } from '../reading';
import type { MessageView } from '../view';

/** The names under which a writer of dead letters keeps each fact, after its prefix. */
interface Writer {
  prefix: string;
  topic: string;
  partition: string;
  type?: string;
  message?: string;
  stack?: string;
  causeType?: string;
  causeMessage?: string;
  time?: string;
}

const SPRING = {
  topic: 'original-topic',
  partition: 'original-partition',
  type: 'exception-fqcn',
  message: 'exception-message',
  stack: 'exception-stacktrace',
  causeType: 'exception-cause-fqcn',
  time: 'original-timestamp',
};

const WRITERS: Writer[] = [
  { prefix: 'kafka_dlt-', ...SPRING },
  // Spring's retry topics
  { prefix: 'kafka_', ...SPRING },
  {
    prefix: '__connect.errors.',
    topic: 'topic',
    partition: 'partition',
    type: 'exception.class.name',
    message: 'exception.message',
    stack: 'exception.stacktrace',
  },
  {
    prefix: '__streams.errors.',
    topic: 'topic',
    partition: 'partition',
    type: 'exception',
    message: 'message',
    stack: 'stacktrace',
  },
  // SmallRye
  {
    prefix: 'dead-letter-',
    topic: 'topic',
    partition: 'partition',
    type: 'exception-class-name',
    message: 'reason',
    causeType: 'cause-class-name',
    causeMessage: 'cause',
  },
];

/** Spring writes numbers in big-endian bytes, which some tools print as characters and others as digits. */
function readNumber({ headers }: MessageView, name: string, which: 0 | -1): string | undefined {
  const value = headers.filter(([other]) => other === name).at(which)?.[1];
  const text = typeof value === 'string' ? value : (value?.value ?? '');
  const isBytes = typeof value === 'object' && value?.type === 'bytes';
  if (!isBytes && /^\d+$/.test(text)) return text;
  if (text === '' || text.length > 12) return undefined;
  const bytes = isBytes
    ? [...(decodeBase64(text) ?? [])]
    : [...text].map((one) => one.charCodeAt(0));
  const isWhole = bytes.every((byte) => byte < 256);
  return isWhole ? String(bytes.reduce((sum, byte) => sum * 256 + byte, 0)) : undefined;
}

/** Spring gives a cause's message only after its own: `Listener failed; no stock`. */
function findCauseMessage(said: string | undefined): string | undefined {
  if (!said?.startsWith('Listener ')) return said;
  const at = said.indexOf('; ');
  return at === -1 ? undefined : said.slice(at + 2).replace(/^nested exception is /, '');
}

function readWriter(message: MessageView, writer: Writer): Reading | undefined {
  // Each hop may append its own headers. The first origin is the real one, and the last error the latest.
  const header = (name: string | undefined): string | undefined =>
    name && message.allHeaders(writer.prefix + name).at(-1);
  const topic = message.header(writer.prefix + writer.topic);
  const [stack, causeType] = [header(writer.stack), header(writer.causeType)];
  const own = printError(header(writer.type), header(writer.message), stack);
  const causeMessage =
    header(writer.causeMessage) ?? (causeType && findCauseMessage(header(writer.message)));
  const cause = !stack && printError(causeType, causeMessage);
  if (!topic && !own) return undefined;
  return {
    error: own && cause ? `${own}\nCaused by: ${cause}` : own,
    origin: topic ? { route: { kind: 'topic', name: topic } } : undefined,
    type: message.header('__TypeId__'),
    time: toTime(writer.time && readNumber(message, writer.prefix + writer.time, 0)),
    attempts: toCount(readNumber(message, 'retry_topic-attempts', -1)),
  };
}

const KARAFKA_PREFIXES = ['source_', 'original_'];
const KARAFKA_NAME = /^(topic|partition|offset|consumer_group|key|attempts|trace_id)$/;

/** Where a record was when it first failed. */
export interface KafkaOrigin {
  /** Of the headers that say so. */
  prefix: string;
  topic: string;
  partition?: string;
  /** Set where the dead record has another key than it had there. */
  key?: HeaderValue;
}

/** Karafka records where a message was, and no error. Before 2.5 it moved the key too, and wrote none as empty. */
function findKarafkaOrigin(message: MessageView): KafkaOrigin | undefined {
  const prefix = KARAFKA_PREFIXES.find((one) => message.header(`${one}offset`));
  const topic = prefix && message.header(`${prefix}topic`);
  if (!prefix || !topic) return undefined;
  const moved = message.headers.find(([name]) => name === 'original_key');
  const partition = readNumber(message, `${prefix}partition`, 0);
  return { prefix, topic, partition, key: moved && (moved[1] || null) };
}

export function findKafkaOrigin(message: MessageView): KafkaOrigin | undefined {
  for (const { prefix, ...names } of WRITERS) {
    const topic = message.header(prefix + names.topic);
    if (topic)
      return { prefix, topic, partition: readNumber(message, prefix + names.partition, 0) };
  }
  return findKarafkaOrigin(message);
}

/** Karafka's names are ordinary ones, so they are the failure's only in a record that it wrote. */
export function isKarafkaHeader({ prefix }: KafkaOrigin, name: string): boolean {
  const isOwn = KARAFKA_PREFIXES.includes(prefix) && name.startsWith(prefix);
  return isOwn && KARAFKA_NAME.test(name.slice(prefix.length));
}

function readKarafka(message: MessageView): Reading | undefined {
  const origin = findKarafkaOrigin(message);
  return origin && { origin: { route: { kind: 'topic', name: origin.topic } } };
}

export function readKafka(message: MessageView): Reading | undefined {
  if (message.headers.length === 0) return undefined;
  return WRITERS.map((writer) => readWriter(message, writer)).find(Boolean) ?? readKarafka(message);
}
