import { isUtf8 } from 'node:buffer';
import { isTopicName } from '@/domain/brokers/kafka/address';
import { describeRecord } from '@/domain/brokers/kafka/record';
import { UNTOLD_FAILURE } from '@/domain/frameworks/read-message';
import { MessageView } from '@/domain/frameworks/view';
import type { HeaderValue } from '@/domain/payloads/header-value';
import type { Collected, Connection } from '../broker';
import type { KafkaRecord } from './batches';

const SPACE = 0x20;

/** Either form gives the same bytes back. Binary numbers and Confluent's framing begin with a control character. */
function toHeaderValue(bytes: Buffer | null): HeaderValue {
  if (bytes === null) return null;
  const isText = (bytes[0] ?? SPACE) >= SPACE && isUtf8(bytes);
  return isText ? bytes.toString() : { type: 'bytes', value: bytes.toString('base64') };
}

export function toCollected(
  { queue, options }: Pick<Connection, 'queue' | 'options'>,
  { partition, offset }: { partition: number; offset: number },
  { timestampMs, key, value, headers: own }: KafkaRecord,
): Collected {
  const { headers, topic } = describeRecord({
    key: toHeaderValue(key),
    headers: own.map(([name, bytes]) => [name, toHeaderValue(bytes)]),
    isTombstone: value === null,
  });
  const origin = options.retryTopic ?? topic;
  const time = timestampMs > 0 ? new Date(timestampMs) : null;
  return {
    // A topic that is made anew uses its offsets again, and the time tells those records apart.
    id: `${queue}:${partition}:${offset}@${timestampMs}`,
    origin: origin && origin !== queue && isTopicName(origin) ? { queue: origin } : null,
    type: new MessageView(headers, null).header('ce_type') ?? null,
    time,
    // Everyone sees an ordering key, so Nixie makes one from the record's that gives nothing away.
    orderingKey: null,
    headers,
    body: value ?? Buffer.alloc(0),
    failure: {
      ...UNTOLD_FAILURE,
      message: 'The record does not say why it failed',
      category: 'unclassified',
      lastAttemptAt: time,
    },
    guessed: ['time', 'failure'],
    redelivered: true,
  };
}
