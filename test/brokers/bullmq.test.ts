import { FlowProducer } from 'bullmq';
import { eq } from 'drizzle-orm';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { collectors, deliveries } from '@/db/schema';
import {
  collectFrom,
  createPager,
  fill,
  forTest,
  openConnector,
  openReader,
  sampleOutgoing,
} from '../support/brokers';
import { openBullmqFixture } from '../support/brokers/bullmq';
import { sampleOrders } from '../support/brokers/fixture';
import { bodyOf, until } from '../support/driver';
import { scrape } from '../support/metrics';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => nixie.close());

const idsOf = (messages) => messages.map(({ id }) => id);

describe.concurrent('reading', () => {
  test('gives a job’s name, attempts and stack trace, and writes nothing', async (t) => {
    const fixture = await forTest(t, openBullmqFixture({ attempts: 3 }));
    await fill(fixture, sampleOrders(1));
    await fixture.redis.hset(fixture.queue.toKey('meta'), 'opts.maxLenEvents', 777);
    const [job] = await createPager(await forTest(t, openReader(fixture))).drain();
    expect(job).toMatchObject({
      source: `bull:${fixture.origin}`,
      id: '1',
      type: 'order.placed',
      failure: {
        attempts: 3,
        message: expect.stringMatching(/^Error: No stock for order 1\n +at /),
      },
    });
    expect(await fixture.redis.hget(fixture.queue.toKey('meta'), 'opts.maxLenEvents')).toBe('777');
  });

  test('reads each failure once, also from a worker whose clock is days behind', async (t) => {
    const fixture = await forTest(t, openBullmqFixture());
    await fill(fixture, sampleOrders(5));
    const pager = createPager(await forTest(t, openReader(fixture)), 2);
    expect(idsOf(await pager.drain()).sort()).toEqual(['1', '2', '3', '4', '5']);
    expect(await pager.drain()).toEqual([]);

    await fill(fixture, sampleOrders(5));
    await fixture.redis.zadd(fixture.queue.toKey('failed'), Date.now() - 3 * 86_400_000, '6');
    expect(idsOf(await pager.drain())).toEqual(['6', '7', '8', '9', '10']);
    expect(await pager.drain()).toEqual([]);
  });

  test('misses none of the jobs that failed in one millisecond', async (t) => {
    const fixture = await forTest(t, openBullmqFixture());
    await fill(fixture, sampleOrders(7));
    for (const id of '23456') await fixture.redis.zadd(fixture.queue.toKey('failed'), 1000, id);
    const pager = createPager(await forTest(t, openReader(fixture)), 2);
    expect(idsOf(await pager.drain()).sort()).toEqual([...'1234567']);
  });

  test('after events were trimmed unread, scans the recent failures and not the old', async (t) => {
    const fixture = await forTest(t, openBullmqFixture());
    await fill(fixture, sampleOrders(1));
    await fixture.redis.zadd(fixture.queue.toKey('failed'), Date.now() - 86_400_000, '1');
    const pager = createPager(await forTest(t, openReader(fixture)));
    expect(idsOf(await pager.drain())).toEqual(['1']);

    await fill(fixture, sampleOrders(2));
    await fixture.redis.xtrim(fixture.queue.toKey('events'), 'MAXLEN', 1);
    expect(idsOf(await pager.drain())).toEqual(['2', '3']);
    expect(await pager.drain()).toEqual([]);
  });

  test('passes over a job that was removed before it was read', async (t) => {
    const fixture = await forTest(t, openBullmqFixture());
    await fill(fixture, sampleOrders(1));
    const pager = createPager(await forTest(t, openReader(fixture)));
    await pager.drain();
    await fill(fixture, sampleOrders(2));
    await fixture.queue.remove('2');
    expect(idsOf(await pager.drain())).toEqual(['3']);
  });

  test('looks only in the database and under the prefix that it is given', async (t) => {
    const fixture = await forTest(t, openBullmqFixture());
    const url = new URL('/3', fixture.settings.url).href;
    await expect(openReader(fixture, { url })).rejects.toThrow('no BullMQ queue');
    await expect(openReader(fixture, { options: { prefix: 'other' } })).rejects.toThrow(
      'prefix other',
    );
  });
});

