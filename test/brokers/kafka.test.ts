import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test, type TestContext } from 'vitest';
import { describeCause } from '@/domain/causes/fingerprint';
import type { Header } from '@/domain/payloads/header';
import type { KafkaRecord } from '@/server/connectors/kafka/batches';
import { WireWriter } from '@/server/connectors/kafka/wire';
import {
  collectFrom,
  createPager,
  fill,
  forTest,
  openConnector,
  openReader,
  sampleOutgoing,
} from '../support/brokers';
import { sampleOrders, uniqueName } from '../support/brokers/fixture';
import {
  listHeaders,
  listSpringHeaders,
  openKafkaFixture,
  toBytes,
} from '../support/brokers/kafka/fixture';
import { API, startFront, type FrontSettings } from '../support/brokers/kafka/front';
import { startMock, type Mock } from '../support/brokers/kafka/kcat';
import { bodyOf, createDriver, until } from '../support/driver';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
let mock: Mock;
beforeAll(async () => {
  [nixie, mock] = await Promise.all([startNixie({ worker: true }), startMock()]);
});
afterAll(() => Promise.all([nixie.close(), mock.close()]));

function at(url: string, queue: string, options = {}) {
  return { settings: { kind: 'kafka' as const, url, queue, options, credentials: {} } };
}

/** A topic of its own, behind a front that a test can script. */
async function openTopic(t: TestContext, settings?: FrontSettings) {
  const topic = uniqueName('topic');
  await mock.createTopic(topic);
  const front = await forTest(t, startFront(mock.ports[0], settings));
  const source = at(front.url, topic);
  const connector = await forTest(t, openConnector(source));
  return {
    topic,
    front,
    source,
    open: async (limit?: number) => createPager(await forTest(t, openReader(source)), limit),
    send: (headers: Header[], timeoutMs = 30_000) =>
      connector.send(sampleOutgoing({ queue: topic, timeoutMs }, { headers })),
  };
}

const textsOf = (messages: { body: Uint8Array }[]) => messages.map(({ body }) => String(body));

