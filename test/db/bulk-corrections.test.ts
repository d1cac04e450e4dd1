import { describe, expect, test } from 'vitest';
import { formatBatch } from '@/cli/views/batch';
import { stepBatches } from '@/test/support/steps';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';

// With no worker, each test takes the steps itself and can stop between them.
const t = useIncident({ worker: false });

const TO_MINOR = [
  { op: 'convert', path: '/amount', to: 'number' },
  { op: 'scale', path: '/amount', by: 100, decimals: 0 },
  { op: 'move', from: '/amount', path: '/amount_minor' },
];
const CONTRACT = {
  required: ['amount_minor', 'id'],
  properties: { amount_minor: { type: 'integer' } },
};
const REASON = { reason: 'A sample reason' };

const report = (...bodies) =>
  t.driver.report(...bodies.map((body, n) => t.driver.failure(`e${n}`, { body }, { status: 422 })));
const read = async (id, query = '') =>
  (await t.operator.get(`/dead-letters/${id}/body${query}`)).bytes.toString();
const tryDraft = (rest, client = t.operator) =>
  client.post('/batches', { action: 'correct', ...REASON, q: `destination:${t.slug}`, ...rest });
const detailsOf = async (batch) =>
  bodyOf(await t.operator.get(`/batches/${batch.id}/items`)).items.map(({ outcome, detail }) => [
    outcome,
    detail,
  ]);
const warnings = async () => (await t.driver.draft('replay')).warnings;

async function run(draft) {
  await t.driver.command(draft, 'submit');
  while (await stepBatches(t.nixie.ctx));
  return t.driver.batch(draft.id);
}
const correct = async (patch) => run(await t.driver.draft('correct', { patch }));
const undo = async (batch) => run(await t.driver.command(batch, 'undo', REASON));

