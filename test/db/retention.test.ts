import { createHash } from 'node:crypto';
import { sql } from 'drizzle-orm';
import { describe, expect, test } from 'vitest';
import { refusals } from '@/db/schema';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { TEXT_GONE } from '@/domain/masking/text';
import { DRY_RUN } from '@/server/services/batches/corrections/dry-run';
import { underLock } from '@/server/services/destinations/lock';
import { loadBatch } from '@/server/services/lifecycle/holders/batch-row';
import {
  pruneExpired,
  pruneRefusals,
  ROWS_PER_STEP,
} from '@/server/services/operations/retention/prune';
import { bodyOf, until } from '../support/driver';
import { readWhole } from '../support/files';
import { useIncident } from '../support/incident';
import { endpointFor, sendEvent } from '../support/ledger';

const t = useIncident();
const DAY = 86_400_000;
const WHY = { reason: 'Case 7' };
const GONE = 'Its body was pruned or erased';

const post = (path, body = WHY) => t.nixie.admin.post(path, body);
const statusOf = async (path) => (await t.operator.get(path)).status;
const readBody = (id, query = '') => statusOf(`/dead-letters/${id}/body${query}`);
const close = (ids, action = 'resolve') => t.driver.submit(action, { ids });

async function pruneAfter(days) {
  await t.nixie.store.advanceClock(days * DAY);
  while (await pruneExpired(t.nixie.ctx));
}

/** The tables in which a word is still stored, as text or as bytes. */
async function tablesWith(word) {
  const { db } = t.nixie.ctx;
  const hex = Buffer.from(word).toString('hex');
  const found = [];
  for (const { name } of await db.execute(
    sql`select tablename as name from pg_tables where schemaname = current_schema()`,
  )) {
    const rows = await db.execute(
      sql`select from ${sql.identifier(name)} r where r::text ~* ${`${word}|${hex}`} limit 1`,
    );
    if (rows.length > 0) found.push(name);
  }
  return found.sort();
}

test('only long-closed items lose their body; hash and history stay', async () => {
  const { driver, configure } = t;
  const [open, held, resolved, discarded, restored, recent] = await driver.reportMany(6);
  await close([resolved]);
  await close([discarded, restored], 'discard');
  const before = await driver.item(resolved);
  await pruneAfter(90);
  expect(await readBody(resolved), 'off unless set').toBe(200);

  const preview = await t.nixie.admin.get(`/destinations/${t.slug}/retention-preview?days=30`);
  expect(preview.body).toEqual({ deadLetters: 3, deliveredEvents: 0, capped: false });
  await close([recent]);
  await close([restored], 'restore');
  await post(`/destinations/${t.slug}/pause`);
  await driver.submit('replay', { ids: [held] });
  await configure({ retentionDays: 30 });
  await pruneAfter(0);

  for (const id of [open, held, restored, recent]) expect(await readBody(id)).toBe(200);
  for (const id of [resolved, discarded]) expect(await readBody(id)).toBe(410);
  const after = await driver.item(resolved);
  expect(after).toMatchObject({ state: 'resolved', bodyGone: { cause: 'pruned' }, headers: null });
  expect(after.timeline).toEqual(before.timeline);
  expect(after.revisions).toEqual([{ ...before.revisions[0], headers: null, gone: true }]);
  expect(after.revisions[0].sha256).toBe(createHash('sha256').update('{"id":"e2"}').digest('hex'));
  expect((await driver.list('e2')).map(({ id }) => id)).toEqual([resolved]);
});

test('it goes in small steps', async () => {
  await close(await t.driver.reportMany(ROWS_PER_STEP + 1));
  await t.configure({ retentionDays: 1 });
  await t.nixie.store.advanceClock(2 * DAY);
  const countGone = async () => (await t.driver.list()).filter(({ bodyGone }) => bodyGone).length;
  await pruneExpired(t.nixie.ctx);
  expect(await countGone()).toBe(ROWS_PER_STEP);
  await pruneExpired(t.nixie.ctx);
  expect(await countGone()).toBe(ROWS_PER_STEP + 1);
});

