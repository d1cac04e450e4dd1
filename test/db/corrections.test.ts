import { describe, expect, test } from 'vitest';
import { EXPORT_FORMATS } from '@/domain/files/export';
import { bodyOf, until } from '../support/driver';
import { readWhole } from '../support/files';
import { useIncident } from '../support/incident';

const t = useIncident();
const correct = (id, change, client = t.operator) =>
  client.post(`/dead-letters/${id}/revisions`, {
    baseRevision: 0,
    reason: 'A sample reason',
    ...change,
  });
const replace = (path, value) => ({ patch: [{ op: 'replace', path, value }] });
const read = async (id, query = '') =>
  (await t.operator.get(`/dead-letters/${id}/body${query}`)).body;

describe('correcting', () => {
  test('a patch changes only the bytes that it names, and only the correction is sent', async () => {
    const original = '{"ledger":9007199254740993,"fee":2.50,"tag":"a"}';
    const [id] = await t.driver.report(t.driver.failure('e', { body: original }));
    const { revision, groupId } = bodyOf(await correct(id, replace('/tag', 'b')));
    expect(revision).toBe(1);
    for (const format of EXPORT_FORMATS) {
      const file = await t.operator.post('/dead-letters/export', { ids: [id], format });
      const { reports } = await readWhole(file.bytes);
      expect(reports).toMatchObject([{ body: original.replace('"a"', '"b"') }]);
    }
    await t.driver.replay({ q: `group:${groupId}` });

    expect(t.receiver.requests.map(({ body }) => body.toString())).toEqual([
      original.replace('"a"', '"b"'),
    ]);
    expect(await read(id, '?revision=0')).toBe(original);
    const { timeline } = await t.driver.item(id);
    expect(timeline.map((entry) => entry.record?.action ?? entry.kind)).toEqual([
      'attempt',
      'dead_letter.corrected',
      'batch.submitted',
      'attempt',
      'outcome',
    ]);
  });

  test('a correction that was sent and refused cannot be undone, and is warned of', async () => {
    const [id] = await t.driver.report(t.driver.failure('e', {}, { status: 422 }));
    bodyOf(await correct(id, replace('/id', 'f')));
    expect((await t.driver.draft('replay')).warnings).toEqual([]);
    t.receiver.respond(() => ({ status: 422 }));
    await t.driver.replay();

    const undo = (baseRevision) =>
      t.operator.post(`/dead-letters/${id}/undo`, { baseRevision, reason: 'A sample reason' });
    expect((await undo(1)).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining('has been sent'),
    });
    bodyOf(await correct(id, { baseRevision: 1, ...replace('/id', 'g') }));
    bodyOf(await undo(2));
    expect(await read(id)).toBe('{"id":"f"}');
    expect((await t.driver.draft('replay')).warnings).toEqual([
      { kind: 'unchanged_contract_fault', count: 1 },
    ]);
  });

  test('corrected headers are sent with the unchanged body', async () => {
    const [id] = await t.driver.report(t.driver.failure('e', { headers: { 'x-tenant': 'old' } }));
    bodyOf(await correct(id, { headers: [['x-tenant', 'new']] }));
    await t.driver.replay();
    expect(t.receiver.requests[0]).toMatchObject({
      headers: { 'x-tenant': 'new' },
      body: Buffer.from('{"id":"e"}'),
    });
  });

  test.each([
    ['iso-8859-1', Buffer.from('José 1', 'latin1'), 'José 2', 422],
    ['iso-8859-1', Buffer.from('Jose 1'), 'José 2', 422],
    ['utf-16', Buffer.from('Jose 1', 'utf16le'), 'Jose 2', 422],
    ['iso-8859-1', Buffer.from('José 1', 'latin1'), 'Jose 2', 201],
    ['iso-8859-1', Buffer.from('José 1'), 'José 2', 201],
    ['UTF-8', Buffer.from('Jose 1'), 'José 2', 201],
  ])('text is not stored to be misread as %s (%#)', async (charset, bytes, body, status) => {
    const headers = { 'Content-Type': `text/plain; charset=${charset}` };
    const event = { headers, body: undefined, bodyBase64: bytes.toString('base64') };
    const [id] = await t.driver.report(t.driver.failure('e', event));
    expect((await correct(id, { body })).status).toBe(status);
    const relabelled = { body: 'é', headers: [['Content-Type', 'text/plain']] };
    if (status === 422) bodyOf(await correct(id, relabelled));
  });

  test('a failure that is reported before a correction is sent is not held against it', async () => {
    const [id] = await t.driver.report(t.driver.failure('e'));
    const failAgain = async (message, event = {}) => {
      await t.driver.report(t.driver.failure('e', event, { message }));
      const { timeline, can } = await t.driver.item(id);
      const { attempt } = timeline.find((entry) => entry.attempt?.message === message);
      return [attempt.revision, can.undo.allowed];
    };
    bodyOf(await correct(id, { body: 'mended' }));
    expect(await failAgain('the original')).toEqual([0, true]);
    expect(await failAgain('a copy', { body: 'mended' })).toEqual([1, false]);
    await t.driver.replay();
    expect(await failAgain('the replay')).toEqual([1, false]);
  });

  test('of two edits from one revision, one wins and the other learns who', async () => {
    const [id] = await t.driver.reportMany(1);
    const replies = await Promise.all([
      correct(id, { body: 'one' }),
      correct(id, { body: 'two' }, t.owner),
    ]);
    const [won, lost] = replies.sort((a, b) => a.status - b.status);
    expect([won.status, lost.status]).toEqual([201, 409]);
    expect(lost.body).toMatchObject({
      currentRevision: 1,
      detail: expect.stringContaining(won.body.revisions[1].author.name),
    });
  });

  test('a held item cannot be edited, and the refusal names its batch', async () => {
    await t.configure({ sensitivity: 'customer_facing' });
    const [id] = await t.driver.reportMany(1);
    const batch = await t.driver.submit('replay');
    expect((await correct(id, { body: 'x' })).body).toMatchObject({
      status: 409,
      batchId: batch.id,
    });
  });

  test('a correction that fails or changes nothing stores nothing', async () => {
    const [id] = await t.driver.reportMany(1);
    for (const change of [replace('/missing', 1), replace('/id', 'e0'), {}])
      expect((await correct(id, change)).status).toBe(422);
    expect((await t.driver.item(id)).revisions).toHaveLength(1);
  });
});