describe.concurrent('a replay', () => {
  async function collectOne(t, jobOptions = {}, settings = {}) {
    const fixture = await forTest(t, openBullmqFixture(jobOptions));
    await fill(fixture, sampleOrders(1));
    const collected = await collectFrom(t, nixie, fixture, settings);
    const [item] = await collected.finds(1);
    return { fixture, item, ...collected };
  }

  test('gives the job all of its attempts again, and leaves the queue’s settings alone', async (t) => {
    const { fixture, driver } = await collectOne(t, { attempts: 3 });
    await fixture.redis.hset(fixture.queue.toKey('meta'), 'opts.maxLenEvents', 777);
    fixture.consumer.accepts = () => fixture.consumer.failedCount === 5;
    expect((await driver.replay()).counts).toMatchObject({ confirmed: 1 });
    expect(await fixture.queue.getJobState('1')).toBe('completed');
    expect(await fixture.redis.hget(fixture.queue.toKey('meta'), 'opts.maxLenEvents')).toBe('777');
  });

  test('that fails is one more attempt, though both the probe and the collector see it', async (t) => {
    const { fixture, driver, item, finds } = await collectOne(t);
    expect((await driver.replay()).counts).toMatchObject({ failed: 1 });
    await fill(fixture, ['"later"']);
    await finds(2);
    expect(await driver.item(item.id)).toMatchObject({ state: 'open', attemptCount: 2 });
  });

  test('is confirmed though the job is removed as it completes', async (t) => {
    const { fixture, driver } = await collectOne(t, { removeOnComplete: true });
    fixture.consumer.accepts = () => true;
    expect((await driver.replay()).counts).toMatchObject({ confirmed: 1 });
    expect(await fixture.queue.getJobState('1')).toBe('unknown');
  });

  test('is not confirmed by a job that someone removes while it waits', async (t) => {
    const { fixture, driver, item } = await collectOne(t, { removeOnComplete: true });
    await fixture.queue.pause();
    await driver.reaches(await driver.submit('replay'), { counts: { unconfirmed: 1 } });
    await fixture.queue.remove('1');
    const connector = await forTest(t, openConnector(fixture));
    const subject = { ...sampleOutgoing({ queue: fixture.origin }), event: item.event };
    expect(await connector.inquire(subject, new Date())).toMatchObject({ kind: 'absent' });
  });

  test.for([false, true])(
    'does not run a job that someone else has retried (removeOnComplete: %s)',
    async (removeOnComplete, t) => {
      const { fixture, driver, item } = await collectOne(
        t,
        { removeOnComplete },
        { options: { whenRemoved: 'add' } },
      );
      fixture.consumer.accepts = () => true;
      await fixture.queue.retryJobs();
      await until(async () =>
        expect(await fixture.queue.getJobState('1')).toMatch(/completed|unknown/),
      );
      await driver.replay();
      expect(await driver.item(item.id)).toMatchObject({ resolution: 'already_processed' });
      expect(fixture.consumer.processed).toHaveLength(1);
    },
  );

  test('waits for someone else’s retry that is under way', async (t) => {
    const { fixture, driver } = await collectOne(t);
    fixture.consumer.accepts = () => true;
    await fixture.queue.pause();
    await fixture.queue.retryJobs();
    const batch = await driver.submit('replay');
    await driver.reaches(batch, { counts: { unconfirmed: 1 } });
    await fixture.queue.resume();
    await driver.reaches(batch, { status: 'finished', counts: { confirmed: 1 } });
    expect(fixture.consumer.processed).toHaveLength(1);
  });

  test('is not put into a paused queue of BullMQ 5, which would lose it', async (t) => {
    const { fixture, item } = await collectOne(t);
    await fixture.redis.hset(fixture.queue.toKey('meta'), { paused: 1, version: 'bullmq:5.58.0' });
    const connector = await forTest(t, openConnector(fixture));
    const outgoing = { ...sampleOutgoing({ queue: fixture.origin }), event: item.event };
    expect(await connector.send(outgoing)).toMatchObject({ category: 'downstream_unavailable' });
    expect(await fixture.queue.getJobState('1')).toBe('failed');
  });

  test('of a removed job fails, until the collector may add it again', async (t) => {
    const { fixture, driver, item, slug, finds, reaches } = await collectOne(t, { attempts: 2 });
    await fixture.queue.remove('1');
    expect((await driver.replay()).counts).toMatchObject({ failed: 1 });
    expect((await driver.groups())[0].title).toMatch(/^The job has been removed/);

    bodyOf(await nixie.admin.patch(`/collectors/${slug}`, { options: { whenRemoved: 'add' } }));
    expect((await driver.replay()).counts).toMatchObject({ failed: 1 });
    expect(fixture.consumer.failedCount).toBe(4);
    await fill(fixture, ['"later"']);
    await reaches({ health: 'healthy', backlog: 0 });
    await finds(2);

    fixture.consumer.accepts = () => true;
    expect((await driver.replay({ ids: [item.id] })).counts).toMatchObject({ confirmed: 1 });
    expect(fixture.consumer.processed.map(({ body }) => body)).toEqual(sampleOrders(1));
  });

  test('leaves alone another job that has since taken the id', async (t) => {
    const { fixture, driver } = await collectOne(t, { jobId: 'sync-7' });
    await fixture.queue.remove('sync-7');
    fixture.consumer.accepts = () => true;
    await fixture.publish(['"other work"']);
    await until(async () => expect(await fixture.queue.getJobState('sync-7')).toBe('completed'));
    expect((await driver.replay()).counts).toMatchObject({ failed: 1, confirmed: 0 });
  });

  test('is not confirmed by another job that takes the id after it has failed', async (t) => {
    const { fixture, driver, item } = await collectOne(t, { jobId: 'sync-7' });
    await driver.replay();
    await fixture.queue.remove('sync-7');
    fixture.consumer.accepts = () => true;
    await fixture.publish(['"other work"']);
    await until(async () => expect(await fixture.queue.getJobState('sync-7')).toBe('completed'));

    const { event, headers } = await driver.item(item.id);
    const subject = { ...sampleOutgoing({ queue: fixture.origin }), event, headers };
    const connector = await forTest(t, openConnector(fixture));
    expect(await connector.inquire(subject, new Date())).toMatchObject({
      finding: { outcome: 'failed' },
    });
  });

  test('does not take an earlier success under the same id for its own', async (t) => {
    const { fixture, driver, finds } = await collectOne(t, {
      jobId: 'sync-7',
      removeOnComplete: true,
    });
    fixture.consumer.accepts = () => true;
    await driver.replay();
    fixture.consumer.accepts = () => false;
    await fill(fixture, sampleOrders(1));
    await finds(1, 'state:open');
    await fixture.queue.remove('sync-7');
    expect((await driver.replay()).counts).toMatchObject({ failed: 1 });
    await finds(1, 'state:open');
  });

  describe('of a job whose data has changed in Redis', () => {
    async function start(t, settings = {}) {
      const { fixture, driver, item } = await collectOne(t, {}, settings);
      const key = fixture.queue.toKey('1');
      const read = async () => JSON.parse(await fixture.redis.hget(key, 'data'));
      async function edit(more) {
        const data = await fixture.redis.hget(key, 'data');
        await fixture.redis.hset(
          key,
          'data',
          data.replace(/}\s*$/, `,${JSON.stringify(more).slice(1)}`),
        );
      }
      async function correct(path, value) {
        const { revision: baseRevision } = await driver.item(item.id);
        const correction = { baseRevision, reason: 'A slip', patch: [{ op: 'add', path, value }] };
        bodyOf(await nixie.admin.post(`/dead-letters/${item.id}/revisions`, correction));
      }
      async function isRefused(why) {
        const runs = fixture.consumer.failedCount;
        expect((await driver.replay()).counts.skipped).toBe(1);
        const { timeline } = await driver.item(item.id);
        expect(timeline.findLast(({ kind }) => kind === 'outcome').detail).toContain(why);
        expect(fixture.consumer.failedCount).toBe(runs);
      }
      /** As if the worker had saved this before it failed. */
      async function failWith(progress) {
        const { conflicts } = await driver.item(item.id);
        await edit(progress);
        await (await fixture.queue.getJob('1')).retry();
        await until(async () =>
          expect((await driver.item(item.id)).conflicts).toHaveLength(conflicts.length + 1),
        );
      }
      return { fixture, driver, item, read, edit, correct, isRefused, failWith };
    }

    test('runs nothing that was not previewed', async (t) => {
      const { fixture, driver, read, edit, correct, isRefused } = await start(t);
      await edit({ to: 'another' });
      await isRefused('is not what Nixie has collected');
      await correct('/to', 'another');
      fixture.consumer.accepts = () => true;
      expect((await driver.replay()).counts.confirmed).toBe(1);
      expect((await read()).to).toBe('another');
    });

    test('adds no copy that would start again from before its saved progress', async (t) => {
      const started = await start(t, { options: { whenRemoved: 'add' } });
      const { fixture, driver, correct, isRefused, failWith } = started;
      await failWith({ charged: true });
      await fixture.queue.remove('1');
      await isRefused('would undo that');
      await correct('/charged', true);
      fixture.consumer.accepts = () => true;
      expect((await driver.replay()).counts.confirmed).toBe(1);
      expect(JSON.parse(fixture.consumer.processed[0].body).charged).toBe(true);
    });

    test('never undoes what its worker has saved', async (t) => {
      const { fixture, driver, item, read, correct, isRefused, failWith } = await start(t);
      await failWith({ charged: true });
      await correct('/country', 'NO');
      await isRefused('would undo that');
      expect((await driver.item(item.id)).can.undo.allowed).toBe(true);
      await correct('/charged', false);
      await isRefused('would undo that');
      await correct('/charged', true);
      await driver.replay();
      expect(await read()).toMatchObject({ charged: true, country: 'NO' });

      await failWith({ shipped: true });
      fixture.consumer.accepts = () => true;
      expect((await driver.replay()).counts.confirmed).toBe(1);
      expect(await read()).toMatchObject({ charged: true, country: 'NO', shipped: true });
    });
  });

  test('with a correction that is not JSON leaves the job as it was', async (t) => {
    const { fixture, driver, item } = await collectOne(t);
    const correction = { baseRevision: 0, reason: 'A slip', body: '{"id":' };
    bodyOf(await nixie.admin.post(`/dead-letters/${item.id}/revisions`, correction));
    await driver.replay();
    expect(await driver.item(item.id)).toMatchObject({
      state: 'open',
      category: 'invalid_contract',
    });
    expect(await fixture.redis.hget(fixture.queue.toKey('1'), 'data')).toBe(sampleOrders(1)[0]);
    expect(await fixture.queue.getJobState('1')).toBe('failed');
  });
});

