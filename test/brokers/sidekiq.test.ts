import { readFile } from 'node:fs/promises';
import { deflateSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test, type TestContext } from 'vitest';
import type { Collected } from '@/server/connectors/broker';
import type { Outgoing } from '@/server/connectors/connector';
import {
  collectFrom,
  createPager,
  fill,
  forTest,
  openConnector,
  openReader,
  sampleOutgoing,
} from '../support/brokers';
import { openSidekiqFixture } from '../support/brokers/sidekiq';
import { bodyOf, createDriver, until } from '../support/driver';
import { startLossyProxy } from '../support/lossy-proxy';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => nixie.close());

const ARGS = '[9007199254740993, 1.0,2.50,{"b":1,"1":"\\u00e9é"}]';

function writeJob(jid: string, fields: object = {}) {
  const job = {
    class: 'OrderJob',
    jid,
    queue: 'orders',
    retry: 2,
    retry_count: 2,
    created_at: 1774447440.123456,
    enqueued_at: 1774447440.2,
    failed_at: 1774447445.5,
    error_class: 'RuntimeError',
    error_message: 'No stock',
    ...fields,
  };
  return `{"args":${ARGS},"ledger":9007199254740993,${JSON.stringify(job).slice(1)}`;
}

const nowSeconds = () => Date.now() / 1000;
const idsOf = (messages: Collected[]) => messages.map(({ id }) => id).sort();

/** With no worker, so that a test writes the dead set and sees the queues. */
async function openStill(t: TestContext) {
  const fixture = await forTest(t, openSidekiqFixture({ hasWorker: false }));
  const { redis } = fixture;
  return {
    ...fixture,
    kill: (jid: string, score = nowSeconds(), fields = {}) =>
      redis.zadd('dead', score, writeJob(jid, fields)),
    queued: (key = 'queue:orders') => redis.lrange(key, 0, -1),
    drain: async (change = {}) =>
      createPager(await forTest(t, openReader(fixture, change))).drain(),
  };
}

function toOutgoing({ source, id, headers, body }: Collected, deliveryId = '1'): Outgoing {
  const outgoing = sampleOutgoing({ queue: 'orders' }, { headers, body });
  return { ...outgoing, event: { source, id, type: null }, deliveryId };
}

describe('with a real worker', { concurrent: true }, () => {
  test('the class, the error and its compressed backtrace are read, and a replay counts once', async (t) => {
    const fixture = await forTest(t, openSidekiqFixture());
    await fill(fixture, ['[9007199254740993,1.0]']);
    const [job] = await createPager(await forTest(t, openReader(fixture))).drain();
    expect(job).toMatchObject({ source: 'sidekiq', type: 'OrderJob', origin: { queue: 'orders' } });
    expect(job.failure.message).toMatch(
      new RegExp(
        `^RuntimeError: No stock for order ${job.id}\n\tfrom .*sidekiq-app.rb:\\d+:in .*handle'\n`,
      ),
    );

    const { driver, finds } = await collectFrom(t, nixie, fixture);
    expect(await finds(1)).toMatchObject([{ attemptCount: 1 }]);
    await driver.replay();
    await until(() => expect(fixture.consumer.failedCount).toBe(2));
    expect(await finds(1, 'state:open')).toMatchObject([{ attemptCount: 2 }]);
    fixture.consumer.accepts = () => true;
    await driver.replay();
    await until(() =>
      expect(fixture.consumer.processed).toEqual([
        { body: '[9007199254740993,1.0]', headers: { jid: job.id } },
      ]),
    );
    expect(await fixture.countDead()).toBe(0);
  });

  test('a job that someone retried in Sidekiq does not run again, and is not called accepted', async (t) => {
    const fixture = await forTest(t, openSidekiqFixture());
    await fill(fixture, ['[1]']);
    const { driver, finds } = await collectFrom(t, nixie, fixture);
    await finds(1);
    fixture.consumer.accepts = () => true;
    fixture.retryInSidekiq(JSON.parse((await fixture.redis.zrange('dead', 0, '0'))[0]).jid);
    await until(() => expect(fixture.consumer.processed).toHaveLength(1));

    expect((await driver.replay()).counts).toMatchObject({ accepted: 0, failed: 1 });
    await finds(1, 'state:open');
    await fixture.publish(['[2]']);
    await until(() =>
      expect(fixture.consumer.processed.map(({ body }) => body)).toEqual(['[1]', '[2]']),
    );
  });

  test('another event goes only to the chosen class, and is the same item when it dies', async (t) => {
    const fixture = await forTest(t, openSidekiqFixture());
    const { slug, driver, destination, finds } = await collectFrom(t, nixie, fixture);
    bodyOf(
      await nixie.admin.post('/destinations', {
        slug: destination,
        collector: slug,
        queue: 'orders',
      }),
    );
    const [id] = await driver.report(driver.failure('e1', { type: 'OrderJob' }));
    await driver.replay();
    await until(() => expect(fixture.consumer.failedCount).toBe(1));
    expect(await finds(1, 'state:open category:processing_error')).toMatchObject([
      { id, conflict: false },
    ]);

    fixture.consumer.accepts = () => true;
    await driver.replay();
    await until(() => expect(fixture.consumer.processed).toMatchObject([{ body: '{"id":"e1"}' }]));
    expect(await fixture.countDead()).toBe(0);
    const connector = await forTest(t, openConnector(fixture, { options: {} }));
    expect(await connector.send(sampleOutgoing({ queue: 'orders' }))).toMatchObject({
      category: 'configuration',
      message: expect.stringContaining('jobClass'),
    });
  });
});

