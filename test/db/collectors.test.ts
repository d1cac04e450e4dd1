import { eq, sql } from 'drizzle-orm';
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
} from 'vitest';
import { collectors, storeFacts } from '@/db/schema';
import { MAX_BODY_BYTES } from '@/domain/common/limits';
import type { Collected } from '@/server/connectors/broker';
import { openCredentials } from '@/server/services/destinations/brokers/connection';
import { StoreFailed } from '@/server/services/ingest/collectors/in-store';
import { failLease, LeaseLost, takeLease } from '@/server/services/ingest/collectors/lease';
import { readClock } from '@/server/services/platform/clock';
import { startSender } from '@/server/worker/send';
import { dead, openSession } from '../support/collecting';
import { bodyOf, createDriver } from '../support/driver';
import { startNixie, type Nixie } from '../support/nixie';
import { startReceiver } from '../support/receiver';

const PASSWORD = 'sample-broker-password';
let nixie: Nixie;
let slug: string;
let tests = 0;

// There is no worker, so nothing connects: each test hands its own pages to a session.
beforeAll(async () => {
  nixie = await startNixie();
});
beforeEach(() => {
  tests += 1;
  slug = `source-${tests}`;
});
// A queue has only one collector.
afterEach(async () => {
  for (const one of (await get('/collectors')).items)
    await nixie.admin.delete(`/collectors/${one.slug}`);
});
afterAll(() => nixie.close());

const settings = (rest = {}) => ({
  slug,
  kind: 'rabbitmq',
  url: `amqp://sample:${PASSWORD}@broker.invalid/shop`,
  queue: 'dead',
  team: 'default',
  ...rest,
});
const add = async (rest = {}) => bodyOf(await nixie.admin.post('/collectors', settings(rest)));
const change = (body: object) => nixie.admin.patch(`/collectors/${slug}`, body);
const get = async (path: string) => bodyOf(await nixie.admin.get(path));
const deskAt = (queue = 'orders') => createDriver(nixie.admin, `${slug}.${queue}`);

const open = (messages: Collected[], how = {}) => openSession(nixie, slug, messages, how);

async function collect(...messages: Collected[]) {
  const { pass, seen } = await open(messages);
  await pass();
  return seen.removed;
}

