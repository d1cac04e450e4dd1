import { setTimeout } from 'node:timers/promises';
import { SQS, type Message } from '@aws-sdk/client-sqs';
import { inject } from 'vitest';
import { createConsumer, uniqueName, type Fixture } from './fixture';

export const SAMPLE_KEY = { accessKeyId: 'sample-key', secretAccessKey: 'sample-secret' };

function createSqs() {
  const endpoint = inject('sqsEndpoint');
  if (!endpoint)
    throw new Error('SQS tests run only against the emulator of the project `brokers`.');
  return new SQS({
    endpoint,
    region: 'us-east-1',
    // A copy, since the SDK writes to it.
    credentials: { ...SAMPLE_KEY },
    useQueueUrlAsEndpoint: false,
  });
}

export async function openSqsFixture({ fifo = false } = {}) {
  const sqs = createSqs();
  const name = uniqueName('orders');
  const [origin, dead] = [name, `${name}-dlq`].map((queue) => (fifo ? `${queue}.fifo` : queue));
  async function create(QueueName: string, Attributes: Record<string, string>) {
    const kind = fifo ? { FifoQueue: 'true', ContentBasedDeduplication: 'true' } : {};
    return (await sqs.createQueue({ QueueName, Attributes: { ...kind, ...Attributes } })).QueueUrl;
  }
  const deadUrl = await create(dead, { VisibilityTimeout: '5' });
  const readDead = async () =>
    (await sqs.getQueueAttributes({ QueueUrl: deadUrl, AttributeNames: ['All'] })).Attributes;
  const policy = { deadLetterTargetArn: (await readDead()).QueueArn, maxReceiveCount: 1 };
  const QueueUrl = await create(origin, { RedrivePolicy: JSON.stringify(policy) });

  const consumer = createConsumer();
  const received: Message[] = [];
  let isOpen = true;
  async function consume() {
    const { Messages = [] } = await sqs.receiveMessage({
      QueueUrl,
      MaxNumberOfMessages: 10,
      // What it does not delete comes round at once, and is then moved to the dead letter queue.
      VisibilityTimeout: 0,
      MessageAttributeNames: ['All'],
      MessageSystemAttributeNames: ['All'],
    });
    received.push(...Messages);
    for (const { Body, MessageAttributes = {}, ReceiptHandle } of Messages) {
      const pairs = Object.entries(MessageAttributes).map(([key, value]) => [
        key,
        value.StringValue,
      ]);
      const succeeds = consumer.handle({ body: Body, headers: Object.fromEntries(pairs) });
      if (succeeds) await sqs.deleteMessage({ QueueUrl, ReceiptHandle });
    }
    if (Messages.length === 0) await setTimeout(200);
  }
  const consuming = (async () => {
    while (isOpen) await consume();
  })();

  const fixture: Fixture = {
    settings: {
      kind: 'sqs',
      url: inject('sqsEndpoint'),
      credentials: SAMPLE_KEY,
      queue: dead,
      // The emulator gives no source ARN.
      options: { originQueue: origin },
    },
    origin,
    cause: { category: 'processing_error', title: /^Received too many times/ },
    consumer,
    async publish(bodies) {
      for (let start = 0; start < bodies.length; start += 10) {
        const Entries = bodies.slice(start, start + 10).map((MessageBody, n) => ({
          Id: String(n),
          MessageBody,
          MessageGroupId: fifo ? 'customer-7' : undefined,
        }));
        await sqs.sendMessageBatch({ QueueUrl, Entries });
      }
    },
    async spoil() {
      const stamp = { DataType: 'String', StringValue: '{"source":' };
      const MessageAttributes = { 'nixie-replay': stamp };
      await sqs.sendMessage({ QueueUrl: deadUrl, MessageBody: '{"a":', MessageAttributes });
      return Buffer.from('{"a":');
    },
    async countDead() {
      const counts = await readDead();
      return (
        Number(counts.ApproximateNumberOfMessages) +
        Number(counts.ApproximateNumberOfMessagesNotVisible)
      );
    },
    async removeQueue() {
      isOpen = false;
      await consuming;
      await sqs.deleteQueue({ QueueUrl: deadUrl });
    },
    async close() {
      isOpen = false;
      await consuming;
      sqs.destroy();
    },
  };
  return { ...fixture, sqs, originUrl: QueueUrl, deadUrl, received };
}
