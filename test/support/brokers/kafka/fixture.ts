import { randomBytes } from 'node:crypto';
import type { KafkaRecord } from '@/server/connectors/kafka/batches';
import { createCluster } from '@/server/connectors/kafka/cluster';
import { produce } from '@/server/connectors/kafka/produce';
import { WireWriter } from '@/server/connectors/kafka/wire';
import { connectionTo, createConsumer, uniqueName, type Fixture } from '../fixture';
import { startFront } from './front';
import { startMock, type Printed } from './kcat';

async function startShared() {
  const mock = await startMock();
  const credentials = { username: 'sample', password: randomBytes(12).toString('hex') };
  const removed = new Set<string>();
  const front = await startFront(mock.ports[0], {
    sasl: { ...credentials, mechanisms: ['SCRAM-SHA-256'], acceptsToken: () => false },
    describe: (topic) => (removed.has(topic.name) ? undefined : topic),
  });
  return { mock, front, credentials, removed };
}
let shared: ReturnType<typeof startShared>;

/** Writes what kcat's arguments cannot hold, such as a header with a zero byte. */
export function createWriter(url: string) {
  const settings = { kind: 'kafka' as const, url, queue: '', options: {}, credentials: {} };
  const cluster = createCluster(connectionTo({ settings }));
  return {
    async write(topic: string, partition: number, parts: Partial<KafkaRecord>) {
      const link = await cluster.linkToLeader(await cluster.findTopic(topic), partition);
      const record = { timestampMs: Date.now(), key: null, value: null, headers: [], ...parts };
      await produce(link, { topic, partition, record, timeoutMs: 30_000 });
    },
    close: async () => cluster.close(),
  };
}

/** As Spring's DeadLetterPublishingRecoverer adds them. */
export function listSpringHeaders(
  topic: string,
  { partition, offset, ts }: Pick<Printed, 'partition' | 'offset' | 'ts'>,
  error = `No stock for order ${offset}`,
): KafkaRecord['headers'] {
  const wrapper = 'org.springframework.kafka.listener.ListenerExecutionFailedException';
  const headers = {
    'exception-fqcn': wrapper,
    'exception-cause-fqcn': 'com.shop.StockException',
    'exception-message': `Listener failed; ${error}`,
    'original-topic': topic,
    'original-partition': new WireWriter().int32(partition).toBuffer(),
    'original-offset': new WireWriter().int64(offset).toBuffer(),
    'original-timestamp': new WireWriter().int64(ts).toBuffer(),
    'original-consumer-group': 'stock',
  };
  return Object.entries(headers).map(([name, value]) => [`kafka_dlt-${name}`, Buffer.from(value)]);
}

export function toBytes(printed: string | null) {
  return printed === null ? null : Buffer.from(printed, 'latin1');
}

export function listHeaders({ headers = [] }: Printed): KafkaRecord['headers'] {
  return headers.flatMap((name, at) => (at % 2 ? [] : [[name, toBytes(headers[at + 1])]]));
}

/** kcat is the application's producer and its consumer. Nixie comes in through a front that wants SCRAM. */
export async function openKafkaFixture() {
  const { mock, front, credentials, removed } = await (shared ??= startShared());
  const origin = uniqueName('orders');
  const dead = `${origin}.DLT`;
  await Promise.all([origin, dead].map(mock.createTopic));
  const writer = createWriter(mock.url);

  const consumer = createConsumer();
  let isClosed = false;
  const stop = mock.follow(origin, (record) => {
    const [key, value, own] = [toBytes(record.key), toBytes(record.payload), listHeaders(record)];
    const texts = own.map(([name, bytes]) => [name, bytes?.toString()]);
    if (consumer.handle({ body: value?.toString(), headers: Object.fromEntries(texts) })) return;
    const headers = [...own, ...listSpringHeaders(origin, record)];
    // With the record's own time, as Connect and Streams write it, which is the harder case.
    writer
      .write(dead, record.partition, { key, value, headers, timestampMs: record.ts })
      .catch((error) => {
        if (!isClosed) throw error;
      });
  });

  const fixture: Fixture = {
    settings: {
      kind: 'kafka',
      url: front.url,
      queue: dead,
      options: { saslMechanism: 'SCRAM-SHA-256' },
      credentials,
    },
    origin,
    cause: { category: 'processing_error', title: /No stock for order/ },
    consumer,
    publish: async (bodies) => void (await mock.produce(origin, bodies.join('\n'))),
    async spoil() {
      const value = Buffer.from([0xff, 0x00, 0x7b]);
      const headers: KafkaRecord['headers'] = [
        ['kafka_dlt-original-topic', Buffer.from(origin)],
        ['kafka_dlt-original-partition', Buffer.alloc(8, 0xff)],
        ['kafka_dlt-exception-message', Buffer.from('a\0b')],
        ['\0', null],
      ];
      await writer.write(dead, 0, { key: value, value, headers, timestampMs: -1 });
      return value;
    },
    countDead: async () => (await mock.readAll(dead)).length,
    removeQueue: async () => void removed.add(dead),
    async close() {
      isClosed = true;
      stop();
      await writer.close();
    },
  };
  return { ...fixture, mock, writer };
}
