import { readFileSync } from 'node:fs';
import { and, eq } from 'drizzle-orm';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { events } from '@/db/schema';
import type { Collected } from '@/server/connectors/broker';
import { rereadStored } from '@/server/services/ingest/rereading/reread';
import { startSender } from '@/server/worker/send';
import { dead, openSession } from '../support/collecting';
import { bodyOf, createDriver } from '../support/driver';
import {
  LAMBDA_PAYLOAD,
  lambdaRecord,
  massTransit,
  nServiceBus,
  spring,
  toHeaders,
} from '../support/framework-messages';
import { startNixie, type Nixie } from '../support/nixie';
import { startReceiver } from '../support/receiver';

let nixie: Nixie;
let slug: string;
let tests = 0;

// There is no worker, so nothing connects: each test hands its own pages to a session.
beforeAll(async () => {
  nixie = await startNixie();
});
beforeEach(async () => {
  slug = `source-${(tests += 1)}`;
  const url = `amqp://${slug}.invalid/shop`;
  bodyOf(await nixie.admin.post('/collectors', { slug, kind: 'rabbitmq', url, queue: 'error' }));
});
afterAll(() => nixie.close());

const get = async (path: string) => bodyOf(await nixie.admin.get(path));
const change = (body: object) => nixie.admin.patch(`/collectors/${slug}`, body);
const at = (name: string) => createDriver(nixie.admin, `${slug}.${name}`);
const stampOf = (id: string) => ({ 'nixie-replay': JSON.stringify({ source: slug, id }) });

/** As RabbitMQ gives a message that its consumer moved to the error queue itself. */
const moved = (headers: object, body = '{}', rest: Partial<Collected> = {}) =>
  dead({
    ...{ origin: null, guessed: ['origin', 'type', 'failure'] },
    ...{ headers: toHeaders(headers), body: Buffer.from(body), ...rest },
  });

async function collect(...messages: Collected[]) {
  await (await openSession(nixie, slug, messages)).pass();
}

async function reread() {
  expect(bodyOf(await nixie.admin.post(`/collectors/${slug}/reread`)).rereading).toBe(true);
  let steps = 0;
  while (await rereadStored(nixie.ctx)) steps += 1;
  expect((await get(`/collectors/${slug}`)).rereading).toBe(false);
  return steps;
}

test('a report is completed from its headers, and what it states wins', async () => {
  const driver = createDriver(nixie.admin, slug);
  bodyOf(await nixie.admin.post('/destinations', { slug, url: 'http://receiver.invalid' }));
  const headers = massTransit('billing');
  const [bare, stated] = await driver.report(
    driver.failure('bare', { headers }, { status: null }),
    driver.failure('stated', { headers, type: 'own' }, { message: 'Busy', attempts: 2 }),
  );
  expect(await driver.item(bare)).toMatchObject({
    cause: expect.stringContaining('The cart is closed'),
    event: { type: 'Shop.Contracts.OrderPaid' },
    ...{ attemptCount: 5, lastAttemptAt: '2026-03-25T14:04:00.123Z' },
  });
  const item = await driver.item(stated);
  expect(item).toMatchObject({
    cause: expect.stringContaining('Busy'),
    attemptCount: 2,
    event: { type: 'own' },
  });
  expect(item.lastAttemptAt).not.toContain('2026-03-25');
});

test('an undated report reopens its item, however old the date in its headers', async () => {
  const driver = createDriver(nixie.admin, slug);
  bodyOf(await nixie.admin.post('/destinations', { slug, url: 'http://receiver.invalid' }));
  const report = driver.failure('a', { headers: massTransit('billing') });
  const [id] = await driver.report(report, report);
  expect(await driver.item(id)).toMatchObject({ attemptCount: 5 });
  await driver.submit('resolve');
  expect(await driver.item(id)).toMatchObject({ state: 'resolved' });
  await driver.report(report);
  expect(await driver.item(id)).toMatchObject({ state: 'open' });
});

test('a placeholder shows the error that Symfony wrote into the body', async () => {
  const file = new URL('../fixtures/frameworks/symfony.json', import.meta.url);
  await collect(moved({}, JSON.parse(readFileSync(file, 'utf8')).php.body));
  expect(await at('async').list()).toMatchObject([
    { cause: expect.stringContaining('No postcode for') },
  ]);
});