describe('a correct batch', () => {
  test('its dry run counts every item, changes nothing, and is what then happens', async () => {
    await t.configure({ schema: CONTRACT, sensitivity: 'customer_facing' });
    const ids = await report(
      '{"id":1, "ledger":9007199254740993, "fee":2.50, "amount":"19.99"}\n',
      '{"amount":"0.07"}',
      '{"id":3,"total":5}',
      'not JSON',
      '{"id":5,"amount":"19,99"}',
      '{"id":6,"amount":"1.005"}',
    );
    const draft = await t.driver.draft('correct', { patch: TO_MINOR });
    expect(draft.correction.dryRun).toMatchObject({
      changed: 2,
      notMatching: 2,
      failed: 2,
      contract: {
        meeting: 1,
        breaking: 1,
        violations: [{ path: '/id', message: 'is required', count: 1 }],
      },
    });
    expect(draft.approval.required).toBe(0);
    expect((await t.driver.item(ids[0])).revision).toBe(0);
    const [sample] = bodyOf(await t.operator.get(`/batches/${draft.id}/samples`)).items;

    expect(await run(draft)).toMatchObject({
      status: 'finished',
      planHash: draft.planHash,
      counts: { waiting: 0, applied: 2, skipped: 2, failed: 2 },
    });
    expect(await read(ids[0])).toBe(
      '{"id":1, "ledger":9007199254740993, "fee":2.50, "amount_minor":1999}\n',
    );
    expect(await read(ids[0])).toBe(sample.after);
    expect(await detailsOf(draft)).toEqual([
      ['applied', null],
      ['applied', null],
      ['skipped', 'Step 1, at /amount: The body has nothing at this path'],
      ['skipped', 'This body is not JSON'],
      ['failed', 'Step 1, at /amount: The value is not a plain number, such as 19.99'],
      [
        'failed',
        'Step 2, at /amount: The result would not be a whole number, and nothing is ever rounded',
      ],
    ]);
    expect((await t.driver.list('state:open')).map(({ revision }) => revision).sort()).toEqual([
      0, 0, 0, 0, 1, 1,
    ]);
    expect((await t.driver.item(ids[0])).revisions[1]).toMatchObject({
      author: { id: t.operator.id },
      batchId: draft.id,
    });

    expect(await t.driver.draft('replay')).toMatchObject({
      correctedBy: [{ batchId: draft.id, count: 2 }],
      warnings: [
        { kind: 'unchanged_contract_fault', count: 4 },
        { kind: 'still_breaks_contract', count: 1 },
      ],
    });
  });

  test('values are kept as the request wrote them, and the plan hash covers them', async () => {
    const [id] = await report('{}');
    const draft = async (value) =>
      bodyOf(
        await t.operator.post(
          '/batches',
          `{"action":"correct","reason":"r","ids":["${id}"],"patch":[{"op":"add","path":"/n","value":${value}}]}`,
        ),
      );
    const [first, same, other] = [await draft('2.50'), await draft('2.50'), await draft('2.5')];
    expect(same.planHash).toBe(first.planHash);
    expect(other.planHash).not.toBe(first.planHash);
    await run(first);
    expect(await read(id)).toBe('{"n":2.50}');
    expect((await run(other)).counts).toMatchObject({ applied: 0, skipped: 1 });
  });

  test('it goes in steps that survive a pause, and a cancel frees the rest unchanged', async () => {
    const ids = await t.driver.reportMany(450);
    const batch = await t.driver.submit('correct', {
      patch: [{ op: 'add', path: '/n', value: 1 }],
    });
    const applied = async () => (await t.driver.batch(batch.id)).counts.applied;
    await stepBatches(t.nixie.ctx);
    const first = await applied();
    expect(first).toBeGreaterThan(0);
    const edit = await t.operator.post(`/dead-letters/${ids[449]}/revisions`, {
      baseRevision: 0,
      ...REASON,
      body: 'x',
    });
    expect(edit.body).toMatchObject({ status: 409, batchId: batch.id });

    await t.driver.command(batch, 'pause');
    expect(await stepBatches(t.nixie.ctx)).toBe(false);
    expect(await t.driver.command(batch, 'resume')).toMatchObject({
      status: 'running',
      stage: null,
    });
    await stepBatches(t.nixie.ctx);
    const done = await applied();
    expect(done).toBeGreaterThan(first);

    expect((await t.driver.command(batch, 'cancel')).counts).toMatchObject({
      applied: done,
      skipped: 450 - done,
    });
    const revisions = (await t.driver.list('state:open')).map(({ revision }) => revision).sort();
    expect(revisions).toEqual([...Array(450 - done).fill(0), ...Array(done).fill(1)]);
  });

  test('two workers correct each item once', async () => {
    await t.driver.reportMany(450);
    const batch = await t.driver.submit('correct', {
      patch: [{ op: 'add', path: '/n', value: 1 }],
    });
    const work = async () => {
      while (await stepBatches(t.nixie.ctx));
    };
    await Promise.all([work(), work()]);
    expect(await t.driver.batch(batch.id)).toMatchObject({
      status: 'finished',
      counts: { applied: 450 },
    });
    expect((await t.driver.list('state:open')).map(({ revision }) => revision)).toEqual(
      Array(450).fill(1),
    );
  });

  test('its dry run says which steps overwrite differing values with one constant', async () => {
    const order = (v, ...prices) => ({ v, unit: 'eur', lines: prices.map((price) => ({ price })) });
    await report(order(1, 1.5, 2.5), order(2, 2.5, 3.5, 4.5), order(1, 150), {
      lines: [{ price: 9 }],
    });
    const patch = [
      { op: 'replace', path: '/lines/*/price', value: 150 },
      { op: 'replace', path: '/unit', value: 'EUR' },
      { op: 'add', path: '/v', value: 3 },
      { op: 'add', path: '/new', value: 3 },
    ];
    const draft = await t.driver.draft('correct', { patch });
    expect(draft.correction.dryRun.overwrites).toEqual([
      { step: 1, path: '/lines/*/price', count: 2, values: 4, capped: false },
      { step: 3, path: '/v', count: 3, values: 2, capped: false },
    ]);
    expect(formatBatch(draft)).toContain(
      'Step 1 overwrites 4 different values at /lines/*/price with one constant, in 2 items.',
    );

    await t.configure({ maskPaths: ['/unit', '/v'] });
    expect((await t.driver.draft('correct', { patch })).correction.dryRun.overwrites).toMatchObject(
      [
        { step: 1, values: 4 },
        { step: 2, count: 3, values: null },
        { step: 3, count: 3, values: null },
      ],
    );
  });

  test('a draft with failed items can be dropped', async () => {
    await report({ amount: 'x' });
    const draft = await t.driver.draft('correct', { patch: TO_MINOR });
    expect((await t.driver.command(draft, 'cancel')).status).toBe('cancelled');
  });

  test.each([
    [{}, 'patch'],
    [{ patch: [] }, 'patch'],
    [{ patch: [{ op: 'remove', path: 'a' }] }, 'patch[0].path'],
    [{ patch: [{ op: 'scale', path: '/a', by: 0 }] }, 'patch[0].by'],
    [{ patch: [{ op: 'scale', path: '/a', by: 10, round: true }] }, 'patch[0].round'],
    [{ patch: [{ op: 'substitute', path: '/a', find: '', replacement: 'x' }] }, 'patch[0].find'],
    [{ patchFrom: '999999' }, 'patchFrom'],
    [{ action: 'discard', patch: TO_MINOR }, 'patch'],
  ])('bad input names its field (%#)', async (rest, field) => {
    await report({ a: 1 });
    expect((await tryDraft(rest)).body).toMatchObject({ status: 422, errors: [{ field }] });
  });
});

