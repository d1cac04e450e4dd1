import { parse } from 'csv-parse/sync';
import { sql } from 'drizzle-orm';
import { describe, expect, test } from 'vitest';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { requireWholeExport } from '@/domain/files/export';
import { warnOfTally } from '@/domain/files/import-words';
import { loadUserActor } from '@/server/services/identity/people/load-actor';
import { exportDeadLetters } from '@/server/services/insight/exports/export';
import { recordsOf } from '../support/access';
import { bodyOf, createDriver } from '../support/driver';
import { importAs, toJsonLines } from '../support/files';
import { useIncident } from '../support/incident';

const t = useIncident();
const FORMATS = ['jsonl', 'csv'];
const RUN = {
  attempts: 8,
  firstAttemptAt: '2026-03-01T10:00:00Z',
  lastAttemptAt: '2026-03-01T10:04:10Z',
};

async function exportOf(request = {}, client = t.operator) {
  const reply = await client.post('/dead-letters/export', {
    q: `destination:${t.slug}`,
    ...request,
  });
  expect(reply.status, reply.bytes.toString()).toBe(200);
  return reply;
}

const linesOf = ({ bytes }) =>
  bytes
    .toString()
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const ownRecords = async (action) =>
  (await recordsOf(t.nixie, action)).filter(({ destination }) => destination === t.slug);

async function addDestination(slug, settings = {}) {
  bodyOf(await t.nixie.admin.post('/destinations', { slug, url: t.receiver.url, ...settings }));
  return createDriver(t.nixie.admin, slug);
}

