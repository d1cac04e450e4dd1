import { connect } from 'amqplib';
import { inject } from 'vitest';
import { createConsumer, splitUrl, uniqueName, type Fixture } from './fixture';

export async function openRabbitmqFixture(deadArguments = {}) {
  const url = inject('rabbitmqUrl');
  const connection = await connect(url, { noDelay: true });
  const channel = await connection.createConfirmChannel();
  const origin = uniqueName('orders');
  const dead = `${origin}.dlq`;
  await channel.assertQueue(dead, { arguments: deadArguments });
  await channel.assertQueue(origin, { deadLetterExchange: '', deadLetterRoutingKey: dead });

  const consumer = createConsumer();
  await channel.consume(origin, (message) => {
    if (!message) return;
    const { headers = {} } = message.properties;
    if (consumer.handle({ body: message.content.toString(), headers })) channel.ack(message);
    else channel.reject(message, false);
  });

  const fixture: Fixture = {
    settings: {
      kind: 'rabbitmq',
      ...splitUrl(url),
      queue: dead,
      options: { managementPort: String(inject('rabbitmqManagementPort')) },
    },
    origin,
    cause: { category: 'processing_error', title: /^Rejected by a consumer/ },
    consumer,
    async publish(bodies) {
      // With no message id, which is the harder case.
      for (const body of bodies) channel.sendToQueue(origin, Buffer.from(body));
      await channel.waitForConfirms();
    },
    async spoil() {
      const body = Buffer.from([0xff, 0x00, 0x7b]);
      channel.sendToQueue(dead, body, { messageId: 'a\0b', headers: { 'x-death': 'not a list' } });
      await channel.waitForConfirms();
      return body;
    },
    countDead: async () => (await channel.checkQueue(dead)).messageCount,
    removeQueue: async () => void (await channel.deleteQueue(dead)),
    close: () => connection.close(),
  };
  return { ...fixture, channel };
}