test.each([0, 1.5, '30', 3651])('a retention time of %j is refused', async (retentionDays) => {
  const { status, body } = await t.nixie.admin.patch(`/destinations/${t.slug}`, { retentionDays });
  expect([status, body.errors[0].field]).toEqual([422, 'retentionDays']);
});

test('erasing leaves no value in any table, and every reader and action says so', async () => {
  const { driver, operator } = t;
  const event = { body: { name: 'zebrafish' }, headers: { 'x-name': 'zebrafish' } };
  const [id] = await driver.report(driver.failure('e', event, { message: 'No zebrafish here' }));
  await driver.report(
    driver.failure('e', { body: { other: 'zebrafish' } }, { message: 'No zebrafish here' }),
  );
  const patch = [{ op: 'add', path: '/alias', value: 'zebrafish' }];
  const correction = await driver.reaches(await driver.submit('correct', { patch }), {
    status: 'finished',
  });
  expect((await post(`/dead-letters/${id}/erase`)).body.detail).toContain('resolved or discarded');
  await close([id], 'discard');
  const restore = await driver.draft('restore');
  expect(await tablesWith('zebrafish')).toEqual([
    ...['attempts', 'conflicts', 'corrections', 'events', 'groups', 'revisions', 'search_tokens'],
  ]);

  expect((await operator.post(`/dead-letters/${id}/erase`, WHY)).status).toBe(403);
  expect((await post(`/dead-letters/${id}/erase`, {})).status).toBe(422);
  const item = bodyOf(await post(`/dead-letters/${id}/erase`));
  expect(await tablesWith('zebrafish')).toEqual([]);
  expect(item).toMatchObject({ bodyGone: { cause: 'erased' }, message: TEXT_GONE });
  expect(item.can.restore.reason).toContain('erased on request');
  expect(describeAuditRecord(item.timeline.at(-1).record)).toBe(
    `erased the bodies of event e at ${t.slug}`,
  );
  expect((await post(`/dead-letters/${id}/erase`)).status).toBe(409);

  for (const query of ['', '?revision=0', `?conflict=${item.conflicts[0].id}`]) {
    expect(await readBody(id, query)).toBe(410);
  }
  expect(await driver.command(restore, 'submit')).toMatchObject({
    counts: { skipped: 1, applied: 0 },
  });
  expect(await driver.draft('restore')).toMatchObject({
    total: 0,
    leftOut: [{ reason: GONE, count: 1 }],
  });
  expect((await driver.batch(correction.id)).correction).toMatchObject({ pruned: true, steps: [] });

  const exported = (await operator.get(`/dead-letters/export?q=destination:${t.slug}`)).body;
  expect(JSON.parse(exported).export).toMatchObject({ payload: 'gone', masked: false });
  expect(JSON.parse(exported).event).not.toHaveProperty('body');
  expect(JSON.stringify(await readWhole(exported))).toContain('pruned or erased');
});

test('a legal hold on an item or a destination stops pruning and erasing', async () => {
  const [own, other] = await t.driver.reportMany(2);
  await close([own, other]);
  await t.configure({ retentionDays: 1 });
  const here = `/destinations/${t.slug}/legal-hold`;
  expect((await t.owner.post(here, WHY)).status).toBe(403);
  expect(bodyOf(await post(here)).legalHold).toMatchObject({ ...WHY, by: t.nixie.admin.email });
  expect((await post(here)).status).toBe(409);
  bodyOf(await post(`/dead-letters/${own}/legal-hold`));
  expect((await t.operator.get('/legal-holds')).body.items).toMatchObject([{ id: own }]);
  expect((await (await t.nixie.person('viewer', 'search')).get('/legal-holds')).body.items).toEqual(
    [],
  );

  await pruneAfter(2);
  expect((await post(`/dead-letters/${other}/erase`)).body.detail).toContain('legal hold');
  expect([await readBody(own), await readBody(other)]).toEqual([200, 200]);
  bodyOf(await post(`${here}/release`));
  await pruneAfter(0);
  expect((await post(`/dead-letters/${own}/erase`)).status).toBe(409);
  expect([await readBody(own), await readBody(other)]).toEqual([200, 410]);
  bodyOf(await post(`/dead-letters/${own}/legal-hold/release`));
  await pruneAfter(0);
  expect(await readBody(own)).toBe(410);
});

