import type { Message, MessageAttributeValue } from '@aws-sdk/client-sqs';
import { escapeHeaderName, propertyHeader } from '@/domain/brokers/headers';
import type { Header, HeaderValue } from '@/domain/header';
import type { Report } from '@/domain/report';
import type { Collected } from '../broker';

const PROPERTIES = [
  ['MessageGroupId', 'groupId'],
  ['MessageDeduplicationId', 'deduplicationId'],
  ['AWSTraceHeader', 'traceHeader'],
] as const;
const TYPE_ATTRIBUTES = ['type', 'eventType', 'event_type'];
/** SQS records no reason. Lambda and EventBridge add theirs as an attribute. */
const ERROR_ATTRIBUTES = ['ErrorMessage', 'ERROR_MESSAGE'];
const RECEIVED_TOO_OFTEN = 'Received too many times without being deleted by a consumer';

function toHeaderValue(attribute: MessageAttributeValue): HeaderValue {
  const { DataType = 'String', StringValue = '', BinaryValue } = attribute;
  if (DataType === 'String') return StringValue;
  const label = DataType.includes('.') ? { wireType: DataType } : {};
  if (BinaryValue) {
    return { type: 'bytes', value: Buffer.from(BinaryValue).toString('base64'), ...label };
  }
  return { type: DataType.startsWith('Number') ? 'number' : 'text', value: StringValue, ...label };
}

/** By name, since SQS gives them in no fixed order. */
function listHeaders({ Attributes = {}, MessageAttributes = {} }: Message): Header[] {
  const attributes = Object.entries(MessageAttributes)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]): Header => [escapeHeaderName(name), toHeaderValue(value)]);
  const properties = PROPERTIES.flatMap(([theirs, ours]): Header[] =>
    Attributes[theirs] ? [[propertyHeader(ours), Attributes[theirs]]] : [],
  );
  return [...attributes, ...properties];
}

function findText({ MessageAttributes = {} }: Message, names: string[]): string | null {
  return names.map((name) => MessageAttributes[name]?.StringValue).find(Boolean) ?? null;
}

function toDate(epochMs: string | undefined): Date | null {
  return Number(epochMs) > 0 ? new Date(Number(epochMs)) : null;
}

function readFailure(message: Message): Report['failure'] {
  const { Attributes = {} } = message;
  // The count takes in our own receive.
  const receives = Number(Attributes.ApproximateReceiveCount ?? 1) - 1;
  const wasReceived = receives > 0;
  const reason = findText(message, ERROR_ATTRIBUTES);
  return {
    status: null,
    message: reason ?? (wasReceived ? RECEIVED_TOO_OFTEN : null),
    category: reason || wasReceived ? 'processing_error' : null,
    attempts: wasReceived ? receives : null,
    firstAttemptAt: wasReceived ? toDate(Attributes.ApproximateFirstReceiveTimestamp) : null,
    lastAttemptAt: null,
  };
}

/** `soleSource` stands in where the message does not name the queue that it died in. */
export function toCollected(
  message: Message,
  queue: { isFifo: boolean; soleSource: string | undefined },
): Collected {
  const { Attributes = {} } = message;
  const origin = Attributes.DeadLetterQueueSourceArn?.split(':').at(-1) || queue.soleSource;
  return {
    id: message.MessageId ?? null,
    origin: origin ? { queue: origin } : null,
    type: findText(message, TYPE_ATTRIBUTES),
    time: toDate(Attributes.SentTimestamp),
    // On a standard queue a group is a tenant, and promises no order.
    orderingKey: (queue.isFifo && Attributes.MessageGroupId) || null,
    headers: listHeaders(message),
    body: Buffer.from(message.Body ?? ''),
    failure: readFailure(message),
    redelivered: true,
  };
}
