import { describe, expect, test } from 'vitest';
import { tickRows, toPickerRows } from '@/components/collectors/picker-rows';
import { isSamePlace, locateQueue } from '@/domain/brokers/place';
import { hasDeadLetterWord, matchesPattern } from '@/domain/brokers/queue-choice';
import { findManagementApi } from '@/domain/brokers/rabbitmq/address';
import { describeTopology } from '@/domain/brokers/rabbitmq/topology';

test.each([
  ['*.dlq', 'orders.dlq', true],
  ['*.dlq', 'orders-dlq', false],
  ['*.dlq', 'orders.dlq.old', false],
  ['shop.*.dlq', 'shop.dlq', false],
  ['a*b*b', 'ab', false],
  ['a*b*b', 'abb', true],
  ['[a-z]+*', 'orders', false],
  ['*', '', true],
  [`${'*a'.repeat(200)}*b`, 'a'.repeat(500), false],
])('the pattern %.20s on %.20s', (pattern, name, matches) => {
  expect(matchesPattern(pattern, name)).toBe(matches);
});

test('only a whole word speaks of dead letters', () => {
  const dead = ['*.dlq', '*-DLT', 'ordersDLQ', 'ordersDeadLetter', '*_error', 'dead-letter.*'];
  const others = ['*', 'orders*', 'deadlines', 'terrorist-watch', '*.failed'];
  expect([...dead, ...others].filter(hasDeadLetterWord)).toEqual(dead);
});

test('the management API is on the broker’s host, with TLS where the broker has it', () => {
  const at = (url: string, options = {}) => findManagementApi({ url, queue: '', options });
  expect(at('amqp://broker.invalid:5673/shop')).toBe('http://broker.invalid:15672');
  expect(at('amqps://broker.invalid')).toBe('https://broker.invalid:15671');
  expect(at('amqps://[2001:db8::1]', { managementPort: '443' })).toBe('https://[2001:db8::1]:443');
});

describe('two addresses of a queue', () => {
  const AWS = 'https://sqs.eu-west-1.amazonaws.com';
  function isSame(kind, [a, b], isSameSigner = false) {
    const [one, other] = [a, b].map((given) => {
      const address = typeof given === 'string' ? { url: given } : given;
      return { kind, queue: kind === 'sqs' ? '' : 'q', options: {}, ...address };
    });
    const isSameName = locateQueue(one).queue === locateQueue(other).queue;
    return isSameName && isSamePlace(one, other, () => isSameSigner);
  }

  test.each([
    ['rabbitmq', 'amqp://broker.invalid', 'amqp://BROKER.invalid.:5672/%2F'],
    ['rabbitmq', 'amqp://broker.invalid/shop', 'amqps://broker.invalid:5671/%73hop'],
    ['rabbitmq', 'amqp://localhost:80', 'amqp://127.1:80'],
    [
      'bullmq',
      'redis://r.invalid',
      { url: 'redis://r.invalid:6379/0', options: { prefix: 'bull', whenRemoved: 'add' } },
    ],
    ['sqs', `${AWS}/1/q`, { url: 'https://sqs-fips.eu-west-1.amazonaws.com/1/other', queue: 'q' }],
    [
      'postgres',
      'postgres://d.invalid/shop',
      { url: 'postgresql://d.invalid:5432/shop?sslmode=require', queue: 'Public."q"' },
    ],
  ])('%s: %j is %j', (kind, ...both) => expect(isSame(kind, both)).toBe(true));

  test.each([
    ['rabbitmq', 'amqp://broker.invalid/a', 'amqp://broker.invalid/A'],
    ['rabbitmq', 'amqp://broker.invalid', 'amqp://broker.invalid:5673'],
    ['bullmq', 'redis://r.invalid/0', 'redis://r.invalid/1'],
    ['bullmq', 'redis://r.invalid', { url: 'redis://r.invalid', options: { prefix: 'jobs' } }],
    ['sqs', `${AWS}/1/q`, `${AWS}/2/q`],
    ['sqs', `${AWS}/1/q`, 'https://sqs.eu-west-2.amazonaws.com/1/q'],
  ])('%s: %j is not %j', (kind, ...both) => expect(isSame(kind, both, true)).toBe(false));

  test('a role names its account', () => {
    const options = { roleArn: 'arn:aws:iam::123456789012:role/nixie' };
    const against = (account: string) =>
      isSame('sqs', [{ url: AWS, queue: 'q', options }, `${AWS}/${account}/q`]);
    expect([against('123456789012'), against('2')]).toEqual([true, false]);
  });

  test('with no account, only the same key shows that it is one queue', () => {
    const both: [object, string] = [{ url: AWS, queue: 'q' }, `${AWS}/1/q`];
    expect([isSame('sqs', both, true), isSame('sqs', both, false)]).toEqual([true, false]);
  });
});

