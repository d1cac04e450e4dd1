import { eq } from 'drizzle-orm';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, inject, test, vi, type TestContext } from 'vitest';
import { collectors } from '@/db/schema';
import { broker } from '@/server/connectors/rabbitmq';
import { startRedis } from '../support/broker-servers';
import { collectFrom, fill, forTest, openReader } from '../support/brokers';
import { openBullmqFixture } from '../support/brokers/bullmq';
import { sampleOrders, splitUrl, uniqueName } from '../support/brokers/fixture';
import { openRabbitmqFixture } from '../support/brokers/rabbitmq';
import { openSqsFixture } from '../support/brokers/sqs';
import { bodyOf, until } from '../support/driver';
import { freePort } from '../support/free-port';
import { startNixie, type Nixie } from '../support/nixie';
import { startReceiver } from '../support/receiver';
import { createServerFolder } from '../support/server-process';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => nixie.close());

const post = async (path: string, body: object) => bodyOf(await nixie.admin.post(path, body));
const tryIt = (settings: object) => post('/collector-tests', settings);
const sample = (settings: object) => post('/collector-samples', settings);
const failure = (words: RegExp) => ({ ok: false, message: expect.stringMatching(words) });

describe('RabbitMQ', { concurrent: true }, () => {
  /** It drops a message that is put back even once. */
  const FRAGILE = { 'x-queue-type': 'quorum', 'x-delivery-limit': 0 };

  test('a quorum queue is neither sampled nor read without removing, and loses nothing', async (t) => {
    const fixture = await forTest(t, openRabbitmqFixture(FRAGILE));
    await fill(fixture, sampleOrders(2));
    expect(await tryIt(fixture.settings)).toMatchObject({ ok: true, backlog: 2 });
    expect(await sample(fixture.settings)).toMatchObject({
      groups: [],
      backlog: 2,
      notes: [expect.stringContaining('quorum queue')],
    });
    const options = { remove: false };
    expect(await tryIt({ ...fixture.settings, options })).toMatchObject(failure(/second queue/));
    const { slug, reaches, finds } = await collectFrom(t, nixie, fixture, { options });
    await reaches({ collectedCount: 0, lastError: expect.stringContaining('quorum queue') });

    bodyOf(await nixie.admin.patch(`/collectors/${slug}`, { options: { remove: null } }));
    await finds(2);
  });

  test('a quorum queue is not read while it holds what was given back', async (t) => {
    const fixture = await forTest(t, openRabbitmqFixture({ 'x-queue-type': 'quorum' }));
    const { channel, settings } = fixture;
    await fill(fixture, sampleOrders(3));
    const { slug, finds, reaches, giveBack, restart } = await collectFrom(t, nixie, fixture);
    await finds(3);
    await post(`/collectors/${slug}/pause`, {});
    await giveBack();
    await restart();
    await fill(fixture, ['{"id":"later"}']);
    await restart();
    await reaches({
      health: 'incomplete',
      unseen: { text: expect.stringContaining('given back') },
    });

    for (let count = 0; count < 4; count += 1) {
      const message = await channel.get(settings.queue, { noAck: true });
      expect(message).toMatchObject({ fields: { redelivered: false } });
    }
    await nixie.store.advanceClock(61_000);
    await reaches({ health: 'healthy', givenBackCount: 0 });
    await fixture.publish(['{"id":"last"}']);
    await finds(1, 'state:open');
  });

  test('a message goes back with every property and header that it had', async (t) => {
    const fixture = await forTest(t, openRabbitmqFixture());
    const { channel, origin, settings } = fixture;
    const body = Buffer.from([0xff, 0, 1]);
    channel.sendToQueue(origin, body, {
      ...{ messageId: 'm1', type: 'paid', priority: 3, timestamp: 1_700_000_000, userId: 'sample' },
      headers: {
        'lock-token': 'a-sample-credential',
        'x-exception-message': 'No stock',
        ledger: { '!': 'int64', value: 7 },
      },
      persistent: true,
    });
    await until(async () => expect(await fixture.countDead()).toBe(1));
    const peek = async () => {
      const reader = await openReader(fixture);
      const [{ headers, origin: from }] = (await reader.read(null, 1)).messages;
      await reader.close();
      const message = await channel.get(settings.queue);
      if (message) channel.nack(message);
      const { content, properties } = message || {};
      return { content, properties, from, headers: Object.fromEntries(headers) };
    };
    const before = await peek();
    expect(before.properties.headers).toHaveProperty('x-death');

    const { slug, finds, giveBack } = await collectFrom(t, nixie, fixture);
    await finds(1);
    await post(`/collectors/${slug}/pause`, {});
    const { headers } = await giveBack();
    expect(headers).toMatchObject({ dropped: [], kept: expect.arrayContaining(['lock-token']) });
    expect(await until(peek)).toEqual(before);
  });

  test('a give-back pauses when its queue is gone, and the items stay open or held', async (t) => {
    const fixture = await forTest(t, openRabbitmqFixture());
    await fill(fixture, sampleOrders(3));
    const { slug, driver, finds } = await collectFrom(t, nixie, fixture);
    await finds(3);
    await post(`/collectors/${slug}/pause`, {});
    await fixture.channel.deleteQueue(fixture.settings.queue);
    const draft = await post('/batches', {
      action: 'give_back',
      q: `source:${slug}`,
      reason: 'Over',
    });
    await driver.reaches(await driver.command(draft, 'submit'), {
      status: 'paused',
      statusReason: expect.stringContaining('no queue'),
      counts: { failed: 1, waiting: 2 },
    });
    await fixture.channel.assertQueue(fixture.settings.queue);
    await driver.reaches(await driver.command(draft, 'resume'), { counts: { applied: 2 } });
    await finds(1, 'state:open');
    expect(await fixture.countDead()).toBe(2);
  });

  // A paused collector lets go a moment later.
  const beingRead = new Set<string>();
  beforeAll(() => {
    const open = broker.openReader;
    const spy = vi.spyOn(broker, 'openReader').mockImplementation(async (connection) => {
      const reader = await open(connection);
      beingRead.add(connection.queue);
      return {
        ...reader,
        close: () => reader.close().then(() => void beingRead.delete(connection.queue)),
      };
    });
    return () => spy.mockRestore();
  });

  const NO_API = { options: {} };
  test.for([
    ['a length', { 'x-max-length': 5, 'x-message-ttl': 1e9 }, null, NO_API, 2, /only 5 messages/],
    ['a quorum length', { 'x-max-length': 5, 'x-queue-type': 'quorum' }, null, {}, 2, /only 5/],
    ['a size', { 'x-max-length-bytes': 9000 }, null, NO_API, 0, /in bytes/],
    ['a TTL', { 'x-message-ttl': 600_000 }, null, NO_API, 0, /drops each message/],
    ['a refusal', { 'x-max-length': 5, 'x-overflow': 'reject-publish' }, null, NO_API, 2, /full/],
    ['a policy', {}, { 'max-length': 5 }, {}, 2, /only 5 messages/],
    ['an unseen policy', {}, { 'max-length': 5 }, NO_API, 0, /not collected/],
    ['a queue that does not grow', {}, { 'max-length': 2 }, NO_API, 2, /did not grow/, []],
  ] as const)(
    'a give-back stops at %s',
    async ([, limits, policy, change, applied, why, arrivals = ['1', '2', '3']], t) => {
      const fixture = await forTest(t, openRabbitmqFixture(limits));
      const { queue, credentials } = fixture.settings;
      await fill(fixture, sampleOrders(4));
      const { slug, driver, finds } = await collectFrom(t, nixie, fixture, change);
      await finds(4);
      await post(`/collectors/${slug}/pause`, {});
      const paused = nixie.ctx.db.update(collectors).set({ pausedAt: new Date(0) });
      await paused.where(eq(collectors.slug, slug));
      await until(async () => expect(beingRead).not.toContain(queue));
      if (policy) {
        const api = `http://127.0.0.1:${inject('rabbitmqManagementPort')}/api`;
        const login = btoa(`${credentials.username}:${credentials.password}`);
        const headers = { authorization: `Basic ${login}` };
        const body = JSON.stringify({ pattern: `^${queue}$`, definition: policy });
        await fetch(`${api}/policies/%2F/${queue}`, { method: 'PUT', headers, body });
        await until(async () => {
          const reply = await fetch(`${api}/queues/%2F/${queue}`, { headers });
          expect(await reply.json()).toMatchObject({ effective_policy_definition: policy });
        });
      }
      await fill(fixture, [...arrivals]);

      const draft = await post('/batches', {
        action: 'give_back',
        q: `source:${slug}`,
        reason: 'Over',
      });
      await driver.reaches(await driver.command(draft, 'submit'), {
        status: 'paused',
        statusReason: expect.stringMatching(why),
        counts: { applied },
      });
      await finds(applied, 'resolution:given_back');
      const first = await fixture.channel.get(queue);
      expect(first && String(first.content)).toBe(arrivals[0] ?? sampleOrders(4)[1]);
    },
  );

  test('the test and the sample warn of a work queue', async (t) => {
    const { settings, origin, channel } = await forTest(t, openRabbitmqFixture());
    const idle = uniqueName('idle');
    await channel.assertQueue(idle, { deadLetterExchange: '' });
    expect(await tryIt(settings)).toMatchObject({ notice: null });
    expect((await tryIt({ ...settings, queue: origin })).notice).toMatch(/work queue.*a consumer/);
    const many = { ...settings, options: {}, queue: '', queues: [settings.queue, idle] };
    const warning = new RegExp(`^${idle}: .*work queue.*dead letter exchange`);
    const { notice, checks } = await tryIt(many);
    expect(notice).toMatch(warning);
    expect(checks[0].text).toContain(settings.queue);
    expect((await sample(many)).notes).toEqual([expect.stringMatching(warning)]);
  });

  test('a stream fails the test', async (t) => {
    const { settings } = await forTest(t, openRabbitmqFixture({ 'x-queue-type': 'stream' }));
    expect(await tryIt(settings)).toMatchObject(failure(/This is a stream/));
    expect((await sample(settings)).notes).toEqual([expect.stringContaining('This is a stream')]);
  });

  test('a queue with a single active consumer passes the test, and is collected', async (t) => {
    const fixture = await forTest(
      t,
      openRabbitmqFixture({ ...FRAGILE, 'x-single-active-consumer': true }),
    );
    await fill(fixture, sampleOrders(45));
    expect(await tryIt(fixture.settings)).toMatchObject({ ok: true, backlog: 45 });
    const { finds, reaches } = await collectFrom(t, nixie, fixture);
    await finds(45);
    await fixture.publish(sampleOrders(2));
    await finds(47);
    await reaches({ health: 'healthy', backlog: 0, lastErrorAt: null });
  });

  test.for([
    [{ read: '^$', write: '.*' }, /may not read/],
    [{ read: '.*', write: '^$' }, /may not publish/],
  ] as const)('a user with %j fails the test', async ([rights, words], t) => {
    const { settings } = await forTest(t, openRabbitmqFixture());
    const { username, password } = settings.credentials;
    const user = uniqueName('user');
    for (const [path, body] of [
      [`users/${user}`, { password, tags: '' }],
      [`permissions/%2F/${user}`, { configure: '^$', ...rights }],
    ]) {
      await fetch(`http://127.0.0.1:${inject('rabbitmqManagementPort')}/api/${path}`, {
        method: 'PUT',
        headers: { authorization: `Basic ${btoa(`${username}:${password}`)}` },
        body: JSON.stringify(body),
      });
    }
    const credentials = { username: user, password };
    expect(await tryIt({ ...settings, credentials })).toMatchObject(failure(words));
  });

  test('a collector of two queues samples both, and gives each its own back', async (t) => {
    const fixtures = await Promise.all([1, 2].map(() => forTest(t, openRabbitmqFixture())));
    await Promise.all(fixtures.map((fixture, n) => fill(fixture, sampleOrders(n + 1))));
    const queues = fixtures.map(({ settings }) => settings.queue);
    const settings = { ...fixtures[0].settings, queue: '', queues };
    expect(await tryIt(settings)).toMatchObject({ ok: true, backlog: 3, checks: { length: 2 } });
    expect((await sample(settings)).groups).toMatchObject([
      { messages: [{ queue: queues[1], origin: fixtures[1].origin }, {}] },
      { messages: [{ queue: queues[0], origin: fixtures[0].origin }] },
    ]);
    const { slug, reaches, giveBack } = await collectFrom(t, nixie, fixtures[0], settings);
    await reaches({ collectedCount: 3 });
    for (const { origin } of fixtures) await giveBack({ q: `destination:${slug}.${origin}` });
    for (const [n, fixture] of fixtures.entries())
      await until(async () => expect(await fixture.countDead()).toBe(n + 1));
    await reaches({ collectedCount: 3, givenBackCount: 3 });
  });
});

