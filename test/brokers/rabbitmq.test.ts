import { randomUUID } from 'node:crypto';
import { connect, type ChannelModel, type ConfirmChannel } from 'amqplib';
import { afterAll, afterEach, beforeAll, beforeEach, expect, inject, test } from 'vitest';
import { createConnector } from '@/server/connectors/rabbitmq/connector';
import { createCheckedLookup } from '@/server/connectors/http/lookup';
import { splitCredentials } from '@/domain/collector-address';
import { MAX_BODY_BYTES } from '@/domain/limits';
import { bodyOf, createDesk, until, type Desk } from '../support/desk';
import { startLossyProxy } from '../support/lossy-proxy';
import { startNixie, type Nixie } from '../support/nixie';

const url = inject('rabbitmqUrl');
let nixie: Nixie;
let model: ChannelModel;
let channel: ConfirmChannel;
let slug: string;
let work: string;
let dlq: string;
let desk: Desk;

const declare = (queue: string, to: string, more = {}) =>
  channel.assertQueue(queue, { deadLetterExchange: '', deadLetterRoutingKey: to, arguments: more });
const take = (queue = work) =>
  until(async () => (await channel.get(queue)) || Promise.reject(new Error('Empty')));
const reject = async () => channel.reject(await take(), false);
const start = async (rest = {}) =>
  bodyOf(
    await nixie.admin.post('/collectors', { slug, kind: 'rabbitmq', url, queue: dlq, ...rest }),
  );
const listed = (expected: object[], at = desk) =>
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
  channel = await model.createConfirmChannel();
});
beforeEach(async () => {
  slug = `r${randomUUID().slice(0, 8)}`;
  [work, dlq] = [`${slug}-work`, `${slug}-dead`];
  desk = createDesk(nixie.admin, `${slug}.${work}`);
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
    ledger: { '!': 'int64', value: 2n ** 53n + 2n },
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

  const stored = (await desk.item(item.id)).headers;
  const corrected = {
    baseRevision: 0,
    reason: 'A repeat',
    headers: [...stored, ['zeta', 'second']],
  };
  bodyOf(await nixie.admin.post(`/dead-letters/${item.id}/revisions`, corrected));
  const batch = await desk.replay();
  expect(batch.counts.accepted).toBe(1);
  expect(batch.headers.dropped).toContainEqual({ name: 'zeta', reason: 'repeated' });
  expect(batch.headers.altered).toContainEqual({
    name: 'ledger',
    note: expect.stringMatching(/rounded/),
  });

  const replayed = await take();
  const { 'nixie-replay': stamp, ...rest } = replayed.properties.headers;
  expect(rest).toEqual(original.properties.headers);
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
    await desk.replay();
    const replayed = await take();
    expect(Object.keys(replayed.properties.headers)).toEqual(['tenant', 'nixie-replay']);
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
    await listed([{ category, cause }], createDesk(nixie.admin, `${slug}.${queue}`));
  }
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
  expect((await desk.replay()).counts).toMatchObject({ failed: 1, accepted: 0 });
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
