import { randomUUID } from 'node:crypto';
import { connect, type ChannelModel, type ConfirmChannel } from 'amqplib';
import { eq } from 'drizzle-orm';
import { afterAll, afterEach, beforeAll, beforeEach, expect, inject, test } from 'vitest';
import { collectors } from '@/db/schema';
import { splitCredentials } from '@/domain/brokers/collector-address';
import { MAX_BODY_BYTES } from '@/domain/common/limits';
import { createCheckedLookup } from '@/server/connectors/http/lookup';
import { createConnector } from '@/server/connectors/rabbitmq/connector';
import { watchHeaders } from '@/server/connectors/rabbitmq/field-table';
import { openReader } from '../support/brokers';
import { bodyOf, createDriver, until, type Driver } from '../support/driver';
import { startLossyProxy } from '../support/lossy-proxy';
import { startNixie, type Nixie } from '../support/nixie';

const url = inject('rabbitmqUrl');
let nixie: Nixie;
let model: ChannelModel;
let channel: ConfirmChannel;
let slug: string;
let work: string;
let dlq: string;
let driver: Driver;
let exactHeadersOf: ReturnType<typeof watchHeaders>;

const declare = (queue: string, to: string, more = {}) =>
  channel.assertQueue(queue, { deadLetterExchange: '', deadLetterRoutingKey: to, arguments: more });
const take = (queue = work) =>
  until(async () => (await channel.get(queue)) || Promise.reject(new Error('Empty')));
const reject = async () => channel.reject(await take(), false);
const start = async (rest = {}) =>
  bodyOf(
    await nixie.admin.post('/collectors', { slug, kind: 'rabbitmq', url, queue: dlq, ...rest }),
  );
const listed = (expected: object[], at = driver) =>
  until(async () => {
    const items = await at.list();
    expect(items).toMatchObject(expected);
    return items;
  });

async function publish(body: string | Buffer, options = {}, queue = work) {
  channel.sendToQueue(queue, Buffer.from(body), options);
  await channel.waitForConfirms();
}

beforeAll(async () => {
  nixie = await startNixie({ worker: true });
  model = await connect(url);
  exactHeadersOf = watchHeaders(model);
  channel = await model.createConfirmChannel();
});
beforeEach(async () => {
  slug = `r${randomUUID().slice(0, 8)}`;
  [work, dlq] = [`${slug}-work`, `${slug}-dead`];
  driver = createDriver(nixie.admin, `${slug}.${work}`);
  await channel.assertQueue(dlq);
  await declare(work, dlq);
});
afterEach(() => nixie.admin.post(`/collectors/${slug}/pause`));
afterAll(async () => {
  await model.close();
  await nixie.close();
});

test('properties and typed headers come back as they went, and the preview names what cannot', async () => {
  const headers = {
    zeta: 'first',
    hop: ['a', 'b'],
    raw: Buffer.of(0, 255),
    nothing: null,
    flag: false,
    at: { '!': 'timestamp', value: 1_700_000_000 },
    price: { '!': 'decimal', value: { places: 2, digits: 1990 } },
    nested: { bytes: Buffer.of(1), deep: [{ n: 1.5 }] },
    ':colon': 'kept',
    ledger: { '!': 'int64', value: 2n ** 53n + 1n },
    small: { '!': 'int32', value: 7 },
    whole: { '!': 'double', value: 2 },
    inside: {
      ids: [
        { '!': 'int64', value: -(2n ** 62n) - 1n },
        { '!': 'uint16', value: 1 },
      ],
    },
  };
  const properties = {
    contentType: 'application/x-protobuf',
    messageId: 'm1',
    correlationId: 'c1',
    priority: 3,
    timestamp: 1_700_000_000,
    type: 'order.paid',
  };
  const body = Buffer.of(0x1f, 0x8b, 0, 0xff);
  await publish(body, { ...properties, headers });
  const original = await take();
  channel.reject(original, false);
  await start();
  const [item] = await listed([
    { category: 'processing_error', event: { source: slug, id: 'm1', type: 'order.paid' } },
  ]);

  const stored = (await driver.item(item.id)).headers;
  const corrected = {
    baseRevision: 0,
    reason: 'A repeat',
    headers: [...stored, ['zeta', 'second']],
  };
  bodyOf(await nixie.admin.post(`/dead-letters/${item.id}/revisions`, corrected));
  const batch = await driver.replay();
  expect(batch.counts.accepted).toBe(1);
  expect(batch.headers.dropped).toContainEqual({ name: 'zeta', reason: 'repeated' });
  expect(batch.headers.altered).toEqual([]);
  expect(stored).toContainEqual([
    'ledger',
    { type: 'number', value: '9007199254740993', wireType: 'int64' },
  ]);

  const replayed = await take();
  const { 'nixie-replay': stamp, ...rest } = replayed.properties.headers;
  expect(rest).toEqual(original.properties.headers);
  const exact = exactHeadersOf(replayed.properties).filter(([name]) => name !== 'nixie-replay');
  expect(Object.fromEntries(exact)).toEqual(
    Object.fromEntries(exactHeadersOf(original.properties)),
  );
  expect(JSON.parse(stamp)).toEqual({ source: slug, id: 'm1', revision: 1 });
  expect(replayed.properties).toMatchObject({ ...properties, deliveryMode: 2 });
  expect(replayed.content).toEqual(body);
});