describe.concurrent('failed jobs that are removed before they are read', () => {
  async function fail(fixture, count: number) {
    const failedCount = fixture.consumer.failedCount + count;
    await fixture.publish(sampleOrders(count));
    await until(async () => {
      expect(fixture.consumer.failedCount).toBe(failedCount);
      expect(await fixture.queue.getActiveCount()).toBe(0);
    });
  }

  test('are counted, until an admin acknowledges them', async (t) => {
    const fixture = await forTest(t, openBullmqFixture({ removeOnFail: 50 }));
    await fill(fixture, sampleOrders(1));
    const { slug, reaches } = await collectFrom(t, nixie, fixture);
    await reaches({ health: 'healthy', collectedCount: 1, unseen: null });
    const command = async (name) => bodyOf(await nixie.admin.post(`/collectors/${slug}/${name}`));
    await command('pause');
    await fail(fixture, 400);
    await command('resume');
    const unseen = { count: 350, text: expect.stringMatching(/^350 failed jobs were removed/) };
    await reaches({ health: 'incomplete', collectedCount: 51, unseen });
    const { sum } = await scrape(nixie.url, nixie.admin.token);
    expect(sum('nixie_collector_incomplete', { collector: slug })).toBe(1);
    expect(sum('nixie_collector_unseen_messages', { collector: slug })).toBe(350);
    expect(await command('acknowledge')).toMatchObject({ health: 'healthy', unseen: null });
  });

  test('leave out a job that was collected, when the collector starts over', async (t) => {
    const fixture = await forTest(t, openBullmqFixture());
    await fail(fixture, 1);
    const { slug, reaches } = await collectFrom(t, nixie, fixture);
    await reaches({ collectedCount: 1 });
    await fixture.queue.remove('1');
    bodyOf(await nixie.admin.patch(`/collectors/${slug}`, { options: { prefix: 'bull' } }));
    await fail(fixture, 1);
    await reaches({ collectedCount: 2, health: 'healthy', unseen: null });
  });

  test('are counted from before the first read, and at least in part after a gap', async (t) => {
    const fixture = await forTest(t, openBullmqFixture({ removeOnFail: 2 }));
    await fail(fixture, 5);
    const pager = createPager(await forTest(t, openReader(fixture)));
    expect((await pager.page()).missed).toEqual({ count: 3, isExact: true });
    await fail(fixture, 5);
    await fixture.redis.xtrim(fixture.queue.toKey('events'), 'MAXLEN', 1);
    expect((await pager.page()).missed).toEqual({ count: 0, isExact: false });
  });

  test('include one whose id was taken, and not one that someone retried', async (t) => {
    const fixture = await forTest(
      t,
      openBullmqFixture({ jobId: 'sync-7', removeOnComplete: true }),
    );
    const pager = createPager(await forTest(t, openReader(fixture)), 1);
    await fixture.queue.pause();
    await pager.drain();
    await fail(fixture, 1);
    await fixture.queue.remove('sync-7');
    await fail(fixture, 1);
    fixture.consumer.accepts = () => true;
    await fixture.queue.retryJobs();
    await until(async () => expect(await fixture.queue.getJobState('sync-7')).toBe('unknown'));
    const pages = [await pager.page(), await pager.page()];
    expect(pages.map(({ missed }) => missed.count)).toEqual([1, 0]);
  });
});

