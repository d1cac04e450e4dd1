import type { DeadMessage, Failure } from '../../frameworks/read-message';
import type { Header } from '../../payloads/header';
import type { HeaderValue } from '../../payloads/header-value';
import { escapeHeaderName, propertyHeader } from '../headers';

interface Attribute {
  DataType?: string;
  StringValue?: string;
  /** In base64, as the AWS command prints it. */
  BinaryValue?: string;
}

export interface SqsMessage {
  Attributes?: Partial<Record<string, string>>;
  MessageAttributes?: Record<string, Attribute>;
}

export type SqsFacts = Omit<DeadMessage, 'id' | 'body'> & { orderingKey: string | null };

const PROPERTIES = [
  ['MessageGroupId', 'groupId'],
  ['MessageDeduplicationId', 'deduplicationId'],
  ['AWSTraceHeader', 'traceHeader'],
] as const;
const TYPE_ATTRIBUTES = ['type', 'eventType', 'event_type'];
const RECEIVED_TOO_OFTEN = 'Received too many times without being deleted by a consumer';

function toHeaderValue(attribute: Attribute): HeaderValue {
  const { DataType = 'String', StringValue = '', BinaryValue } = attribute;
  if (DataType === 'String') return StringValue;
  const label = DataType.includes('.') ? { wireType: DataType } : {};
  if (BinaryValue) return { type: 'bytes', value: BinaryValue, ...label };
  return { type: DataType.startsWith('Number') ? 'number' : 'text', value: StringValue, ...label };
}

/** By name, since SQS gives them in no fixed order. */
function listHeaders({ Attributes = {}, MessageAttributes = {} }: SqsMessage): Header[] {
  const attributes = Object.entries(MessageAttributes)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]): Header => [escapeHeaderName(name), toHeaderValue(value)]);
  const properties = PROPERTIES.flatMap(([theirs, ours]): Header[] =>
    Attributes[theirs] ? [[propertyHeader(ours), Attributes[theirs]]] : [],
  );
  return [...attributes, ...properties];
}

function findText({ MessageAttributes = {} }: SqsMessage, names: string[]): string | null {
  return names.map((name) => MessageAttributes[name]?.StringValue).find(Boolean) ?? null;
}

function toDate(epochMs: string | undefined): Date | null {
  return Number(epochMs) > 0 ? new Date(Number(epochMs)) : null;
}

function readFailure(message: SqsMessage, needsSource: boolean): Failure {
  const { Attributes = {} } = message;
  // The count takes in our own receive.
  const receives = Number(Attributes.ApproximateReceiveCount ?? 1) - 1;
  // One that SQS did not move here has been received only by those who looked at it here.
  const wasReceived = receives > 0 && (!needsSource || findSqsOrigin(message) !== undefined);
  return {
    status: null,
    message: wasReceived ? RECEIVED_TOO_OFTEN : null,
    category: wasReceived ? 'processing_error' : null,
    attempts: wasReceived ? receives : null,
    firstAttemptAt: wasReceived ? toDate(Attributes.ApproximateFirstReceiveTimestamp) : null,
    // SQS keeps the first send's time on what it moves. Anything else was sent here when it failed.
    lastAttemptAt: wasReceived || findSqsOrigin(message) ? null : toDate(Attributes.SentTimestamp),
  };
}

/**
 * SQS names the source of each message that it moves. One without was put here by something else, such
 * as Lambda or SNS, so a queue whose redrive policy names this one is no guess at its origin.
 */
function findSqsOrigin({ Attributes = {} }: SqsMessage): string | undefined {
  return Attributes.DeadLetterQueueSourceArn?.split(':').at(-1) || undefined;
}

/** What its attributes say of a dead message, whether it was collected or comes from a file. */
export function describeSqsMessage(
  message: SqsMessage,
  isFifo: boolean,
  needsSource = false,
): SqsFacts {
  const { Attributes = {} } = message;
  const queue = findSqsOrigin(message);
  return {
    origin: queue ? { queue } : null,
    type: findText(message, TYPE_ATTRIBUTES),
    time: toDate(Attributes.SentTimestamp),
    // On a standard queue a group is a tenant, and promises no order.
    orderingKey: (isFifo && Attributes.MessageGroupId) || null,
    headers: listHeaders(message),
    failure: readFailure(message, needsSource),
    guessed: ['time', 'failure'],
  };
}