describe('settings', () => {
  test('a password in the URL is sealed, and is in no reply, record or column', async () => {
    const created = await add();
    expect(created).toMatchObject({
      url: 'amqp://broker.invalid/shop',
      credentialNames: ['password', 'username'],
      removes: true,
      health: 'starting',
    });
    await collect(dead());
    bodyOf(await change({ credentials: { password: `${PASSWORD}-2` } }));
    const [row] = await nixie.ctx.db.select().from(collectors).where(eq(collectors.slug, slug));
    expect(openCredentials(nixie.ctx, row)).toEqual({
      username: 'sample',
      password: `${PASSWORD}-2`,
    });

    const audit = await get('/audit');
    expect(audit.items[0]).toMatchObject({
      action: 'collector.updated',
      details: { secretsReplaced: ['password'] },
    });
    const shown = [created, audit, await get('/collectors'), await get('/destinations'), row];
    expect(JSON.stringify(shown) + row.secrets.toString()).not.toContain(PASSWORD);
  });

  test('credentials follow an address to another server only when asked', async () => {
    await add();
    bodyOf(await change({ url: 'amqp://broker.invalid/other' }));
    const url = 'amqp://elsewhere.invalid';
    for (const reply of [
      await change({ url }),
      await nixie.admin.post(`/collectors/${slug}/test`, { url }),
    ]) {
      expect(reply.body.errors).toMatchObject([{ field: 'keepSecrets' }]);
    }
    expect(bodyOf(await change({ url, keepSecrets: true })).credentialNames).toHaveLength(2);
  });

  test.each([
    [{ queue: '' }, 'queue'],
    [{ queue: 'a\0b' }, 'queue'],
    [{ kind: 'nats' }, 'kind'],
    [{ url: 'redis://broker.invalid' }, 'url'],
    [{ url: 'amqp://sam:100%@broker.invalid' }, 'url'],
    [{ options: { prefix: 'x' } }, 'options.prefix'],
    [{ options: { originQueue: 'dead' } }, 'options.originQueue'],
    [{ credentials: { password: 'another' } }, 'credentials.password'],
    [{ credentials: { constructor: 'x' } }, 'credentials.constructor'],
    [{ team: 'nobody' }, 'team'],
  ])('%j is refused by name, and nothing is stored', async (rest, field) => {
    const reply = await nixie.admin.post('/collectors', settings(rest));
    expect([reply.status, reply.body.errors[0].field]).toEqual([422, field]);
    expect((await nixie.admin.get(`/collectors/${slug}`)).status).toBe(404);
  });

  test('its team sees its health, and only that team’s admins see more', async () => {
    await add();
    const [viewer, stranger] = [
      await nixie.person('viewer', 'default'),
      await nixie.person('admin', 'other'),
    ];
    expect((await viewer.get(`/collectors/${slug}`)).status).toBe(403);
    expect((await stranger.patch(`/collectors/${slug}`, { name: 'Mine' })).status).toBe(403);
    const borrowing = { slug: 'borrowed', team: 'other', collector: slug, queue: 'orders' };
    expect((await stranger.post('/destinations', borrowing)).status).toBe(403);
    expect(bodyOf(await stranger.get('/collector-statuses')).items).toEqual([]);

    await nixie.store.advanceClock(61_000);
    const statuses = bodyOf(await viewer.get('/collector-statuses'));
    expect(statuses.items).toContainEqual(expect.objectContaining({ slug, health: 'silent' }));
    expect(JSON.stringify(statuses)).not.toContain('broker.invalid');
  });
});

