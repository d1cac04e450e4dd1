import { eq, sql } from 'drizzle-orm';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { collectorQueues, collectors } from '@/db/schema';
import type { FoundQueue } from '@/domain/brokers/kind';
import type { Collected, CollectedPage, Reader } from '@/server/connectors/broker';
import { takeLease } from '@/server/services/ingest/collectors/lease';
import { createBoard } from '@/server/services/ingest/queues/board';
import { followPattern } from '@/server/services/ingest/queues/follow-pattern';
import { readQueueRows } from '@/server/services/ingest/queues/match';
import { createSessions, QueueInUse } from '@/server/services/ingest/queues/sessions';
import { dead } from '../support/collecting';
import { bodyOf } from '../support/driver';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
let slug: string;
let tests = 0;

// There is no worker, so nothing connects: each test plays the broker.
beforeAll(async () => {
  nixie = await startNixie();
});
beforeEach(() => {
  slug = `estate-${(tests += 1)}`;
});
afterAll(() => nixie.close());

const settings = (rest = {}) => ({
  slug,
  kind: 'rabbitmq',
  url: `amqp://broker.invalid/${slug}`,
  ...rest,
});
const post = (rest = {}) => nixie.admin.post('/collectors', settings(rest));
const add = async (rest = {}) => bodyOf(await post(rest));
const change = (body: object, of = slug) => nixie.admin.patch(`/collectors/${of}`, body);
const get = async () => bodyOf(await nixie.admin.get(`/collectors/${slug}`));
const items = async () => bodyOf(await nixie.admin.get(`/dead-letters?q=source:${slug}`)).items;
const cursors = async () =>
  Object.fromEntries(
    (await readQueueRows(nixie.ctx.db, slug)).map((row) => [row.name, row.cursor]),
  );

/** As a worker that has just taken the collector over. */
async function takeOver() {
  const { ctx } = nixie;
  await ctx.db.update(collectors).set({ leaseUntil: null }).where(eq(collectors.slug, slug));
  const lease = await takeLease(ctx, slug);
  const board = createBoard(ctx, lease);
  const startPass = createSessions(ctx, lease, board);
  const load = async () => board.setRows(await readQueueRows(ctx.db, slug));
  await load();
  return {
    board,
    async read(queue: string, page: Partial<CollectedPage>, reader: Partial<Reader> = {}) {
      const pass = await startPass(queue, {
        read: async () => ({ messages: [], cursor: null, more: false, ...page }),
        acknowledge: async () => {},
        backlog: async () => 2,
        close: async () => {},
        ...reader,
      });
      await pass(() => false);
    },
    /** Gives the queues that are read once the broker has listed these. */
    async follow(roles: Record<string, FoundQueue['role']>) {
      await followPattern(ctx, lease, {
        listQueues: async () => Object.keys(roles),
        describeQueues: async (names) =>
          names.map((name) => ({ name, role: roles[name], depth: 0, note: null, sources: [] })),
        openReader: null,
        close: null,
      })();
      await load();
      board.notePattern(null);
      await board.flush();
      return (await get()).queueStatuses.flatMap(({ name, passedOver }) =>
        passedOver ? [] : name,
      );
    },
  };
}

describe('settings', () => {
  test('`queue` is one name whatever it holds, and its cursor follows it into a list and out again', async () => {
    const queue = 'a*, b';
    expect(await add({ queue })).toMatchObject({
      queue,
      queues: [],
      pattern: null,
      queueStatuses: [],
    });
    await nixie.ctx.db.update(collectors).set({ cursor: 7 }).where(eq(collectors.slug, slug));
    expect(bodyOf(await change({ queues: ['c', queue] }))).toMatchObject({
      queue: '',
      queues: [queue, 'c'],
    });
    expect(await cursors()).toEqual({ [queue]: 7, c: null });

    await (await takeOver()).read(queue, { cursor: 8 });
    expect(bodyOf(await change({ queue }))).toMatchObject({ queues: [], queueStatuses: [] });
    expect((await takeLease(nixie.ctx, slug)).collector.cursor).toBe(8);
  });

  test('another address starts every queue afresh, and a new name for the collector does not', async () => {
    await add({ queues: ['a'] });
    await (await takeOver()).read('a', { cursor: 1 });
    bodyOf(await change({ name: 'Renamed' }));
    expect(await cursors()).toEqual({ a: 1 });
    bodyOf(await change({ url: 'amqp://other.invalid' }));
    expect(await cursors()).toEqual({ a: null });
  });

  test.each([
    ['queue', { queue: 'a', pattern: '*' }],
    ['queue', { queues: [] }],
    ['pattern', { pattern: 'orders.dlq' }],
    ['exceptQueues', { queue: 'a', exceptQueues: ['b'] }],
    ['options.originQueue', { pattern: '*.dlq', options: { originQueue: 'orders' } }],
    ['queues', { queues: Array.from({ length: 251 }, (_, n) => `q${n}`) }],
    ['queues', { kind: 'sqs', url: 'https://sqs.invalid', queues: ['a b'] }],
    ['pattern', { kind: 'postgres', url: 'postgres://db.invalid/shop', pattern: '*' }],
  ])('%s is refused in case %#', async (field, rest) => {
    expect((await post(rest)).body.errors).toMatchObject([{ field }]);
  });
});

