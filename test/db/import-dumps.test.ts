import { expect, test } from 'vitest';
import { warnOfTally } from '@/domain/files/import-words';
import { bodyOf, createDriver } from '../support/driver';
import { importAs, readSample, toJsonLines } from '../support/files';
import { lambdaRecord } from '../support/framework-messages';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });
const read = (file: string | Buffer, options = {}) =>
  importAs(t.operator, file, { destination: t.slug, ...options });

test('Lambda’s records are two groups that say what broke, even in a placeholder', async () => {
  const file = readSample('sqs-lambda-on-failure.json');
  expect(await importAs(t.operator, file)).toMatchObject({ created: 2 });
  const ship = createDriver(t.operator, 'ship');
  const titles = (await ship.groups()).map(({ title }) => title);
  expect(titles.sort()).toEqual([expect.stringContaining('503'), expect.stringContaining('sku')]);
  expect(await ship.list()).toMatchObject(
    Array(2).fill({ attemptCount: 3, lastAttemptAt: '2026-03-25T14:04:00.000Z' }),
  );
  expect(await importAs(t.operator, file)).toMatchObject({ duplicate: 2 });
});

const QUOTING = 'No basket for sample@example.com';
test.each([
  ['Lambda', lambdaRecord({ errorType: 'TypeError', errorMessage: QUOTING })],
  [
    'Sidekiq',
    { jid: 'j', class: 'Ship', args: [{ email: 'sample@example.com' }], error_message: QUOTING },
  ],
])('the error that %s wrote into a body does not give away a masked value', async (_, body) => {
  bodyOf(await t.nixie.admin.patch(`/destinations/${t.slug}`, { maskPaths: ['/email'] }));
  const [id] = await t.driver.report({
    destination: t.slug,
    event: { source: 'shop', id: 'e', body },
  });
  expect((await t.driver.item(id)).message).toContain('No basket for [hidden]');
  const shown = await t.operator.get(`/dead-letters/${id}/body`);
  expect(shown.status).toBe(200);
  expect(shown.bytes.toString()).not.toContain('sample@');
  expect(await t.driver.list('sample')).toEqual([]);
  expect(await t.driver.list('basket')).toHaveLength(1);
});

test('an error attribute has the category of its text', async () => {
  await read(readSample('sqs-error-attributes.json'));
  expect((await t.driver.list()).map(({ category }) => category).sort()).toEqual([
    'authentication',
    'downstream_unavailable',
    'rate_limited',
  ]);
});

test('a destination is found in any case, and a new one is made once', async () => {
  const file = readSample('destination-case.csv');
  const expected = { created: 3, destinations: [{ destination: 'billing', created: 3 }] };
  expect(await importAs(t.operator, file, { dryRun: true })).toMatchObject(expected);
  expect(await importAs(t.operator, file)).toMatchObject(expected);
  expect(await read('source,id\nshop,1', { destination: t.slug.toUpperCase() })).toMatchObject({
    destinations: [{ destination: t.slug, placeholder: false }],
  });
});

test('a later row’s status is in the history, and a zone moves both times', async () => {
  await read(readSample('log.csv'));
  await read(readSample('tz.csv'));
  await read(readSample('tz.csv'), { timeZone: 'Europe/Berlin' });
  const [[logged], [zoned]] = [await t.driver.list('source:log'), await t.driver.list('source:tz')];
  expect(JSON.stringify((await t.driver.item(logged.id)).timeline)).toContain('schema broke');
  expect(zoned).toMatchObject({
    attemptCount: 3,
    firstAttemptAt: '2026-03-01T09:00:00.000Z',
    lastAttemptAt: '2026-03-01T10:00:00.000Z',
  });
});

test('messages that share an id or have none are items of their own, once', async () => {
  const message = (payload: string, left: number, properties: object) => ({
    ...{ payload, payload_encoding: 'string', message_count: left, properties },
  });
  const file = JSON.stringify([
    message('a', 3, { message_id: 'same' }),
    message('b', 2, { message_id: 'same' }),
    message('twin', 1, []),
    message('twin', 0, []),
  ]);
  expect(await read(file)).toMatchObject({ created: 4, conflict: 0 });
  expect(await read(file)).toMatchObject({ duplicate: 4 });
  expect(await read(JSON.stringify([message('other', 0, [])]))).toMatchObject({ created: 1 });
});

test('an extra key is a warning, and a row is mended when it is mapped', async () => {
  const file = toJsonLines([
    { event: { source: 'shop', id: 'a', colour: 'red' }, note: 'seen' },
    { source: 'shop', id: 'b', why: { text: 'No basket' } },
  ]);
  const tally = await read(file);
  expect(tally).toMatchObject({ created: 2, bad: 0 });
  expect(warnOfTally(tally, false)).toEqual(['Keys left out: “note”, “event/colour”, “why”.']);
  expect(await read(file, { columns: { message: '/why/text' } })).toMatchObject({
    ...{ mended: 1, duplicate: 1, unusedKeys: ['note', 'event/colour'] },
  });
});

test('reports that differ only in a mapped key are different failures', async () => {
  const file = toJsonLines(
    ['First', 'Second'].map((why) => ({ event: { source: 's', id: 'a' }, why })),
  );
  expect(await read(file, { columns: { message: 'why' } })).toMatchObject({ created: 1, added: 1 });
});

test.each([{}, { message_id: 'fan' }])(
  'dumped messages are told apart by their headers, and not by their place: %j',
  async (id) => {
    const dump = (...queues: string[]) =>
      JSON.stringify(
        queues.map((queue, at) => ({
          ...{ payload: 'same', payload_encoding: 'string', message_count: queues.length - at - 1 },
          properties: { ...id, headers: { 'x-queue': queue, 'x-delivery-count': queues.length } },
        })),
      );
    expect(await read(dump('a', 'b'), { dryRun: true })).toMatchObject({ created: 2 });
    expect(await read(dump('a'))).toMatchObject({ created: 1 });
    expect(await read(dump('b'))).toMatchObject({ created: 1 });
    expect(await read(dump('a', 'b', 'c'))).toMatchObject({ created: 1, duplicate: 2 });
    expect(await read(dump('c', 'b'))).toMatchObject({ duplicate: 2 });
  },
);

test('a Kafka record’s key orders it, and is hidden wherever anything is', async () => {
  bodyOf(await t.nixie.admin.patch(`/destinations/${t.slug}`, { maskPaths: ['/email'] }));
  const record = { topic: 'dead', partition: 0, key: 'marker@example.com', payload: '{}' };
  await read(toJsonLines([1, 2].map((offset) => ({ ...record, offset }))));
  const items = await Promise.all((await t.driver.list()).map(({ id }) => t.driver.item(id)));
  expect(JSON.stringify(items)).not.toContain('marker');
  expect(items[0].event.orderingKey).toMatch(/^key~/);
  expect(items[1].event.orderingKey).toBe(items[0].event.orderingKey);
});