describe('identity', () => {
  test('equal messages with no id stay apart, and each receipt excuses one redelivery', async () => {
    await add();
    const first = await open([dead(), dead()], { diesBeforeAck: true });
    await expect(first.pass()).rejects.toThrow('Died');
    expect(await deskAt().list()).toHaveLength(2);

    const again = () => dead({ redelivered: true });
    expect(await collect(dead(), again(), again(), again())).toHaveLength(4);
    expect(await deskAt().list()).toHaveLength(4);
    await collect(again());
    expect(await deskAt().list()).toHaveLength(5);
  });

  test('a redelivery does not reopen what was resolved in between', async () => {
    await add();
    await expect(
      (await open([dead({ id: 'm1' })], { diesBeforeAck: true })).pass(),
    ).rejects.toThrow();
    await deskAt().submit('resolve');
    await collect(dead({ id: 'm1', redelivered: true }));
    expect(await deskAt().list()).toMatchObject([{ state: 'resolved', attemptCount: 1 }]);
  });

  test('messages that share an id, or copy a replay’s stamp, are items of their own', async () => {
    await add();
    const message = (body, rest = {}) => dead({ id: 'm', body: Buffer.from(body), ...rest });
    const headers = [['nixie-replay', JSON.stringify({ source: slug, id: 'm', revision: 0 })]];
    await collect(message('first'), message('second'));
    await collect(message('second'), message('third', { headers }));
    await collect(message('child', { id: 'c', headers }));
    await deskAt().submit('resolve');
    await collect(message('first', { id: 'new', headers }));

    const found = {};
    for (const { id, event, state, conflict } of await deskAt().list())
      found[await get(`/dead-letters/${id}/body`)] = [event.id, state, conflict];
    const own = [expect.stringMatching(/^m~\d{20}$/), 'resolved', false];
    expect(await deskAt().list()).toHaveLength(4);
    expect(found).toEqual({
      first: ['m', 'open', false],
      second: own,
      third: own,
      child: ['c', 'resolved', false],
    });
  });

  const sharing = (body: string) => dead({ id: 'm1', body: Buffer.from(body) });

  test('the id of a message that is kept apart depends on a key in the store', async () => {
    await add();
    await collect(sharing('a'), sharing('b'));
    await collect(sharing('b'));
    expect(await deskAt().list()).toHaveLength(2);
    await nixie.ctx.db.delete(storeFacts).where(eq(storeFacts.name, 'event_id_key'));
    await collect(sharing('b'));
    expect(await deskAt().list()).toHaveLength(3);
  });

  test('a confirmation by a shared id resolves nothing, and one by an item’s own id does', async () => {
    await add();
    await collect(sharing('a'), sharing('b'), dead({ id: 'm' }));
    const apart = (await deskAt().list()).find(({ event }) => event.id.includes('~')).event.id;
    const confirm = (id: string) =>
      nixie.admin.post('/confirmations', {
        destination: `${slug}.orders`,
        event: { source: slug, id },
        outcome: 'processed',
      });
    expect(await confirm('m1')).toMatchObject({
      status: 409,
      body: { detail: expect.stringContaining('nixie-replay') },
    });
    for (const id of [apart, 'm']) bodyOf(await confirm(id));
    const states = (await deskAt().list()).map(({ event, state }) => [event.id, state]);
    expect(Object.fromEntries(states)).toEqual({ m1: 'open', [apart]: 'resolved', m: 'resolved' });
  });

  test('a late confirmation is not held up by messages that share its id', async () => {
    await add();
    await collect(sharing('a'), sharing('b'), sharing('c'));
    const [first, second] = (await deskAt().list()).sort((a, b) => a.id - b.id);
    const markSent = ({ id }) =>
      nixie.ctx.db.execute(
        sql`update dead_letters set last_send_at = nixie_now() where id = ${id}`,
      );
    const confirm = (stamp = {}) =>
      nixie.admin.post('/confirmations', {
        destination: `${slug}.orders`,
        event: { source: slug, id: 'm1', ...stamp },
        outcome: 'processed',
      });
    await markSent(first);
    expect(bodyOf(await confirm())).toEqual({ status: 'applied', deadLetterId: first.id });

    const headers = [['nixie-replay', JSON.stringify({ source: slug, id: 'm1', revision: 0 })]];
    await collect({ ...sharing('a'), headers } as Collected);
    await markSent(second);
    expect((await confirm()).status).toBe(409);
    bodyOf(await confirm({ revision: 0 }));
    expect(await deskAt().list('state:resolved')).toMatchObject([{ id: first.id }]);
  });

  test('rows that share an id are items of their own, each reopened by its own failure', async () => {
    await add({ kind: 'postgres', url: 'postgres://db.invalid/shop' });
    bodyOf(await nixie.admin.post('/destinations', { slug, url: 'https://shop.invalid/orders' }));
    const driver = createDriver(nixie.admin, slug);
    const now = await readClock(nixie.ctx.db);
    const row = (body: string, ms = -60_000) => {
      const failure = { ...dead().failure, lastAttemptAt: new Date(now.getTime() + ms) };
      return dead({ id: 'r', origin: { destination: slug }, body: Buffer.from(body), failure });
    };
    const rows = [row('{"n":9007199254740992}'), row('{"n":9007199254740993}')];
    await collect(rows[0]);
    await driver.submit('discard');
    await collect(...rows);
    await collect(...rows);
    const [other, ...rest] = await driver.list('state:open');
    expect([other, rest]).toMatchObject([{ attemptCount: 1, conflict: false }, []]);

    const correction = { baseRevision: 0, reason: 'A slip', body: '{"n":1,"a":2}' };
    bodyOf(await nixie.admin.post(`/dead-letters/${other.id}/revisions`, correction));
    await driver.submit('resolve');
    await collect(row('{"a": 2, "n": 1}', 60_000));
    expect(await driver.list('state:open')).toMatchObject([{ id: other.id }]);
    expect(await driver.list()).toHaveLength(2);
  });

  test('the row that a failed replay writes in a table is no further attempt', async () => {
    const receiver = await startReceiver();
    onTestFinished(() => receiver.close());
    receiver.respond(() => ({ status: 422 }));
    bodyOf(await nixie.admin.post('/destinations', { slug, url: receiver.url }));
    await add({ kind: 'postgres', url: 'postgres://db.invalid/shop' });
    const driver = createDriver(nixie.admin, slug);
    const row = (ms) => {
      const failure = { ...dead().failure, lastAttemptAt: new Date(now.getTime() + ms) };
      return dead({ id: 'r', origin: { destination: slug }, failure });
    };
    const now = await readClock(nixie.ctx.db);
    await collect(row(-60_000));
    await driver.submit('replay');
    await startSender(nixie.ctx, slug, new AbortController().signal).done;
    expect(await driver.list()).toMatchObject([{ attemptCount: 2 }]);

    await collect(row(-60_000), row(60_000));
    expect(await driver.list()).toMatchObject([{ attemptCount: 2 }]);
    await collect(row(60_000), row(120_000));
    expect(await driver.list()).toMatchObject([{ attemptCount: 3 }]);
  });

  test('nothing in a message stops it from being stored', async () => {
    await add();
    const long = 'x'.repeat(5000);
    const failure = {
      ...dead().failure,
      message: '\0\ud800',
      attempts: 1e12,
      firstAttemptAt: new Date(NaN),
    };
    await collect(
      dead({ id: `${long}a`, type: '\0', time: new Date(8e15), body: Buffer.of(0xff, 0), failure }),
      dead({
        id: `${long}b`,
        headers: [
          ['nixie-replay', '{'],
          ['authorization', PASSWORD],
        ],
      }),
      dead({ id: 'a\0', origin: { queue: '\0' } }),
      dead({ origin: null }),
    );
    const items = await deskAt().list();
    expect(items).toHaveLength(2);
    expect(
      JSON.stringify(await Promise.all(items.map(({ id }) => deskAt().item(id)))),
    ).not.toContain(PASSWORD);
    expect(await deskAt('unrouted').list()).toHaveLength(2);
    expect(await get(`/destinations/${slug}.unrouted`)).toMatchObject({ placeholder: true });
  });

  test('a message over the limit is left in its queue, and the collector says so', async () => {
    await add();
    const small = dead();
    expect(await collect(dead({ body: Buffer.alloc(MAX_BODY_BYTES + 1) }), small)).toEqual([small]);
    expect(await get(`/collectors/${slug}`)).toMatchObject({
      collectedCount: 1,
      health: 'incomplete',
      unseen: { count: 1 },
      notice: '1 message is over the limit of 25 MiB, and left in the queue.',
    });
  });
});