test('after five failed replays it is one item, no stale header is resent and none has grown', async () => {
  const copies = `${slug}-copies`;
  await channel.assertQueue(copies);
  const headers = { tenant: 'sample', 'Content-Length': 2, Host: 'old.example' };
  await publish('{}', { headers, CC: copies, expiration: 600_000, userId: new URL(url).username });
  await reject();
  await start();
  const [{ id }] = await listed([{ state: 'open' }]);

  for (let round = 1; round <= 5; round += 1) {
    await driver.replay();
    const replayed = await take();
    // RabbitMQ 3 takes `CC` off a message that it dead-letters under another key, and 4 leaves it.
    const { CC = [copies], ...others } = replayed.properties.headers;
    expect(CC).toEqual([copies]);
    expect(Object.keys(others).sort()).toEqual(['Host', 'nixie-replay', 'tenant']);
    expect(replayed.properties).toMatchObject({ expiration: undefined, userId: undefined });
    channel.reject(replayed, false);
    await listed([{ id, state: 'open', conflict: false, attemptCount: round + 1 }]);
  }
  expect((await channel.checkQueue(copies)).messageCount).toBe(1);
});

test('each way of dying has its cause, and a retry queue is not taken for the origin', async () => {
  const [expiring, full, limited, retried, waiting] = [
    'ttl',
    'full',
    'limit',
    'retried',
    'wait',
  ].map((name) => `${slug}-${name}`);
  await declare(expiring, dlq, { 'x-message-ttl': 0 });
  await declare(full, dlq, { 'x-max-length': 0 });
  await declare(limited, dlq, { 'x-queue-type': 'quorum', 'x-delivery-limit': 0 });
  await declare(waiting, dlq, { 'x-message-ttl': 0 });
  await declare(retried, waiting);
  for (const queue of [expiring, full, limited, retried]) await publish('{}', {}, queue);
  channel.reject(await take(limited), true);
  channel.reject(await take(retried), false);
  await publish('not {json', { headers: { 'x-death': 'junk' } }, dlq);
  await start({ options: { originQueue: work } });

  const causes = [
    [expiring, 'expired', /Expired/],
    [full, 'expired', /full queue/],
    [limited, 'processing_error', /delivery limit/],
    [retried, 'processing_error', /Rejected/],
    [work, 'unclassified', /does not say/],
  ] as const;
  for (const [queue, category, words] of causes) {
    const cause = expect.stringMatching(words);
    await listed([{ category, cause }], createDriver(nixie.admin, `${slug}.${queue}`));
  }
});

/** Publishes `order.paid` to a topic exchange. `work` is dead-lettered by topic too, and `sales` is a bystander. */
async function publishByTopic(type = 'classic') {
  const [topic, dead, sales, key] = ['topic', 'dlx', 'sales', 'order.paid'].map(
    (name) => `${slug}.${name}`,
  );
  const ofType = { 'x-queue-type': type };
  for (const exchange of [topic, dead]) await channel.assertExchange(exchange, 'topic');
  for (const queue of [work, dlq]) await channel.deleteQueue(queue);
  await channel.assertQueue(work, { deadLetterExchange: dead, arguments: ofType });
  await channel.assertQueue(dlq, { arguments: ofType });
  await channel.assertQueue(sales);
  await channel.bindQueue(dlq, dead, `${slug}.order.*`);
  for (const queue of [work, sales]) await channel.bindQueue(queue, topic, `${slug}.order.*`);
  channel.publish(topic, key, Buffer.from('{}'), { headers: { 'lock-token': 'lock-0001' } });
  await channel.waitForConfirms();
  return { sales, key };
}
const countIn = async (queue: string) => (await channel.checkQueue(queue)).messageCount;

