import { SQS } from '@aws-sdk/client-sqs';
import { connect } from 'amqplib';
import { provideMoto, provideRabbitmq } from '@/scripts/provide-tools.js';
import { startMoto, startPubsub, startRabbitmq } from '@/test/support/broker-servers';
import { createPubsubApi } from '@/test/support/pubsub-api';
import { inChunks } from '../support/events';
import { messageFor, ORIGIN, PAGE_SIZE, type Source } from './source';

export const RABBITMQ: Source = {
  provide: provideRabbitmq,
  async start(folder) {
    const url = await startRabbitmq(folder);
    return async (queue) => {
      const connection = await connect(url, { noDelay: true });
      const channel = await connection.createConfirmChannel();
      for (const name of [ORIGIN, queue]) await channel.assertQueue(name);
      const time = { '!': 'timestamp', value: Math.floor(Date.now() / 1000) };
      const death = { count: 1, reason: 'rejected', queue: ORIGIN, time, exchange: '' };
      const headers = { 'x-death': [{ ...death, 'routing-keys': [ORIGIN] }] };
      return {
        settings: { kind: 'rabbitmq', url, queue },
        async add(events) {
          for (const { id, type, body } of events.map(messageFor))
            channel.sendToQueue(queue, Buffer.from(body), {
              messageId: id,
              type,
              headers,
              persistent: true,
            });
          await channel.waitForConfirms();
        },
        async take() {
          const { messageCount } = await channel.checkQueue(queue);
          await channel.prefetch(PAGE_SIZE);
          let count = 0;
          return new Promise((resolve) => {
            void channel.consume(queue, (message) => {
              channel.ack(message);
              if (++count === messageCount) resolve(count);
            });
          });
        },
        close: () => connection.close(),
      };
    };
  },
};

const SQS_BATCH = 10;

export const AMAZON_SQS: Source = {
  total: 2000,
  provide: provideMoto,
  async start(folder) {
    const endpoint = await startMoto(folder);
    const credentials = { accessKeyId: 'sample-key', secretAccessKey: 'sample-secret' };
    return async (queue) => {
      const sqs = new SQS({
        endpoint,
        region: 'us-east-1',
        credentials: { ...credentials },
        defaultsMode: 'standard',
        useQueueUrlAsEndpoint: false,
      });
      const { QueueUrl } = await sqs.createQueue({ QueueName: queue });
      async function takeBatch() {
        const { Messages = [] } = await sqs.receiveMessage({
          QueueUrl,
          MaxNumberOfMessages: SQS_BATCH,
          MessageAttributeNames: ['All'],
          MessageSystemAttributeNames: ['All'],
        });
        const Entries = Messages.map(({ ReceiptHandle }, n) => ({ Id: String(n), ReceiptHandle }));
        if (Entries.length > 0) await sqs.deleteMessageBatch({ QueueUrl, Entries });
        return Entries.length;
      }
      return {
        settings: {
          kind: 'sqs',
          url: endpoint,
          queue,
          credentials,
          options: { originQueue: ORIGIN },
        },
        async add(events) {
          for (const chunk of inChunks(events.map(messageFor), SQS_BATCH)) {
            const Entries = chunk.map(({ body }, n) => ({ Id: String(n), MessageBody: body }));
            await sqs.sendMessageBatch({ QueueUrl, Entries });
          }
        },
        take: takeBatch,
        close: async () => sqs.destroy(),
      };
    };
  },
};

export const PUBSUB: Source = {
  async start(folder) {
    const url = await startPubsub(folder);
    const api = createPubsubApi(url);
    async function subscribe(name: string) {
      const [topic, subscription] = ['topics', 'subscriptions'].map(
        (kind) => `projects/shop/${kind}/${name}`,
      );
      await api.call('PUT', topic, {});
      await api.call('PUT', subscription, { topic });
      return { topic, subscription };
    }
    await subscribe(ORIGIN);
    const death = {
      CloudPubSubDeadLetterSourceDeliveryCount: '5',
      CloudPubSubDeadLetterSourceSubscription: ORIGIN,
      CloudPubSubDeadLetterSourceSubscriptionProject: 'shop',
      CloudPubSubDeadLetterSourceTopicPublishTime: new Date().toISOString(),
    };
    return async (name) => {
      const { topic, subscription } = await subscribe(name);
      return {
        settings: { kind: 'pubsub', url, queue: subscription },
        async add(events) {
          const messages = events.map(messageFor).map(({ type, body }) => ({
            data: Buffer.from(body).toString('base64'),
            attributes: { type, ...death },
          }));
          await api.publish(topic, messages);
        },
        async take() {
          const received = await api.pull(subscription, PAGE_SIZE);
          await api.settle(subscription, received);
          return received.length;
        },
      };
    };
  },
};
