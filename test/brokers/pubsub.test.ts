import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { describeSubscriptions } from '@/domain/batches/subscriptions';
import type { Header } from '@/domain/payloads/header';
import {
  collectFrom,
  createPager,
  fill,
  forTest,
  openConnector,
  openReader,
  sampleOutgoing,
} from '../support/brokers';
import { openPubsubFixture } from '../support/brokers/pubsub';
import { bodyOf, createDriver, until } from '../support/driver';
import { startNixie, type Nixie } from '../support/nixie';
import { refusal } from '../support/scripted-pubsub';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => nixie.close());

const DATA = Buffer.from([0x00, 0xff, 0x7b]).toString('base64');

describe('a replay', { concurrent: true }, () => {
  test('goes to the source topic as it was published, and its preview names who gets it', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const { api, origin, source } = fixture;
    const attributes = { type: 'order.placed', empty: '', ':odd': 'é', 'api-key': 'k-12345678' };
    await api.publish(origin, [{ data: DATA, attributes, orderingKey: 'customer-7' }]);
    const audit = await fixture.subscribe('audit', origin);
    // Straight to the server, as to an emulator: with no key.
    const direct = { url: fixture.endpoint, credentials: {} };
    const { driver, finds } = await collectFrom(t, nixie, fixture, direct);
    const [{ id }] = await finds(1);
    expect(await driver.item(id)).toMatchObject({
      attemptCount: 5,
      event: { type: 'order.placed', orderingKey: expect.stringMatching(/^key~\d+$/) },
    });

    fixture.consumer.accepts = () => true;
    const draft = await driver.draft('replay');
    expect(describeSubscriptions(draft)).toBe(
      `Every subscription of this topic gets the replay, and not only the one that failed: ${audit}, ${source}.`,
    );
    expect(draft.headers.dropped).toHaveLength(4);
    const done = await driver.reaches(await driver.command(draft, 'submit'), {
      status: 'finished',
    });
    expect(done.subscriptions).toEqual({ names: [audit, source], count: 2 });
    const [{ message }] = await api.pull(audit);
    expect(message).toMatchObject({ data: DATA, orderingKey: 'customer-7' });
    expect(message.attributes).toEqual({ ...attributes, 'nixie-replay': expect.any(String) });
  });

  test('keeps an ordering key that is hidden from view', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const { api, origin } = fixture;
    const orderingKey = 'marker@example.com';
    await api.publish(origin, [{ data: btoa('{}'), orderingKey }]);
    const audit = await fixture.subscribe('audit', origin);
    const { driver, finds } = await collectFrom(t, nixie, fixture, { maskPaths: ['/email'] });
    const [{ id }] = await finds(1);
    expect(JSON.stringify([await driver.item(id), await driver.list()])).not.toContain('marker');
    await finds(0, 'marker');
    fixture.consumer.accepts = () => true;
    await driver.replay();
    expect(await api.pull(audit)).toMatchObject([{ message: { orderingKey } }]);
  });

  test('still warns of other subscriptions where they cannot be listed', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    fixture.gate.denied.push('pubsub.topics.get');
    await fill(fixture, ['1']);
    const { driver, finds } = await collectFrom(t, nixie, fixture);
    await finds(1);
    expect(describeSubscriptions(await driver.draft('replay'))).toMatch(
      /^Every .* could not list them\.$/,
    );
  });

  test('keeps within the limits on attributes and size', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    fixture.consumer.accepts = () => true;
    const connector = await forTest(t, openConnector(fixture));
    const send = (message: Parameters<typeof sampleOutgoing>[1]) =>
      connector.send(sampleOutgoing({ queue: fixture.origin }, message));
    const many = (length: number) => Array.from({ length }, (_, n): Header => [`a${n}`, 'x']);
    const unfit: Header[] = [
      ['goog-x', 'x'],
      ['long', 'é'.repeat(513)],
      ['CloudPubSubDeadLetterSourceDeliveryCount', '5'],
    ];
    await send({ body: 'room', headers: [...unfit, ...many(99), [':orderingKey', 'k']] });
    await send({ body: 'full', headers: many(101) });
    await until(() => expect(fixture.consumer.processed).toHaveLength(2));
    const names = fixture.consumer.processed.map(({ body, headers }) => [
      body,
      Object.keys(headers).sort(),
    ]);
    expect(Object.fromEntries(names)).toEqual({
      room: [
        ...many(99)
          .map(([name]) => name)
          .sort(),
        'nixie-replay',
      ],
      full: many(100)
        .map(([name]) => name)
        .sort(),
    });
    expect(await send({ body: Buffer.alloc(10_000_001) })).toMatchObject({
      category: 'invalid_contract',
      message: expect.stringContaining('10 MB'),
    });
  });

  test('sorts each refusal', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const connector = await forTest(t, openConnector(fixture));
    const send = (queue = fixture.origin) => connector.send(sampleOutgoing({ queue }));
    expect(await send(`${fixture.origin}-misspelt`)).toMatchObject({ category: 'configuration' });
    for (const [status, code, category] of [
      [400, 'INVALID_ARGUMENT', 'invalid_contract'],
      [400, 'FAILED_PRECONDITION', 'configuration'],
      [403, 'PERMISSION_DENIED', 'authentication'],
      [429, 'RESOURCE_EXHAUSTED', 'rate_limited'],
      [500, 'INTERNAL', 'outcome_unknown'],
      [503, 'UNAVAILABLE', 'downstream_unavailable'],
      [504, 'DEADLINE_EXCEEDED', 'outcome_unknown'],
    ] as const) {
      fixture.gate.script = () => refusal(status, code, 'No');
      expect(await send()).toMatchObject({ category, message: expect.stringContaining(code) });
    }
    fixture.gate.script = () => [200, {}];
    expect(await send()).toMatchObject({ category: 'outcome_unknown' });
  });
});