test.each([
  { type: 'classic', hasNamesake: false },
  { type: 'quorum', hasNamesake: false },
  { type: 'classic', hasNamesake: true },
  { type: 'quorum', hasNamesake: true },
])(
  'by topic a replay keeps its key, reaches one queue and can die again: %o',
  async ({ type, hasNamesake }) => {
    const { sales, key } = await publishByTopic(type);
    if (hasNamesake) await channel.assertQueue(key);
    await reject();
    await start();
    const [{ id }] = await listed([{ state: 'open', event: { type: key } }]);

    async function replay() {
      expect((await driver.replay()).headers.kept).toEqual([':routingKey', 'lock-token']);
      const message = await take();
      expect(message.fields.routingKey).toBe(key);
      expect(message.properties.headers['lock-token']).toBe('lock-0001');
      expect(message.properties.headers).not.toHaveProperty('BCC');
      return message;
    }
    channel.reject(await replay(), false);
    await listed([{ id, state: 'open', attemptCount: 2 }]);
    channel.ack(await replay());
    await listed([{ id, state: 'resolved' }]);
    expect(await Promise.all([work, dlq, sales].map(countIn))).toEqual([0, 0, 1]);
    if (hasNamesake) expect(await countIn(key)).toBe(0);
  },
);

test('a message that was routed by CC can die again, and no queue gets a copy', async () => {
  const { sales, key } = await publishByTopic();
  await channel.assertQueue(key);
  channel.ack(await take());
  channel.publish(`${slug}.topic`, 'misc', Buffer.from('{}'), { CC: [key] });
  await reject();
  await start();
  const [{ id }] = await listed([{ state: 'open' }]);
  await driver.replay();
  await reject();
  await listed([{ id, state: 'open', attemptCount: 2 }]);
  expect(await Promise.all([sales, key].map(countIn))).toEqual([2, 0]);
});

test.each([true, false])(
  'a parked message keeps its key, and can die again (after a wait: %s)',
  async (waits) => {
    const { key } = await publishByTopic();
    let message = await take();
    if (waits) {
      await channel.assertExchange(`${slug}.retry`, 'topic');
      await channel.assertQueue(`${work}.wait`, { deadLetterExchange: `${slug}.topic` });
      await channel.bindQueue(`${work}.wait`, `${slug}.retry`, '#');
      channel.publish(`${slug}.retry`, key, message.content, { expiration: 1 });
      channel.ack(message);
      message = await take();
    }
    channel.publish(`${slug}.dlx`, key, message.content, { headers: message.properties.headers });
    channel.ack(message);
    await start(waits ? {} : { options: { originQueue: work } });
    const [{ id }] = await listed([{ state: 'open' }]);
    await driver.replay();
    const replayed = await take();
    expect(replayed.fields.routingKey).toBe(key);
    channel.reject(replayed, false);
    await listed([{ id, state: 'open' }]);
  },
);

test('a message that may have expired in a work queue with a delay’s name goes to no other queue', async () => {
  await declare(`${work}.delay`, dlq, { 'x-message-ttl': 1 });
  await publish('{}', {}, `${work}.delay`);
  await start();
  await listed(
    [{ cause: expect.stringMatching(/may be a delay queue/) }],
    createDriver(nixie.admin, `${slug}.unrouted`),
  );
});

test('messages with one id and one body but different types are two items', async () => {
  for (const type of ['user.created', 'user.deleted', 'user.deleted']) {
    await publish('{"user":7}', { messageId: 'u1', type });
    await reject();
  }
  await start();
  await until(async () => expect(await countIn(dlq)).toBe(0));
  await until(async () =>
    expect((await driver.list()).map(({ event }) => event.type).sort()).toEqual([
      'user.created',
      'user.deleted',
    ]),
  );
});