describe('the lease', () => {
  test('one process reads at a time, and a change stops its commit and its acknowledgement', async () => {
    await add();
    const { pass, seen } = await open([dead()]);
    expect(await takeLease(nixie.ctx, slug)).toBeNull();
    bodyOf(await nixie.admin.post(`/collectors/${slug}/pause`));
    await expect(pass()).rejects.toThrow(LeaseLost);
    expect([seen.removed, await takeLease(nixie.ctx, slug)]).toEqual([[], null]);
  });

  test('a failed commit removes nothing, and its page is stored without a second read', async () => {
    await add();
    const { pass, seen } = await open([dead()]);
    const { db, log } = nixie.ctx;
    await db.execute(sql`alter table events add constraint refuse check (false) not valid`);
    log.level = 'silent';
    await expect(pass()).rejects.toThrow(StoreFailed);
    log.level = 'error';
    expect(seen.removed).toEqual([]);
    await db.execute(sql`alter table events drop constraint refuse`);
    await pass();
    expect([seen.reads, seen.removed.length, (await deskAt().list()).length]).toEqual([1, 1, 1]);
  });

  test('after failures the next try waits, up to 15 seconds', async () => {
    await add();
    await failLease(nixie.ctx, (await open([])).lease, {
      message: 'Refused',
      earlierFailures: 5000,
    });
    expect(await get(`/collectors/${slug}`)).toMatchObject({
      health: 'failing',
      lastError: 'Refused',
    });
    expect(await takeLease(nixie.ctx, slug)).toBeNull();
    await nixie.store.advanceClock(15_001);
    expect(await takeLease(nixie.ctx, slug)).not.toBeNull();
  });

  test('the cursor outlives a new name, and not a new source', async () => {
    await add({ kind: 'bullmq', url: 'redis://broker.invalid' });
    await (await open([], { cursor: 7 })).pass();
    bodyOf(await change({ name: 'Jobs' }));
    expect((await open([])).lease.collector.cursor).toBe(7);
    bodyOf(await change({ queue: 'others' }));
    expect((await open([])).lease.collector.cursor).toBeNull();
  });
});