describe('hidden values', () => {
  test.each([
    { op: 'test', path: '/iban', value: 'NL00' },
    { op: 'copy', from: '/iban', path: '/note' },
    { op: 'substitute', path: '/iban', find: 'N', replacement: 'X' },
    { op: 'remove', path: '/cards/4242' },
  ])('a step cannot read them: $op', async (step) => {
    await t.configure({ maskPaths: ['/iban', '/cards'] });
    const [id] = await report({ iban: 'NL00', cards: { 4242: true } });
    expect((await tryDraft({ patch: [step] })).status).toBe(403);
    expect(
      (await t.operator.post(`/dead-letters/${id}/check`, { baseRevision: 0, patch: [step] }))
        .status,
    ).toBe(403);
  });

  test('an item fails when a step would move one with its parent', async () => {
    await t.configure({ maskPaths: ['/to/iban'] });
    await report({ to: { iban: 'NL00' } }, { to: { city: 'Lyon' } });
    const draft = await t.driver.draft('correct', {
      patch: [{ op: 'move', from: '/to', path: '/payee' }],
    });
    expect(await detailsOf(draft)).toEqual([
      ['failed', 'Step 1, at /to: This would read a hidden value'],
      ['waiting', null],
    ]);
  });

  test('a right guess counts the same as a wrong one, and no reply or record holds either', async () => {
    await t.configure({ sensitivity: 'financial', visiblePaths: ['/note'] });
    const ids = await report({ iban: 'NL00GUESS' }, { iban: 'NL00STORED' });
    const batch = await correct([
      { op: 'replace', path: '/iban', value: 'NL00GUESS' },
      { op: 'add', path: '/note', value: 'plain words' },
      { op: 'remove', path: '/note' },
    ]);
    expect(batch.counts.applied).toBe(2);
    expect(batch.correction.steps.map(({ valueText }) => valueText)).toEqual([
      '"[hidden]"',
      '"plain words"',
      undefined,
    ]);

    const auditor = await t.nixie.person('auditor', 'default');
    const audit = await auditor.get(`/audit?batchId=${batch.id}`);
    expect(bodyOf(audit).items.at(-1).details.steps).toEqual([
      'replace /iban',
      'add /note',
      'remove /note',
    ]);
    const asAuditor = await auditor.get(`/batches/${batch.id}`);
    const samples = await t.operator.get(`/batches/${batch.id}/samples`);
    expect(bodyOf(samples).items).toHaveLength(1);
    for (const reply of [
      audit,
      asAuditor,
      samples,
      await t.operator.get(`/dead-letters/${ids[1]}`),
    ]) {
      expect(reply.bytes.toString()).not.toMatch(/NL00|plain words/);
    }
    expect((await auditor.get(`/batches/${batch.id}/samples`)).status).toBe(403);
    expect((await tryDraft({ patch: TO_MINOR }, auditor)).status).toBe(403);
  });
});

