import { setTimeout } from 'node:timers/promises';
import { inject } from 'vitest';
import { createPubsubApi, type PubsubMessage } from '../pubsub-api';
import { createConsumer, uniqueName, type Fixture } from './fixture';
import { startGate } from './pubsub-gate';

/** The least that Pub/Sub allows. */
const DELIVERIES = 5;

/** `deadSettings` are those of the subscription that the collector reads. */
export async function openPubsubFixture(deadSettings = {}) {
  const endpoint = inject('pubsubEndpoint');
  const api = createPubsubApi(endpoint);
  const gate = await startGate(endpoint);
  const project = `projects/${uniqueName('shop').replace('_', '-')}`;
  const [origin, deadTopic] = ['orders', 'orders-dead'].map((id) => `${project}/topics/${id}`);
  async function subscribe(id: string, topic: string, settings = {}) {
    const name = `${project}/subscriptions/${id}`;
    await api.call('PUT', name, { topic, ...settings });
    return name;
  }
  for (const topic of [origin, deadTopic]) await api.call('PUT', topic, {});
  const deadLetterPolicy = { deadLetterTopic: deadTopic, maxDeliveryAttempts: DELIVERIES };
  const source = await subscribe('billing', origin, { deadLetterPolicy });
  const dead = await subscribe('nixie', deadTopic, deadSettings);
  // Pub/Sub's API gives no count, so a second subscription sees all that reaches the first.
  const witness = await subscribe('witness', deadTopic);
  const everDead = new Map<string, PubsubMessage>();

  const consumer = createConsumer();
  const received = new Map<string, { message: PubsubMessage; succeeds: boolean }>();
  let isOpen = true;
  /** All of a message's deliveries count as one try. */
  function handle({ message }: { message: PubsubMessage }) {
    const { messageId, data = '', attributes: headers = {} } = message;
    if (!received.has(messageId)) {
      const succeeds = consumer.handle({ body: Buffer.from(data, 'base64').toString(), headers });
      received.set(messageId, { message, succeeds });
    }
    return received.get(messageId).succeeds;
  }
  const consuming = (async () => {
    while (isOpen) {
      const pulled = await api.pull(source);
      await api.settle(source, pulled.filter(handle));
      await api.settle(
        source,
        pulled.filter((one) => !handle(one)),
        false,
      );
      if (pulled.length === 0) await setTimeout(100);
    }
  })();

  async function listDead() {
    const pulled = await api.pull(witness);
    for (const { message } of pulled) everDead.set(message.messageId, message);
    await api.settle(witness, pulled);
    return [...everDead.values()].filter(({ messageId }) => !gate.acknowledged.has(messageId));
  }

  const fixture: Fixture = {
    settings: {
      kind: 'pubsub',
      url: gate.url,
      credentials: { serviceAccountKey: gate.keyFile },
      queue: dead,
      options: {},
    },
    origin,
    cause: { category: 'processing_error', title: /^Delivered too many times/ },
    consumer,
    async publish(bodies) {
      await api.publish(
        origin,
        bodies.map((body) => ({ data: Buffer.from(body).toString('base64') })),
      );
    },
    async spoil() {
      const body = Buffer.from([0xff, 0x00, 0x7b]);
      const attributes = {
        'nixie-replay': '{"source":',
        CloudPubSubDeadLetterSourceDeliveryCount: 'many',
        CloudPubSubDeadLetterSourceSubscription: 'billing',
        CloudPubSubDeadLetterSourceSubscriptionProject: project.split('/')[1],
        CloudPubSubDeadLetterSourceTopicPublishTime: 'soon',
      };
      await api.publish(deadTopic, [{ data: body.toString('base64'), attributes }]);
      return body;
    },
    countDead: async () => (await listDead()).length,
    async close() {
      isOpen = false;
      await consuming;
      gate.close();
    },
  };
  return {
    ...fixture,
    api,
    gate,
    endpoint,
    project,
    source,
    deadTopic,
    received,
    subscribe,
    listDead,
  };
}