describe('origins', () => {
  test('one becomes a destination with the collector’s team and masks, and follows them', async () => {
    await nixie.person('owner', 'payments');
    await add({ team: 'payments', sensitivity: 'financial' });
    await collect(dead());
    const path = `/destinations/${slug}.orders`;
    expect(await get(path)).toMatchObject({
      kind: 'rabbitmq',
      collector: slug,
      queue: 'orders',
      team: 'payments',
      sensitivity: 'financial',
      idempotent: false,
    });
    const [{ id }] = await deskAt().list();
    expect((await nixie.admin.get(`/dead-letters/${id}/body`)).bytes.toString()).toBe(
      '{"iban":"[hidden]"}',
    );

    bodyOf(await nixie.admin.patch(path, { maskPaths: ['/own'] }));
    bodyOf(await change({ team: 'default', sensitivity: 'standard', maskPaths: ['/iban'] }));
    expect(await get(path)).toMatchObject({
      sensitivity: 'standard',
      maskPaths: ['/own', '/iban'],
    });
    expect(await deskAt().item(id)).toMatchObject({ owner: 'default', sensitivity: 'financial' });
  });

  test('one that has moved to another team is tightened by the collector’s admin, and never re-addressed', async () => {
    const admin = await nixie.person('admin', 'default');
    await nixie.person('owner', 'payments');
    await add({ sensitivity: 'financial', maskPaths: ['/iban'] });
    await collect(dead());
    const path = `/destinations/${slug}.orders`;
    bodyOf(await nixie.admin.patch(path, { team: 'payments' }));
    const looser = { sensitivity: 'standard', maskPaths: ['/name'], visiblePaths: ['/iban'] };
    bodyOf(await admin.patch(`/collectors/${slug}`, looser));
    expect(await get(path)).toMatchObject({
      sensitivity: 'financial',
      maskPaths: ['/iban', '/name'],
      visiblePaths: [],
    });
    const moved = { url: 'amqp://broker.invalid/elsewhere' };
    expect((await admin.patch(`/collectors/${slug}`, moved)).status).toBe(403);
    bodyOf(await change(moved));
  });

  test('queues with like names, or a name that is taken, never share a destination', async () => {
    await add();
    bodyOf(
      await nixie.admin.post('/destinations', { slug: `${slug}.taken`, url: 'http://app.invalid' }),
    );
    const queues = ['a b', 'a/b', 'taken', 'é'.repeat(120), 'q'.repeat(255)];
    await collect(...queues.map((queue) => dead({ origin: { queue } })));
    const { destinations } = await get(`/collectors/${slug}`);
    const made = await Promise.all(destinations.map((one) => get(`/destinations/${one}`)));
    expect(made.map(({ queue }) => queue).sort()).toEqual(queues.toSorted());
  });

  test('a row cannot name another team’s destination, and the one it names is tightened', async () => {
    await nixie.person('owner', 'other');
    const url = 'http://app.invalid';
    bodyOf(await nixie.admin.post('/destinations', { slug: 'theirs', team: 'other', url }));
    bodyOf(await nixie.admin.post('/destinations', { slug: 'ours', url }));
    await add({ kind: 'postgres', url: 'postgres://db.invalid/shop', maskPaths: ['/iban'] });
    await collect(...['theirs', 'ours'].map((destination) => dead({ origin: { destination } })));
    expect(await get('/destinations/theirs')).toMatchObject({ openCount: 0, maskPaths: [] });
    expect(await get('/destinations/ours')).toMatchObject({ openCount: 1, maskPaths: ['/iban'] });
    expect(await deskAt('unrouted').list()).toHaveLength(1);
  });

  test('a new address voids an approval, and a new password does not', async () => {
    await add({ sensitivity: 'customer_facing' });
    await collect(dead());
    const batch = await deskAt().submit('replay');
    expect(batch.target).toMatchObject({ address: 'amqp://broker.invalid/shop', queue: 'orders' });
    const owner = await nixie.person('owner', 'default');
    bodyOf(await owner.post(`/batches/${batch.id}/approve`, { planHash: batch.planHash }));
    bodyOf(await change({ credentials: { password: 'another' } }));
    expect((await deskAt().batch(batch.id)).status).toBe('running');
    bodyOf(await change({ url: 'amqp://broker.invalid/staging' }));
    expect((await deskAt().batch(batch.id)).status).toBe('voided');
  });

  test('removal keeps the dead letters, and a collector of that slug takes them up again', async () => {
    await add();
    await collect(dead());
    expect((await nixie.admin.delete(`/collectors/${slug}`)).status).toBe(204);
    const path = `/destinations/${slug}.orders`;
    expect(await get(path)).toMatchObject({ placeholder: true, openCount: 1 });
    await add();
    await collect(dead());
    expect(await get(path)).toMatchObject({ collector: slug, queue: 'orders', openCount: 2 });
  });

  test('a destination is pointed at a queue by hand, and takes no HTTP setting there', async () => {
    await add();
    const path = '/destinations/by-hand';
    const http = { slug: 'by-hand', url: 'http://app.invalid', headers: { 'x-key': PASSWORD } };
    bodyOf(await nixie.admin.post('/destinations', http));
    const queued = bodyOf(await nixie.admin.patch(path, { collector: slug, queue: 'orders' }));
    expect(queued).toMatchObject({ kind: 'rabbitmq', headerNames: [] });
    bodyOf(await nixie.admin.patch(path, { kind: queued.kind, url: queued.url, collector: slug }));
    for (const wrong of [
      { queue: 'dead' },
      { completion: 'response' },
      { headers: { a: 'b' } },
      { kind: 'sqs' },
    ]) {
      const { body } = await nixie.admin.patch(path, wrong);
      expect(body.errors).toMatchObject([{ field: Object.keys(wrong)[0] }]);
    }
    await collect(dead());
    const back = bodyOf(await nixie.admin.patch(path, { url: http.url }));
    expect(back).toMatchObject({ kind: 'http', collector: null, queue: null, openCount: 1 });
  });
});

test('only an admin of all teams may have a collector sign with the server’s own key', async () => {
  const admin = await nixie.person('admin', 'default');
  const sqs = settings({
    kind: 'sqs',
    url: 'https://sqs.invalid',
    options: { region: 'eu-west-1' },
  });
  expect((await admin.post('/collectors', sqs)).status).toBe(403);
  const credentials = { accessKeyId: 'sample', secretAccessKey: 'sample' };
  bodyOf(await admin.post('/collectors', { ...sqs, credentials }));

  const withoutKey = { credentials: { accessKeyId: null, secretAccessKey: null } };
  expect((await admin.patch(`/collectors/${slug}`, withoutKey)).status).toBe(403);
  bodyOf(await change(withoutKey));
  expect((await admin.patch(`/collectors/${slug}`, { queue: 'another' })).status).toBe(403);
});