test('a constant that takes the place of a removed number is an overwrite, and a renamed one is none', async () => {
  const { driver } = t;
  await driver.report(
    ...[19.99, 5, 7.5].map((amount) => driver.failure(`a${amount}`, { body: { amount } })),
  );
  const overwrites = async (...patch) =>
    (await driver.draft('correct', { patch })).correction.dryRun.overwrites;
  const remove = { op: 'remove', path: '/amount' };
  for (const path of ['/amount', '/total'])
    expect(await overwrites(remove, { op: 'add', path, value: 2399 })).toMatchObject([
      { step: 2, values: 3, count: 3 },
    ]);
  expect(await overwrites(remove, { op: 'add', path: '/currency', value: 'EUR' })).toEqual([]);
  const rename = { op: 'move', from: '/amount', path: '/total' };
  expect(await overwrites(rename, { op: 'add', path: '/version', value: 2 })).toEqual([]);
});

describe('undo', () => {
  const add = (name) => correct([{ op: 'add', path: `/${name}`, value: 1 }]);

  test('batches are undone in reverse order, as new revisions, and the warning comes back', async () => {
    const [id] = await report('{ "z": 2.50 }');
    const [first, second] = [await add('a'), await add('b')];
    expect(await warnings()).toEqual([]);
    expect((await undo(first)).counts).toMatchObject({ applied: 0, skipped: 1 });
    await undo(second);
    expect(await read(id)).toBe('{ "z": 2.50, "a": 1 }');
    const last = await undo(first);
    expect(await read(id)).toBe('{ "z": 2.50 }');

    const item = await t.driver.item(id);
    expect(item.revisions.map(({ restores }) => restores)).toEqual([null, null, null, 1, 0]);
    expect(item.can.undo.allowed).toBe(false);
    expect(item.timeline.findLast(({ record }) => record).record.details.undoes).toBe(first.id);
    expect(await t.driver.draft('replay')).toMatchObject({
      correctedCount: 0,
      correctedBy: [],
      warnings: [{ kind: 'unchanged_contract_fault', count: 1 }],
    });
    expect((await t.operator.post(`/batches/${last.id}/undo`, REASON)).status).toBe(409);
  });

  test('a correction says what undid it, and on which items it is still in force', async () => {
    const ids = await report('{}', '{}', '{}', '{}');
    const batch = await add('a');
    const path = `/groups/${batch.correction.dryRun.groupId}/correction`;
    bodyOf(await t.operator.put(path, { batchId: batch.id }));
    const undoneBy = async () => (await t.driver.batch(batch.id)).correction.undoneBy;
    const listed = async (q) => (await t.driver.list(q)).map(({ id }) => id).sort((a, b) => a - b);
    await t.driver.command(batch, 'undo', REASON);
    expect(await undoneBy()).toEqual([]);

    bodyOf(await t.operator.post(`/dead-letters/${ids[0]}/undo`, { baseRevision: 1, ...REASON }));
    const patch = [{ op: 'add', path: '/b', value: 1 }];
    const later = await run(await t.driver.draft('correct', { patch, ids: [ids[3]] }));
    const first = await undo(batch);
    expect(await undoneBy()).toEqual([
      { batchId: first.id, count: 2 },
      { batchId: null, count: 1 },
    ]);
    expect(await listed(`correction:${batch.id}`)).toEqual([ids[3]]);
    expect(await listed(`-correction:${batch.id}`)).toEqual(ids.slice(0, 3));
    expect(await listed(`correction:${first.id}`)).toEqual([]);
    expect((await t.driver.batch(batch.id)).undoneCount).toBe(3);
    const corrected = (await t.driver.list()).filter((item) => item.corrected);
    expect(corrected).toMatchObject([{ id: ids[3] }]);
    expect(await t.driver.list('is:corrected')).toEqual(corrected);
    expect(await t.driver.list('-is:corrected')).toHaveLength(ids.length - 1);
    expect(await t.driver.item(ids[0])).toMatchObject({
      corrected: false,
      revisions: [{ undoneBy: null }, { undoneBy: 2 }, { undoneBy: null }],
    });
    expect(formatBatch(await t.driver.batch(batch.id))).toContain(`2 items, by batch ${first.id}`);

    await undo(later);
    const second = await undo(batch);
    expect(await undoneBy()).toContainEqual({ batchId: second.id, count: 1 });
    expect(bodyOf(await t.operator.get(path)).correction.undoneBy).toEqual(await undoneBy());
    expect(await listed(`correction:${batch.id}`)).toEqual([]);
    expect((await t.operator.post(`/batches/${batch.id}/undo`, REASON)).body).toMatchObject({
      status: 409,
      detail: 'This correction has already been undone.',
    });
  });

  test('one item is undone alone, with a record', async () => {
    const ids = await report('{}', '{}');
    await add('a');
    const undoOne = (baseRevision) =>
      t.operator.post(`/dead-letters/${ids[0]}/undo`, { baseRevision, ...REASON });
    expect((await undoOne(0)).body).toMatchObject({ status: 409, currentRevision: 1 });
    expect(bodyOf(await undoOne(1)).timeline.at(-1).record.action).toBe(
      'dead_letter.correction_undone',
    );
    expect([await read(ids[0]), await read(ids[1])]).toEqual(['{}', '{"a":1}']);
    expect((await undoOne(2)).body.detail).toBe('There is no correction to undo.');
  });
});