describe('SQS', { concurrent: true }, () => {
  /** The emulator takes any key, so this stands before it and denies one action as AWS does. */
  async function deny(t: TestContext, action: string) {
    const gate = await forTest(t, startReceiver());
    gate.respond(async ({ headers, body }) => {
      const { 'x-amz-target': target, authorization, 'content-type': type } = headers;
      if (String(target).startsWith(`AmazonSQS.${action}`)) {
        const denial = { __type: 'com.amazon.coral.service#AccessDeniedException', message: 'No' };
        return { status: 400, body: JSON.stringify(denial) };
      }
      const reply = await fetch(inject('sqsEndpoint'), {
        method: 'POST',
        headers: { 'x-amz-target': String(target), authorization, 'content-type': type },
        body: String(body),
      });
      return { status: reply.status, body: await reply.text() };
    });
    return gate.url;
  }

  test.for(['ReceiveMessage', 'DeleteMessage', 'ChangeMessageVisibility', 'SendMessage'])(
    'a key without %s fails the test',
    async (action, t) => {
      const { settings } = await forTest(t, openSqsFixture());
      const denied = { ...settings, url: await deny(t, action) };
      expect(await tryIt(denied)).toMatchObject(failure(new RegExp(`Allow it sqs:${action} `)));
      const keeping = await tryIt({ ...denied, options: { ...settings.options, remove: false } });
      expect(keeping.ok).toBe(action === 'DeleteMessage');
    },
  );

  test('a queue with a redrive policy of its own is never received from for a look', async (t) => {
    const { sqs, settings, deadUrl: QueueUrl } = await forTest(t, openSqsFixture());
    const last = await sqs.createQueue({ QueueName: uniqueName('last') });
    const { Attributes } = await sqs.getQueueAttributes({
      QueueUrl: last.QueueUrl,
      AttributeNames: ['QueueArn'],
    });
    const policy = { deadLetterTargetArn: Attributes.QueueArn, maxReceiveCount: 1 };
    await sqs.setQueueAttributes({
      QueueUrl,
      Attributes: { RedrivePolicy: JSON.stringify(policy) },
    });
    await sqs.sendMessage({ QueueUrl, MessageBody: '{}' });

    expect(await sample(settings)).toMatchObject({
      groups: [],
      notes: [expect.stringContaining('redrive')],
    });
    expect(await tryIt({ ...settings, options: { remove: false } })).toMatchObject(
      failure(/redrive/),
    );
    const { Messages } = await sqs.receiveMessage({
      QueueUrl,
      MessageSystemAttributeNames: ['All'],
    });
    expect(Messages).toMatchObject([{ Attributes: { ApproximateReceiveCount: '1' } }]);
  });

  test('the test and the sample warn of a work queue', async (t) => {
    const { settings, origin } = await forTest(t, openSqsFixture());
    const live = { ...settings, queue: origin, options: {} };
    expect(await tryIt(settings)).toMatchObject({ notice: null });
    expect((await tryIt(live)).notice).toMatch(/work queue/);
    expect((await sample(live)).notes).toEqual([expect.stringMatching(/work queue/)]);
  });

  test('being sampled gives a message no cause', async (t) => {
    const { sqs, settings } = await forTest(t, openSqsFixture());
    const queue = uniqueName('parked');
    const { QueueUrl } = await sqs.createQueue({ QueueName: queue });
    await sqs.sendMessage({ QueueUrl, MessageBody: '{}' });
    const { groups } = await sample({ ...settings, queue });
    expect(groups).toMatchObject([{ title: 'No error text' }]);
    expect(await sample({ ...settings, queue })).toMatchObject({ groups });
  });

  test('a FIFO queue can be sampled and given back to in order, and not read without removing', async (t) => {
    const fixture = await forTest(t, openSqsFixture({ fifo: true }));
    const { sqs, settings, deadUrl: QueueUrl } = fixture;
    for (const MessageBody of sampleOrders(3))
      await sqs.sendMessage({ QueueUrl, MessageBody, MessageGroupId: 'customer-7' });
    expect((await sample(settings)).groups).toMatchObject([{ messages: { length: 3 } }]);
    const refused = await nixie.admin.post('/collectors', {
      ...settings,
      slug: 'fifo',
      options: { remove: false },
    });
    expect(refused.body.errors).toMatchObject([{ field: 'options.remove' }]);

    const { slug, finds, giveBack } = await collectFrom(t, nixie, fixture);
    await finds(3);
    await post(`/collectors/${slug}/pause`, {});
    await giveBack();
    await until(async () => {
      const { Messages = [] } = await sqs.receiveMessage({
        QueueUrl,
        MaxNumberOfMessages: 10,
        VisibilityTimeout: 0,
      });
      expect(Messages.map(({ Body }) => Body)).toEqual(sampleOrders(3));
    });
  });
});