describe('masking', () => {
  const ACCOUNT = 'ZZQMARKERACCOUNT';
  const report = () =>
    t.driver.report(
      t.driver.failure(
        'e',
        { body: { account: ACCOUNT, city: 'Lyon' } },
        { message: `no such account ${ACCOUNT}` },
      ),
    );

  async function everythingShown(id) {
    const body = await read(id);
    return JSON.stringify([
      body,
      await t.driver.item(id),
      await t.driver.list(),
      await t.driver.groups(),
      (await t.nixie.admin.get('/audit')).body,
    ]);
  }

  test('a hidden value is shown nowhere, and an edit beside it still sends it', async () => {
    await t.configure({ maskPaths: ['/account'] });
    t.receiver.respond(({ body }) => ({ status: 422, body: `cannot take ${body}` }));
    const [id] = await report();
    expect((await correct(id, { body: await read(id) })).status).toBe(403);
    expect(
      (await correct(id, { patch: [{ op: 'copy', from: '/account', path: '/city' }] })).status,
    ).toBe(403);
    bodyOf(await correct(id, replace('/city', 'Nice')));
    await t.driver.replay();

    expect(t.receiver.requests[0].body.toString()).toBe(`{"account":"${ACCOUNT}","city":"Nice"}`);
    expect((await everythingShown(id)).toUpperCase()).not.toContain(ACCOUNT);
    expect(await t.driver.list(ACCOUNT)).toEqual([]);
    expect(await t.driver.list('nice')).toHaveLength(1);
  });

  test('others are told where a hidden value was changed, and its author is not', async () => {
    await t.configure({ maskPaths: ['/account'] });
    const [id] = await report();
    const patch = [...replace('/account', 'another').patch, ...replace('/city', 'Nice').patch];
    expect(bodyOf(await correct(id, { patch })).revisions[1].hiddenChanges).toBeNull();
    expect((await t.owner.get(`/dead-letters/${id}`)).body.revisions[1].hiddenChanges).toEqual([
      '/account',
    ]);
  });

  test('a value that only a later body shows to be hidden leaves the title and the index', async () => {
    await t.configure({ maskPaths: ['/account'] });
    const [id] = await t.driver.report(
      t.driver.failure(
        'e',
        {},
        { message: `no such account ${ACCOUNT}`, lastAttemptAt: '2026-01-02T00:00:00Z' },
      ),
    );
    await t.driver.report(
      t.driver.failure(
        'e',
        { body: { account: ACCOUNT } },
        { lastAttemptAt: '2026-01-01T00:00:00Z' },
      ),
    );
    expect((await everythingShown(id)).toUpperCase()).not.toContain(ACCOUNT);
    expect(await t.driver.list(ACCOUNT)).toEqual([]);
  });

  test('a new mask reaches stored items at once, and search returns without the value', async () => {
    const [id] = await report();
    expect(await t.driver.list(ACCOUNT)).toHaveLength(1);
    await t.configure({ sensitivity: 'financial', visiblePaths: ['/city'] });
    expect((await everythingShown(id)).toUpperCase()).not.toContain(ACCOUNT);
    expect(await t.driver.list(ACCOUNT)).toEqual([]);

    await until(async () => expect(await t.driver.list('lyon')).toHaveLength(1));
    expect((await everythingShown(id)).toUpperCase()).not.toContain(ACCOUNT);
    expect(await t.driver.list(ACCOUNT)).toEqual([]);
    expect(await t.driver.groups()).toMatchObject([
      { openCount: 1, title: expect.stringContaining('no such account') },
    ]);
  });

  test('a reveal needs a reason, is audited, is for one person, and ends', async () => {
    await t.configure({ sensitivity: 'financial' });
    const [id] = await report();
    expect((await t.operator.post(`/dead-letters/${id}/reveal`, {})).status).toBe(422);
    bodyOf(await t.operator.post(`/dead-letters/${id}/reveal`, { reason: 'Support ticket' }));

    expect(await read(id)).toContain(ACCOUNT);
    expect((await t.owner.get(`/dead-letters/${id}/body`)).body).not.toContain(ACCOUNT);
    expect((await t.driver.item(id)).timeline.at(-1).record).toMatchObject({
      action: 'dead_letter.revealed',
      reason: 'Support ticket',
    });
    await t.nixie.store.advanceClock(10 * 60_000);
    expect(await read(id)).not.toContain(ACCOUNT);
  });
});
