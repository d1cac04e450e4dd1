import { readdirSync, readFileSync } from 'node:fs';
import { eq, sql } from 'drizzle-orm';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { formatGiveBacks } from '@/cli/views/batch';
import { collectedFrom, collectors } from '@/db/schema';
import { broker } from '@/server/connectors/rabbitmq';
import { claimReturns } from '@/server/services/batches/give-back/claim';
import { settleReturns } from '@/server/services/batches/give-back/settle';
import { stepBatch } from '@/server/services/batches/jobs/step';
import { underLock } from '@/server/services/destinations/lock';
import { takeLease } from '@/server/services/ingest/collectors/lease';
import { startSession } from '@/server/services/ingest/collectors/session';
import { dead } from '../support/collecting';
import { bodyOf, createDriver, until } from '../support/driver';
import { createMemoryQueue, type MemoryQueue } from '../support/memory-queue';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
let slug: string;
let queue: MemoryQueue;
let tests = 0;

// There is no worker, and the broker is a queue in memory.
beforeAll(async () => {
  nixie = await startNixie();
});
beforeEach(() => {
  tests += 1;
  slug = `source-${tests}`;
  queue = createMemoryQueue();
  vi.spyOn(broker, 'openReader').mockImplementation(queue.broker.openReader);
  vi.spyOn(broker, 'createConnector').mockImplementation(queue.broker.createConnector);
});
afterEach(() => void vi.restoreAllMocks());
afterAll(() => nixie.close());

const settings = (rest = {}) => ({
  ...{ slug, kind: 'rabbitmq', url: 'amqp://broker.invalid/shop', queue: `dead-${tests}` },
  ...rest,
});
const post = async (path: string, body = {}) => bodyOf(await nixie.admin.post(path, body));
const change = async (body: object) => bodyOf(await nixie.admin.patch(`/collectors/${slug}`, body));
const desk = (origin = 'orders') => createDriver(nixie.admin, `${slug}.${origin}`);
const draft = (rest = {}, as = nixie.admin) =>
  as.post('/batches', {
    action: 'give_back',
    q: `source:${slug}`,
    reason: 'The trial is over',
    ...rest,
  });

/** As a process that has just started. Gives a function that reads until there is nothing more. */
async function start() {
  queue.putBack();
  await nixie.ctx.db.update(collectors).set({ leaseUntil: null }).where(eq(collectors.slug, slug));
  const pass = startSession(nixie.ctx, await takeLease(nixie.ctx, slug), queue.reader);
  return async () => {
    while (await pass());
  };
}
const collect = async () => (await start())();

async function trial(messages = [dead(), dead()], rest = {}) {
  await post('/collectors', settings(rest));
  queue.add(...messages);
  await collect();
}

async function submit(rest = {}) {
  return post(`/batches/${bodyOf(await draft(rest)).id}/submit`);
}

async function run({ id }: { id: string }) {
  while (await stepBatch(nixie.ctx, Number(id)));
  return desk().batch(id);
}

test('an item’s history names the queue that it was collected from', async () => {
  await trial([dead()]);
  const [{ id }] = await desk().list();
  const via = { kind: 'collector', collector: slug, queue: settings().queue };
  expect((await desk().item(id)).timeline).toMatchObject([{ attempt: { via } }]);

  // As for the kinds of collector that record no queue.
  await nixie.ctx.db.delete(collectedFrom).where(eq(collectedFrom.deadLetterId, Number(id)));
  expect((await desk().item(id)).timeline).toMatchObject([{ attempt: { via } }]);
});