describe('Redis', { concurrent: true }, () => {
  test.for([
    [['+@all', '-@write'], /may not retry jobs/],
    [['+@all', '-@scripting'], /may not retry jobs.*eval/],
    [['+@all', '-@stream'], /may not read failed jobs/],
  ] as const)('a user with %j fails the test, which changes nothing', async ([rules, words], t) => {
    const fixture = await forTest(t, openBullmqFixture());
    const { redis, queue, settings } = fixture;
    await fill(fixture, sampleOrders(1));
    const username = uniqueName('user');
    await redis.call('acl', 'setuser', username, 'on', '>sample', '~*', ...rules);
    const before = await redis.hgetall(queue.toKey('1'));
    const credentials = { username, password: 'sample' };
    expect(await tryIt({ ...settings, credentials })).toMatchObject(failure(words));
    expect(await tryIt(settings)).toMatchObject({ ok: true, backlog: 1 });
    expect(await redis.hgetall(queue.toKey('1'))).toEqual(before);
  });

  test('a read-only replica and a queue of Bull 4 are named', async (t) => {
    const folder = createServerFolder('replica');
    t.onTestFinished(() => folder.stop());
    const url = await startRedis(folder);
    const redis = new Redis(url);
    t.onTestFinished(() => redis.disconnect());
    await redis.hset('bull:new:meta', 'version', 'bullmq:6');
    await redis.multi().incr('bull:old:id').zadd('bull:old:failed', 1, '1').exec();
    await redis.replicaof('127.0.0.1', await freePort());

    const settings = { kind: 'bullmq', ...splitUrl(url) };
    expect(await tryIt({ ...settings, queue: 'new' })).toMatchObject(failure(/read-only replica/));
    expect(await tryIt({ ...settings, queue: 'old' })).toMatchObject(failure(/Bull 4/));
  });

  test('a port that is not Redis is named', async (t) => {
    const web = await forTest(t, startReceiver());
    for (const other of [web.url, inject('rabbitmqUrl'), inject('sqsEndpoint')]) {
      const settings = { kind: 'bullmq', url: `redis://${new URL(other).host}`, queue: 'emails' };
      expect(await tryIt(settings)).toMatchObject(failure(/not (be )?Redis/));
    }
  });
});