test('a saved correction reaches stragglers, and never scales an item twice', async () => {
  const [first] = await report({ amount: 5 });
  const batch = await correct([{ op: 'scale', path: '/amount', by: 100 }]);
  const path = `/groups/${batch.correction.dryRun.groupId}/correction`;
  expect(bodyOf(await t.operator.get(path))).toEqual({ correction: null });
  bodyOf(await t.operator.put(path, { batchId: batch.id }));

  const [late] = await t.driver.report(
    t.driver.failure('late', { body: { amount: 7 } }, { status: 422 }),
  );
  const { correction } = bodyOf(await t.owner.get(path));
  expect(correction.stragglers.count).toBe(1);
  const again = await run(
    bodyOf(await tryDraft({ q: correction.stragglers.q, patchFrom: correction.batchId })),
  );
  expect(await detailsOf(again)).toEqual([
    ['skipped', `Batch ${batch.id} has already applied these steps`],
    ['applied', null],
  ]);
  expect([await read(first), await read(late)]).toEqual(['{"amount":500}', '{"amount":700}']);

  const viewer = await t.nixie.person('viewer', 'default');
  expect((await viewer.delete(path)).status).toBe(403);
  const stranger = await t.nixie.person('operator', 'another-team');
  expect(bodyOf(await stranger.get(path))).toEqual({ correction: null });
  expect((await stranger.delete(path)).status).toBe(403);
  bodyOf(await t.operator.delete(path));
  expect(bodyOf(await t.operator.get(path))).toEqual({ correction: null });
});