test('one event that two endpoints failed is two items, and a credential in its error is hidden', async () => {
  const said = { 'MT-Fault-Message': 'No reply from https://app:sample-secret@db.example/' };
  await collect(
    moved(nServiceBus('sales')),
    moved(nServiceBus('shipping')),
    moved({ ...massTransit('billing'), ...said }),
  );
  for (const queue of ['sales', 'shipping'])
    expect(await at(queue).list()).toMatchObject([{ event: { id: 'nsb-1' }, attemptCount: 4 }]);
  const item = JSON.stringify(await at('billing').item((await at('billing').list())[0].id));
  expect(item).toContain('No reply from');
  expect(item).not.toContain('sample-secret');
});

test('a replay that dies again is its item, whatever id and queue its framework names', async () => {
  await collect(moved({}, '{}', { id: 'stored-id', origin: { queue: 'chosen' } }));
  await collect(moved({ ...nServiceBus('other'), ...stampOf('stored-id') }));
  expect(await at('chosen').list()).toMatchObject([
    { event: { id: 'stored-id' }, cause: expect.stringContaining('No carrier') },
  ]);
  expect((await get(`/collectors/${slug}`)).destinations).toEqual([`${slug}.chosen`]);
});

describe('copies that died in two consumers, and name no queue', () => {
  const copy = (queue: string, headers = {}, rest = {}) =>
    moved({ 'x-queue': queue, ...headers }, '{}', { id: 'fan', ...rest });

  test.each([
    ['unrouted', {}],
    ['shop.paid', spring('shop', 'paid')],
  ])('are items of their own in %s, and each can go to its queue', async (name, headers) => {
    await collect(copy('w1', headers), copy('w2', headers));
    expect(await at(name).list()).toHaveLength(2);
    bodyOf(await change({ mapping: { origin: 'x-queue' } }));
    await reread();
    for (const queue of ['w1', 'w2']) expect(await at(queue).list()).toHaveLength(1);

    bodyOf(await change({ mapping: { origin: null } }));
    await collect(copy('w3', headers), copy('w2', headers));
    expect(await at(name).list()).toHaveLength(1);
    for (const queue of ['w1', 'w2']) expect(await at(queue).list()).toHaveLength(1);
  });

  test('gain none from a redelivery, or from a replay that dies again', async () => {
    const dying = await openSession(nixie, slug, [copy('w1'), copy('w2')], { diesBeforeAck: true });
    await expect(dying.pass()).rejects.toThrow('Died');
    const again = (queue: string) => copy(queue, { 'x-delivery-count': 1 }, { redelivered: true });
    await collect(again('w2'), again('w1'));
    const ids = (await at('unrouted').list()).map(({ event }) => event.id);
    await collect(...ids.map((id) => copy('later', stampOf(id))));
    expect(await at('unrouted').list()).toHaveLength(2);
  });
});

test('a queue of another virtual host is no origin here', async () => {
  const from = (path: string) =>
    moved({ ...massTransit(''), 'MT-Fault-InputAddress': `rabbitmq://localhost/${path}` });
  await collect(from('other/mt'), from('mt'), from('shop/mt'));
  await reread();
  expect(await at('mt').list()).toHaveLength(1);
  const { destinations } = await get(`/collectors/${slug}`);
  const others = destinations.filter((one) => one !== `${slug}.mt`);
  expect(others).toHaveLength(2);
  for (const one of others) expect((await get(`/destinations/${one}`)).url).toBeNull();
});

test('a message that names the error queue itself has no origin', async () => {
  await collect(moved(nServiceBus('error')));
  expect(await at('unrouted').list()).toHaveLength(1);
});

test('a Lambda record replays its payload, which is the same item when it dies again', async () => {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.close());
  await collect(moved({}, lambdaRecord(), { id: 'sqs-1' }));
  const [{ id, cause }] = await at('ship').list();
  expect(cause).toMatch(/TypeError: No basket for/);
  expect(cause).not.toContain('sample@');

  bodyOf(await nixie.admin.patch(`/destinations/${slug}.ship`, { url: receiver.url }));
  const batch = await at('ship').submit('replay');
  expect(batch.headers.dropped).toEqual([{ name: ':payload', reason: 'record' }]);
  await startSender(nixie.ctx, `${slug}.ship`, new AbortController().signal).done;
  expect(receiver.requests.map(({ body }) => body.toString())).toEqual([LAMBDA_PAYLOAD]);

  const origin = { destination: `${slug}.ship` };
  await collect(moved(stampOf('sqs-1'), LAMBDA_PAYLOAD, { id: 'sqs-2', origin }));
  await collect(moved(stampOf('sqs-1'), '{"other":1}', { id: 'sqs-3' }));
  expect(await at('ship').list()).toMatchObject([{ id, state: 'open', conflict: false }]);
  expect(await at('unrouted').list()).toMatchObject([{ event: { id: 'sqs-3' } }]);
});