describe('reading', { concurrent: true }, () => {
  test('no job with an equal score is passed over, though others leave between pages', async (t) => {
    const still = await openStill(t);
    const jids = Array.from({ length: 12 }, (_, n) => `j${n + 10}`);
    for (const [n, jid] of jids.entries()) await still.kill(jid, n < 2 ? 100 : n < 9 ? 200 : 300);
    const pager = createPager(await forTest(t, openReader(still)), 4);
    const first = await pager.page();
    await still.redis.zremrangebyrank('dead', 0, first.messages.length - 1);
    expect(idsOf([...first.messages, ...(await pager.drain())])).toEqual(jids);
  });

  test.for([
    ['the same score', 0],
    ['a slow clock', 60],
    ['a score of last year', 365 * 86_400],
  ] as const)('a job that is added with %s is found', async ([, behind], t) => {
    const still = await openStill(t);
    const score = nowSeconds();
    await still.kill('first', score);
    const pager = createPager(await forTest(t, openReader(still)));
    expect(idsOf(await pager.drain())).toEqual(['first']);
    await still.kill('late', score - behind);
    const found = await until(async () => {
      const ids = idsOf(await pager.drain());
      expect(ids).toContain('late');
      return ids;
    });
    expect(found).toEqual(behind > 3600 ? ['first', 'late'] : ['late']);
    expect(await pager.drain()).toEqual([]);
  });

  test('a late job that took the place of another while Nixie was stopped is found', async (t) => {
    const still = await openStill(t);
    await still.kill('trimmed', nowSeconds() - 30);
    await still.kill('ahead', nowSeconds() + 3600);
    const before = createPager(await forTest(t, openReader(still)));
    await before.drain();
    await still.redis.zremrangebyrank('dead', 0, 0);
    await still.kill('late');
    const pager = Object.assign(createPager(await forTest(t, openReader(still))), {
      cursor: before.cursor,
    });
    expect(idsOf(await pager.drain())).toContain('late');
  });

  test('says when a full set was trimmed past what it had read, and only then', async (t) => {
    const still = await openStill(t);
    const options = { maxJobs: '4' };
    const { slug, finds, reaches } = await collectFrom(t, nixie, still, { options });
    async function replaceAll(...jids: string[]) {
      const commands = still.redis.multi().del('dead');
      for (const jid of jids) commands.zadd('dead', nowSeconds(), writeJob(jid));
      await commands.exec();
    }
    await replaceAll('a');
    await finds(1);
    await replaceAll('b', 'c');
    await finds(3);
    expect(bodyOf(await nixie.admin.get(`/collectors/${slug}`)).unseen).toBeNull();
    await replaceAll('x', 'y', 'z');
    await reaches({
      health: 'incomplete',
      unseen: { text: expect.stringContaining('dead_max_jobs') },
    });
  });

  test('reads Sidekiq 8’s milliseconds, Active Job’s class, a killed job and a namespace', async (t) => {
    const still = await openStill(t);
    const frames = deflateSync(JSON.stringify(["app/jobs/ship_job.rb:4:in 'ShipJob#perform'"]));
    const modern = writeJob('modern', {
      class: 'Sidekiq::ActiveJob::Wrapper',
      wrapped: 'ShipJob',
      created_at: 1774447440123,
      enqueued_at: 1774447440200,
      failed_at: 1774447445500,
      error_backtrace: frames.toString('base64'),
    });
    const killed = '{"class":"OrderJob","jid":"killed","args":[]}';
    await still.redis.zadd('shop:dead', 1774447600.25, modern, 1774447601, killed);
    const options = { namespace: 'shop' };
    const jobs = await still.drain({ options });
    expect(jobs).toMatchObject([
      {
        source: 'sidekiq:shop',
        type: 'ShipJob',
        time: new Date(1774447440123),
        failure: {
          message: "RuntimeError: No stock\n\tfrom app/jobs/ship_job.rb:4:in 'ShipJob#perform'",
          attempts: 3,
          firstAttemptAt: new Date(1774447445500),
          lastAttemptAt: new Date(1774447600250),
        },
      },
      { origin: { queue: 'default' }, failure: { category: 'unclassified', attempts: 0 } },
    ]);
    expect(JSON.stringify(jobs[0].headers)).not.toContain('No stock');

    const connector = await forTest(t, openConnector(still, { options }));
    await connector.send(toOutgoing(jobs[0]));
    expect(await still.queued('shop:queue:orders')).toEqual([
      expect.stringMatching(/"enqueued_at":\d{13},/),
    ]);
    expect(await still.redis.smembers('shop:queues')).toEqual(['orders']);
  });

  test('a member that is no job is kept whole, and jobs that share a jid stay apart', async (t) => {
    const still = await openStill(t);
    const junk = Buffer.from([0x7b, 0xff, 0x00]);
    await still.redis.zadd('dead', nowSeconds(), junk);
    for (const created_at of [1774447440.5, 1774447441.5])
      await still.kill('twin', nowSeconds(), { created_at });
    const { slug, driver, finds, ...collected } = await collectFrom(t, nixie, still);
    const twins = await finds(2);
    const [unread] = await createDriver(nixie.admin, `${slug}.unrouted`).list();
    expect(unread).toMatchObject({ category: 'invalid_contract' });
    expect((await still.drain()).map(({ body }) => body)).toContainEqual(junk);

    await driver.replay({ ids: [twins[0].id] });
    expect((await collected.bodyOf(twins[0])).toString()).toBe(ARGS);
    const { event } = await driver.item(twins[0].id);
    const queued = (await still.queued()).map((job) => JSON.parse(job).created_at * 1000);
    expect(queued).toEqual([Date.parse(event.time)]);
    expect(await still.countDead()).toBe(2);
  });
});

