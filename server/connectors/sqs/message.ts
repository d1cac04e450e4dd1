import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import type { MessageAttributeValue, SendMessageCommandInput } from '@aws-sdk/client-sqs';
import { propertyHeader } from '@/domain/brokers/headers';
import { isSqsText, sortReturnedSqsHeaders, sortSqsHeaders } from '@/domain/brokers/sqs/headers';
import { readHeaderName, type Header } from '@/domain/payloads/header';
import type { HeaderValue } from '@/domain/payloads/header-value';
import { BrokerError, type Returning } from '../broker';
import type { Outgoing } from '../connector';

export type SqsMessage = Omit<SendMessageCommandInput, 'QueueUrl'>;

function toAttribute(value: NonNullable<HeaderValue>): MessageAttributeValue {
  if (typeof value === 'string') return { DataType: 'String', StringValue: value };
  const base = value.type === 'bytes' ? 'Binary' : value.type === 'number' ? 'Number' : 'String';
  const DataType = value.wireType?.startsWith(`${base}.`) ? value.wireType : base;
  if (base === 'Binary') return { DataType, BinaryValue: Buffer.from(value.value, 'base64') };
  return { DataType, StringValue: value.value };
}

function toBodyText(body: Uint8Array): string {
  const text = isUtf8(body) ? Buffer.from(body).toString() : '';
  if (isSqsText(text)) return text;
  throw new BrokerError(
    'invalid_contract',
    'SQS cannot carry this body: it takes only UTF-8 text that is not empty and has no control characters.',
  );
}

function digestOf(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

function toMessage(kept: Header[], body: Uint8Array): SqsMessage {
  const attributes = kept.flatMap(([stored, value]): [string, MessageAttributeValue][] => {
    const { name, isProperty } = readHeaderName(stored);
    return isProperty || value === null ? [] : [[name, toAttribute(value)]];
  });
  function property(name: string): string | undefined {
    const value = kept.find(([stored]) => stored === propertyHeader(name))?.[1];
    return typeof value === 'string' ? value : undefined;
  }

  const trace = property('traceHeader');
  return {
    MessageBody: toBodyText(body),
    MessageAttributes: Object.fromEntries(attributes),
    MessageSystemAttributes: trace ? { AWSTraceHeader: toAttribute(trace) } : undefined,
    MessageGroupId: property('groupId'),
  };
}

/** A message for its dead letter queue, with the attributes that tell of its failure. */
export function buildReturn({ queue, headers, body, key }: Returning): SqsMessage {
  const message = toMessage(sortReturnedSqsHeaders(headers).kept, body);
  return queue.endsWith('.fifo') ? { ...message, MessageDeduplicationId: key } : message;
}

/** The replay, as yet without its stamp. */
export function buildMessage(outgoing: Outgoing, queue: string): SqsMessage {
  const { event, revision, deliveryId, headers, body } = outgoing;
  const message = toMessage(sortSqsHeaders(headers).kept, body);
  if (!queue.endsWith('.fifo')) return message;
  return {
    ...message,
    // An event that came with no group waits for no other.
    MessageGroupId: message.MessageGroupId ?? digestOf(event.source, event.id),
    // SQS accepts and drops an id that it saw in the last five minutes: right for a try whose reply
    // was lost, and wrong for another batch.
    MessageDeduplicationId: digestOf(event.source, event.id, revision, deliveryId),
  };
}
