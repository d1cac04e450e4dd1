import { z } from 'zod';
import { propertyHeader } from '../brokers/headers';
import type { Header } from '../header';
import { parseInput } from '../input';
import type { RequestValue } from '../request-json';
import type { ReadOptions } from './fields';
import type { RowValues } from './row';

const attributeSchema = z.object({
  DataType: z.string().max(300),
  StringValue: z.string().optional(),
  /** The command prints it in base64. */
  BinaryValue: z.base64().optional(),
});

const messageSchema = z.object({
  MessageId: z.string().min(1),
  Body: z.string(),
  Attributes: z.record(z.string(), z.string()).default({}),
  MessageAttributes: z.record(z.string(), attributeSchema).default({}),
});

function toHeader([name, attribute]: [string, z.infer<typeof attributeSchema>]): Header {
  const { DataType: wireType, StringValue = '', BinaryValue = '' } = attribute;
  if (wireType === 'String') return [name, StringValue];
  const labelled = wireType.includes('.') && { wireType };
  if (wireType.startsWith('Binary'))
    return [name, { type: 'bytes', value: BinaryValue, ...labelled }];
  const type = wireType.startsWith('Number') ? 'number' : 'text';
  return [name, { type, value: StringValue, ...labelled }];
}

/** One of the `Messages` that `aws sqs receive-message` prints. Its receipt handle is not kept. */
export function readSqsMessage(value: RequestValue, options: ReadOptions): RowValues {
  const message = parseInput(messageSchema, JSON.parse(value.written));
  const { Attributes: system } = message;
  const headers = Object.entries(message.MessageAttributes).map(toHeader);
  if (system.AWSTraceHeader)
    headers.push([propertyHeader('AWSTraceHeader'), system.AWSTraceHeader]);
  const origin = system.DeadLetterQueueSourceArn?.split(':').at(-1);
  const fields = {
    destination: options.destination ?? origin,
    source: options.source ?? 'sqs',
    id: message.MessageId,
    time: system.SentTimestamp,
    ordering_key: system.MessageGroupId,
    headers,
    body: message.Body,
    attempts: system.ApproximateReceiveCount,
    first_attempt_at: system.ApproximateFirstReceiveTimestamp,
  };
  const written = Object.entries(fields).map(([field, one]) => [field, JSON.stringify(one)]);
  return { fields: Object.fromEntries(written) as RowValues['fields'] };
}
