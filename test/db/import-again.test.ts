import { expect, test } from 'vitest';
import { importAs } from '../support/files';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });
const BERLIN = { timeZone: 'Europe/Berlin' };
const RUN = `id,status,message,attempts,first_attempt_at,last_attempt_at,time
t1,503,down,3,2026-03-01 10:00,2026-03-01 11:00,2026-03-01 09:59`;

const read = (file: string, options = {}) =>
  importAs(t.operator, file, { destination: t.slug, source: 'shop', ...options });

async function only() {
  const [{ id }, ...others] = await t.driver.list();
  expect(others).toEqual([]);
  const item = await t.driver.item(id);
  const attempts = item.timeline.filter(({ kind }) => kind === 'attempt');
  return { ...item, attempts: attempts.map(({ at, attempt }) => `${at} ${attempt.status}`) };
}

test('a time zone moves a row’s times and adds no attempt, and leaving it out moves nothing back', async () => {
  const span = ['2026-03-01T09:00:00.000Z', '2026-03-01T10:00:00.000Z'];
  await read(RUN);
  expect(await read(RUN, BERLIN)).toMatchObject({ mended: 1, duplicate: 0 });
  const item = await only();
  expect(item).toMatchObject({
    attemptCount: 3,
    firstAttemptAt: span[0],
    lastAttemptAt: span[1],
    event: { time: '2026-03-01T08:59:00.000Z' },
    attempts: [`${span[1]} 503`],
  });
  expect(await t.driver.groups()).toMatchObject([
    { firstFailureAt: span[0], lastFailureAt: span[1] },
  ]);

  expect(await read(RUN, BERLIN)).toMatchObject({ mended: 0, duplicate: 1 });
  expect(await read(RUN)).toMatchObject({ mended: 0, duplicate: 1 });
  expect(await only()).toEqual(item);
});

test('rows an hour apart each move once, though one takes the other’s old time', async () => {
  const file = 'id,status,last_attempt_at\ne,503,2026-03-01 11:00\ne,503,2026-03-01 10:00';
  await read(file);
  expect(await read(file, BERLIN)).toMatchObject({ mended: 2 });
  expect(await only()).toMatchObject({
    attemptCount: 2,
    attempts: ['2026-03-01T09:00:00.000Z 503', '2026-03-01T10:00:00.000Z 503'],
  });
});

test('an attempt that was stored with no row is known by its time in UTC', async () => {
  const at = { firstAttemptAt: '2026-03-01T10:00:00Z', lastAttemptAt: '2026-03-01T11:00:00Z' };
  await t.driver.report(t.driver.failure('t1', {}, { message: 'down', attempts: 3, ...at }));
  expect(await read(RUN, BERLIN)).toMatchObject({ mended: 1 });
  expect(await only()).toMatchObject({
    attemptCount: 3,
    attempts: ['2026-03-01T10:00:00.000Z 503'],
  });
});

test('columns that are mapped later give the item its body, cause and date, and void its preview', async () => {
  const file = 'Id,Data,Kind,Code,Why,When\nk1,"{""a"":1}",paid,422,No total,03/04/2026 10:00';
  const columns = {
    body: 'Data',
    type: 'Kind',
    status: 'Code',
    message: 'Why',
    last_attempt_at: 'When',
  };
  await read(file);
  const draft = await t.driver.draft('replay');
  expect(await read(file, { columns, dateOrder: 'dmy' })).toMatchObject({ mended: 1, conflict: 0 });

  const item = await only();
  expect(item).toMatchObject({
    category: 'invalid_contract',
    message: 'No total',
    cause: expect.stringContaining('No total'),
    event: { type: 'paid' },
    attemptCount: 1,
    attempts: ['2026-04-03T10:00:00.000Z 422'],
  });
  expect(String((await t.operator.get(`/dead-letters/${item.id}/body`)).bytes)).toBe('{"a":1}');
  expect(await t.driver.batch(draft.id)).toMatchObject({ status: 'voided' });

  expect(await read(file, { columns, dateOrder: 'mdy' })).toMatchObject({ mended: 1 });
  expect(await read(file)).toMatchObject({ duplicate: 1 });
  expect((await only()).attempts).toEqual(['2026-03-04T10:00:00.000Z 422']);
});

test.each(['2026-03-01 10:00', ''])(
  'of rows that share an id and the time “%s”, a different failure is added once',
  async (at) => {
    const rows = ['503,down', '503,down', '422,schema broke'].map((row) => `e1,${row},${at}`);
    const file = ['id,status,message,last_attempt_at', ...rows].join('\n');
    const counts = { created: 1, duplicate: 1, added: 1 };
    expect(await read(file, { dryRun: true })).toMatchObject(counts);
    expect(await read(file)).toMatchObject(counts);
    expect(await read(file)).toMatchObject({ duplicate: 3 });
    expect(await only()).toMatchObject({ attemptCount: 2, status: 422, message: 'schema broke' });
  },
);

test('a different failure with no date joins the history of a resolved item, and does not reopen it', async () => {
  await read('id,status\ne,503');
  await t.driver.submit('resolve');
  expect(await read('id,status\ne,500')).toMatchObject({ added: 1 });
  expect(await only()).toMatchObject({ state: 'resolved', attemptCount: 2 });
});

test('an item’s history tells a row of a file from a sender’s report', async () => {
  await read(RUN);
  await t.driver.report(t.driver.failure('t1', { body: undefined }, { status: 429 }));
  const { timeline } = await only();
  const attempts = timeline.filter(({ kind }) => kind === 'attempt');
  expect(attempts.map(({ attempt }) => attempt.via?.kind)).toEqual(['file', undefined]);
});