test('an item with no stored routing key has the one that its death records', async () => {
  const { key } = await publishByTopic();
  await reject();
  await start();
  const [{ id }] = await listed([{ state: 'open' }]);
  const headers = (await driver.item(id)).headers.filter(([name]) => name !== ':routingKey');
  const correction = { baseRevision: 0, reason: 'No key', headers };
  bodyOf(await nixie.admin.post(`/dead-letters/${id}/revisions`, correction));
  expect((await driver.replay()).headers.kept).toContain(':routingKey');
  expect((await take()).fields.routingKey).toBe(key);
});

/** As a consumer that puts a message off once, and then sets it aside itself. */
async function parkAfterWait(waiting: string) {
  await declare(waiting, work);
  await publish('{}', { expiration: 1 }, waiting);
  const message = await take();
  await publish(message.content, { headers: message.properties.headers }, dlq);
  channel.ack(message);
}

test('a message that was parked after a wait is of the queue that the delay queue serves', async () => {
  await parkAfterWait(`${work}.wait`);
  await parkAfterWait(`${slug}-other.wait`);
  await start();
  await listed([{ category: 'processing_error', cause: expect.stringMatching(/after a wait/) }]);
  await listed([{ state: 'open' }], createDriver(nixie.admin, `${slug}.unrouted`));
  await driver.replay();
  expect((await take()).fields.routingKey).toBe(work);
  expect(await countIn(`${work}.wait`)).toBe(0);
});

test('a queue with a consumer is no delay queue, whatever its name', async () => {
  const retrying = `${work}.retry`;
  await declare(retrying, dlq);
  await publish('{}', { expiration: 1 }, retrying);
  await expect.poll(() => countIn(dlq)).toBe(1);
  await channel.consume(retrying, () => {});
  await start();
  await listed([{ category: 'expired' }], createDriver(nixie.admin, `${slug}.${retrying}`));
});

test('items that are stored under a delay queue are never sent there, and move to their origin', async () => {
  await start({ paused: true });
  const desks = [];
  for (const queue of [`${work}.wait`, `${slug}-other.wait`]) {
    await declare(queue, work);
    bodyOf(await nixie.admin.post('/destinations', { slug: queue, collector: slug, queue }));
    const at = createDriver(nixie.admin, queue);
    const death = { type: 'json', value: JSON.stringify([{ queue, reason: 'expired', count: 1 }]) };
    await at.report(at.failure(queue, { headers: [['x-death', death]] }));
    expect((await at.replay()).counts).toMatchObject({ failed: 1, accepted: 0 });
    expect(await countIn(queue)).toBe(0);
    desks.push(at);
  }
  bodyOf(await nixie.admin.post(`/collectors/${slug}/resume`));
  await listed([{ state: 'open', event: { id: `${work}.wait` } }]);
  await until(async () => {
    const [row] = await nixie.ctx.db.select().from(collectors).where(eq(collectors.slug, slug));
    expect(row.delaysCheckedThrough).toBeNull();
  });
  await listed([{ cause: expect.stringMatching(/delay queue/) }], desks[1]);

  bodyOf(await nixie.admin.patch(`/collectors/${slug}`, { options: { originQueue: work } }));
  await listed([{ state: 'open' }, { state: 'open' }]);
});

test('a returned message is a failure, and a check of the queue sends nothing', async () => {
  await publish('{}');
  await reject();
  await start();
  await listed([{ state: 'open' }]);
  const check = async () => bodyOf(await nixie.admin.post(`/destinations/${slug}.${work}/test`));
  expect(await check()).toMatchObject({ ok: true, eventId: null });
  expect((await channel.deleteQueue(work)).messageCount).toBe(0);

  expect(await check()).toMatchObject({ ok: false, category: 'configuration' });
  expect((await driver.replay()).counts).toMatchObject({ failed: 1, accepted: 0 });
  await listed([{ state: 'open', category: 'configuration' }]);
});

test('a message over the limit stays in the queue, and holds up no other', async () => {
  await publish(Buffer.alloc(MAX_BODY_BYTES + 1), {}, dlq);
  await publish('{}');
  await reject();
  await start();
  await listed([{ state: 'open' }]);
  await expect
    .poll(async () => (await nixie.admin.get(`/collectors/${slug}`)).body)
    .toMatchObject({ backlog: 1, notice: expect.stringMatching(/25 MiB/) });
  await nixie.admin.post(`/collectors/${slug}/pause`);
  await expect.poll(async () => (await channel.checkQueue(dlq)).messageCount).toBe(1);
  await channel.deleteQueue(dlq);
});