describe.concurrent('a job id that is used again', () => {
  const FIXED = { jobId: 'sync-7' };
  async function start(t, jobOptions = {}) {
    const fixture = await forTest(t, openBullmqFixture({ ...FIXED, ...jobOptions }));
    await fill(fixture, sampleOrders(1));
    const collected = await collectFrom(t, nixie, fixture);
    const [old] = await collected.finds(1);
    async function failAnother(count: number, body = sampleOrders(1)[0]) {
      await fill(fixture, [body]);
      return (await collected.finds(count)).sort((a, b) => b.id - a.id)[0];
    }
    return { fixture, old, failAnother, ...collected };
  }

  test.for([false, true])(
    'fails, is replayed, fails again and succeeds, job after job (removeOnComplete: %s)',
    async (removeOnComplete, t) => {
      const { fixture, driver, old, failAnother } = await start(t, { removeOnComplete });
      async function mend({ id }) {
        fixture.consumer.accepts = () => false;
        expect((await driver.replay({ ids: [id] })).counts).toMatchObject({ failed: 1 });
        expect(await driver.item(id)).toMatchObject({ state: 'open', attemptCount: 2 });
        fixture.consumer.accepts = () => true;
        expect((await driver.replay({ ids: [id] })).counts).toMatchObject({ confirmed: 1 });
        fixture.consumer.accepts = () => false;
      }
      await mend(old);
      await fixture.queue.remove('sync-7');
      await mend(await failAnother(2));

      const done = { state: 'resolved', resolution: 'confirmed', attemptCount: 3, conflict: false };
      expect(await driver.list()).toMatchObject([done, done]);
      expect(fixture.consumer.processed).toHaveLength(2);
      expect(fixture.consumer.failedCount).toBe(4);
    },
  );

  test.for(['remove', 'obliterate'])(
    'after %s is another item, which the old one neither runs nor is confirmed by',
    async (how, t) => {
      const { fixture, driver, old, failAnother } = await start(t, { removeOnComplete: true });
      // A correction cannot take away what says which job this is.
      const correction = { baseRevision: 0, reason: 'A slip', headers: { note: 'none' } };
      bodyOf(await nixie.admin.post(`/dead-letters/${old.id}/revisions`, correction));
      await (how === 'remove' ? fixture.queue.remove('sync-7') : fixture.queue.obliterate());
      const later = await failAnother(2);
      expect(later).toMatchObject({ state: 'open', attemptCount: 1, conflict: false });
      expect(later.event.id).toMatch(/^sync-7~\d{13}$/);

      fixture.consumer.accepts = () => true;
      expect((await driver.replay({ ids: [old.id] })).counts).toMatchObject({ failed: 1 });
      expect(await fixture.queue.getJobState('sync-7')).toBe('failed');
      expect((await driver.replay({ ids: [later.id] })).counts).toMatchObject({ confirmed: 1 });
      expect((await driver.replay({ ids: [old.id] })).counts).toMatchObject({ failed: 1 });
      expect(fixture.consumer.processed).toHaveLength(1);
    },
  );

  test('does not confirm a replay whose job was removed while it waited', async (t) => {
    const { fixture, driver, old } = await start(t);
    await fixture.queue.pause();
    await driver.reaches(await driver.submit('replay'), { counts: { unconfirmed: 1 } });
    await fixture.queue.remove('sync-7');
    fixture.consumer.accepts = () => true;
    await fixture.publish(sampleOrders(1));
    await until(async () => expect(await fixture.queue.getJobState('sync-7')).toBe('completed'));

    // The probe that follows the next one begins only after that one has been answered.
    const isOfOld = eq(deliveries.deadLetterId, Number(old.id));
    for (let probes = 0; probes < 2; probes += 1) {
      await nixie.ctx.db
        .update(deliveries)
        .set({ probeAt: new Date(0) })
        .where(isOfOld);
      await until(async () => {
        const [delivery] = await nixie.ctx.db.select().from(deliveries).where(isOfOld);
        expect(Number(delivery?.probeAt)).not.toBe(0);
      });
    }
    expect(await driver.item(old.id)).toMatchObject({ state: 'unconfirmed' });
  });

  test('is found once behind a cursor of the first release, and nothing else is collected again', async (t) => {
    const { fixture, driver, old, slug, finds, reaches } = await start(t);
    await driver.submit('discard');
    await fixture.queue.add('order.placed', {}, { jobId: 'other' });
    await finds(2);
    bodyOf(await nixie.admin.post(`/collectors/${slug}/pause`));
    await fixture.queue.remove('sync-7');
    await fill(fixture, ['"other work"']);
    const [[eventId]] = await fixture.redis.xrevrange(fixture.queue.toKey('events'), '+', '-');
    const cursor = { eventId, scannedToMs: null };
    await nixie.ctx.db.update(collectors).set({ cursor }).where(eq(collectors.slug, slug));
    bodyOf(await nixie.admin.post(`/collectors/${slug}/resume`));

    await reaches({ health: 'healthy', collectedCount: 3 });
    expect(await driver.list('state:open')).toMatchObject([
      { attemptCount: 1 },
      { attemptCount: 1 },
    ]);
    expect(await driver.item(old.id)).toMatchObject({ state: 'discarded', conflict: false });
  });
});

