import type { Message } from '@aws-sdk/client-sqs';
import { describeSqsMessage, findSqsOrigin, type SqsMessage } from '@/domain/brokers/sqs-message';
import type { Collected } from '../broker';

function withBase64({ Attributes, MessageAttributes = {} }: Message): SqsMessage {
  const attributes = Object.entries(MessageAttributes).map(([name, { BinaryValue, ...rest }]) => [
    name,
    { ...rest, BinaryValue: BinaryValue && Buffer.from(BinaryValue).toString('base64') },
  ]);
  return { Attributes, MessageAttributes: Object.fromEntries(attributes) };
}

/** `soleSource` stands in where the message does not name the queue that it died in. */
export function toCollected(
  received: Message,
  queue: { isFifo: boolean; soleSource: string | undefined },
): Collected {
  const message = withBase64(received);
  const origin = findSqsOrigin(message) ?? queue.soleSource;
  return {
    ...describeSqsMessage(message, queue.isFifo),
    id: received.MessageId ?? null,
    origin: origin ? { queue: origin } : null,
    body: Buffer.from(received.Body ?? ''),
    redelivered: true,
  };
}