describe('RabbitMQ’s queues', () => {
  function roles(queues: Record<string, object>, bindings: string[] = []) {
    const blank = { type: 'classic', exclusive: false, consumers: 0, depth: 0 };
    const found = describeTopology({
      queues: Object.entries(queues).map(([name, rest]) => ({
        name,
        ...blank,
        arguments: {},
        policy: {},
        ...rest,
      })),
      exchangeTypes: new Map([
        ['', 'direct'],
        ['dlx', 'direct'],
        ['events', 'topic'],
        ['failures', 'topic'],
        ['all', 'fanout'],
      ]),
      bindings: [...Object.keys(queues).map((name) => ` ${name} ${name}`), ...bindings].map(
        (line) => {
          const [source, key, destination] = line.split(' ');
          return { source, key, destination, isToQueue: destination in queues };
        },
      ),
    });
    return Object.fromEntries(
      found.map(({ name, role, sources }) => [name, [role, ...sources].join(' ')]),
    );
  }
  const to = (exchange: string, key?: string) => ({
    arguments: { 'x-dead-letter-exchange': exchange, 'x-dead-letter-routing-key': key },
  });

  test('a policy for every queue marks the targets, and does not make them work queues', () => {
    const policy = { 'dead-letter-exchange': 'dlx' };
    const queues = { orders: { policy, consumers: 1 }, parked: { policy }, other: { policy } };
    expect(roles(queues, ['dlx orders parked'])).toEqual({
      orders: 'in_use',
      parked: 'dead_letters orders',
      other: 'unknown',
    });
  });

  test('a dead letter keeps the key that it came by, through further exchanges', () => {
    const queues = { orders: to('all'), 'paid.dlq': {}, 'users.dlq': {} };
    const bindings = [
      'events order.* orders',
      'all  failures',
      'failures order.paid paid.dlq',
      'failures user.# users.dlq',
    ];
    expect(roles(queues, bindings)).toEqual({
      orders: 'in_use',
      'paid.dlq': 'dead_letters orders',
      'users.dlq': 'unknown',
    });
  });

  test('a queue whose consumer is down is not taken for dead letters because a delay queue feeds it', () => {
    expect(
      roles({
        errors: {},
        'errors.wait': to('', 'errors'),
        mail: {},
        'in-ten-seconds': to('', 'mail'),
      }),
    ).toEqual({
      errors: 'in_use',
      'errors.wait': 'in_use',
      mail: 'unknown in-ten-seconds',
      'in-ten-seconds': 'in_use',
    });
  });
});

test('in the picker, unticking leaves a match out, and ticking names what the pattern passes over', () => {
  const found = Object.entries({
    'a.dlq': 'unknown',
    'b.dlq': 'in_use',
    c: 'dead_letters',
  } as const).map(([name, role]) => ({
    ...{ name, role, depth: 0, note: null, sources: [], otherCollector: null },
    ...{ alreadyRead: false, wouldRead: false, passedOver: null },
  }));
  const choice = {
    kind: 'rabbitmq' as const,
    reads: 'pattern' as const,
    pattern: '*.dlq',
    queues: [],
    exceptQueues: [],
  };
  const rows = toPickerRows(found, choice);
  expect(rows.map(({ isTicked }) => isTicked)).toEqual([true, false, false]);
  expect(tickRows(choice, [rows[0]], false)).toEqual({ queues: [], exceptQueues: ['a.dlq'] });
  expect(tickRows(choice, [rows[1]], true)).toEqual({ queues: ['b.dlq'], exceptQueues: [] });
});