describe('collecting', { concurrent: true }, () => {
  test('reads a message of 9 MB whole', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const body = Buffer.alloc(9_000_000, 'nixie');
    await fixture.api.publish(fixture.deadTopic, [{ data: body.toString('base64') }]);
    const reader = await forTest(t, openReader(fixture));
    const [message] = await until(async () => {
      const { messages } = await reader.read(null, 10);
      expect(messages).toHaveLength(1);
      return messages;
    });
    expect(body.equals(message.body)).toBe(true);
    expect(message.origin).toBeNull();
  });

  test('a page stays in hand past its deadline, and an idle pull is not abandoned', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const reader = await forTest(t, openReader(fixture));
    const listCalls = (action: string) =>
      fixture.gate.requests.filter(({ path }) => path.endsWith(action));
    expect(await reader.read(null, 10)).toMatchObject({ messages: [], more: false });
    await fill(fixture, ['1']);
    const { messages } = await reader.read(null, 10);
    expect(messages).toHaveLength(1);
    expect(listCalls(':pull')).toHaveLength(1);
    await until(() =>
      expect(listCalls(':modifyAckDeadline')).toMatchObject([{ body: { ackDeadlineSeconds: 15 } }]),
    );
    expect(await fixture.countDead()).toBe(1);
    await reader.acknowledge(messages);
    expect(await fixture.countDead()).toBe(0);
  });

  test('what a pull takes after its reader has closed goes back at once, and not at its deadline', async (t) => {
    const fixture = await forTest(t, openPubsubFixture({ ackDeadlineSeconds: 600 }));
    const closed = await openReader(fixture);
    expect((await closed.read(null, 10)).messages).toEqual([]);
    await closed.close();
    await fill(fixture, ['1']);
    await until(() =>
      expect(fixture.gate.requests.at(-1).body).toMatchObject({ ackDeadlineSeconds: 0 }),
    );
    const next = await forTest(t, openReader(fixture));
    await until(async () => expect((await next.read(null, 10)).messages).toHaveLength(1));
  });

  test('a message whose acknowledgement fails comes again with a higher count, and is one item', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const { api, project, deadTopic, gate } = fixture;
    await api.call('PUT', `${project}/topics/last`, {});
    const deadLetterPolicy = {
      deadLetterTopic: `${project}/topics/last`,
      maxDeliveryAttempts: 100,
    };
    const queue = await fixture.subscribe('counting', deadTopic, { deadLetterPolicy });
    await fill(fixture, ['1']);
    gate.script = (path) =>
      path.endsWith(':acknowledge')
        ? refusal(400, 'INVALID_ARGUMENT', 'Some acknowledgement ids were invalid')
        : undefined;
    const { finds, reaches } = await collectFrom(t, nixie, fixture, { queue });
    await reaches({ health: 'failing', lastError: expect.stringContaining('ids were invalid') });
    gate.script = () => undefined;
    await until(async () => expect(await fixture.countDead()).toBe(0));
    await reaches({ health: 'healthy', collectedCount: 1 });
    expect(await finds(1)).toMatchObject([{ attemptCount: 5 }]);
    const reader = await forTest(t, openReader(fixture, { queue }));
    expect(await reader.findReturnRisk()).toMatchObject({ mayLose: true });
  });

  test('a topic that cannot be looked up is never guessed, and a passing fault loses no origin', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const { gate, source, origin } = fixture;
    await fill(fixture, ['1']);
    gate.script = (path) =>
      path === source ? refusal(503, 'UNAVAILABLE', 'Try again') : undefined;
    const { slug, reaches } = await collectFrom(t, nixie, fixture);
    await reaches({ health: 'failing', collectedCount: 0 });
    gate.denied.push(`pubsub.subscriptions.get ${source}`);
    await reaches({ collectedCount: 1 });

    const waiting = `${slug}.billing`;
    expect(bodyOf(await nixie.admin.get(`/destinations/${waiting}/route`))).toMatchObject({
      route: { kind: 'subscription', name: source },
    });
    bodyOf(await nixie.admin.patch(`/destinations/${waiting}`, { collector: slug, queue: origin }));
    fixture.consumer.accepts = () => true;
    await createDriver(nixie.admin, waiting).replay();
    await until(() => expect(fixture.consumer.processed).toMatchObject([{ body: '1' }]));
  });

  test('names a subscription that pushes, filters or has lost its topic', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const { gate, api, settings, deadTopic } = fixture;
    const describeAs = (rest: object) =>
      (gate.script = () => [200, { name: settings.queue, topic: deadTopic, ...rest }]);
    const findBlindSpot = async () => (await forTest(t, openReader(fixture))).findBlindSpot();
    expect(await findBlindSpot()).toBeNull();
    await api.call('DELETE', deadTopic);
    expect((await findBlindSpot()).text).toContain('topic was deleted');
    describeAs({ filter: 'attributes.type = "a"' });
    expect((await findBlindSpot()).text).toContain('has a filter');
    describeAs({ pushConfig: { pushEndpoint: 'https://shop.example/push' } });
    await expect(openReader(fixture)).rejects.toThrow('pull subscription');
  });
});