describe('a sample', () => {
  const body = Buffer.from('{"iban":"sample-iban","order":"o1"}');
  const sampleNew = (rest = {}, as = nixie.admin) => as.post('/collector-samples', settings(rest));

  test('follows the typed mapping and masks, and stores only its record', async () => {
    queue.add(
      dead({
        body,
        headers: [
          ['lock-token', 'sample-credential'],
          ['why', 'No such sample-iban'],
        ],
      }),
    );
    const mapping = { error: 'why', id: '/order' };
    const sample = bodyOf(await sampleNew({ mapping, maskPaths: ['/iban'] }));
    expect(sample.groups).toMatchObject([
      {
        title: 'No such <n>',
        destination: `${slug}.orders`,
        messages: [{ id: 'o1', origin: 'orders', masked: true }],
      },
    ]);
    expect(JSON.stringify(sample)).not.toMatch(/sample-iban|sample-credential/);
    expect(queue.waiting()).toHaveLength(1);
    expect((await nixie.admin.get(`/destinations/${slug}.orders`)).status).toBe(404);
    const [record] = bodyOf(await nixie.admin.get('/audit')).items;
    expect(record).toMatchObject({ action: 'collector.sampled', details: { count: 1 } });
  });

  test('hides what the stored collector or its destination hides, whatever is typed', async () => {
    await trial([dead()], { maskPaths: ['/iban'] });
    bodyOf(await nixie.admin.patch(`/destinations/${slug}.orders`, { maskPaths: ['/order'] }));
    queue.add(dead({ body }));
    const { groups } = await post(`/collectors/${slug}/sample`, { maskPaths: [] });
    expect(groups[0].messages[0].body).toMatch(/^\{"iban":"\[hidden\]","order":"\[hidden\]"/);
  });

  test('hides every value of a message that would wait in a placeholder', async () => {
    queue.add(dead({ body, origin: null }));
    const { groups } = bodyOf(await sampleNew({ visiblePaths: ['/order'] }));
    expect(groups[0].messages[0].body).toBe('{"iban":"[hidden]","order":"o1"}');
    await trial([]);
    queue.add(dead({ body, origin: null }));
    const stored = await post(`/collectors/${slug}/sample`, { visiblePaths: ['/iban'] });
    expect(stored.groups[0].messages[0].body).toBe('{"iban":"[hidden]","order":"[hidden]"}');
  });

  test('shows a team’s admin nothing that is another team’s', async () => {
    const [own, stranger] = [
      await nixie.person('admin', 'north'),
      await nixie.person('admin', 'south'),
    ];
    await trial([dead()], { team: 'north' });
    queue.add(dead({ body }));
    const theirs = { team: 'south', slug: undefined };
    expect((await sampleNew(theirs, stranger)).status).toBe(409);
    expect((await sampleNew({ ...theirs, slug }, stranger)).status).toBe(409);
    const borrowing = { ...theirs, kind: 'sqs', url: 'https://sqs.invalid' };
    expect((await sampleNew(borrowing, stranger)).status).toBe(403);

    bodyOf(await nixie.admin.patch(`/destinations/${slug}.orders`, { team: 'south' }));
    expect(bodyOf(await own.post(`/collectors/${slug}/sample`))).toMatchObject({
      groups: [],
      notes: [expect.stringContaining('another team')],
    });
  });

  test('in a dry run has the masks of the file’s destinations too', async () => {
    queue.add(dead({ body }));
    const destinations = [
      { slug: 'planned', collector: slug, queue: 'orders', maskPaths: ['/iban'] },
    ];
    const file = { collectors: [settings()], destinations, dryRun: true, sample: true };
    const { samples } = await post('/configuration', file);
    expect(samples).toMatchObject([{ slug, groups: [{ destination: 'planned' }] }]);
    expect(JSON.stringify(samples)).not.toContain('sample-iban');
  });
});

test('apply says when a collector would begin to remove messages', async () => {
  const removalOf = async (rest: object) =>
    (await post('/configuration', { collectors: [settings(rest)] })).changes[0].removal;
  expect(await removalOf({ options: { remove: false } })).toBeUndefined();
  expect(await removalOf({ options: { remove: true } })).toMatch(/removes messages.*read and left/);
  expect(await removalOf({ name: 'Shop' })).toBeUndefined();
  expect(await removalOf({ queue: '', pattern: `${slug}.*` })).toMatch(/now or later/);
  const added = await removalOf({ queue: '', pattern: `${slug}.*`, queues: ['w1'] });
  expect(added).toMatch(/from each queue.* holds for w1\.$/);
  expect(await removalOf({ slug: `${slug}-b` })).toMatch(/removes messages/);
  const refused = await nixie.admin.patch(`/collectors/${slug}`, { options: { remove: 'no' } });
  expect(refused.body.errors).toEqual([
    { field: 'options.remove', message: 'Must be true or false' },
  ]);
});

test('apply pauses and resumes a collector, and takes a port as a number', async () => {
  const options = { managementPort: 15_673 };
  for (const paused of [true, false, true]) {
    const { changes } = await post('/configuration', {
      collectors: [settings({ paused, options })],
    });
    const collector = bodyOf(await nixie.admin.get(`/collectors/${slug}`));
    expect([changes.length, collector.health === 'paused']).toEqual([1, paused]);
    expect(collector.options).toEqual({ managementPort: '15673' });
  }
});

test('an SQS queue in an account that is not named may be another collector’s, whatever the key', async () => {
  const url = 'https://sqs.invalid';
  const key = (accessKeyId: string) => ({
    credentials: { accessKeyId, secretAccessKey: 'sample' },
  });
  await post('/collectors', settings({ kind: 'sqs', url, ...key('one') }));
  const other = settings({
    slug: `${slug}-b`,
    kind: 'sqs',
    url: `${url}/2/dead-${tests}`,
    ...key('two'),
  });
  expect((await nixie.admin.post('/collectors', other)).status).toBe(409);
  await change({ url: `${url}/1/dead-${tests}` });
  await post('/collectors', other);
});

describe('collecting without removing', () => {
  const keeping = { options: { remove: false } };

  test('reads again only once the queue has grown', async () => {
    await trial([dead(), dead()], keeping);
    const drain = await start();
    await drain();
    const { reads } = queue.counts;
    vi.spyOn(performance, 'now').mockReturnValueOnce(performance.now() + 60_000);
    await drain();
    expect(queue.counts.reads).toBe(reads);

    queue.add(dead());
    await until(async () => {
      await drain();
      expect(await desk().list()).toHaveLength(3);
    });
    expect(queue.waiting()).toHaveLength(3);
  });

  test('an equal message that comes after the first has gone is an item of its own', async () => {
    await trial([dead()], keeping);
    queue.clear();
    queue.add(dead());
    await collect();
    await collect();
    expect(await desk().list()).toHaveLength(2);
  });

  test('a message that was only held by someone else is still known when it returns', async () => {
    await trial([dead()], keeping);
    const held = queue.clear();
    await nixie.store.advanceClock(120_000);
    await collect();
    queue.add(...held);
    await collect();
    expect(await desk().list()).toHaveLength(1);
  });

  test('a replay that dies again reopens its item once', async () => {
    await trial([dead({ id: 'o1' })], keeping);
    const resolve = () => desk().submit('resolve');
    await resolve();
    const stamp = JSON.stringify({ source: slug, id: 'o1', revision: 0 });
    queue.add(dead({ id: 'o1', headers: [['nixie-replay', stamp]] }));
    await collect();
    const [{ attemptCount }] = await desk().list('state:open');
    await resolve();
    await collect();
    expect(await desk().list()).toMatchObject([{ state: 'resolved', attemptCount }]);
  });

  test('its items can be given back only once their messages have been removed', async () => {
    await trial([dead()], keeping);
    expect(bodyOf(await draft()).leftOut).toMatchObject([
      { reason: 'No collector removed it from a queue' },
    ]);
    await change({ options: { remove: null } });
    await collect();
    expect(await run(await submit())).toMatchObject({ status: 'finished', counts: { applied: 1 } });
    expect(queue.waiting()).toHaveLength(1);
  });
});

describe('giving back', () => {
  test('leaves out what was reported, and what was read at another address', async () => {
    await trial([dead()]);
    await desk().report(desk().failure('reported', { source: slug }));
    expect(bodyOf(await draft())).toMatchObject({ total: 1, leftOut: [{ count: 1 }] });
    const batch = await submit();
    await change({ url: 'amqp://broker.invalid/other' });
    expect(await run(batch)).toMatchObject({ counts: { skipped: 1 } });
    expect(queue.waiting()).toEqual([]);
    expect(await desk().list('state:open')).toHaveLength(2);
  });

  test('waits for the approval that its level asks, works from a placeholder, and is audited', async () => {
    await trial([dead({ origin: null })], { sensitivity: 'financial' });
    const [viewer, owner] = [await nixie.person('viewer'), await nixie.person('owner')];
    expect((await draft({}, viewer)).status).toBe(403);
    expect((await draft({ pace: { canary: 5 } })).status).toBe(422);
    const batch = await submit();
    expect(await run(batch)).toMatchObject({ status: 'awaiting_approval' });
    expect(queue.waiting()).toEqual([]);

    bodyOf(await owner.post(`/batches/${batch.id}/approve`, { planHash: batch.planHash }));
    expect(await run(batch)).toMatchObject({ status: 'finished' });
    expect(await desk('unrouted').list()).toMatchObject([
      { resolution: 'given_back', attemptCount: 1 },
    ]);
    const { items } = bodyOf(await nixie.admin.get(`/audit?batchId=${batch.id}`));
    expect(items.map(({ action }) => action)).toEqual([
      'batch.finished',
      'batch.approved',
      'batch.submitted',
    ]);
    expect(items[0].details.givesBackTo).toMatchObject([{ queue: `dead-${tests}`, count: 1 }]);
  });

  test('takes what was collected before the upgrade, unless the queue has changed since', async () => {
    await trial([dead()]);
    await nixie.store.advanceClock(1000);
    await change({ queue: `next-${tests}` });
    await nixie.store.advanceClock(1000);
    queue.add(dead(), dead());
    await collect();
    await nixie.ctx.db.delete(collectedFrom);
    const statements = readdirSync('drizzle')
      .filter((name) => name.endsWith('.sql'))
      .flatMap((name) => readFileSync(`drizzle/${name}`, 'utf8').split('--> statement-breakpoint'));
    await nixie.ctx.db.execute(
      sql.raw(statements.find((one) => one.includes('INTO "collected_from"'))),
    );
    expect(bodyOf(await draft())).toMatchObject({
      givesBackTo: [{ queue: `next-${tests}`, count: 2 }],
      leftOut: [{ count: 1 }],
    });
  });

  test('an item whose message has gone can be restored, unlike any other that is resolved', async () => {
    await trial([dead()]);
    await run(await submit());
    queue.clear();
    queue.add(dead());
    await collect();
    await desk().submit('resolve');
    expect(await run(await submit({ action: 'restore' }))).toMatchObject({
      counts: { applied: 1 },
    });
    expect(await desk().list('state:open')).toMatchObject([{ resolution: null }]);
  });

  test('many previews are printed as one, which says what they share once', async () => {
    const origins = ['a', 'b', 'c', 'd'];
    await trial(origins.map((name) => dead({ origin: { queue: name } })));
    const drafts = [];
    for (const name of origins)
      drafts.push(bodyOf(await draft({ q: `destination:${slug}.${name}` })));
    const text = formatGiveBacks(drafts);
    expect(text.match(/^Batch \d+: /gm)).toHaveLength(4);
    expect(text.match(/Each item goes to the end/g)).toHaveLength(1);
    expect(text).toContain('In all: give back 4 items, in 4 batches');
  });

  test('keeps to its rate', async () => {
    await trial();
    const batch = await submit({ pace: { ratePerSecond: 0.1 } });
    expect(await run(batch)).toMatchObject({ counts: { applied: 1, waiting: 1 } });
    await nixie.store.advanceClock(10_000);
    expect(await run(batch)).toMatchObject({ status: 'finished' });
  });

  test('a running collector stops before a queue that counts returns hands any out', async () => {
    await trial();
    queue.risk = { text: 'It counts returns.', mayLose: true };
    const drain = await start();
    await drain();
    await run(await submit());
    await drain();
    expect(queue.waiting()).toMatchObject([{ redelivered: false }, { redelivered: false }]);
  });

  test('after a lost reply the item stays open, and the collector takes the copy as that item', async () => {
    await trial([dead()]);
    queue.losesReplies = true;
    expect(await run(await submit())).toMatchObject({ counts: { unknown: 1 } });
    await collect();
    expect(queue.waiting()).toEqual([]);
    expect(await desk().list()).toMatchObject([{ state: 'open' }]);
  });

  test('what a dead worker had claimed is unknown, and is not sent twice', async () => {
    await trial();
    const batch = await submit({ pace: { ratePerSecond: 1 } });
    await underLock(nixie.ctx, batch.destination, (locked) =>
      claimReturns(locked, Number(batch.id)),
    );
    await nixie.store.advanceClock(31_000);
    expect(await run(batch)).toMatchObject({
      status: 'finished',
      counts: { unknown: 1, applied: 1 },
    });
    expect(queue.waiting()).toHaveLength(1);
  });

  test('an unknown outcome never removes an identical message that was given back', async () => {
    const twin = dead({ id: null });
    await trial([twin, { ...twin }, { ...twin }]);
    const batch = await submit({ pace: { ratePerSecond: 1 } });
    await underLock(nixie.ctx, batch.destination, (locked) =>
      claimReturns(locked, Number(batch.id)),
    );
    for (const ms of [31_000, 2000]) {
      await nixie.store.advanceClock(ms);
      await run(batch);
    }
    expect((await desk().batch(batch.id)).counts).toMatchObject({ unknown: 1, applied: 2 });
    await collect();
    await collect();
    expect(queue.waiting()).toHaveLength(2);
    expect(bodyOf(await draft()).warnings).toEqual([{ kind: 'maybe_in_queue', count: 1 }]);
  });

  test('a message that was leaving at a cancel still gets its result', async () => {
    await trial();
    const { id, destination } = await submit({ pace: { ratePerSecond: 1 } });
    const [claimed] = await underLock(nixie.ctx, destination, (locked) =>
      claimReturns(locked, Number(id)),
    );
    expect((await post(`/batches/${id}/cancel`)).counts).toMatchObject({ unknown: 1, skipped: 1 });
    await underLock(nixie.ctx, destination, (locked) =>
      settleReturns(locked, Number(id), [{ ...claimed, outcome: 'applied' }]),
    );
    expect((await desk().batch(id)).counts).toMatchObject({ applied: 1, skipped: 1 });
    expect(await desk().list('resolution:given_back')).toHaveLength(1);
  });

  test('a collector that is added anew takes the messages as the items that they were', async () => {
    await trial([dead({ id: 'o1' }), dead()]);
    await run(await submit());
    await nixie.admin.delete(`/collectors/${slug}`);
    await trial([]);
    expect(queue.waiting()).toEqual([]);
    expect(await desk().list()).toMatchObject([{ state: 'open' }, { state: 'open' }]);
  });
});