test('a report that joined a received event during a hold leaves no copy once erased', async () => {
  const { driver, nixie, slug, receiver } = t;
  const event = { source: `to-${slug}`, id: 'e', body: '{"word":"pangolin"}' };
  const headers = { 'x-word': 'pangolin' };
  const [id] = await driver.report({ destination: slug, event: { ...event, headers } });
  bodyOf(await post(`/dead-letters/${id}/legal-hold`));
  bodyOf(await post('/endpoints', endpointFor(slug)));
  receiver.respond(() => ({ status: 422 }));
  await sendEvent(nixie.url, slug, 'e', { word: 'pangolin' });
  await until(async () => expect((await driver.item(id)).status).toBe(422));
  expect((await t.operator.get(`/dead-letters/${id}/body`)).body).toBe(event.body);

  bodyOf(await post(`/dead-letters/${id}/legal-hold/release`));
  await close([id]);
  bodyOf(await post(`/dead-letters/${id}/erase`));
  expect(await tablesWith('pangolin')).toEqual([]);
});

test('pruning takes the title of every group that items were in, and erasing then takes their sums', async () => {
  const { driver, nixie } = t;
  await t.configure({ retentionDays: 1, amount: { path: '/sum', unit: 'minor', currency: 'EUR' } });
  const failing = (id, message) => driver.failure(id, { body: { sum: 4938271 } }, { message });
  await driver.report(failing('a', 'Earlier capybara'));
  const [first, second] = await driver.report(failing('a', 'Bad gecko'), failing('b', 'Bad gecko'));
  await close([first, second]);
  await pruneAfter(2);
  const left = async () => Promise.all(['capybara', 'gecko', '98765.42'].map(tablesWith));
  expect(await left()).toEqual([[], [], ['impacts']]);

  expect(bodyOf(await nixie.admin.get(`/dead-letters/${first}`)).can.erase.allowed).toBe(true);
  expect(bodyOf(await post(`/dead-letters/${first}/erase`)).bodyGone.cause).toBe('erased');
  expect(await left()).toEqual([[], [], []]);
});

test('an item that shares its cause shows none of its error text once it is erased or pruned', async () => {
  const { driver, operator } = t;
  await t.configure({ retentionDays: 1 });
  const failing = (id) => driver.failure(id, {}, { message: 'No account for Bilby' });
  const [erased, pruned, open] = await driver.report(...['a', 'b', 'c'].map(failing));
  const batch = await close([erased, pruned]);
  bodyOf(await post(`/dead-letters/${erased}/erase`));
  await pruneAfter(2);

  for (const id of [erased, pruned]) {
    const item = await driver.item(id);
    expect(item.cause).toBe(`503 ${TEXT_GONE}`);
    const group = bodyOf(await operator.get(`/groups/${item.groupId}`));
    expect(JSON.stringify([item, group])).not.toContain('Bilby');
  }
  const q = `destination:${t.slug}+state:resolved`;
  for (const path of [
    `/batches/${batch.id}/items`,
    `/dead-letters?q=${q}`,
    `/groups?q=${q}`,
    `/dead-letters/export?q=${q}`,
  ]) {
    const { status, bytes } = await operator.get(path);
    expect([status, String(bytes)], path).toEqual([200, expect.not.stringContaining('Bilby')]);
  }
  expect(await driver.list('bilby')).toMatchObject([
    { id: open, cause: '503 No account for Bilby' },
  ]);
});