test.each(['classic', 'quorum'])(
  'a %s queue hands out just a page, in order, and loses only what is acknowledged',
  async (type) => {
    const queue = `${slug}-${type}`;
    await channel.assertQueue(queue, { arguments: { 'x-queue-type': type } });
    const bodies = Array.from({ length: 180 }, (_, n) => String(n));
    for (const body of bodies) channel.sendToQueue(queue, Buffer.from(body));
    await channel.waitForConfirms();
    const settings = {
      kind: 'rabbitmq' as const,
      ...splitCredentials('rabbitmq', url),
      queue,
      options: {},
    };
    const reader = await openReader({ settings });
    const seen = [];
    async function read() {
      const { messages } = await reader.read(null, 41);
      expect(messages.length).toBeLessThanOrEqual(41);
      seen.push(...messages.map(({ body }) => String(body)));
      return messages;
    }
    await reader.acknowledge(await read());
    const [staying, ...rest] = await read();
    await reader.acknowledge(rest);
    await reader.acknowledge(await read());
    const inHand = await read();
    expect(seen).toEqual(bodies.slice(0, seen.length));
    await reader.close();

    const expected = [staying, ...inHand].map(({ body }) => String(body));
    await expect
      .poll(async () => (await channel.checkQueue(queue)).messageCount)
      .toBe(expected.length + bodies.length - seen.length);
    const returned = [];
    for (let message; (message = await channel.get(queue, { noAck: true }));)
      if (message.fields.redelivered) returned.push(String(message.content));
    expect(returned.sort()).toEqual(expected.sort());
  },
);

test('a test of the connection counts messages, takes none, and says what is wrong', async () => {
  await publish('{}', {}, dlq);
  const tried = async (rest = {}) =>
    bodyOf(
      await nixie.admin.post('/collector-tests', { kind: 'rabbitmq', url, queue: dlq, ...rest }),
    );
  expect(await tried()).toMatchObject({ ok: true, backlog: 1 });
  expect((await take(dlq)).fields.redelivered).toBe(false);

  const wrong = (part: object) => ({ url: Object.assign(new URL(url), part).href });
  expect((await tried({ queue: 'misspelt' })).message).toMatch(/no queue 'misspelt'/);
  expect((await tried(wrong({ password: 'wrong' }))).message).toMatch(/user name or password/);
  expect((await tried(wrong({ pathname: '/nowhere' }))).message).toMatch(/virtual host/);
});

test('a send says whether its message may have arrived, and recovers after a loss', async () => {
  const proxy = await startLossyProxy(url);
  const address = { ...splitCredentials('rabbitmq', proxy.url), queue: dlq, options: {} };
  const connector = createConnector({ ...address, lookup: createCheckedLookup() });
  const send = (queue = work, timeoutMs = 60_000, headers = []) =>
    connector.send({
      destination: {
        slug,
        url,
        queue,
        timeoutMs,
        secrets: { headers: {}, signing: null },
        correctionKeepsWebhookId: true,
      },
      event: { source: 'shop', id: 'e1', type: null },
      revision: 0,
      headers,
      body: Buffer.from('{}'),
    });
  const refusing = `${slug}-refusing`;
  await declare(refusing, dlq, { 'x-max-length': 0, 'x-overflow': 'reject-publish' });

  // Side by side, each gets its own answer.
  const tooWide = [['wide', 'x'.repeat(70_000)]];
  expect(
    await Promise.all([send('missing'), send(), send(refusing), send(work, 60_000, tooWide)]),
  ).toMatchObject([
    { category: 'configuration' },
    { kind: 'accepted' },
    { category: 'downstream_unavailable' },
    { category: 'invalid_contract' },
  ]);
  expect(await Promise.all([send(), send(), send(), send()])).toMatchObject(
    Array(4).fill({ kind: 'accepted' }),
  );

  proxy.mute();
  expect(await send(work, 200)).toMatchObject({ category: 'outcome_unknown' });
  await proxy.cut();
  await expect.poll(send).toMatchObject({ category: 'downstream_unavailable' });
  await proxy.mend();
  expect(await send()).toMatchObject({ kind: 'accepted' });
  await connector.close();
  await proxy.close();
});
