import { describe, expect, test } from 'vitest';
import { readServers, refuseServer, toServer } from '@/domain/brokers/kafka/address';
import { sortKafkaHeaders } from '@/domain/brokers/kafka/headers';
import { describeUnseen } from '@/domain/brokers/unseen';
import { readMessage } from '@/domain/frameworks/read-message';
import { toCollected } from '@/server/connectors/kafka/collect';
import { readMetadata } from '@/server/connectors/kafka/metadata';
import { WireReader } from '@/server/connectors/kafka/wire';

function collect(headers: [string, string][], options = {}) {
  const record = {
    timestampMs: 1_767_225_600_000,
    key: Buffer.from('k1'),
    value: Buffer.from('{}'),
    headers: [['tenant', 'north'], ...headers].map(([name, value]): [string, Buffer] => [
      name,
      Buffer.from(value, 'latin1'),
    ]),
  };
  return readMessage(toCollected({ queue: 'dead', options }, { partition: 1, offset: 9 }, record));
}

function prefixed(prefix: string, pairs: string): [string, string][] {
  return pairs.split('|').map((pair) => [prefix + pair.split('=')[0], pair.split('=')[1]]);
}

const SPRING =
  'original-topic=orders|original-partition=\0\0\0\x33|original-topic=orders-retry|original-partition=\0\0\0\x01|exception-fqcn=shop.NoStock|exception-message=None left';

test.for<[string, [string, string][]]>([
  ['Spring', prefixed('kafka_dlt-', SPRING)],
  [
    'Spring’s retry topics',
    [
      ...prefixed('kafka_', SPRING),
      ['kafka_dlt-original-consumer-group', 'stock'],
      ['retry_topic-attempts', '\0\0\0\x04'],
    ],
  ],
  [
    'Connect, twice over',
    prefixed(
      '__connect.errors.',
      'topic=orders|partition=51|exception.class.name=shop.Earlier|exception.message=Earlier|topic=retry|partition=0|exception.class.name=shop.NoStock|exception.message=None left',
    ),
  ],
  [
    'Streams',
    prefixed(
      '__streams.errors.',
      'topic=orders|partition=51|exception=shop.NoStock|message=None left',
    ),
  ],
  [
    'SmallRye',
    prefixed(
      'dead-letter-',
      'topic=orders|partition=51|offset=4|exception-class-name=shop.NoStock|reason=None left',
    ),
  ],
])(
  'a record from %s names its first origin and latest error, which a replay drops',
  ([, headers]) => {
    const message = collect([...headers, ['source_topic', 'its own']]);
    expect(message).toMatchObject({
      id: 'dead:1:9@1767225600000',
      origin: { queue: 'orders' },
      failure: { message: 'shop.NoStock: None left' },
    });
    expect(sortKafkaHeaders(message.headers, 'orders')).toMatchObject({
      kept: [
        [':key', 'k1'],
        [':partition', { value: '51' }],
        ['tenant', 'north'],
        ['source_topic', 'its own'],
      ],
      altered: [],
    });
  },
);

test.for([
  ['source_', 'topic=orders|partition=2|offset=4|consumer_group=app|attempts=3', [[':key', 'k1']]],
  ['original_', 'topic=orders|partition=2|offset=4|key=first', [[':key', 'first']]],
  ['original_', 'topic=orders|partition=2|offset=4|key=', []],
] as const)('Karafka’s %s%s gives the key that the record had', ([prefix, pairs, key]) => {
  const { origin, headers } = collect(prefixed(prefix, pairs));
  expect(origin).toEqual({ queue: 'orders' });
  expect(sortKafkaHeaders(headers, 'orders').kept).toEqual([
    ...key,
    [':partition', { type: 'number', value: '2' }],
    ['tenant', 'north'],
  ]);
});

test('a retry topic takes every record, and the preview says what becomes of a partition', () => {
  const { origin, headers } = collect(prefixed('kafka_dlt-', SPRING), { retryTopic: 'again' });
  expect(origin).toEqual({ queue: 'again' });
  expect(sortKafkaHeaders(headers, 'again').altered).toEqual([
    { name: ':partition', note: expect.stringContaining('the key chooses') },
  ]);
});

test.for(['dead', 'no such name', '..'])(
  'a record that names the topic “%s” has no target',
  (name) => {
    expect(collect([['kafka_dlt-original-topic', name]]).origin).not.toHaveProperty('queue');
  },
);

describe('a broker’s address', () => {
  test.for(['169.254.169.254', '0xa9.254.43518', '::ffff:a9fe:a9fe', 'Metadata.Google.Internal.'])(
    '%s is refused',
    (host) => expect(refuseServer(toServer(host, 9092), null)).toMatch(/refused/),
  );

  test.for(['a@169.254.169.254', 'a/b', 'fe80::1%eth0', ''])('“%s” is no host', (host) =>
    expect(toServer(host, 9092)).toBeNull(),
  );

  test('is read from a list as a client’s settings have it', () => {
    expect(readServers('SASL_SSL://Kafka-1.example:9093,\n [::1]:80,')).toEqual([
      { host: 'kafka-1.example', port: 9093 },
      { host: '[::1]', port: 80 },
    ]);
    expect(readServers('kafka-1.example:9093, kafka-2.example')).toBeNull();
  });
});

test('what was lost is said in Kafka’s words, together with what cannot be read', () => {
  const facts = {
    kind: 'kafka',
    notice: null,
    noticeCount: null,
    acknowledgedNotice: null,
  } as const;
  expect(describeUnseen({ ...facts, missedCount: 0, hasMissedMore: true }).text).toMatch(
    /^A topic was made anew/,
  );
  const both = { ...facts, notice: 'One is damaged.', noticeCount: 1 };
  expect(describeUnseen({ ...both, missedCount: 1200, hasMissedMore: false })).toEqual({
    count: 1201,
    text: expect.stringMatching(/^One is damaged\. Up to 1,200 records were deleted from Kafka/),
  });
});

test('Metadata 12 is read as the mock of librdkafka 2.14.1 wrote it', () => {
  const reply = Buffer.from(
    'AAAAAAMAAAABCjEyNy4wLjAuMQAAin8AAAAAAAIKMTI3LjAuMC4xAACmeQAAGG1vY2tDbHVzdGVyMTU1YzAxMWJiNTI0AAAAAAMAAAtvcmRlcnMuRExU+FKKuO6UT420tAJfXyWdmwAFAAAAAAAAAAAAAgAAAAADAAAAAQAAAAIDAAAAAQAAAAIBAAAAAAAAAQAAAAIAAAAAAwAAAAEAAAACAwAAAAEAAAACAQAAAAAAAAIAAAABAAAAAAMAAAABAAAAAgMAAAABAAAAAgEAAAAAAAADAAAAAQAAAAADAAAAAQAAAAIDAAAAAQAAAAIBAIAAAAAAAAMJbWlzc3BlbHQAAAAAAAAAAAAAAAAAAAAAAAGAAAAAAAAA',
    'base64',
  );
  expect(readMetadata(new WireReader(reply, true), 12)).toMatchObject({
    brokers: [
      { id: 1, host: '127.0.0.1', port: 35455 },
      { id: 2, port: 42617 },
    ],
    topics: [
      { name: 'orders.DLT', errorCode: 0, id: '-FKKuO6UT420tAJfXyWdmw', leaders: [2, 2, 1, 1] },
      { name: 'misspelt', errorCode: 3, id: null, rights: null },
    ],
  });
});