describe.concurrent('a flow', () => {
  /** `order` needs `parcel`, which needs `label` and `box`. All four fail, and only the last two run. */
  async function failFlow(t) {
    const fixture = await forTest(t, openBullmqFixture());
    const job = (name: string, children = []) => {
      const opts = { jobId: name, failParentOnFailure: true };
      return { name, queueName: fixture.origin, data: name, opts, children };
    };
    const flows = await forTest(t, new FlowProducer({ connection: fixture.redis }));
    await flows.add(job('order', [job('parcel', [job('label'), job('box')])]));
    await until(async () => expect(await fixture.countDead()).toBe(4));
    const collected = await collectFrom(t, nixie, fixture);
    const items = await collected.finds(4);
    const idOf = Object.fromEntries(items.map(({ id, event }) => [event.id, id]));
    const ran = () => fixture.consumer.processed.map(({ body }) => JSON.parse(body));
    async function listDetails({ id }) {
      const { items: parts } = bodyOf(await nixie.admin.get(`/batches/${id}/items`));
      return Object.fromEntries(
        parts.map(({ deadLetter, detail }) => [deadLetter.event.id, detail]),
      );
    }
    return { fixture, idOf, ran, listDetails, ...collected };
  }
  const naming = (child: string) =>
    expect.stringMatching(new RegExp(`^Its child job bull:\\w+:${child} has failed`));

  test('goes children first, whatever the canary', async (t) => {
    const { fixture, driver, ran } = await failFlow(t);
    fixture.consumer.accepts = () => true;
    const draft = await driver.draft('replay', { pace: { canary: 1 } });
    expect(draft).toMatchObject({
      counts: { waiting: 4 },
      warnings: [{ kind: 'follows_children', count: 2 }],
    });
    await driver.reaches(await driver.command(draft, 'submit'), {
      status: 'finished',
      counts: { confirmed: 4 },
    });
    expect(ran().slice(2)).toEqual(['parcel', 'order']);
  });

  test('skips the parents of a child that is left out, as its preview says', async (t) => {
    const { fixture, driver, idOf, ran, listDetails } = await failFlow(t);
    fixture.consumer.accepts = () => true;
    const draft = await driver.draft('replay', { ids: [idOf.order, idOf.parcel, idOf.label] });
    expect(draft).toMatchObject({ counts: { waiting: 1, skipped: 2 }, warnings: [] });
    expect(draft.skips).toContainEqual({ reason: naming('box'), count: 1 });
    await driver.reaches(await driver.command(draft, 'submit'), {
      status: 'finished',
      counts: { confirmed: 1, skipped: 2 },
    });
    expect(await listDetails(draft)).toMatchObject({
      order: naming('parcel'),
      parcel: naming('box'),
    });
    expect(ran()).toEqual(['label']);

    await driver.replay({ ids: [idOf.box] });
    expect((await driver.replay()).counts).toMatchObject({ confirmed: 2 });
  });

  test('skips the parents of a child that fails again, and leaves them open', async (t) => {
    const { fixture, driver, idOf, ran, listDetails } = await failFlow(t);
    fixture.consumer.accepts = (body) => body !== '"box"';
    const batch = await driver.replay();
    expect(batch.counts).toMatchObject({ confirmed: 1, failed: 1, skipped: 2 });
    expect(await listDetails(batch)).toMatchObject({
      order: naming('parcel'),
      parcel: naming('box'),
    });
    expect(ran()).toEqual(['label']);
    expect(await driver.item(idOf.parcel)).toMatchObject({ state: 'open', attemptCount: 1 });
  });

  test('names a child in another queue, and is never copied without it', async (t) => {
    const [fixture, other] = [
      await forTest(t, openBullmqFixture()),
      await forTest(t, openBullmqFixture()),
    ];
    const child = {
      name: 'label',
      queueName: other.origin,
      opts: { jobId: 'label', failParentOnFailure: true },
    };
    const flows = await forTest(t, new FlowProducer({ connection: fixture.redis }));
    await flows.add({
      name: 'order',
      queueName: fixture.origin,
      opts: { jobId: 'order' },
      children: [child],
    });
    const { driver, finds } = await collectFrom(t, nixie, fixture, {
      options: { whenRemoved: 'add' },
    });
    await finds(1);
    fixture.consumer.accepts = () => true;
    expect((await driver.replay()).skips).toEqual([{ reason: naming('label'), count: 1 }]);
    await fixture.queue.remove('order');
    expect((await driver.replay()).counts).toMatchObject({ failed: 1 });
    expect(fixture.consumer.processed).toEqual([]);
  });

  test('skips its parents in a preview that cannot reach Redis', async (t) => {
    const { driver, slug } = await failFlow(t);
    bodyOf(await nixie.admin.patch(`/collectors/${slug}`, { credentials: { password: 'wrong' } }));
    const { skips } = await driver.draft('replay');
    expect(skips).toEqual([{ reason: expect.stringContaining('Redis did not say'), count: 2 }]);
  });
});
