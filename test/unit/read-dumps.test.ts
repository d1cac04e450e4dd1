import { describe, expect, test } from 'vitest';
import { readSample, readWhole, toJsonLines } from '../support/files';

const AT = new Date('2026-03-25T14:04:00Z');
const HERE = { destination: 'here', source: 'shop' };

test.each([
  [
    'flat-row.jsonl',
    'jsonl',
    {},
    [{ destination: 'billing', id: 'evt_9', body: '{}', status: 503 }],
  ],
  [
    'kcat-connect-dlq.jsonl',
    'kafka',
    {},
    [7, 8].map((n) => ({
      ...{ destination: 'orders', source: 'kafka', id: `orders.dlq:0:${n}` },
      ...{ body: `{"order":${n}`, message: 'Could not read the value as JSON', lastAttemptAt: AT },
    })),
  ],
  [
    'laravel-failed_jobs.csv',
    'laravel',
    {},
    [
      {
        ...{
          destination: 'default',
          source: 'laravel',
          type: 'App\\Jobs\\Ship',
          lastAttemptAt: AT,
        },
        id: '0c0ffee0-0000-4000-8000-000000000001',
        message: expect.stringContaining('ModelNotFoundException'),
      },
      { type: 'App\\Jobs\\Bill' },
    ],
  ],
  [
    'rabbitmq-management-get.json',
    'rabbitmq',
    {},
    [
      {
        ...{ destination: 'orders', id: 'm-1', type: 'order.paid', body: '{"order":1}' },
        ...{ message: 'Rejected by a consumer', attempts: 1, lastAttemptAt: AT },
      },
    ],
  ],
  [
    'servicebus-export.json',
    'servicebus',
    { destination: 'orders', timeZone: 'Asia/Tokyo' },
    [
      {
        ...{ id: 'm-1', message: 'MaxDeliveryCountExceeded', attempts: 10 },
        firstAttemptAt: new Date('2026-03-25T14:04:00.436Z'),
        body: expect.stringContaining('"order": 1'),
      },
    ],
  ],
  [
    'sidekiq-dead.jsonl',
    'sidekiq',
    {},
    [
      {
        ...{ destination: 'mailers', id: 'a1b2c3d4e5f60718293a4b5c', type: 'ReceiptJob' },
        ...{ message: 'Net::OpenTimeout: execution expired', attempts: 3 },
        lastAttemptAt: new Date(1774447600250),
        body: readSample('sidekiq-dead.jsonl').toString().trim(),
      },
    ],
  ],
  [
    'sqs-error-attributes.json',
    'sqs',
    HERE,
    [1, 186, null].map((attempts) => ({ attempts, category: null, lastAttemptAt: AT })),
  ],
  ['sqs-sns-envelope.json', 'sqs', HERE, [{ attempts: 3, time: AT }, { attempts: 3 }]],
  [
    'dotnet.csv',
    'csv',
    { ...HERE, columns: { body: 'Data', message: 'Exception' } },
    ['k1', 'k2', 'k3'].map((id) => ({ id })),
  ],
  [
    'de.csv',
    'csv',
    { ...HERE, columns: { message: 'Fehler' } },
    [0, 1, 2, 3].map((n) => ({ id: `A-10${n}` })),
  ],
  ['hash.csv', 'csv', { ...HERE, columns: { body: 'Data' } }, [{ id: 'k1' }, { id: 'k2' }]],
  ['custom3.csv', 'csv', HERE, [0, 1, 2, 3].map((n) => ({ id: `A-10${n}` }))],
])('%s is read', async (name, format, options, reports) => {
  const read = await readWhole(readSample(name), options);
  expect(read).toMatchObject({ format, reports, bad: [], stopped: null });
});

test('numbers that another program has respelt are read alike', async () => {
  const job =
    '{"jid":"a","class":"J","args":[],"queue":"q","error_class":"E","retry_count":2.0,"failed_at":1.77444744E9}';
  const record = '{"topic":"t","partition":0.0,"offset":7.0,"payload":""}';
  expect((await readWhole(`${job}\n${record}`, HERE)).reports).toMatchObject([
    { attempts: 3, lastAttemptAt: AT },
    { id: 't:0:7' },
  ]);
});

test('every spelling of a time is the same second', async () => {
  const { reports, bad } = await readWhole(readSample('time-spellings.csv'));
  expect(bad).toEqual([]);
  expect(reports.map(({ lastAttemptAt }) => Math.floor(lastAttemptAt / 1000))).toEqual(
    Array(18).fill(AT.getTime() / 1000),
  );
});