describe('import', () => {
  test('stores the good rows of a long file, and is audited once', async () => {
    const reports = Array.from({ length: 1100 }, (_, n) => t.driver.failure(`e${n}`));
    const tally = await importAs(t.operator, `${toJsonLines(reports)}{"event":`);

    expect(tally).toMatchObject({ rows: 1101, created: 1100, bad: 1, badRows: [{ line: 1101 }] });
    expect(await t.driver.groups()).toMatchObject([{ openCount: 1100 }]);
    expect(await ownRecords('import.started')).toHaveLength(1);
    const finished = await ownRecords('import.finished');
    expect(finished).toMatchObject([
      { actorEmail: t.operator.email, team: 'default', details: { created: 1100, badRows: 1 } },
    ]);
    expect(describeAuditRecord(finished[0] as never)).toBe(
      `imported 1,100 dead letters into ${t.slug} from sample file`,
    );
  });

  test('a replay that died again in SQS reopens its item once, and a copy of its stamp does not', async () => {
    const [id] = await t.driver.reportMany(1);
    await t.driver.replay();
    const stamp = { DataType: 'String', StringValue: '{"source":"shop","id":"e0","revision":0}' };
    const receivedAt = Date.parse((await t.driver.item(id)).lastAttemptAt) - 100;
    const message = (MessageId, Body) => ({
      MessageId,
      Body,
      Attributes: {
        ApproximateReceiveCount: '4',
        ApproximateFirstReceiveTimestamp: `${receivedAt}`,
      },
      MessageAttributes: { 'nixie-replay': stamp },
    });
    const file = JSON.stringify({ Messages: [message('m1', '{"id":"e0"}'), message('m2', '{}')] });
    const options = { destination: t.slug };
    expect(await importAs(t.operator, file, options)).toMatchObject({ reopened: 1, created: 1 });
    expect(await importAs(t.operator, file, options)).toMatchObject({ reopened: 0, created: 0 });
    expect(await t.driver.item(id)).toMatchObject({
      state: 'open',
      conflict: false,
      attemptCount: 4,
    });
  });

  test('a stamped row with no failure date opens an item once, and SQS dates one by its send', async () => {
    const [id] = await t.driver.reportMany(1);
    await t.driver.replay();
    const stamp = '{"source":"shop","id":"e0","revision":0}';
    const body = '{"id":"e0"}';
    const event = { body, time: RUN.firstAttemptAt, headers: { 'nixie-replay': stamp } };
    const rows = toJsonLines([t.driver.failure('again', event)]);
    expect(await importAs(t.operator, rows)).toMatchObject({ created: 1, duplicate: 0 });
    expect(await importAs(t.operator, rows)).toMatchObject({ created: 0, duplicate: 1 });

    const message = {
      MessageId: 'm1',
      Body: body,
      Attributes: { SentTimestamp: `${Date.parse((await t.driver.item(id)).lastAttemptAt)}` },
      MessageAttributes: { 'nixie-replay': { DataType: 'String', StringValue: stamp } },
    };
    const file = JSON.stringify({ Messages: [message] });
    const options = { destination: t.slug };
    expect(await importAs(t.operator, file, options)).toMatchObject({ reopened: 1, created: 0 });
    expect(await importAs(t.operator, file, options)).toMatchObject({ duplicate: 1 });
  });

  test('a second time changes nothing, though items were resolved since', async () => {
    const file = toJsonLines([
      t.driver.failure('undated'),
      t.driver.failure('undated', {}, { message: 'once more' }),
      t.driver.failure('dated', {}, RUN),
      t.driver.failure('dated', {}, { lastAttemptAt: '2026-03-02T00:00:00Z' }),
      t.driver.failure('ahead', {}, { lastAttemptAt: '2999-01-01T00:00:00Z' }),
    ]);
    await importAs(t.operator, file);
    expect((await t.driver.list()).map(({ attemptCount }) => attemptCount)).toEqual([1, 2, 9]);
    await t.driver.replay();
    const before = await t.driver.list();
    expect(before.map(({ state }) => state)).toEqual(['resolved', 'resolved', 'resolved']);

    expect(await importAs(t.operator, file)).toMatchObject({ created: 0, duplicate: 5 });
    for (const format of FORMATS) {
      const again = await importAs(t.operator, (await exportOf({ format })).bytes);
      expect(again).toMatchObject({ duplicate: 3, notes: { closed: 3 } });
    }
    expect(await t.driver.list()).toEqual(before);
  });

  test('still takes a later failure, and another body, as news', async () => {
    const ids = await t.driver.report(t.driver.failure('a'), t.driver.failure('b'));
    await t.driver.replay();
    const file = toJsonLines([
      t.driver.failure('a', {}, { lastAttemptAt: '2999-01-01T00:00:00Z' }),
      t.driver.failure('b', { body: 'other' }),
    ]);

    expect(await importAs(t.operator, file)).toMatchObject({ reopened: 1, conflict: 1 });
    expect(await t.driver.item(ids[0])).toMatchObject({ state: 'open' });
    expect(await t.driver.item(ids[1])).toMatchObject({ state: 'resolved', conflict: true });
  });

  test('a dry run counts, and leaves no item, destination or record', async () => {
    await t.driver.report(t.driver.failure('a'));
    const unknown = { ...t.driver.failure('c'), destination: 'not-yet' };
    const file = toJsonLines([
      t.driver.failure('a'),
      t.driver.failure('b'),
      t.driver.failure('b'),
      unknown,
    ]);

    expect(await importAs(t.operator, file, { dryRun: true })).toMatchObject({
      created: 2,
      duplicate: 2,
      destinations: [{ placeholder: false }, { destination: 'not-yet', placeholder: true }],
    });
    expect(await t.driver.list()).toHaveLength(1);
    expect((await t.nixie.admin.get('/destinations/not-yet')).status).toBe(404);
    expect(await ownRecords('import.started')).toEqual([]);

    await importAs(t.operator, file);
    expect(bodyOf(await t.nixie.admin.get('/destinations/not-yet')).placeholder).toBe(true);
  });

  test('needs the operator role in each destination’s team', async () => {
    const viewer = await t.nixie.person('viewer', 'others');
    const others = await addDestination('of-others', { team: 'others' });
    const file = toJsonLines([others.failure('a'), t.driver.failure('b')]);

    expect(await importAs(t.operator, file)).toMatchObject({
      created: 1,
      badRows: [{ line: 1, message: expect.stringContaining('operator role in team others') }],
    });
    expect(await others.list()).toEqual([]);
    await expect(importAs(viewer, file)).rejects.toThrow('operator role');
  });

  test('takes reports only from its starter, for one destination a call, until it is finished', async () => {
    const path = `/imports/${bodyOf(await t.operator.post('/imports', { fileName: 'a' })).id}`;
    const report = t.driver.failure('a');
    const send = async (client, body) => (await client.post(`${path}/reports`, body)).status;

    expect(await send(t.owner, [report])).toBe(403);
    expect(await send(t.operator, [report, { ...report, destination: 'other' }])).toBe(422);
    bodyOf(await t.operator.post(`${path}/finish`));
    expect(await send(t.operator, [report])).toBe(409);
    expect(await t.driver.list()).toEqual([]);
  });

  test('stops before a wrong column makes a destination of every row', async () => {
    const rows = Array.from({ length: 201 }, (_, n) => `wrong-${n},shop,${n}`);
    const tally = await importAs(t.operator, ['destination,source,id', ...rows].join('\n'));
    expect(tally).toMatchObject({
      created: 0,
      stopped: expect.stringContaining('200 destinations'),
    });
  });
});