test('a group that lives on loses a title that only an erased item gave it', async () => {
  const { driver } = t;
  const failing = (name) => driver.failure(name[0], {}, { message: `KeyError: ${name}` });
  const [erased, kept] = await driver.report(failing('Axolotl'), failing('Numbat'));
  const [into, merged] = [await driver.item(erased), await driver.item(kept)];
  bodyOf(await t.operator.post(`/groups/${into.groupId}/merges`, { groupId: merged.groupId }));
  expect((await driver.item(kept)).cause).toContain('Axolotl');
  await close([erased]);
  bodyOf(await post(`/dead-letters/${erased}/erase`));
  expect(await tablesWith('axolotl')).toEqual([]);
  expect((await driver.item(kept)).cause).toContain('Numbat');
});

test('erasing removes the replies kept about an item, and no others', async () => {
  const [id, other] = await t.driver.reportMany(2);
  const patch = [{ op: 'add', path: '/name', value: 'sample' }];
  const writes = [id, other].flatMap((one) => [
    [`/dead-letters/${one}/revisions`, { baseRevision: 0, patch, ...WHY }],
    ['/batches', { action: 'discard', ids: [one], ...WHY }],
  ]);
  async function statuses() {
    const replies = [];
    for (const [index, [path, body]] of writes.entries())
      replies.push(await t.operator.post(path, body, { 'idempotency-key': `kept-${index}` }));
    return replies.map(({ status, body }) => (status < 300 ? 'done' : body.detail));
  }
  expect(await statuses()).toEqual(['done', 'done', 'done', 'done']);
  await close([id, other]);
  bodyOf(await post(`/dead-letters/${id}/erase`));
  const gone = expect.stringContaining('no longer kept');
  expect(await statuses()).toEqual([gone, gone, 'done', 'done']);
});

test('erasing removes the kept preview of a draft that was cancelled', async () => {
  const [id] = await t.driver.reportMany(1);
  const patch = [{ op: 'add', path: '/name', value: 'pangolin' }];
  const request = { action: 'correct', ids: [id], patch, ...WHY };
  const draft = () => t.operator.post('/batches', request, { 'idempotency-key': 'cancelled' });
  await t.driver.command(bodyOf(await draft()), 'cancel');
  await close([id]);
  bodyOf(await draft());
  expect(await tablesWith('pangolin')).toEqual(['corrections']);
  bodyOf(await post(`/dead-letters/${id}/erase`));
  expect((await draft()).body.detail).toContain('no longer kept');
  expect(await tablesWith('pangolin')).toEqual([]);
});