test('Excel’s Windows text is refused until its encoding is named', async () => {
  const file = readSample('excel-ansi.csv');
  expect(await readWhole(file)).toMatchObject({
    reports: [],
    stopped: expect.stringContaining('--encoding'),
  });
  const { reports } = await readWhole(file, { encoding: 'windows-1252' });
  expect(reports[3].body).toBe('{"city":"München","price":"€5"}');
});

test('Laravel’s table is the same as JSON, with a queue that is named by its URL', async () => {
  const row = {
    ...{ id: 7, connection: 'sqs', queue: 'https://sqs.example/1/mail', payload: '{}' },
    ...{ exception: 'Error: No', failed_at: '2026-03-25 14:04:00' },
  };
  expect(await readWhole(JSON.stringify([row]))).toMatchObject({
    format: 'laravel',
    reports: [{ destination: 'mail', id: '7', message: 'Error: No', lastAttemptAt: AT }],
  });
});

test('a payload that RabbitMQ cut off, or that kcat could not decode, is a bad row', async () => {
  const rows = [
    { payload: '{"a', payload_encoding: 'string', payload_bytes: 7, properties: [] },
    { topic: 't', partition: 0, offset: 1, payload: null, payload_error: 'Invalid CP1 magic byte' },
  ];
  expect((await readWhole(toJsonLines(rows), HERE)).bad).toEqual([
    expect.stringMatching(/^1: payload: It is cut off at 3 of 7 bytes/),
    expect.stringMatching(/^2: .*Invalid CP1 magic byte/),
  ]);
});

describe('any JSON', () => {
  const ROW =
    '{"Key":9007199254740993,"job":{"data":{"fee":2.50},"meta":"{\\"why\\":\\"No\\"}"},"status":"dead"}';

  test('is mapped by key or by pointer, and keeps its digits', async () => {
    const columns = { id: 'key', body: '/job/data', message: '/job/meta/why', status: '' };
    expect((await readWhole(`Failed jobs\n${ROW}`, { ...HERE, columns })).reports).toMatchObject([
      { id: '9007199254740993', body: '{"fee":2.50}', message: 'No', status: null },
    ]);
    const whole = await readWhole(`[${ROW}]`, { ...HERE, columns: { ...columns, body: '/' } });
    expect(whole.reports[0].body).toBe(ROW);
  });

  test('names the pointer that a bad row lacks', async () => {
    const read = await readWhole(ROW, { ...HERE, columns: { id: '/job/id', status: '' } });
    expect(read.bad).toEqual(['1: /job/id: Required']);
  });

  test('takes a chosen field over what a dump gives', async () => {
    const columns = { id: '/args/0/order_id', message: '/queue' };
    expect((await readWhole(readSample('sidekiq-dead.jsonl'), { columns })).reports).toMatchObject([
      { id: '7', message: 'mailers', type: 'ReceiptJob' },
    ]);
  });
});

test('queues whose names are no slugs have a destination each', async () => {
  const queues = [
    'mail-eu',
    'mail:eu',
    'mail/eu',
    'почта',
    'письма',
    'q'.repeat(120),
    'q'.repeat(121),
  ];
  const jobs = queues.map((queue) => ({ jid: 'a', class: 'J', args: [], queue }));
  const slugs = (await readWhole(toJsonLines(jobs))).reports.map(({ destination }) => destination);
  expect(new Set(slugs).size).toBe(queues.length);
  expect(slugs[0]).toBe('mail-eu');
});

test('a Service Bus body that Node wrote as a Buffer is its bytes', async () => {
  const rows = [[104, 105], [300]].map((data) => ({
    ...{ messageId: 'm', enqueuedTimeUtc: AT, body: { type: 'Buffer', data } },
  }));
  expect((await readWhole(toJsonLines(rows), HERE)).reports).toMatchObject([
    { body: 'hi' },
    { body: '{"type":"Buffer","data":[300]}' },
  ]);
});

test.each([
  '{"id":1,"body":null,"payload":"P","message":null,"error":"boom"}',
  '{"id":"","event_id":1,"body":"","payload":"P","message":"","error_message":null,"error":"boom"}',
  '{"id":1,"body":"","body_base64":"UA==","message":"boom","error":"other"}',
  'id,body,payload,message,error\n1,,P,,boom',
])('nothing empty is taken over something filled: %s', async (file) => {
  expect((await readWhole(file, HERE)).reports).toMatchObject([
    { id: '1', body: 'P', message: 'boom' },
  ]);
});