describe('a replay', { concurrent: true }, () => {
  test('changes only the count of retries and the time of queueing, and a correction only the arguments', async (t) => {
    const still = await openStill(t);
    await still.kill('plain', 100);
    await still.kill('corrected', 200);
    const [plain, corrected] = await still.drain();
    const connector = await forTest(t, openConnector(still));
    const body = Buffer.from(ARGS.replace('2.50', '3.0'));
    expect(
      await connector.send({ ...toOutgoing(corrected), body: Buffer.from('{}') }),
    ).toMatchObject({
      category: 'invalid_contract',
    });
    await connector.send(toOutgoing(plain));
    await connector.send({ ...toOutgoing(corrected), revision: 1, body });

    const queued = await still.queued();
    expect(JSON.parse(queued[0]).enqueued_at).toBeGreaterThan(nowSeconds() - 600);
    const renewed = { retry_count: 1, enqueued_at: 0 };
    expect(queued.map((job) => job.replace(/(?<="enqueued_at":)\d{10}\.\d+/, '0'))).toEqual([
      writeJob('corrected', renewed).replace('2.50', '3.0'),
      writeJob('plain', renewed),
    ]);
    expect(await still.countDead()).toBe(0);
  });

  test.for(['fail', 'add'])(
    'whose reply was lost queues nothing when it is repeated (%s)',
    async (whenRemoved, t) => {
      const still = await openStill(t);
      await still.kill('j1');
      const outgoing = toOutgoing((await still.drain())[0]);
      const proxy = await forTest(t, startLossyProxy(still.settings.url));
      const connector = await forTest(
        t,
        openConnector(still, { url: proxy.url, options: { whenRemoved } }),
      );
      proxy.mute('LPUSH');
      const sending = connector.send(outgoing);
      await until(async () => expect(await still.queued()).toHaveLength(1));
      await proxy.mend();
      expect(await sending).toMatchObject({ category: 'outcome_unknown' });

      expect(await connector.send(outgoing)).toMatchObject({ kind: 'accepted' });
      await still.kill('j1', nowSeconds() + 1, { error_message: 'Still none' });
      expect(await connector.send(outgoing)).toMatchObject({ category: 'processing_error' });
      expect(await still.queued()).toHaveLength(1);
      expect(await connector.send({ ...outgoing, deliveryId: '2' })).toMatchObject({
        kind: 'accepted',
      });
      expect(await still.queued()).toHaveLength(2);
      expect(await still.countDead()).toBe(0);
    },
  );

  test('of a job that has left the set fails and says why, unless the collector may add it', async (t) => {
    const still = await openStill(t);
    await still.kill('trimmed', 100);
    await still.kill('replayed', 200);
    const [trimmed, replayed] = await still.drain();
    await still.redis.zremrangebyrank('dead', 0, 0);
    const connector = await forTest(t, openConnector(still));
    const results = await Promise.all(
      ['1', '2'].map((id) => connector.send(toOutgoing(replayed, id))),
    );
    expect([...results, await connector.send(toOutgoing(trimmed))]).toMatchObject([
      { kind: 'accepted' },
      {
        category: 'configuration',
        message: expect.stringContaining('an earlier replay did queue it'),
      },
      {
        category: 'configuration',
        message: expect.stringContaining('trimmed, deleted or retried'),
      },
    ]);
    expect(await still.queued()).toHaveLength(1);

    const adding = await forTest(t, openConnector(still, { options: { whenRemoved: 'add' } }));
    expect(await adding.send(toOutgoing(trimmed))).toMatchObject({ kind: 'accepted' });
    const [copy] = await still.queued();
    expect(JSON.parse(copy)).toMatchObject({ class: 'OrderJob', jid: 'trimmed', retry_count: 1 });
    expect(copy).toContain(`"args":${ARGS}`);
    expect(copy).toContain('"ledger":9007199254740993');
  });

  test('that dies on a worker with a slow clock reopens its item, once', async (t) => {
    const still = await openStill(t);
    await still.kill('j1', nowSeconds() - 120);
    const { slug, driver, finds, reaches } = await collectFrom(t, nixie, still);
    const [{ id }] = await finds(1);
    await driver.replay();
    await finds(1, 'state:resolved');
    await still.kill('j1', nowSeconds() - 60, { error_message: 'Still none' });
    expect(await finds(1, 'state:open')).toMatchObject([{ id, attemptCount: 4 }]);

    await driver.reaches(await driver.submit('resolve'), { status: 'finished' });
    bodyOf(await nixie.admin.post(`/collectors/${slug}/pause`));
    // This one is found only by the sweep, which reads the first again.
    await still.kill('j2', nowSeconds() - 90);
    bodyOf(await nixie.admin.post(`/collectors/${slug}/resume`));
    await finds(2);
    await reaches({ health: 'healthy' });
    expect(await driver.item(id)).toMatchObject({ state: 'resolved', attemptCount: 4 });
  });

  test.for(['zrem', 'lpush', 'set'])(
    'by a user that may not %s changes nothing, as the test foretells',
    async (command, t) => {
      const still = await openStill(t);
      await still.kill('j1');
      await still.redis.call(
        'ACL',
        'SETUSER',
        'nixie',
        'on',
        '>sample',
        '~*',
        '+@all',
        `-${command}`,
      );
      const change = { credentials: { username: 'nixie', password: 'sample' } };
      const reader = await forTest(t, openReader(still, change));
      expect(await reader.checkNeeds()).toMatchObject([
        { need: 'read', result: 'passed' },
        { need: 'replay', result: 'failed', text: expect.stringContaining(`'${command}'`) },
      ]);
      const [job] = await createPager(reader).drain();
      const connector = await forTest(t, openConnector(still, change));
      expect(await connector.send(toOutgoing(job))).toMatchObject({ kind: 'failed' });
      expect(await still.queued()).toEqual([]);
      expect(await still.countDead()).toBe(1);
    },
  );

  test('is possible for the user that the docs describe', async (t) => {
    const still = await openStill(t);
    await still.kill('j1');
    const page = await readFile(new URL('../../docs/sidekiq.md', import.meta.url), 'utf8');
    const [, ...rule] = /^ACL SETUSER[^`]*/m
      .exec(page)[0]
      .trim()
      .replace('>…', '>sample')
      .split(/\s+/);
    await still.redis.call('ACL', ...rule);
    const change = { credentials: { username: 'nixie', password: 'sample' } };
    const reader = await forTest(t, openReader(still, change));
    const before = await still.redis.dbsize();
    expect(await reader.checkNeeds()).toMatchObject([{ result: 'passed' }, { result: 'passed' }]);
    expect(await still.redis.dbsize()).toBe(before);
    const [job] = await createPager(reader).drain();
    const connector = await forTest(t, openConnector(still, change));
    expect(await connector.send(toOutgoing(job))).toMatchObject({ kind: 'accepted' });
  });
});
