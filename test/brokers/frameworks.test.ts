import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect, type ChannelModel, type ConfirmChannel } from 'amqplib';
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  expect,
  inject,
  onTestFinished,
  test,
} from 'vitest';
import { findCelery } from '@/scripts/find-tools.js';
import { uniqueName } from '../support/brokers/fixture';
import { bodyOf, createDriver, until } from '../support/driver';
import { readWhole } from '../support/files';
import { massTransit, nServiceBus, rebus, spring } from '../support/framework-messages';
import { freePort } from '../support/free-port';
import { startNixie, type Nixie } from '../support/nixie';
import { createServerFolder } from '../support/server-process';

const url = inject('rabbitmqUrl');
const managementPort = String(inject('rabbitmqManagementPort'));
const fixture = (name: string) =>
  fileURLToPath(new URL(`../fixtures/frameworks/${name}`, import.meta.url));
let nixie: Nixie;
let model: ChannelModel;
let channel: ConfirmChannel;
let slug: string;
let errors: string;

beforeAll(async () => {
  nixie = await startNixie({ worker: true });
  model = await connect(url);
  channel = await model.createConfirmChannel();
});
beforeEach(async () => {
  slug = uniqueName('f');
  errors = `${slug}-error`;
  await channel.assertQueue(errors);
});
afterEach(() => nixie.admin.post(`/collectors/${slug}/pause`));
afterAll(async () => {
  await model.close();
  await nixie.close();
});

const start = async (options = {}) =>
  bodyOf(
    await nixie.admin.post('/collectors', { slug, kind: 'rabbitmq', url, queue: errors, options }),
  );
const at = (name: string) => createDriver(nixie.admin, `${slug}.${name}`);
const take = (queue: string) =>
  until(
    async () => (await channel.get(queue, { noAck: true })) || Promise.reject(new Error('Empty')),
  );
const countIn = async (queue: string) => (await channel.checkQueue(queue)).messageCount;
const listed = (name: string, expected: object[]) =>
  until(async () => expect(await at(name).list()).toMatchObject(expected));

async function fail(headers: object, body: string | Buffer = '{}') {
  channel.sendToQueue(errors, Buffer.from(body), { headers });
  await channel.waitForConfirms();
}

test('each message of a shared error queue returns to its own queue, and is the same item when it fails again', async () => {
  const { headers: stamps } = JSON.parse(readFileSync(fixture('symfony.json'), 'utf8')).json;
  const symfony = (queue: string) => JSON.parse(JSON.stringify(stamps).replace('async', queue));
  const cases = [
    [
      (queue: string) => massTransit(queue, new URL(url).pathname),
      'The cart is closed',
      /^MT-(Fault|Reason)/,
    ],
    [nServiceBus, 'No carrier was given', /ExceptionInfo|FailedQ/],
    [rebus, 'No such template', /rbs2-(error|source)/],
    [symfony, /No postcode|Could not ship/, /SentToFailure|ErrorDetails/],
  ] as const;
  for (const [n, [write]] of cases.entries()) {
    await channel.assertQueue(`${slug}-${n}`);
    await fail({ ...write(`${slug}-${n}`), tenant: 'sample' });
  }
  await start();

  await Promise.all(
    cases.map(async ([write, cause, stale], n) => {
      const queue = `${slug}-${n}`;
      await listed(queue, [{ cause: expect.stringMatching(cause) }]);
      await at(queue).replay();
      const { headers } = (await take(queue)).properties;
      expect(headers.tenant).toBe('sample');
      expect(Object.keys(headers).filter((name) => stale.test(name))).toEqual([]);
      await fail({ ...headers, ...write(queue) });
      await listed(queue, [{ state: 'open', conflict: false }]);
    }),
  );
});