describe('erasing an item that a batch has previewed', () => {
  const rename = (name) => [
    { op: 'test', path: '/name', value: name },
    { op: 'add', path: '/alias', value: name },
  ];
  const report = (...bodies) =>
    t.driver.report(...bodies.map((body, n) => t.driver.failure(`e${n}`, { body })));
  async function erase(id) {
    await close([id]);
    bodyOf(await post(`/dead-letters/${id}/erase`));
  }
  const correct = async (patch) =>
    t.driver.reaches(await t.driver.submit('correct', { patch }), { status: 'finished' });

  test('voids a correction draft that was for it alone, and removes the steps', async () => {
    const [id] = await report({ name: 'ocelot' }, { name: 'another' });
    const draft = await t.driver.draft('correct', { patch: rename('ocelot') });
    await erase(id);
    expect(await tablesWith('ocelot')).toEqual([]);
    expect(await t.driver.batch(draft.id)).toMatchObject({
      status: 'voided',
      statusReason: expect.stringContaining('erased'),
    });
  });

  test('leaves a draft its other items, but no sample of this one or key of its body', async () => {
    await t.configure({ schema: { properties: { name: {} }, additionalProperties: false } });
    const [id, other] = await t.driver.report(
      t.driver.failure('a', { type: 'first', body: { lemur: 1 } }),
      t.driver.failure('b', { type: 'second', body: {} }),
    );
    const patch = [{ op: 'add', path: '/name', value: 'sample' }];
    const draft = await t.driver.draft('correct', { patch });
    expect(await tablesWith('lemur')).toContain('corrections');
    await erase(id);
    expect(await tablesWith('lemur')).toEqual([]);

    // Were its body reported again, a sample that was kept would show it.
    await t.driver.report(t.driver.failure('a', { type: 'first', body: { lemur: 1 } }));
    const samples = bodyOf(await t.operator.get(`/batches/${draft.id}/samples`));
    expect(samples.items.map(({ deadLetterId }) => deadLetterId)).toEqual([other]);
    await t.driver.command(draft, 'submit');
    await t.driver.reaches(draft, { status: 'finished', counts: { applied: 1, skipped: 1 } });
  });

  test('during a dry run that has read it leaves no key of its body', async () => {
    const { ctx } = t.nixie;
    await t.configure({ schema: { additionalProperties: false } });
    const [id] = await report({ dugong: 1 }, {});
    const patch = [{ op: 'add', path: '/name', value: 'sample' }];
    const batch = await loadBatch(ctx.db, Number((await t.driver.draft('correct', { patch })).id));
    const destination = await underLock(ctx, t.slug, async (locked) => locked.destination);
    const run = { batch, destination, input: null, state: {}, cursor: null, seen: 0 };
    const store = await DRY_RUN.prepare(ctx, run);
    expect(JSON.stringify(run.state)).toContain('dugong');
    await erase(id);
    await underLock(ctx, t.slug, (locked) => store(locked, run));
    expect(await tablesWith('dugong')).toEqual([]);
  });

  test('removes steps that changed no other item, or does so once they are no longer saved', async () => {
    const [id] = await report({ name: 'marmot' }, { name: 'another' });
    await correct(rename('marmot'));
    const saved = await correct([rename('marmot')[0], { op: 'add', path: '/seen', value: true }]);
    const path = `/groups/${(await t.driver.groups())[0].id}/correction`;
    bodyOf(await t.operator.put(path, { batchId: saved.id }));
    await erase(id);
    expect((await t.driver.batch(saved.id)).correction.pruned).toBe(false);
    bodyOf(await t.operator.delete(path));
    expect(await tablesWith('marmot')).toEqual([]);
  });

  test('takes its header names out of each preview', async () => {
    const [id] = await t.driver.report(
      t.driver.failure('a', { headers: { 'x-ibex': '1' } }),
      t.driver.failure('b', { headers: { 'x-other': '1' } }),
    );
    const draft = await t.driver.draft('replay');
    await t.driver.replay({ ids: [id] });
    bodyOf(await post(`/dead-letters/${id}/erase`));
    expect(await tablesWith('ibex')).toEqual([]);
    expect((await t.driver.batch(draft.id)).headers.kept).toEqual(['x-other']);
  });
});