describe('reading', () => {
  test.for(['gzip', 'snappy', 'lz4', 'zstd'])('what kcat packs with %s', async (codec, t) => {
    const { topic, source } = await openTopic(t);
    const bodies = sampleOrders(300).map((body) => body.padEnd(1000));
    await mock.produce(topic, bodies.join('\n'), '-p', '0', '-z', codec);
    // Each page has a reader of its own, so most begin inside a batch.
    const read: string[] = [];
    for (let page = { cursor: null, more: true, messages: [] }; page.more;) {
      page = await (await forTest(t, openReader(source))).read(page.cursor, 120);
      read.push(...textsOf(page.messages));
    }
    expect(read).toEqual(bodies);
  });

  test('from three brokers, through the one that is there, with no group', async (t) => {
    const three = await forTest(t, startMock(3));
    const gone = await startFront(0);
    await gone.close();
    for (const partition of ['0', '1', '2', '3'])
      await three.produce('dead', 'same', '-p', partition);
    const source = at(gone.url, 'dead', { brokers: `127.0.0.1:${three.ports[2]}` });
    const messages = await createPager(await forTest(t, openReader(source))).drain();
    expect(new Set(messages.map(({ id }) => id)).size).toBe(4);
  });

  test('a page is bounded in bytes', async (t) => {
    const { topic, open } = await openTopic(t);
    await mock.produce(topic, `${'a'.repeat(900_000)}\n`.repeat(14), '-p', '0', '-z', 'zstd');
    const pager = await open();
    const { messages, more } = await pager.page();
    expect([messages.length <= 10, more]).toEqual([true, true]);
    expect(messages.length + (await pager.drain()).length).toBe(14);
  });

  test('a partition that is added is read from its start', async (t) => {
    const { topic, front, open } = await openTopic(t, {
      describe: (one) => ({ ...one, leaders: one.leaders.slice(0, 2) }),
    });
    await Promise.all(
      ['1', '3'].map((partition) => mock.produce(topic, partition, '-p', partition)),
    );
    const pager = await open();
    expect(textsOf(await pager.drain())).toEqual(['1']);
    front.settings.describe = undefined;
    await until(async () => expect(textsOf(await pager.drain())).toEqual(['3']));
  });

  test('a partition with no leader is an error once the others are read', async (t) => {
    const { topic, open } = await openTopic(t, {
      describe: (one) => ({ ...one, leaders: one.leaders.with(0, -1) }),
    });
    await mock.produce(topic, 'a', '-p', '1');
    const pager = await open();
    expect(textsOf((await pager.page()).messages)).toEqual(['a']);
    await expect(pager.drain()).rejects.toThrow('has no leader');
  });

  test('a topic with a new id, or that ends before the cursor, is read again and said to be new', async (t) => {
    const { topic, front, source, open } = await openTopic(t);
    await mock.produce(topic, 'a\nb', '-p', '0');
    const pager = await open();
    await pager.drain();
    const anew = { missed: { count: 0, isExact: false }, messages: [{}, {}] };

    const reader = await forTest(t, openReader(source));
    const beyond = { ...(pager.cursor as object), offsets: [3, 0, 0, 0] };
    expect(await reader.read(beyond, 10)).toMatchObject(anew);
    front.settings.describe = (one) => ({ ...one, id: 'another' });
    await until(async () => expect(await pager.page()).toMatchObject(anew));
    expect(await pager.page()).toMatchObject({ messages: [], more: false });
  });

  test('a batch that unpacks to too much is passed over, and said to be', async (t) => {
    const { topic, source } = await openTopic(t);
    const large = ['-z', 'gzip', '-X', 'message.max.bytes=40000000'];
    await mock.produce(topic, Buffer.alloc(33 * 2 ** 20, 'a'), '-p', '2', ...large);
    await mock.produce(topic, 'next', '-p', '2');
    const reader = await forTest(t, openReader(source));
    expect(textsOf(await createPager(reader).drain())).toEqual(['next']);
    expect(await reader.findBlindSpot()).toEqual({
      count: 1,
      text: expect.stringMatching(/offset 0 of partition 2: .* over 32 MiB/),
    });
  });
});

describe('sending', () => {
  test('a record with no partition goes where Java’s partitioner puts its key', async (t) => {
    const { topic, send } = await openTopic(t);
    const keys = Array.from({ length: 24 }, (_, n) => `é${'k'.repeat(n)}`);
    const asJava = ['-K', ':', '-X', 'partitioner=murmur2_random'];
    await mock.produce(topic, keys.map((key) => `${key}:1`).join('\n'), ...asJava);
    await Promise.all(keys.map((key) => send([[':key', key]])));
    const records = await mock.readAll(topic);
    expect(records).toHaveLength(48);
    expect(new Set(records.map(({ key, partition }) => `${key} ${partition}`)).size).toBe(24);
  });

  test('a partition that is gone from its origin stops the record, and in another topic does not', async (t) => {
    const { topic, send } = await openTopic(t);
    const from = (origin: string): Header[] => [
      [':partition', '9'],
      ['kafka_dlt-original-topic', origin],
    ];
    const refused = await send(from(topic));
    expect(describeCause({ status: null, message: null, ...refused }).title).toBe(
      'The topic no longer has the partition that the record failed in.',
    );
    expect(refused).toMatchObject({
      category: 'configuration',
      message: expect.stringMatching(/partition 9.*only 4 partitions/),
    });
    expect(await send(from('another'))).toMatchObject({ kind: 'accepted' });
    expect(await mock.readAll(topic)).toHaveLength(1);
  });

  test.for([2, 4, 7, 8, 9, 10, 12])(
    'no topic is created, with Metadata %i',
    async (metadataVersion, t) => {
      const { front, send } = await openTopic(t, { metadataVersion });
      expect(await send([])).toMatchObject({ kind: 'accepted' });
      const connector = await forTest(t, openConnector(at(front.url, '')));
      expect(await connector.send(sampleOutgoing({ queue: 'misspelt' }))).toMatchObject({
        category: 'configuration',
      });
      expect(await mock.listTopics()).not.toContain('misspelt');
    },
  );

  test.for([
    [19, 'downstream_unavailable'],
    [20, 'outcome_unknown'],
    [7, 'outcome_unknown'],
    [6, 'outcome_unknown'],
    [-1, 'outcome_unknown'],
    [10, 'invalid_contract'],
    [29, 'authentication'],
  ] as const)('all replicas are asked, once, and error %i is %s', async ([code, category], t) => {
    const acks: number[] = [];
    const { topic, send } = await openTopic(t, {
      answer(_, request) {
        request.string();
        acks.push(request.int16());
        return new WireWriter().int32(1).string(topic).int32(1).int32(0).int16(code).toBuffer();
      },
    });
    expect(await send([])).toMatchObject({ kind: 'failed', category });
    expect(acks).toEqual([-1]);
  });

  test('a timeout after the request left is an unknown outcome', async (t) => {
    const { front, send } = await openTopic(t);
    await send([]);
    front.settings.answer = (key) => (key === API.produce ? null : undefined);
    expect(await send([], 1000)).toMatchObject({ category: 'outcome_unknown' });
  });
});

