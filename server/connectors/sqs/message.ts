import { isUtf8 } from 'node:buffer';
import { createHash, randomUUID } from 'node:crypto';
import type { MessageAttributeValue, SendMessageCommandInput } from '@aws-sdk/client-sqs';
import { propertyHeader, readHeaderName } from '@/domain/brokers/headers';
import { isSqsText, sortSqsHeaders } from '@/domain/brokers/sqs-headers';
import type { HeaderValue } from '@/domain/header';
import { BrokerError } from '../broker';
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

/** The replay, as yet without its stamp. */
export function buildMessage({ event, headers, body }: Outgoing, queue: string): SqsMessage {
  const { kept } = sortSqsHeaders(headers);
  const attributes = kept.flatMap(([stored, value]): [string, MessageAttributeValue][] => {
    const { name, isProperty } = readHeaderName(stored);
    return isProperty || value === null ? [] : [[name, toAttribute(value)]];
  });
  function property(name: string): string | undefined {
    const value = kept.find(([stored]) => stored === propertyHeader(name))?.[1];
    return typeof value === 'string' ? value : undefined;
  }

  const trace = property('traceHeader');
  const message: SqsMessage = {
    MessageBody: toBodyText(body),
    MessageAttributes: Object.fromEntries(attributes),
    MessageSystemAttributes: trace ? { AWSTraceHeader: toAttribute(trace) } : undefined,
    MessageGroupId: property('groupId'),
  };
  if (!queue.endsWith('.fifo')) return message;
  // An event that came with no group waits for no other.
  const ownGroup = createHash('sha256').update(JSON.stringify([event.source, event.id]));
  return {
    ...message,
    MessageGroupId: message.MessageGroupId ?? ownGroup.digest('hex'),
    // With an id seen in the last five minutes, SQS would accept the message and never deliver it.
    MessageDeduplicationId: randomUUID(),
  };
}