describe('export', () => {
  const AWKWARD = [
    '=1+1',
    "'=1",
    "'a",
    '-5',
    '@a',
    '+a',
    '\t=1',
    ' =1',
    '＝1',
    ' a ',
    ' ',
    '"a"',
    'a,b;c',
    'a\r\nb\rc\n',
    '\uFEFFa',
    '1.2E+17',
    "'1.2E+17",
    'NULL',
    '```',
    '😀',
  ];
  const BODIES = [
    ...AWKWARD,
    '',
    'null',
    '{"zz":1, "10":9007199254740993,"fee":2.50,"zz":"[hidden]"}\n',
    '\uFEFF{"a":1}\r\n',
    'a\0b',
    Buffer.from([0x1f, 0x8b, 0, 0xff]),
  ].map((body) => Buffer.from(body));
  const HEADERS = [
    ['hop', 'a'],
    ['hop', '=b\0\ud800'],
    ['big', { type: 'number', value: '9007199254740993' }],
    ['raw', { type: 'bytes', value: 'AP8=' }],
    ['list', { type: 'json', value: '[1, 2.50]' }],
    ['none', null],
    ['authorization', { type: 'redacted', value: '' }],
  ];

  const KEPT = [
    'event',
    'headers',
    'message',
    'category',
    'status',
    'attemptCount',
    'firstAttemptAt',
    'lastAttemptAt',
  ];

  async function contentsOf(driver) {
    const contents = [];
    for (const { id } of (await driver.list()).sort((a, b) => a.id - b.id)) {
      const item = await driver.item(id);
      const { bytes } = await t.operator.get(`/dead-letters/${id}/body`);
      contents.push({ ...Object.fromEntries(KEPT.map((key) => [key, item[key]])), bytes });
    }
    return contents;
  }

  test('with nothing masked imports again byte for byte, and no cell is a formula', async () => {
    await t.driver.report(
      ...BODIES.map((body, n) => {
        const text = AWKWARD[n] ?? `e${n}`;
        const names = { source: text, type: text, orderingKey: text, time: RUN.firstAttemptAt };
        const payload = { headers: HEADERS, body: undefined, bodyBase64: body.toString('base64') };
        return t.driver.failure(
          text,
          { ...names, ...payload },
          { ...RUN, message: text, category: 'expired' },
        );
      }),
    );
    const original = await contentsOf(t.driver);
    expect(original.map(({ bytes }) => bytes)).toEqual(BODIES);
    expect(original[0].headers).toEqual(HEADERS);

    for (const format of FORMATS) {
      const { bytes } = await exportOf({ format });
      const copy = await addDestination(`copy-${format}`);
      const tally = await importAs(t.operator, bytes, { destination: `copy-${format}` });
      expect(tally).toMatchObject({
        created: BODIES.length,
        badRows: [],
        exportedRows: BODIES.length,
      });
      expect(await contentsOf(copy)).toEqual(original);
    }
    const cells = parse((await exportOf({ format: 'csv' })).bytes, { bom: true }).flat();
    expect(cells.filter((cell) => /^\s*[=+\-@＝]|^[\t\r]/.test(cell))).toEqual([]);
  });

  describe('as CSV whose line endings were converted', () => {
    const toCrlf = (text: string) => text.replace(/\r?\n/g, '\r\n');
    const exportCsv = async () => (await exportOf({ format: 'csv' })).bytes.toString();
    const reportTexts = (...texts: string[]) =>
      t.driver.report(
        ...texts.map((text, n) => t.driver.failure(`e${n}`, { body: text }, { message: text })),
      );

    test.each([
      ['CRLF', toCrlf],
      ['LF', (text: string) => text.replaceAll('\r\n', '\n')],
    ])('to %s imports as the clean file does, or says why a row cannot', async (to, convert) => {
      await reportTexts('{\n "a": 1\n}\n', '\na', 'a\r\nb', 'one line', 'a\r\nb\nc');
      const file = convert(await exportCsv());
      const destination = `converted-${to.toLowerCase()}`;
      const copy = await addDestination(destination);
      const tally = await importAs(t.operator, file, { destination });
      expect(await contentsOf(copy)).toEqual((await contentsOf(t.driver)).slice(0, 4));
      expect(tally).toMatchObject({
        badRows: [{ message: expect.stringContaining(`changed from CRLF+LF to ${to}`) }],
        notes: { crlf: 0 },
      });
    });

    test('and that was then turned into JSON imports as the clean file does', async () => {
      await reportTexts('=1+1', '-5', "'@a", '\r\na', 'a\nb');
      await t.driver.report(
        t.driver.failure('-x'),
        t.driver.failure('1.2E+17', { body: undefined, bodyBase64: '/w==' }),
      );
      const rows = parse((await exportCsv()).replaceAll('\r\n', '\n'), {
        columns: true,
        bom: true,
      });
      const copy = await addDestination('as-json');
      const tally = await importAs(t.operator, JSON.stringify(rows), { destination: 'as-json' });
      expect(tally.badRows).toEqual([]);
      expect(await contentsOf(copy)).toEqual(await contentsOf(t.driver));
    });

    test('by deleting each CR is refused where that joined lines', async () => {
      await reportTexts('a\rb');
      const { badRows } = await importAs(t.operator, (await exportCsv()).replaceAll('\r', ''));
      expect(badRows).toMatchObject([{ message: expect.stringContaining('from CR to none') }]);
    });

    test('is imported with a warning if it is from a release that did not name them', async () => {
      await reportTexts('a\nb', 'one line');
      const earlier = (await exportCsv()).replace(/,\w*\r\n/g, '\r\n');
      const clean = await importAs(t.operator, earlier);
      expect([clean.duplicate, warnOfTally(clean, false)]).toEqual([2, []]);
      const converted = await importAs(t.operator, toCrlf(earlier));
      expect(warnOfTally(converted, false)).toContainEqual(
        expect.stringContaining('CRLF inside the cells of 1 row'),
      );
    });
  });

  test('takes a query or ids, and its record holds no searched word', async () => {
    const ids = await t.driver.report(
      t.driver.failure('a', { body: { city: 'Oslo' } }),
      t.driver.failure('b'),
      t.driver.failure('c'),
    );
    const idsIn = (reply) => linesOf(reply).map(({ event }) => event.id);

    expect(idsIn(await exportOf({ q: '', ids: ids.slice(1) }))).toEqual(['b', 'c']);
    expect(
      idsIn(await t.operator.get(`/dead-letters/export?q=Oslo+destination:${t.slug}`)),
    ).toEqual(['a']);
    expect((await t.operator.get('/dead-letters/export?q=stat:open')).status).toBe(422);
    expect(await ownRecords('dead_letter.exported')).toMatchObject([
      { details: { total: 1, q: `… destination:${t.slug}`, masked: false } },
      { actorEmail: t.operator.email, details: { total: 2, ids: ids.slice(1) } },
    ]);
  });

  test('gives a corrected item as it would be replayed, or else as it came', async () => {
    const [id] = await t.driver.report(t.driver.failure('a', { body: 'wrong' }));
    const correction = { baseRevision: 0, reason: 'A sample reason', body: 'right' };
    bodyOf(await t.operator.post(`/dead-letters/${id}/revisions`, correction));

    const current = await exportOf();
    expect(linesOf(current)).toMatchObject([{ event: { body: 'right' }, export: { revision: 1 } }]);
    expect(linesOf(await exportOf({ revision: 'original' }))).toMatchObject([
      { event: { body: 'wrong' }, export: { revision: 0 } },
    ]);
    expect(await importAs(t.operator, current.bytes)).toMatchObject({ duplicate: 1, conflict: 0 });
  });

  test.each(FORMATS)(
    'as %s obeys masks and roles, says so, and is then refused',
    async (format) => {
      const card = '4111222233334444';
      await t.configure({ maskPaths: ['/card'] });
      await t.driver.report(t.driver.failure('plain', { body: { city: 'Oslo' } }));
      expect((await exportOf({ format })).headers.get('nixie-masked')).toBe('false');
      const [id] = await t.driver.report(
        t.driver.failure(
          'card',
          { body: { card }, headers: { 'x-card': card } },
          { message: `bad ${card}` },
        ),
      );
      bodyOf(await t.operator.post(`/dead-letters/${id}/reveal`, { reason: 'A sample reason' }));

      const masked = await exportOf({ format });
      const denied = await exportOf({ format }, await t.nixie.person('auditor'));
      expect(masked.bytes.toString()).toContain('Oslo');
      expect(denied.bytes.toString()).not.toMatch(/Oslo|x-card/);
      for (const { bytes, headers } of [masked, denied]) {
        expect(bytes.toString()).toContain('bad [hidden]');
        expect(bytes.toString()).not.toContain(card);
        expect(headers.get('nixie-masked')).toBe('true');
        expect(headers.get('content-disposition')).toContain(`-masked.${format}`);
        expect(await importAs(t.operator, bytes, { destination: 'never' })).toMatchObject({
          created: 0,
          stopped: expect.stringContaining('masked export'),
        });
      }
      const stranger = await exportOf({ ids: [id] }, await t.nixie.person('operator', 'strangers'));
      expect(stranger.bytes).toHaveLength(0);
    },
  );

  test('is not marked as masked by a body that is gone, and its other rows import', async () => {
    await t.configure({ maskPaths: ['/card'] });
    const [gone] = await t.driver.report(
      t.driver.failure('gone', { body: { card: '4111222233334444' } }),
      t.driver.failure('kept', { body: { city: 'Oslo' } }),
    );
    await t.driver.submit('discard', { ids: [gone] });
    bodyOf(await t.nixie.admin.post(`/dead-letters/${gone}/erase`, { reason: 'A sample reason' }));

    const { bytes, headers } = await exportOf();
    expect(headers.get('nixie-masked')).toBe('false');
    expect(await importAs(t.operator, bytes, { destination: 'without-gone' })).toMatchObject({
      created: 1,
      badRows: [{ line: 1, message: expect.stringContaining('pruned or erased') }],
      stopped: null,
    });
  });

  test.each(['jsonl', 'csv'] as const)(
    'as %s goes page by page, and breaking off is never an end',
    async (format) => {
      const body = 'x\n'.repeat(1_100_000);
      await t.driver.report(
        ...['a', 'b', 'c', 'd', 'e'].map((id) => t.driver.failure(id, { body })),
      );
      const { ctx } = t.nixie;
      const quiet = { ...ctx, log: ctx.log.child({}, { level: 'silent' }) };
      const actor = await loadUserActor(ctx.db, t.operator.id);
      const { bytes } = await exportDeadLetters(quiet, actor, {
        q: `destination:${t.slug}`,
        format,
      });
      const reader = bytes.getReader();
      await reader.read();

      // This would wait for ever on a transaction that the export had left open.
      await ctx.db.execute(sql`alter table revisions rename to away`);
      const readRest = async () => {
        while (!(await reader.read()).done);
      };
      await expect(
        readRest().finally(() => ctx.db.execute(sql`alter table away rename to revisions`)),
      ).rejects.toThrow('broke off');

      const whole = await exportOf({ format });
      const check = (file) =>
        new Response(
          new Blob([file])
            .stream()
            .pipeThrough(requireWholeExport(format, Number(whole.headers.get('nixie-rows')))),
        ).blob();
      expect((await check(whole.bytes)).size).toBe(whole.bytes.length);
      await expect(
        check(whole.bytes.subarray(0, whole.bytes.lastIndexOf(t.slug))),
      ).rejects.toThrow();
    },
  );
});