describe('a collector', () => {
  const bytes = (...values: number[]) => Buffer.from(values);

  test('replays keys, values and headers byte for byte, with null apart from empty', async (t) => {
    const fixture = await forTest(t, openKafkaFixture());
    const { origin, settings, writer } = fixture;
    fixture.consumer.accepts = () => true;
    const headers: KafkaRecord['headers'] = [
      ['trace', bytes(0, 0xff, 0x80)],
      [':key', Buffer.from('\ufeffé')],
      ['trace', null],
      ['__proto__', bytes()],
      ['trace', bytes(0, 0, 0, 1)],
      ['lock-token', Buffer.from('kept for the broker')],
    ];
    const records = [
      { key: null, value: bytes() },
      { key: bytes(), value: null },
      { key: bytes(0, 0xc3, 0x28), value: null },
      { key: Buffer.from('é'), value: bytes(0, 0xff) },
    ];
    for (const [partition, record] of records.entries()) {
      const failure = listSpringHeaders(origin, { partition, offset: 5, ts: 1000 });
      await writer.write(settings.queue, 0, { ...record, headers: [...headers, ...failure] });
    }
    const { driver, finds } = await collectFrom(t, nixie, fixture);
    await finds(4);
    const draft = await driver.draft('replay');
    expect(draft.warnings).toContainEqual({ kind: 'every_group', count: 4 });
    await driver.reaches(await driver.command(draft, 'submit'), { counts: { accepted: 4 } });

    const replays = (await fixture.mock.readAll(origin)).sort((a, b) => a.partition - b.partition);
    expect(
      replays.map(({ key, payload }) => ({ key: toBytes(key), value: toBytes(payload) })),
    ).toEqual(records);
    for (const replay of replays)
      expect(listHeaders(replay)).toEqual([...headers, ['nixie-replay', expect.any(Buffer)]]);
  });

  test('is applied from a file, and a second time changes nothing', async (t) => {
    const fixture = await forTest(t, openKafkaFixture());
    await fill(fixture, sampleOrders(1));
    const slug = uniqueName('applied');
    const options = { saslMechanism: 'scram-sha-256' };
    const file = { collectors: [{ ...fixture.settings, slug, options }] };
    expect(bodyOf(await nixie.admin.post('/configuration', file)).changes).toHaveLength(1);
    await until(async () =>
      expect(await createDriver(nixie.admin, `${slug}.${fixture.origin}`).list()).toHaveLength(1),
    );
    expect(bodyOf(await nixie.admin.post('/configuration', file)).changes).toEqual([]);
    bodyOf(await nixie.admin.post(`/collectors/${slug}/pause`));
  });

  test.for(['queue', 'queues'])(
    'stores nothing from a topic that another reads through another broker, as its %s',
    async (field, t) => {
      const { topic, front } = await openTopic(t);
      const other = await forTest(t, startFront(mock.ports[0]));
      // Another cluster, with the same id and a topic of the same name
      const twin = await forTest(t, startFront(mock.ports[0]));
      twin.settings.describe = (one) => ({ ...one, id: 'twin' });
      await mock.produce(topic, 'one');
      const named = field === 'queue' ? { queue: topic } : { queues: [topic] };
      const add = (slug: string, url: string, options = {}) => {
        t.onTestFinished(async () => void (await nixie.admin.post(`/collectors/${slug}/pause`)));
        return nixie.admin.post('/collectors', { slug, kind: 'kafka', url, options, ...named });
      };
      const read = async (slug: string) => bodyOf(await nixie.admin.get(`/collectors/${slug}`));
      const [first, second, third] = ['first', 'second', 'third'].map((name) => uniqueName(name));
      bodyOf(await add(first, front.url));
      await until(async () => expect((await read(first)).collectedCount).toBe(1));

      const brokers = `127.0.0.1:${front.port}`;
      expect((await add(second, other.url, { brokers })).status).toBe(409);
      bodyOf(await add(second, other.url));
      bodyOf(await add(third, twin.url));
      await until(async () =>
        expect(JSON.stringify(await read(second))).toContain(`${first} already reads ${topic}`),
      );
      await until(async () => expect((await read(third)).collectedCount).toBe(1));
      expect((await read(second)).collectedCount).toBe(0);
    },
  );

  test('keeps a record that names an internal topic in the placeholder', async (t) => {
    const fixture = await forTest(t, openKafkaFixture());
    const headers = listSpringHeaders('__consumer_offsets', { partition: 0, offset: 0, ts: 1000 });
    await fixture.writer.write(fixture.settings.queue, 0, { value: bytes(1), headers });
    await (await collectFrom(t, nixie, { ...fixture, origin: 'unrouted' })).finds(1);
  });

  test('reads kcat’s own nulls as null', async (t) => {
    const { topic, open } = await openTopic(t);
    await mock.produce(topic, 'k:\n:v', '-p', '0', '-K', ':', '-Z', '-H', 'none', '-H', 'empty=');
    const own = [
      ['none', null],
      ['empty', ''],
    ];
    expect((await (await open()).drain()).map(({ headers }) => headers)).toEqual([
      [[':key', 'k'], [':tombstone', { type: 'boolean', value: 'true' }], ...own],
      own,
    ]);
  });

  test('that reads its topic a second time changes nothing, wherever it now sends replays', async (t) => {
    const fixture = await forTest(t, openKafkaFixture());
    await fill(fixture, sampleOrders(2));
    const { slug, driver, finds, reaches } = await collectFrom(t, nixie, fixture);
    await finds(2);
    await driver.replay();
    await reaches({ collectedCount: 4 });
    fixture.consumer.accepts = () => true;
    await driver.replay();
    const read = async () =>
      Promise.all((await finds(2, 'state:resolved')).map(({ id }) => driver.item(id)));
    const before = await read();

    const url = fixture.settings.url.replace('127.0.0.1', 'localhost');
    const change = { url, keepSecrets: true, options: { retryTopic: 'again' } };
    bodyOf(await nixie.admin.patch(`/collectors/${slug}`, change));
    await reaches({ health: 'healthy', backlog: 0, collectedCount: 4 });
    expect((await read()).map(({ timeline }) => timeline)).toEqual(
      before.map(({ timeline }) => timeline),
    );
    expect(before[0].timeline.length).toBeGreaterThan(2);
    expect(await createDriver(nixie.admin, `${slug}.again`).list()).toEqual([]);
  });

  test('says how many records retention took before it could read them', async (t) => {
    const fixture = await forTest(t, openKafkaFixture());
    const { slug, reaches } = await collectFrom(t, nixie, fixture);
    await reaches({ health: 'healthy' });
    bodyOf(await nixie.admin.post(`/collectors/${slug}/pause`));
    // The mock keeps 5 MB of each partition.
    for (let n = 0; n < 7; n += 1)
      await fixture.writer.write(fixture.settings.queue, 0, { value: randomBytes(900_000) });
    const kept = await fixture.countDead();
    expect(kept).toBeLessThan(6);
    bodyOf(await nixie.admin.post(`/collectors/${slug}/resume`));
    const text = expect.stringMatching(/deleted from Kafka .* retention\.ms/);
    await reaches({
      health: 'incomplete',
      collectedCount: kept,
      unseen: { count: 7 - kept, text },
    });
    bodyOf(await nixie.admin.post(`/collectors/${slug}/acknowledge`));
    await reaches({ health: 'healthy' });
  });

  test('hides a key wherever anything is hidden, and still replays by it in order', async (t) => {
    const fixture = await forTest(t, openKafkaFixture());
    const { origin, settings, writer } = fixture;
    const key = 'marker@example.com';
    const error = `Cannot delete ${key}`;
    const headers = listSpringHeaders(origin, { partition: 0, offset: 0, ts: 1000 }, error);
    for (const value of [null, Buffer.from('{}')])
      await writer.write(settings.queue, 0, { key: Buffer.from(key), value, headers });
    const { driver, finds } = await collectFrom(t, nixie, fixture, { maskPaths: ['/email'] });
    const items = await Promise.all((await finds(2)).map(({ id }) => driver.item(id)));
    const exported = await nixie.admin.get(`/dead-letters/export?format=jsonl`);
    const shown = JSON.stringify([
      items,
      await driver.list(),
      await driver.groups(),
      String(exported.bytes),
    ]);
    expect(String(exported.bytes)).toContain(':key');
    expect(shown).toContain('Cannot delete [hidden]');
    expect(shown).not.toContain('marker');
    await finds(0, 'marker');
    expect(items[0].event.orderingKey).toMatch(/^key~/);
    expect(items[0].event.orderingKey).toBe(items[1].event.orderingKey);

    fixture.consumer.accepts = () => true;
    await driver.replay();
    expect(await fixture.mock.readAll(origin)).toMatchObject([
      { key, payload: null },
      { key, payload: '{}' },
    ]);
  });

  test('corrects Avro in Confluent’s framing, and replays it to a retry topic', async (t) => {
    const fixture = await forTest(t, openKafkaFixture());
    const retryTopic = uniqueName('retry');
    await fixture.mock.createTopic(retryTopic);
    await fixture.mock.produce(fixture.settings.queue, bytes(0, 0, 0, 0, 41, 6));
    const settings = { ...fixture.settings, options: { ...fixture.settings.options, retryTopic } };
    const { destination, driver, finds } = await collectFrom(t, nixie, {
      ...fixture,
      settings,
      origin: retryTopic,
    });
    const [{ id }] = await finds(1);
    const schema = { type: 'record', name: 'Order', fields: [{ name: 'count', type: 'long' }] };
    const bodyFormat = { kind: 'avro', schemas: [{ schemaId: 41, schema }] };
    bodyOf(await nixie.admin.patch(`/destinations/${destination}`, { bodyFormat }));
    const patch = [{ op: 'replace', path: '/count', value: 4 }];
    const correction = { baseRevision: 0, reason: 'One was missing', patch };
    bodyOf(await nixie.admin.post(`/dead-letters/${id}/revisions`, correction));
    await driver.replay();
    expect(await fixture.mock.readAll(retryTopic)).toMatchObject([{ payload: '\0\0\0\0\x29\x08' }]);
  });
});