describe('a second collector on a queue', () => {
  test('is refused when it is added, changed or applied, and only its admins learn whose it is', async () => {
    await add({ queues: ['a', 'b'], paused: true });
    const second = { slug: `${slug}-2`, url: `amqp://BROKER.invalid:5672/${slug}` };
    const detail = `The collector ${slug} already reads b.`;
    expect(await post({ ...second, queue: 'b' })).toMatchObject({ status: 409, body: { detail } });
    await add({ ...second, queue: 'c' });
    expect((await change({ queues: ['b', 'c'] }, second.slug)).body.detail).toBe(detail);
    const applied = await nixie.admin.post('/configuration', {
      collectors: [{ slug, queues: ['c'] }],
    });
    expect(applied.body.errors).toMatchObject([{ field: 'collectors[0].queues' }]);

    const outsider = await nixie.person('admin', 'outsiders');
    const refused = await outsider.post(
      '/collectors',
      settings({ slug: 'theirs', team: 'outsiders', queue: 'a' }),
    );
    expect(refused.body.detail).toBe('Another team’s collector already reads a.');

    bodyOf(await change({ queues: ['a'] }));
    bodyOf(await change({ queues: ['b', 'c'] }, second.slug));
  });

  test('of several at once, one is added', async () => {
    const replies = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((n) => post({ slug: `${slug}-${n}`, queue: 'a' })),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409, 409, 409]);
  });

  test('two that a store already has can still be changed, and run', async () => {
    await add({ queue: 'a' });
    await add({ slug: `${slug}-2`, queue: 'b' });
    await nixie.ctx.db
      .update(collectors)
      .set({ queue: 'a' })
      .where(eq(collectors.slug, `${slug}-2`));
    expect(bodyOf(await change({ name: 'Renamed', queue: 'a' })).name).toBe('Renamed');
    expect(await takeLease(nixie.ctx, slug)).not.toBeNull();
  });
});

describe('messages from two queues', () => {
  const collect = async (message: Collected, queues = ['a', 'b']) => {
    const { read } = await takeOver();
    await Promise.all(queues.map((queue) => read(queue, { messages: [{ ...message }] })));
  };

  test('with no origin wait in a placeholder for each queue', async () => {
    await add({ queues: ['a', 'b'] });
    await collect(dead({ id: 'm1', origin: null }));
    expect((await items()).map(({ destination }) => destination).sort()).toEqual([
      `${slug}.a`,
      `${slug}.b`,
    ]);
    expect(bodyOf(await nixie.admin.get(`/destinations/${slug}.a`))).toMatchObject({
      name: 'Unrouted from a',
      url: null,
    });
  });

  test('that are alike and name only an exchange stay apart, and each records its queue', async () => {
    await add({ queues: ['a', 'b'] });
    const message = dead({ id: 'm1', origin: { route: { kind: 'exchange', name: 'events' } } });
    await collect(message);
    await collect(message);
    expect(await items()).toHaveLength(2);
    const from = await nixie.ctx.db.execute(
      sql`select queue from collected_from where collector = ${slug} order by 1`,
    );
    expect([...from]).toEqual([{ queue: 'a' }, { queue: 'b' }]);
  });

  test('with one id and other bodies stay apart, though they are read at once', async () => {
    await add({ queues: ['a', 'b'] });
    const { read } = await takeOver();
    await Promise.all(
      ['a', 'b'].map((queue) =>
        read(queue, { messages: [dead({ id: '1', body: Buffer.from(queue) })] }),
      ),
    );
    expect(await items()).toHaveLength(2);
  });

  test('a receipt from one excuses no message in the other', async () => {
    await add({ queues: ['a', 'b'] });
    const acknowledge = () => Promise.reject(new Error('Died'));
    await expect(
      (await takeOver()).read('a', { messages: [dead()] }, { acknowledge }),
    ).rejects.toThrow('Died');
    await collect(dead({ redelivered: true }), ['b']);
    await collect(dead({ redelivered: true }), ['a']);
    expect(await items()).toHaveLength(2);
  });
});