describe('the key', { concurrent: true }, () => {
  test('is tried for each permission, and the test takes and sends nothing', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const { gate, origin, source, settings } = fixture;
    const check = async (change = {}) =>
      (await forTest(t, openReader(fixture, change))).checkNeeds();
    expect((await check()).map(({ result }) => result)).toEqual(Array(4).fill('passed'));
    gate.denied.push(
      'pubsub.subscriptions.consume',
      'pubsub.topics.publish',
      `pubsub.subscriptions.get ${source}`,
    );
    expect((await check()).map(({ need, result, text }) => `${need} ${result}: ${text}`)).toEqual([
      `read failed: The key may not pull from ${settings.queue}. Grant it pubsub.subscriptions.consume.`,
      `remove failed: The key may not acknowledge the messages of ${settings.queue}. Grant it pubsub.subscriptions.consume.`,
      `replay failed: The key may not look up the topic of ${source}. Grant it pubsub.subscriptions.get.`,
      `replay failed: The key may not publish to ${origin}. Grant it pubsub.topics.publish.`,
    ]);
    await expect((await forTest(t, openConnector(fixture))).check(origin)).rejects.toThrow(
      'pubsub.topics.publish',
    );
    gate.denied = ['pubsub.subscriptions.list'];
    expect((await check()).at(-1)).toMatchObject({ need: 'replay', result: 'unknown' });
    expect(gate.requests.filter(({ path }) => /:(pull|publish)$/.test(path))).toEqual([]);
    const onEmulator = await check({ url: fixture.endpoint, credentials: {} });
    expect(onEmulator.map(({ result }) => result)).toEqual(Array(4).fill('unknown'));
  });

  test('works as it is pasted, and one that cannot be read is named and not quoted', async (t) => {
    const fixture = await forTest(t, openPubsubFixture());
    const { keyFile } = fixture.gate;
    const open = (serviceAccountKey: string) =>
      openReader(fixture, { credentials: { serviceAccountKey } });
    for (const text of [keyFile.replaceAll('\n', ''), `\uFEFF${keyFile.replaceAll('\n', '\r\n')}`])
      await (await open(text)).close();
    for (const text of [
      keyFile.slice(0, 500),
      keyFile.replace('service_account', 'external_account'),
    ]) {
      await expect(open(text)).rejects.toMatchObject({
        category: 'authentication',
        message:
          'The service account key cannot be read. Give the whole JSON file, whose type is service_account.',
      });
    }
  });
});

test('a message that is given back has its attributes and its key again', async (t) => {
  const fixture = await forTest(t, openPubsubFixture());
  await fixture.api.publish(fixture.origin, [
    { data: DATA, attributes: { a: 'b' }, orderingKey: 'k' },
  ]);
  await until(async () => expect(await fixture.countDead()).toBe(1));
  const [before] = await fixture.listDead();
  const [{ headers, body }] = (await createPager(await forTest(t, openReader(fixture))).page())
    .messages;
  const connector = await forTest(t, openConnector(fixture));
  const result = await connector.giveBack({
    leftCount: 0,
    isBeingRead: false,
    queue: fixture.settings.queue,
    headers,
    body,
    key: '1',
    timeoutMs: 30_000,
  });
  const [after, ...others] = await fixture.listDead();
  expect(others).toEqual([]);
  expect(after).toEqual({
    ...before,
    messageId: expect.any(String),
    publishTime: expect.any(String),
  });
  expect(result).toMatchObject({ kind: 'accepted', unstampedId: after.messageId });
});