test('Spring’s exchange says who would get a copy, and the queue that an admin chooses holds from then on', async () => {
  const [shop, inner, billing, audit, returns] = [
    'shop',
    'inner',
    'billing',
    'audit',
    'returns',
  ].map((name) => `${slug}-${name}`);
  await channel.assertExchange(shop, 'topic');
  await channel.assertExchange(inner, 'fanout');
  for (const queue of [billing, audit, returns]) await channel.assertQueue(queue);
  await channel.bindQueue(billing, shop, 'order.*');
  await channel.bindQueue(returns, shop, 'return.*');
  await channel.bindExchange(inner, shop, '#');
  await channel.bindQueue(audit, inner, '');
  await fail(spring(shop, 'order.paid'), '1');
  await start({ managementPort });

  const name = `${shop}.order.paid`;
  await listed(name, [{ event: { type: 'order.paid' } }]);
  const path = `/destinations/${slug}.${name}`;
  await until(async () =>
    expect(bodyOf(await nixie.admin.get(`${path}/route`)).route.receivers).toEqual([
      audit,
      billing,
    ]),
  );
  bodyOf(await nixie.admin.patch(path, { collector: slug, queue: billing }));
  await fail(spring(shop, 'order.paid'), '2');
  await listed(name, [{ state: 'open' }, { state: 'open' }]);
  await at(name).replay();
  expect(await Promise.all([billing, audit].map(countIn))).toEqual([2, 0]);

  const { fields, properties, content } = await take(billing);
  expect(fields.routingKey).toBe('order.paid');
  await fail({ ...properties.headers, ...spring('', 'order.paid') }, content);
  await listed(name, [{ state: 'open' }, { state: 'resolved' }]);
});

test('a dump from the management API is read as its queue would be collected', async () => {
  const work = `${slug}-work`;
  await channel.assertQueue(work, { deadLetterExchange: '', deadLetterRoutingKey: errors });
  channel.sendToQueue(work, Buffer.of(0xff, 0x7b), { messageId: 'm1', timestamp: 1_774_447_440 });
  channel.reject(
    await until(async () => (await channel.get(work)) || Promise.reject(new Error('Empty'))),
    false,
  );
  await expect.poll(() => countIn(errors)).toBe(1);
  await fail(nServiceBus('shipping'));

  const { username, password } = new URL(url);
  const reply = await until(() =>
    fetch(`http://127.0.0.1:${managementPort}/api/queues/%2F/${errors}/get`, {
      method: 'POST',
      headers: { authorization: `Basic ${btoa(`${username}:${password}`)}` },
      body: JSON.stringify({ count: 5, ackmode: 'ack_requeue_true', encoding: 'auto' }),
    }),
  );
  expect(await readWhole(await reply.text())).toMatchObject({
    bad: [],
    reports: [
      {
        destination: work,
        id: 'm1',
        body: '\uFFFD{',
        time: new Date(1_774_447_440_000),
        lastAttemptAt: expect.any(Date),
      },
      { destination: 'shipping', id: 'nsb-1', message: expect.stringContaining('No carrier') },
    ],
  });
});

test('a real Celery worker’s rejected task is one item through its retries, and runs when it is replayed', async () => {
  const folder = createServerFolder('celery');
  onTestFinished(() => folder.stop());
  const [queue, port] = [`${slug}-tasks`, await freePort()];
  const retries = join(folder.path, 'retries');
  writeFileSync(retries, '2');
  await folder.start([findCelery(), fixture('worker.py')], port, {
    ...{ BROKER_URL: url, QUEUE: queue, DEAD_QUEUE: errors },
    ...{ READY_PORT: String(port), C_FORCE_ROOT: 'true' },
  });
  await start();
  await listed(queue, [{ event: { id: 'task-1', type: 'shop.ship' }, attemptCount: 3 }]);

  await at(queue).replay();
  await listed(queue, [{ state: 'open', attemptCount: 4 }]);
  // This time Celery publishes it anew before it dies.
  writeFileSync(retries, '3');
  await at(queue).replay();
  await listed(queue, [{ state: 'open', conflict: false }]);

  rmSync(retries);
  await at(queue).replay();
  await until(() =>
    expect(readFileSync(join(folder.path, 'shipped'), 'utf8')).toBe(
      '9007199254740993, expiring None',
    ),
  );
  await listed(queue, [{ state: 'resolved' }]);
});