test('a saved correction is not offered for items that it did not fit, until they change', async () => {
  const [, , unmatched, , busy] = await report(
    ...['5', '6'].map((amount) => ({ amount })),
    { total: 5 },
    { amount: '19,99' },
    { amount: '7' },
  );
  const draft = await t.driver.draft('correct', { patch: TO_MINOR });
  const edit = async (id, amount) =>
    bodyOf(
      await t.operator.post(`/dead-letters/${id}/revisions`, {
        ...REASON,
        baseRevision: 0,
        body: { amount },
      }),
    );
  // The batch skips this one, which the steps do fit.
  await t.nixie.store.advanceClock(1000);
  await t.driver.report(
    t.driver.failure('e4', { body: { amount: '7' } }, { status: 422, attempts: 5 }),
  );
  const batch = await run(draft);
  expect((await t.driver.item(busy)).revision).toBe(0);
  const path = `/groups/${batch.correction.dryRun.groupId}/correction`;
  const { correction } = bodyOf(await t.operator.put(path, { batchId: batch.id }));
  expect(correction).toMatchObject({ stragglers: { count: 1 }, unfit: { count: 2 } });

  await edit(unmatched, '8');
  expect(bodyOf(await t.operator.get(path)).correction).toMatchObject({
    stragglers: { count: 2 },
    unfit: { count: 1 },
  });
});

describe('contracts', () => {
  test('they are changed by type, removed by null, and audited by digest', async () => {
    const stored = async () => bodyOf(await t.operator.get(`/destinations/${t.slug}`));
    await t.configure({
      schema: CONTRACT,
      schemas: { a: true, b: { description: 'x'.repeat(50_000) } },
    });
    await t.configure({ schemas: { b: null, c: false } });
    expect(await stored()).toMatchObject({ schema: CONTRACT });
    expect((await stored()).schemas).toEqual({ a: true, c: false });
    const refused = await t.nixie.admin.patch(`/destinations/${t.slug}`, {
      schemas: { d: { type: 'text' } },
    });
    expect(refused.body).toMatchObject({ status: 422, errors: [{ field: 'schemas.d' }] });
    await t.configure({ schema: null, schemas: null });
    expect(await stored()).toMatchObject({ schema: null });

    const auditor = await t.nixie.person('auditor', 'default');
    const audit = await auditor.get(`/audit?destination=${t.slug}&action=destination.updated`);
    expect(bodyOf(audit).items.map(({ details }) => Object.keys(details.changes).sort())).toEqual([
      ['schema', 'schemas.a', 'schemas.c'],
      ['schemas.b', 'schemas.c'],
      ['schema', 'schemas.a', 'schemas.b'],
    ]);
    expect(audit.bytes.length).toBeLessThan(5000);
  });

  test('the detail and an unsaved edit are checked, and the steps work on one item', async () => {
    await t.configure({ schema: CONTRACT });
    const [id] = await report({ id: 1, amount: '19.99' });
    const check = (edit) =>
      t.operator.post(`/dead-letters/${id}/check`, { baseRevision: 0, ...edit });
    const missing = (path) => ({ applies: true, violations: [{ path, message: 'is required' }] });
    expect((await t.driver.item(id)).contract).toEqual(missing('/amount_minor'));
    expect(bodyOf(await check({ body: { amount_minor: 1 } }))).toEqual(missing('/id'));
    expect(bodyOf(await check({ patch: TO_MINOR })).violations).toEqual([]);

    await t.configure({ maskPaths: ['/id'] });
    expect((await check({ body: {} })).status).toBe(403);
    const saved = await t.operator.post(`/dead-letters/${id}/revisions`, {
      baseRevision: 0,
      ...REASON,
      patch: TO_MINOR,
    });
    expect(bodyOf(saved).contract).toEqual({ applies: true, violations: [], visibleOnly: true });
    const viewer = await t.nixie.person('viewer', 'default');
    expect(bodyOf(await viewer.get(`/dead-letters/${id}`)).contract).toBeNull();
  });
});
