import type { Message } from '@aws-sdk/client-sqs';
import { describeSqsMessage, type SqsMessage } from '@/domain/brokers/sqs/message';
import type { Collected } from '../broker';

function withBase64({ Attributes, MessageAttributes = {} }: Message): SqsMessage {
  const attributes = Object.entries(MessageAttributes).map(([name, { BinaryValue, ...rest }]) => [
    name,
    { ...rest, BinaryValue: BinaryValue && Buffer.from(BinaryValue).toString('base64') },
  ]);
  return { Attributes, MessageAttributes: Object.fromEntries(attributes) };
}

export function toCollected(
  received: Message,
  { isFifo, trustsCount }: { isFifo: boolean; trustsCount: boolean },
): Collected {
  return {
    ...describeSqsMessage(withBase64(received), isFifo, !trustsCount),
    id: received.MessageId ?? null,
    body: Buffer.from(received.Body ?? ''),
    redelivered: true,
  };
}
