import { connect, type ConfirmChannel } from 'amqplib';
import { startRabbitmq } from '@/test/support/broker-servers';
import { createServerFolder } from '@/test/support/server-process';
import { waitUntil } from '../wait';
import { bodyOf, call, decide, draft, list, makeIds, SENDING, until } from './calls';
import { compare, compareEnding, each } from './compare';
import { killDuring } from './kill';
import type { Stage } from './stage';

const QUEUE = 'orders';
const DEAD = 'orders.dlq';
const SLUG = `shop.${QUEUE}`;
/** Over two pages. They have no message id, so nothing but a receipt keeps one from being stored twice. */
const BODIES = makeIds('order', 1050).map((id) => bodyOf(id));
/** A page that a dead process held may come back after the last one. If it never does, a check says so. */
const REDELIVERY_MS = 30_000;

async function countDead(channel: ConfirmChannel): Promise<number> {
  return (await channel.checkQueue(DEAD)).messageCount;
}

async function fillDeadQueue(channel: ConfirmChannel): Promise<void> {
  await channel.assertQueue(DEAD);
  await channel.assertQueue(QUEUE, { deadLetterExchange: '', deadLetterRoutingKey: DEAD });
  const { consumerTag } = await channel.consume(
    QUEUE,
    (message) => message && channel.reject(message, false),
  );
  for (const body of BODIES) channel.sendToQueue(QUEUE, Buffer.from(body));
  await until('the messages to die', async () => (await countDead(channel)) === BODIES.length);
  await channel.cancel(consumerTag);
}

/** The bodies that a consumer would act on, if it dropped repeats by their `nixie-replay`. */
async function consume(channel: ConfirmChannel): Promise<string[]> {
  const bodies = new Map<string, string>();
  for (let message; (message = await channel.get(QUEUE, { noAck: true }));)
    bodies.set(message.properties.headers?.['nixie-replay'], String(message.content));
  return [...bodies.values()];
}

/** Drains a RabbitMQ dead letter queue, and replays all of it. */
export async function drillBroker(stage: Stage): Promise<void> {
  const folder = createServerFolder('chaos-broker');
  stage.stops.push(folder.stop);
  const url = await startRabbitmq(folder);
  const connection = await connect(url, { noDelay: true });
  stage.stops.push(() => connection.close());
  const channel = await connection.createConfirmChannel();
  await fillDeadQueue(channel);

  const listStored = (column: string): Promise<string[]> =>
    list(
      stage,
      `select ${column} from dead_letters d join events e on e.key = d.event_key where destination = $1`,
      SLUG,
    );
  const listBodies = (): Promise<string[]> => listStored(`convert_from(e.body, 'utf8')`);
  await killDuring(stage, ['broker: page read', 'broker: page stored'], async () => {
    await call(stage, '/collectors', { slug: 'shop', kind: 'rabbitmq', url, queue: DEAD });
    await until('the last message', async () => (await listBodies()).includes(BODIES.at(-1)!));
  });
  await waitUntil(async () => (await listBodies()).length >= BODIES.length, REDELIVERY_MS);
  await until('an empty queue', async () => (await countDead(channel)) === 0);

  await call(stage, `/destinations/${SLUG}`, SENDING, { method: 'patch' });
  const replay = await draft(stage, 'replay', `destination:${SLUG}`);
  const sent = await killDuring(stage, ['broker: published'], () =>
    decide(stage, replay, 'submit'),
  );
  await compareEnding(stage, sent, {
    outcomes: each(await listStored('event_id'), 'accepted'),
    records: ['submitted', 'finished'],
  });
  compare(stage, 'broker', 'Messages stored', { found: await listBodies(), wanted: BODIES });
  compare(stage, 'broker', 'Messages back in their queue', {
    found: await consume(channel),
    wanted: BODIES,
  });

  // Whatever a collector has taken and not acknowledged returns to the queue when its process ends.
  await stage.fleet.stopWorkers();
  compare(stage, 'broker', 'The dead letter queue', {
    found: [`${await countDead(channel)} left`],
    wanted: ['0 left'],
  });
}