test('messages of an exchange follow an origin queue that is set later, and keys make only so many placeholders', async () => {
  await collect(...Array.from({ length: 52 }, (_, n) => moved(spring('shop', `order.${n}`))));
  expect((await get(`/destinations/${slug}.shop.order.7/route`)).route).toEqual({
    ...{ kind: 'exchange', name: 'shop', key: 'order.7' },
    ...{ collector: slug, receivers: null, problem: null },
  });
  expect(await at('unrouted').list()).toHaveLength(2);
  bodyOf(await change({ options: { originQueue: 'billing' } }));
  while (await rereadStored(nixie.ctx));
  expect(await at('billing').list()).toHaveLength(52);
});

describe('a mapping', () => {
  const MAPPING = {
    error: 'x-why',
    origin: 'x-queue',
    id: '/id',
    type: '/kind',
    failedAt: '/at',
    attempts: 'x-tries',
  };
  const custom = (n: number, headers = {}) =>
    moved(
      { 'x-why': `No basket for sample-card-${n}`, 'x-queue': 'carts', 'x-tries': 6, ...headers },
      JSON.stringify({
        id: `c${n}`,
        kind: 'cart.closed',
        at: 1774447440,
        card: `sample-card-${n}`,
      }),
    );
  const MAPPED = {
    ...{ attemptCount: 6, lastAttemptAt: '2026-03-25T14:04:00.000Z' },
    cause: expect.stringContaining('No basket'),
  };
  const preview = (mapping: object) =>
    nixie.admin.post(`/collectors/${slug}/mapping-preview`, { mapping });

  test('is set by apply, audited, and holds for new messages', async () => {
    const applied = await nixie.admin.post('/configuration', {
      collectors: [{ slug, mapping: MAPPING }],
    });
    expect(bodyOf(applied).changes).toMatchObject([
      { fields: [{ name: 'mapping', from: {}, to: MAPPING }] },
    ]);
    await collect(custom(1), { ...custom(1), body: Buffer.from('{"id":"c1"}') });
    const items = await at('carts').list();
    expect(items).toMatchObject([
      { event: { id: expect.stringMatching(/^c1~/) } },
      { ...MAPPED, event: { id: 'c1', type: 'cart.closed' } },
    ]);
    expect(bodyOf(await change({ mapping: { id: null } })).mapping).toEqual({
      ...MAPPING,
      id: undefined,
    });
  });

  test('is previewed on stored messages, with nothing saved and nothing hidden shown', async () => {
    bodyOf(await change({ maskPaths: ['/card'] }));
    await collect(custom(1));
    const shown = bodyOf(await preview({ ...MAPPING, stack: '/card', time: '/kind' }));
    expect(shown.items).toMatchObject([
      {
        error: 'No basket for [hidden]\n[hidden]',
        origin: 'carts',
        id: 'c1',
        attempts: 6,
        unread: ['time'],
      },
    ]);
    expect(shown.sources).toEqual(expect.arrayContaining(['x-why', '/card']));
    expect((await get(`/collectors/${slug}`)).mapping).toEqual({});
    expect((await get('/audit')).items[0].action).toBe('collector.previewed');
  });

  test.each([
    [{ maskPaths: ['/card'], mapping: { id: '/card' } }, 'is hidden'],
    [{ maskPaths: ['/card'], mapping: { id: '/Message/card' } }, 'is hidden'],
    [{ maskPaths: ['/order/card'], mapping: { type: '/order' } }, 'is hidden'],
    [{ sensitivity: 'financial', mapping: { id: '/id' } }, 'is hidden'],
    [{ mapping: { id: 'Authorization' } }, 'is a credential'],
    [{ mapping: { error: '$.error' } }, 'Write a JSON Pointer'],
    [{ mapping: { colour: 'x' } }, 'Unknown field'],
  ])('is refused with its cause: %j', async (body, cause) => {
    expect((await change(body)).body.detail).toContain(cause);
  });

  test('takes no id from a header that holds a credential', async () => {
    bodyOf(await change({ mapping: { id: 'x-from' } }));
    await collect(
      moved({ 'x-from': 'https://app:sample-secret@db.example/' }, '{}', { id: 'own' }),
    );
    expect(await at('unrouted').list()).toMatchObject([{ event: { id: 'own' } }]);
  });

  test('takes no type or origin from a header that repeats a hidden value', async () => {
    await collect(custom(1));
    const mapping = { type: 'x-why', origin: 'x-why', id: '/id' };
    bodyOf(await change({ maskPaths: ['/card'], mapping }));
    await collect(custom(2), custom(3, { 'x-why': 'plain' }));
    await reread();
    expect(await at('unrouted').list()).toMatchObject([
      { event: { id: 'c2', type: null } },
      { event: { type: null } },
    ]);
    expect(await at('plain').list()).toMatchObject([{ event: { id: 'c3', type: 'plain' } }]);
  });

  test('gives no new item a field that only its destination hides', async () => {
    bodyOf(await change({ mapping: { origin: 'x-queue' } }));
    await collect(custom(1));
    bodyOf(await nixie.admin.patch(`/destinations/${slug}.carts`, { maskPaths: ['/card', '/at'] }));
    bodyOf(await change({ mapping: { id: '/card', type: 'x-why', time: '/at' } }));
    await collect({ ...custom(2), id: 'own' });
    expect((await at('carts').list())[0].event).toMatchObject({
      id: 'own',
      type: null,
      time: null,
    });
  });

  test('is applied to stored messages in steps, and they keep their ids', async () => {
    await collect(...Array.from({ length: 120 }, (_, n) => custom(n)), moved({}, 'not JSON'));
    const ids = (await at('unrouted').list()).map(({ event }) => event.id);
    bodyOf(await change({ mapping: MAPPING }));
    expect(await at('carts').list()).toEqual([]);
    expect(await reread()).toBe(3);

    const items = await at('carts').list();
    expect(items).toMatchObject(Array(120).fill({ ...MAPPED, event: { type: 'cart.closed' } }));
    expect(ids).toEqual(expect.arrayContaining(items.map(({ event }) => event.id)));
    expect(await at('unrouted').list()).toMatchObject([{ cause: 'Rejected' }]);
    await reread();
    expect(await at('carts').list()).toEqual(items);
  });

  test('gives no stored item a type that its destination hides', async () => {
    await collect({ ...custom(1), origin: { queue: 'carts' } });
    bodyOf(await nixie.admin.patch(`/destinations/${slug}.carts`, { maskPaths: ['/card'] }));
    bodyOf(await change({ mapping: { type: '/card', attempts: 'x-tries' } }));
    await reread();
    expect(await at('carts').list()).toMatchObject([{ event: { type: null }, attemptCount: 6 }]);
  });

  test('that regroups stored messages hands on their group’s notes', async () => {
    await collect({ ...custom(1), origin: { queue: 'carts' } });
    const [mute] = await at('carts').groups();
    bodyOf(await nixie.admin.post(`/groups/${mute.id}/notes`, { text: 'Asked the shop' }));
    bodyOf(await change({ mapping: { error: 'x-why' } }));
    await reread();
    const [group] = await at('carts').groups();
    expect(group.title).toContain('No basket');
    expect(JSON.stringify(await get(`/groups/${group.id}`))).toContain('Asked the shop');
  });
});

test('messages that were stored before their framework was known are read again', async () => {
  await collect(moved({}, '{}', { id: 'fault' }), moved({}, '{"n":1}', { id: 'record' }));
  const isIt = (id: string) => and(eq(events.source, slug), eq(events.id, id));
  await nixie.ctx.db
    .update(events)
    .set({ headers: toHeaders(massTransit('billing')) })
    .where(isIt('fault'));
  await nixie.ctx.db
    .update(events)
    .set({ body: Buffer.from(lambdaRecord()) })
    .where(isIt('record'));
  await reread();
  expect(await at('billing').list()).toMatchObject([
    {
      event: { id: 'fault' },
      cause: expect.stringContaining('The cart is closed'),
      attemptCount: 5,
    },
  ]);
  const [record] = await at('ship').list();
  expect((await at('ship').item(record.id)).headers.map(([name]) => name)).toEqual([':payload']);
});