describe('a failure reported after pruning', () => {
  async function pruned(report) {
    const [id] = await t.driver.report(report);
    await close([id]);
    await t.configure({ retentionDays: 1 });
    await pruneAfter(2);
    return id;
  }

  test('is never sent empty, and can be replayed once its body comes again', async () => {
    const { driver, receiver, operator } = t;
    const report = driver.failure('e', {
      body: '{"fee":2.50,"tag":"okapi"}',
      headers: { 'x-hop': 'a' },
    });
    const id = await pruned(report);
    await driver.report(driver.failure('e', { body: undefined }));
    expect(await driver.item(id)).toMatchObject({
      state: 'open',
      can: { replay: { allowed: false } },
    });
    expect(await driver.draft('replay')).toMatchObject({ total: 0, leftOut: [{ reason: GONE }] });
    const edit = { baseRevision: 0, ...WHY, body: '{}' };
    expect((await operator.post(`/dead-letters/${id}/revisions`, edit)).status).toBe(410);

    await driver.report(report);
    await pruneAfter(2);
    expect(await driver.list('okapi')).toMatchObject([{ id, bodyGone: null, conflict: false }]);
    await driver.replay();
    expect(receiver.requests.map(({ body, headers }) => [String(body), headers['x-hop']])).toEqual([
      [report.event.body, 'a'],
    ]);
    await pruneAfter(2);
    expect(await tablesWith('okapi')).toEqual([]);
  });

  test('brings nothing back if it is only a repeat', async () => {
    const failure = { message: 'Bad tapir', lastAttemptAt: '2026-03-01T10:00:00Z' };
    const report = t.driver.failure('e', { body: { name: 'tapir' } }, failure);
    const id = await pruned(report);
    await t.driver.report(report);
    expect(await t.driver.item(id)).toMatchObject({ state: 'resolved', attemptCount: 1 });
    expect(await tablesWith('tapir')).toEqual([]);
  });

  test('brings no error text back to an item that was discarded and erased', async () => {
    const { driver, nixie } = t;
    const report = driver.failure('e', { body: { name: 'ocelot' } }, { message: 'Bad ocelot' });
    const [id] = await driver.report(report);
    await driver.submit('discard', { ids: [id] });
    bodyOf(await nixie.admin.post(`/dead-letters/${id}/erase`, WHY));
    await driver.report(report);
    expect((await driver.item(id)).attemptCount).toBe(1);
    await driver.report({ ...report, failure: { status: 500, message: 'Worse ocelot' } });
    expect(await driver.item(id)).toMatchObject({ state: 'discarded', attemptCount: 2 });
    expect(await tablesWith('ocelot')).toEqual([]);
  });

  test('keeps another body as a conflict, and shows no hidden value in its error', async () => {
    await t.configure({ maskPaths: ['/card'] });
    const id = await pruned(t.driver.failure('e', { body: { card: 'wombat-card' } }));
    await t.driver.report(
      t.driver.failure('e', { body: { other: 1 } }, { message: 'Bad wombat-card' }),
    );
    const item = await t.driver.item(id);
    expect(item).toMatchObject({
      state: 'open',
      bodyGone: { cause: 'pruned' },
      message: '[hidden]',
    });
    expect(JSON.stringify([item, await t.driver.groups()])).not.toContain('wombat');
    expect(await readBody(id, `?conflict=${item.conflicts[0].id}`)).toBe(200);
  });

  test('with a corrected body is replayed, and cannot be undone to the original that is gone', async () => {
    const { driver, operator, receiver } = t;
    const [id] = await driver.report(driver.failure('e', { body: '{"a":1}' }));
    const patch = [{ op: 'replace', path: '/a', value: 2 }];
    const correction = await driver.reaches(await driver.submit('correct', { patch }), {
      status: 'finished',
    });
    await close([id]);
    bodyOf(await post(`/dead-letters/${id}/erase`));
    await driver.report(driver.failure('e', { body: '{"a":2}' }));
    expect([await readBody(id), await readBody(id, '?revision=0')]).toEqual([200, 410]);

    const undo = bodyOf(await operator.post(`/batches/${correction.id}/undo`, WHY));
    expect(undo.correction.dryRun).toMatchObject({ changed: 0, reasons: [{ detail: GONE }] });
    await driver.replay();
    expect(receiver.requests.map(({ body }) => String(body))).toEqual(['{"a":2}']);
  });
});