describe('health', () => {
  test('a failing queue shows in its collector’s, and only admins read its error', async () => {
    await add({ queues: ['a', 'b'] });
    const { read, board } = await takeOver();
    await read('a', { messages: [dead()] });
    board.noteError('b', 'No such queue');
    await board.flush();
    const a = { name: 'a', health: 'healthy', backlog: 2, collectedCount: 1 };
    expect(await get()).toMatchObject({
      ...{ health: 'failing', lastError: 'b: No such queue', backlog: 2, collectedCount: 1 },
      queueStatuses: [a, { name: 'b', health: 'failing', lastError: 'No such queue' }],
    });
    const statuses = bodyOf(await (await nixie.person('viewer')).get('/collector-statuses')).items;
    expect(statuses.find((one) => one.slug === slug).queueStatuses).toMatchObject([
      a,
      { health: 'failing', lastError: null },
    ]);

    await read('b', {});
    await board.flush();
    expect(await get()).toMatchObject({ health: 'healthy', lastError: null, backlog: 4 });
  });

  test('what one queue missed is counted once, there and for the collector', async () => {
    await add({ kind: 'bullmq', url: `redis://${slug}.invalid`, queues: ['a', 'b'] });
    const { read, board } = await takeOver();
    const page = { cursor: 1, missed: { count: 3, isExact: true }, messages: [dead({ id: '1' })] };
    for (const given of [page, page]) await read('a', given);
    await read('b', {});
    await board.flush();
    const incomplete = { health: 'incomplete', unseen: { count: 3 } };
    expect(await get()).toMatchObject({
      ...incomplete,
      queueStatuses: [incomplete, { health: 'healthy' }],
    });
    const { queueStatuses } = bodyOf(await nixie.admin.post(`/collectors/${slug}/acknowledge`));
    expect(queueStatuses[0].health).toBe('healthy');
  });
});

describe('a pattern', () => {
  test('takes up and lets go, and leaves what is excepted or another’s, saying so', async () => {
    await add({ slug: `${slug}-2`, queue: 'c.dlq' });
    await add({ pattern: '*.dlq', exceptQueues: ['d.dlq'] });
    const { follow } = await takeOver();
    const fixed = { a: 'unknown', 'c.dlq': 'unknown', 'd.dlq': 'unknown' } as const;
    expect(await follow({ ...fixed, 'a.dlq': 'unknown' })).toEqual(['a.dlq']);
    expect((await post({ slug: `${slug}-3`, queue: 'a.dlq' })).status).toBe(409);
    expect(await follow({ ...fixed, 'b.dlq': 'unknown' })).toEqual(['b.dlq']);
    expect(await get()).toMatchObject({
      unseen: null,
      queueStatuses: [
        { name: 'b.dlq' },
        { health: 'passed_over', passedOver: `The collector ${slug}-2 reads it.` },
      ],
    });
    await nixie.admin.delete(`/collectors/${slug}-2`);
    expect(await follow(fixed)).toEqual(['c.dlq']);
  });

  test('`*` removes only from known dead letter queues, and never from where replays go', async () => {
    await add({ pattern: '*' });
    const { follow, read } = await takeOver();
    const queues = {
      work: 'in_use',
      idle: 'unknown',
      orders: 'dead_letters',
      parked: 'dead_letters',
    } as const;
    expect(await follow(queues)).toEqual(['orders', 'parked']);
    await read('parked', { messages: [dead({ origin: { queue: 'orders' } })] });
    expect(await follow(queues)).toEqual(['parked']);
    expect((await get()).health).toBe('healthy');

    await follow({ ...queues, mail_error: 'unknown' });
    expect(await get()).toMatchObject({
      health: 'incomplete',
      unseen: { text: 'The pattern passes over 1 queue that may hold dead letters.' },
    });
  });

  test('a queue that has had a consumer is not read, even once it has none, until it is named', async () => {
    await add({ pattern: '*.dlq' });
    const { follow, read } = await takeOver();
    await follow({ 'a.dlq': 'dead_letters' });
    const consumed = { hasConsumers: async () => true };
    await expect(read('a.dlq', { messages: [dead()] }, consumed)).rejects.toThrow(QueueInUse);
    expect(await (await takeOver()).follow({ 'a.dlq': 'dead_letters' })).toEqual([]);
    expect(await items()).toEqual([]);

    bodyOf(await change({ queues: ['a.dlq'] }));
    const named = await takeOver();
    expect(await named.follow({ 'a.dlq': 'in_use' })).toEqual(['a.dlq']);
    await named.read('a.dlq', { messages: [dead()] }, consumed);
    expect(await items()).toHaveLength(1);
  });

  test('reads no more than its limit, and says that it has left some', async () => {
    await add({ pattern: '*.dlq' });
    const roles = Object.fromEntries(
      Array.from({ length: 252 }, (_, n) => [`${n}.dlq`, 'unknown' as const]),
    );
    expect(await (await takeOver()).follow(roles)).toHaveLength(250);
    expect((await get()).unseen.text).toContain('passes over 2 queues');
    await nixie.admin.delete(`/collectors/${slug}`);
    expect(await nixie.ctx.db.$count(collectorQueues, eq(collectorQueues.collector, slug))).toBe(0);
  });
});

test('discovery is refused for a kind that has none', async () => {
  const reply = await nixie.admin.post('/collector-discoveries', {
    kind: 'postgres',
    url: 'postgres://db.invalid/shop',
  });
  expect(reply.body.errors).toMatchObject([{ field: 'kind' }]);
});