describe('an event for two destinations', () => {
  /** The second destination answers with `status`. */
  async function receive(word, status) {
    const { nixie, slug, receiver } = t;
    const second = `${slug}-b`;
    bodyOf(
      await post('/destinations', { slug: second, url: `${receiver.url}/b`, retentionDays: 1 }),
    );
    await t.configure({ retentionDays: 1 });
    bodyOf(await post('/endpoints', endpointFor(slug, second)));
    receiver.respond(({ path }) => ({ status: path.endsWith('/b') ? status : 200 }));
    for (let sent = 0; sent < 2; sent += 1) await sendEvent(nixie.url, slug, 'e', { word });
    const event = await until(async () => {
      const [found] = bodyOf(await nixie.admin.get(`/events?endpoint=to-${slug}`)).items;
      expect(found.deliveries.filter(({ endedAt }) => endedAt)).toHaveLength(2);
      return found;
    });
    receiver.respond(() => ({ status: 200 }));
    return { path: `/events/${event.key}`, second, item: event.deliveries[1].deadLetter?.id };
  }
  const lastSent = () => JSON.parse(t.receiver.requests.at(-1).body);

  test('keeps its body while one of them has open work', async () => {
    const { path, item } = await receive('narwhal', 422);
    await pruneAfter(2);
    expect((await post(`${path}/destinations/${t.slug}/redeliver`)).status).toBe(410);
    expect((await post(`${path}/erase`)).status).toBe(409);
    await t.driver.replay({ ids: [item] });
    expect(lastSent()).toEqual({ word: 'narwhal' });

    await pruneAfter(2);
    expect(await tablesWith('narwhal')).toEqual([]);
    expect(await statusOf(`${path}/body`)).toBe(410);
    const gone = { bodyGone: { cause: 'pruned' }, sizeBytes: 18, duplicateCount: 1, requests: [] };
    expect((await t.operator.get(path)).body).toMatchObject(gone);
    await sendEvent(t.nixie.url, t.slug, 'e', { word: 'narwhal' });
    expect((await t.operator.get(path)).body).toMatchObject({ bodyGone: {}, duplicateCount: 2 });
    const erased = {
      bodyGone: { cause: 'erased' },
      sizeBytes: 18,
      duplicateCount: 2,
      requests: [],
    };
    expect(bodyOf(await post(`${path}/erase`))).toMatchObject(erased);
    expect((await post(`${path}/erase`)).status).toBe(409);
  });

  test('is erased at one of them, or at both', async () => {
    const { path, item } = await receive('quokka', 422);
    await close([item]);
    expect(`/events/${bodyOf(await post(`/dead-letters/${item}/erase`)).sharedEventKey}`).toBe(
      path,
    );
    expect([await readBody(item), await statusOf(`${path}/body`)]).toEqual([410, 200]);
    expect((await t.operator.post(`${path}/erase`, WHY)).status).toBe(403);
    expect(bodyOf(await post(`${path}/erase`)).bodyGone.cause).toBe('erased');
    expect(await tablesWith('quokka')).toEqual([]);
  });

  test('is left out of a draft’s sums where it was erased', async () => {
    const { item, second } = await receive('7391', 422);
    const amount = { path: '/word', unit: 'minor', currency: 'EUR' };
    bodyOf(await t.nixie.admin.patch(`/destinations/${second}`, { amount }));
    const draft = await t.driver.draft('replay', { ids: [item] });
    expect(draft.impact.sums).toHaveLength(1);
    await close([item]);
    bodyOf(await post(`/dead-letters/${item}/erase`));
    expect((await t.driver.batch(draft.id)).impact.sums).toEqual([]);
  });

  test('becomes a dead letter with no body on a late failure, until that is reported', async () => {
    const { path } = await receive('axolotl', 200);
    await pruneAfter(2);
    const event = { source: `to-${t.slug}`, id: 'e' };
    bodyOf(await post('/confirmations', { destination: t.slug, event, outcome: 'failed' }));
    expect(await t.driver.list()).toMatchObject([{ state: 'open', bodyGone: { cause: 'pruned' } }]);
    expect((await t.driver.draft('replay')).total).toBe(0);

    await t.driver.report({ destination: t.slug, event: { ...event, body: '{"word":"axolotl"}' } });
    await pruneAfter(2);
    expect(await statusOf(`${path}/body`)).toBe(200);
    await t.driver.replay();
    expect(lastSent()).toEqual({ word: 'axolotl' });
  });
});

test('old counts of refused webhooks are deleted', async () => {
  const { db } = t.nixie.ctx;
  const row = (days) => {
    const hour = sql`nixie_now() - ${days}::int * interval '1 day'`;
    return { endpoint: 'sample', hour, lastAt: hour, cause: 'too_large' as const, count: days };
  };
  await db.insert(refusals).values([row(29), row(31)]);
  await pruneRefusals(t.nixie.ctx);
  expect(await db.select().from(refusals)).toMatchObject([{ count: 29 }]);
});
