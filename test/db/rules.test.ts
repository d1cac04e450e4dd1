import { eq } from 'drizzle-orm';
import { afterEach, describe, expect, test } from 'vitest';
import { batches, rules } from '@/db/schema';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { listLookBackWarnings } from '@/domain/rules/words';
import { performTask } from '@/server/services/batches/rules/act';
import { reviewRules } from '@/server/services/batches/rules/review';
import { underLock } from '@/server/services/destinations/lock';
import { HOUR, MINUTE, SECOND, useAlerts } from '../support/alerts';
import { dead, openSession } from '../support/collecting';
import { bodyOf } from '../support/driver';
import { idsSent } from '../support/incident';
import { createRuleDriver } from '../support/rules';

const alerts = useAlerts();
const t = alerts.incident;
const r = createRuleDriver(t);
const reason = 'A sample reason';
const sent = () => idsSent(t.receiver).sort();
const refuse = () => t.receiver.respond(() => ({ status: 422 }));
const promise = async () => (await t.driver.groups())[0].rule;
const overview = async () =>
  bodyOf(await t.operator.get(`/overview?destination=${t.slug}`)).resolution;
const records = async (query: string) =>
  bodyOf(await t.nixie.admin.get(`/audit?destination=${t.slug}&${query}`)).items;
const choose = async () => (await underLock(t.nixie.ctx, t.slug, reviewRules)).tasks;

afterEach(async () => {
  await t.nixie.ctx.db.delete(rules);
  await t.nixie.admin.post('/rules/start');
});

test('a rule heals what matches after its delay, says so first, and wakes nobody', async () => {
  await alerts.addChannel();
  expect(await r.add({ q: 'status:503', pace: undefined })).toMatchObject({
    status: 'active',
    afterMs: 300_000,
    maxPerItem: 3,
    maxPerDay: 1000,
    pace: { ratePerSecond: 25, canary: 20 },
  });
  await r.change({ pace: r.terms().pace });
  await t.driver.reportMany(3);
  await r.after(MINUTE);
  const { at, ...promised } = await promise();
  expect(promised).toEqual({ slug: t.slug, action: 'replay', asks: false, count: 3 });
  const { to } = bodyOf(await t.operator.get('/overview'));
  expect(Math.round((Date.parse(at) - Date.parse(to)) / MINUTE)).toBe(4);
  expect(await alerts.after(3 * MINUTE)).toEqual([]);
  await r.after(0);
  expect(sent()).toEqual([]);

  await r.after(MINUTE);
  expect(sent()).toEqual(['e0', 'e1', 'e2']);
  expect(await r.batches()).toMatchObject([
    {
      status: 'finished',
      reason: 'A sample routine',
      rule: { slug: t.slug, author: { id: t.operator.id }, approver: null },
    },
  ]);
  const [submitted] = await records('action=batch.submitted');
  expect(submitted.actor.kind).toBe('system');
  expect(describeAuditRecord(submitted)).toBe(
    `started the replay of 3 dead letters at ${t.slug} for the rule ${t.slug} (written by ${t.operator.email})`,
  );
  await r.after(MINUTE);
  expect(await alerts.after(HOUR)).toEqual([]);
  const { count, meanMs, byRules } = await overview();
  expect([count, byRules.resolved]).toEqual([3, 3]);
  expect([meanMs, byRules.meanMs].map((ms) => Math.round(ms / MINUTE))).toEqual([5, 5]);
  expect(bodyOf(await t.nixie.admin.get('/audit/verify')).ok).toBe(true);
});

test('what a rule does not match is left, and alerts at once', async () => {
  await alerts.addChannel();
  await r.add({ q: 'status:429' });
  await t.driver.reportMany(1);
  await r.after(0);
  expect(await promise()).toBeNull();
  expect(await alerts.titlesAfter(10 * SECOND)).toEqual([
    `New failures at ${t.slug}: 1 dead letter`,
  ]);
  await r.after(HOUR);
  expect(sent()).toEqual([]);

  await t.driver.report(t.driver.failure('e0', {}, { status: 429 }));
  await r.after(5 * MINUTE);
  expect(sent()).toEqual(['e0']);
});

test('an item has three tries with growing waits, whatever the rules and edits, and then alerts', async () => {
  await alerts.addChannel();
  refuse();
  await r.add();
  await t.driver.reportMany(1);
  const tries = [];
  for (const minutes of [5, 9, 1, 19]) {
    await r.after(minutes * MINUTE);
    tries.push(sent().length);
    if (minutes === 9) await r.add({ slug: 'twin' });
  }
  expect(tries).toEqual([1, 1, 2, 2]);
  expect(await alerts.after(20 * SECOND)).toEqual([]);
  await r.change({ reason });
  await r.after(MINUTE);
  await r.after(10 * SECOND);
  expect(await alerts.titlesAfter(10 * SECOND)).toEqual([expect.stringContaining('1 dead letter')]);

  await t.operator.delete(`/rules/${t.slug}`);
  await r.add();
  await r.after(24 * HOUR);
  expect(sent()).toHaveLength(3);
  expect(await r.read()).toMatchObject({ status: 'active', next: null });
});

test('what was given up last night does not make tonight’s failures alarm', async () => {
  await r.add({ maxPerItem: 1 });
  await t.configure({ retry: { maxAttempts: 1 } });
  t.receiver.respond(({ body }) => ({ status: body.includes('old') ? 503 : 200 }));
  await t.driver.reportMany(1, 'old');
  await r.after(5 * MINUTE);
  await r.after(24 * HOUR);
  await alerts.addChannel();
  await t.driver.reportMany(2);
  await r.after(0);
  expect((await t.driver.groups()).map(({ openCount, rule }) => [openCount, rule.count])).toEqual([
    [3, 2],
  ]);
  for (const ms of [5 * MINUTE, MINUTE, HOUR]) await r.after(ms);
  expect([sent().length, await alerts.after(MINUTE)]).toEqual([3, []]);
});

test('at its day’s bound it turns itself off and alerts, and removing it buys nothing', async () => {
  await alerts.addChannel({ alerts: ['rule.stopped', 'incident.closed'] });
  await r.add({ maxPerDay: 4 });
  await t.driver.reportMany(6);
  await r.after(0);
  expect(await promise()).toMatchObject({ count: 4 });
  await r.after(5 * MINUTE);
  expect(sent()).toEqual(['e0', 'e1', 'e2', 'e3']);
  expect(await r.read()).toMatchObject({
    status: 'off',
    takenToday: 4,
    statusReason: expect.stringContaining('bound of 4'),
  });
  expect(await alerts.titlesAfter(0)).toEqual([`Rule ${t.slug} at ${t.slug} turned itself off`]);
  expect((await t.operator.post(`/rules/${t.slug}/enable`)).status).toBe(409);
  await t.operator.delete(`/rules/${t.slug}`);
  await r.add({ maxPerDay: 4 });
  await r.after(HOUR);
  expect(sent()).toHaveLength(4);

  await r.after(24 * HOUR);
  bodyOf(await t.operator.post(`/rules/${t.slug}/enable`));
  await r.after(0);
  expect(sent()).toHaveLength(6);
  expect((await alerts.after(0)).at(-1).data.lines).toEqual([`Rule ${t.slug} is on again.`]);
});

test('a braked batch is given up, unsent items keep their tries, and three in a row turn it off', async () => {
  refuse();
  await r.add({ pace: { ...r.terms().pace, canary: 2, pauseAboveFailureRate: 0.5 } });
  await t.driver.reportMany(10);
  for (const minutes of [5, 10, 10]) await r.after(minutes * MINUTE);
  expect((await r.batches()).map(({ status }) => status)).toEqual(['voided', 'voided', 'voided']);
  expect(await r.read()).toMatchObject({
    status: 'off',
    takenToday: 6,
    statusReason: expect.stringContaining('keep failing'),
  });
  expect([sent().length, (await t.driver.list('state:open')).length]).toEqual([6, 10]);
});

test('several workers that chose the same items make one batch', async () => {
  await r.add({ afterMs: 0 });
  await r.add({ slug: 'twin', afterMs: 0 });
  await t.driver.reportMany(5);
  const tasks = [...(await choose()), ...(await choose())];
  expect(tasks).toHaveLength(4);
  await Promise.all(tasks.map((task) => performTask(t.nixie.ctx, task)));
  await r.after(0);
  expect([sent().length, (await r.batches()).length]).toEqual([5, 1]);
  expect([(await r.read()).status, (await r.read('twin')).status]).toEqual(['active', 'active']);
});

describe('approval', () => {
  test('binds the terms, names its owner on each batch, and expires', async () => {
    await alerts.addChannel({ alerts: ['rule.requested', 'approval.requested'] });
    await t.configure({ sensitivity: 'customer_facing' });
    const first = await r.add({}, t.owner);
    expect(await alerts.titlesAfter(0)).toEqual([`Rule ${t.slug} at ${t.slug} waits for approval`]);
    await t.driver.reportMany(2);
    await r.after(HOUR);
    expect([first.status, sent(), await promise()]).toEqual(['awaiting_approval', [], null]);
    const approve = (termsHash) => t.owner.post(`/rules/${t.slug}/approve`, { termsHash });
    expect((await approve(first.termsHash)).status).toBe(403);
    await r.change({ maxPerItem: 2 });
    expect((await approve(first.termsHash)).status).toBe(409);

    await r.approve(t.owner, { days: 1 });
    await r.after(0);
    const approver = { id: t.owner.id };
    expect(await r.batches()).toMatchObject([
      { status: 'finished', rule: { approver }, approval: { given: [{ by: approver }] } },
    ]);
    for (const { details } of await records('action=batch.submitted,batch.finished'))
      expect(details.rule).toEqual({
        slug: t.slug,
        author: t.operator.email,
        approver: t.owner.email,
      });
    expect(await alerts.after(2 * MINUTE)).toEqual([]);

    await t.driver.reportMany(1, 'late');
    await r.after(24 * HOUR);
    expect(await r.read()).toMatchObject({
      status: 'awaiting_approval',
      statusReason: 'Its approval expired.',
    });
    expect([sent().length, (await alerts.after(0)).length]).toEqual([2, 1]);
  });

  test.each([
    ['address', () => [{ url: `${t.receiver.url}/other` }, { url: t.receiver.url }]],
    ['level', () => [{ sensitivity: 'financial' }, { sensitivity: 'standard' }]],
    ['threshold', () => [{ approvalThreshold: 2 }, { approvalThreshold: 1 }]],
    ['idempotency', () => [{ idempotent: false }, { idempotent: true }]],
    ['cap', () => [{ maxRatePerSecond: 500 }, { maxRatePerSecond: 100 }]],
  ])('and the batch end with a change of %s, even if that is undone', async (_, changes) => {
    await t.configure({ approvalThreshold: 1, maxRatePerSecond: 100 });
    await r.add();
    await r.approve();
    await t.driver.reportMany(1);
    await r.after(5 * MINUTE, { sends: false });
    for (const change of changes()) await t.configure(change);
    await r.after(HOUR);
    expect([(await r.read()).status, sent()]).toEqual(['awaiting_approval', []]);
    expect(await records('action=rule.approval_ended')).toHaveLength(1);
  });

  test('ends with any change of the rule or with its owner’s role, and not with a save that changes nothing', async () => {
    await t.configure({ sensitivity: 'customer_facing' });
    await r.add();
    for (const change of [
      { q: 'status:503' },
      { reason },
      { afterMs: 1 },
      { maxPerDay: 9 },
      { pace: { canary: 1 } },
      { patch: [{ op: 'add', path: '/a', value: 1 }] },
    ]) {
      await r.approve();
      expect((await r.change(change)).status).toBe('awaiting_approval');
    }
    const owner = await t.nixie.person('owner', 'default');
    await r.approve(owner);
    expect((await r.change({ reason, maxPerDay: 9 })).status).toBe('active');
    await t.nixie.admin.patch(`/users/${owner.id}`, { disabled: true });
    await r.after(0);
    await t.nixie.admin.patch(`/users/${owner.id}`, { disabled: false });
    expect((await r.read()).status).toBe('awaiting_approval');
    expect(bodyOf(await t.owner.post(`/rules/${t.slug}/reject`, { reason })).status).toBe('off');
  });

  test('is not dodged by small batches, or by several small rules', async () => {
    await t.configure({ approvalThreshold: 4 });
    expect((await r.add({ slug: 'large', maxPerDay: 5 })).status).toBe('awaiting_approval');
    for (const slug of ['a', 'b', 'c']) await r.add({ slug, maxPerDay: 3, afterMs: 0 });
    for (let n = 0; n < 7; n += 1) {
      await t.driver.reportMany(1, `wave${n}-`);
      await r.after(MINUTE);
    }
    expect(sent()).toHaveLength(4);
    expect((await r.read('c')).statusReason).toContain('approval threshold');
  });

  test('at a financial destination covers no batch: it asks once, and not again after a rejection', async () => {
    await t.configure({ sensitivity: 'financial' });
    await r.add();
    await r.approve();
    await t.driver.reportMany(2, 'first');
    await r.after(5 * MINUTE);
    await t.driver.reportMany(1, 'second');
    await r.after(HOUR);
    const [request, ...others] = await r.batches();
    expect([request.status, request.total, others, sent()]).toEqual([
      'awaiting_approval',
      2,
      [],
      [],
    ]);

    bodyOf(await t.owner.post(`/batches/${request.id}/reject`, { reason }));
    await r.after(0);
    await r.after(59 * MINUTE);
    expect(await r.batches()).toHaveLength(1);
    await r.after(MINUTE);
    const [, { id, planHash }] = await r.batches();
    bodyOf(await t.owner.post(`/batches/${id}/approve`, { planHash }));
    await r.after(0);
    await r.after(2 * HOUR);
    expect([sent(), (await r.batches()).length]).toEqual([['second0'], 2]);
    expect((await overview()).byRules.resolved).toBe(0);
  });
});

test('it leaves to people what is sensitive, unknown, held, restored, corrected or out of order', async () => {
  const { driver, operator, nixie } = t;
  await t.configure({
    idempotent: false,
    sensitivityRules: [{ type: 'refund', sensitivity: 'customer_facing' }],
  });
  const [, , onHold, restored, corrected, drafted] = await driver.report(
    driver.failure('sensitive', { type: 'refund' }),
    driver.failure('unknown', { orderingKey: 'k' }, { category: 'outcome_unknown' }),
    ...['held', 'restored', 'corrected', 'drafted', 'plain'].map((id) => driver.failure(id)),
    driver.failure('later', { orderingKey: 'k' }),
    ...['one', 'two'].map((id) => driver.failure(id, { orderingKey: 'whole' })),
  );
  bodyOf(await nixie.admin.post(`/dead-letters/${onHold}/legal-hold`, { reason }));
  for (const action of ['discard', 'restore']) await driver.submit(action, { ids: [restored] });
  bodyOf(
    await operator.post(`/dead-letters/${corrected}/revisions`, {
      baseRevision: 0,
      reason,
      body: { id: 'corrected', a: 1 },
    }),
  );
  const draft = await driver.draft('discard', { ids: [drafted] });
  await r.add();
  await r.after(0);
  expect((await r.read()).next.count).toBe(3);
  await r.after(5 * MINUTE);
  expect(sent()).toEqual(['one', 'plain', 'two']);
  await driver.command(draft, 'cancel');
  await r.after(HOUR);
  expect(sent()).toEqual(['drafted', 'one', 'plain', 'two']);
});

test.each(['replay', 'discard'])(
  'it takes the events of a key together, once a person’s %s has closed the one before them',
  async (action) => {
    const { driver } = t;
    const [first] = await driver.report(
      driver.failure('a', { orderingKey: 'k' }, { status: 500 }),
      ...['b', 'c', 'd'].map((id) => driver.failure(id, { orderingKey: 'k' })),
    );
    await r.add({ q: 'status:503' });
    await r.after(HOUR);
    expect(sent()).toEqual([]);
    await driver.submit(action, { ids: [first] });
    await r.after(MINUTE);
    expect(idsSent(t.receiver).slice(-3)).toEqual(['b', 'c', 'd']);
    expect((await r.batches()).filter(({ rule }) => rule)).toMatchObject([{ total: 3 }]);
  },
);

test('it spends no try while a later event of the key is in a person’s replay', async () => {
  const { driver } = t;
  const [, later] = await driver.report(
    ...['create', 'update'].map((id) => driver.failure(id, { orderingKey: 'k' })),
  );
  const startAt = new Date(Date.parse((await t.operator.get('/overview')).body.to) + HOUR);
  const theirs = await driver.submit('replay', { ids: [later], pace: { startAt } });
  await r.add({ q: 'id:create' });
  await r.after(5 * MINUTE);
  expect([sent(), (await r.read()).takenToday]).toEqual([[], 0]);
  await driver.command(theirs, 'cancel');
  await r.after(MINUTE);
  expect(sent()).toEqual(['create']);
});

test('its own unknown outcome is not repeated where the destination is not idempotent', async () => {
  await t.configure({ idempotent: false });
  t.receiver.respond(() => 'drop');
  await r.add();
  await t.driver.reportMany(1);
  for (const ms of [5 * MINUTE, HOUR, HOUR]) await r.after(ms);
  expect(sent()).toEqual(['e0']);
});

test('a paused destination, and the one switch, stop it and let the alarm through', async () => {
  await alerts.addChannel({ alerts: ['group.opened'] });
  await r.add();
  await t.driver.reportMany(2);
  await r.after(0);
  await t.nixie.admin.post(`/destinations/${t.slug}/pause`);
  await r.after(HOUR);
  expect([await r.batches(), await promise(), (await r.read()).waitsBecause]).toEqual([
    [],
    null,
    'Its destination is paused.',
  ]);
  expect(await alerts.after(10 * SECOND)).toHaveLength(1);
  await t.nixie.admin.post(`/destinations/${t.slug}/resume`);
  await r.after(0, { sends: false });

  expect(bodyOf(await t.nixie.admin.post('/rules/stop', { reason })).stopped).toMatchObject({
    by: { id: t.nixie.admin.id },
    reason,
  });
  expect(await r.batches()).toMatchObject([{ status: 'voided' }]);
  await r.after(HOUR);
  expect(sent()).toEqual([]);
  await t.nixie.admin.post('/rules/start');
  await r.after(0);
  expect([sent().length, (await r.read()).takenToday]).toEqual([2, 2]);
});

test.each([{ disabled: true }, { roles: [{ role: 'viewer', team: null }] }])(
  'after %j of its author it is off, until someone takes it over',
  async (change) => {
    const author = await t.nixie.person('operator', 'default');
    await r.add({}, author);
    await t.driver.reportMany(1);
    bodyOf(await t.nixie.admin.patch(`/users/${author.id}`, change));
    await r.after(HOUR);
    expect(await r.read()).toMatchObject({
      enabled: false,
      statusReason: expect.stringContaining('who wrote it'),
    });
    expect(sent()).toEqual([]);
    expect(bodyOf(await t.operator.post(`/rules/${t.slug}/enable`)).author.id).toBe(t.operator.id);
    await r.after(0);
    expect(sent()).toEqual(['e0']);
  },
);

test('a correction is applied once, with its digits, and what it does not fit is left', async () => {
  const terms = JSON.stringify(r.terms()).slice(1);
  const patch =
    '[{"op":"scale","path":"/n","by":100},{"op":"add","path":"/big","value":9007199254740993}]';
  bodyOf(await t.operator.post('/rules', `{"patch":${patch},${terms}`));
  await t.driver.report(t.driver.failure('fits', { body: { n: 2 } }), t.driver.failure('odd'));
  t.receiver.respond(() => ({ status: t.receiver.requests.length === 1 ? 422 : 200 }));
  for (const ms of [5 * MINUTE, HOUR, HOUR]) await r.after(ms);
  expect(t.receiver.requests.map(({ body }) => String(body))).toEqual(
    Array(2).fill('{"n":200,"big":9007199254740993}'),
  );
  expect((await r.batches()).map(({ action }) => action)).toEqual(['correct', 'replay', 'replay']);
});

test('a rule keeps its copy of a saved correction, and shows no hidden value', async () => {
  await t.configure({ maskPaths: ['/card'] });
  const ids = await t.driver.report(
    t.driver.failure('old', { body: { card: '4111111111111111' } }),
  );
  const { id } = await t.driver.submit('correct', {
    ids,
    patch: [{ op: 'add', path: '/card', value: '5500000000000004' }],
  });
  await r.after(0);
  const rule = await r.add({
    patchFrom: id,
    q: 'source:shop -4111111111111111',
    reason: 'For 5500000000000004',
  });
  expect(rule.steps).toEqual([{ op: 'add', path: '/card', valueText: '"[hidden]"' }]);
  expect(JSON.stringify([rule, await records('action=rule.created')])).not.toMatch(
    /41111111|55000000/,
  );
});

describe('a message that dies again', () => {
  async function collector() {
    const settings = {
      slug: t.slug,
      kind: 'rabbitmq',
      url: 'amqp://127.0.0.1:9',
      queue: t.slug,
      team: 'default',
    };
    bodyOf(await t.nixie.admin.post('/collectors', settings));
    return async (body: string) => {
      const message = dead({ origin: { destination: t.slug }, body: Buffer.from(body) });
      await (await openSession(t.nixie, t.slug, [message])).pass();
    };
  }

  test('as the same item uses up its tries, and did need somebody', async () => {
    await r.add();
    for (let n = 0; n < 5; n += 1) {
      await t.driver.reportMany(1);
      await r.after(HOUR);
    }
    expect([sent().length, await overview()]).toMatchObject([
      3,
      { count: 3, byRules: { resolved: 0 } },
    ]);
  });

  test('as a new item with the same bytes inherits them', async () => {
    const die = await collector();
    await r.add({ q: 'state:open' });
    for (let n = 0; n < 4; n += 1) {
      await die('{"id":"same"}');
      await r.after(HOUR);
    }
    expect([sent().length, (await t.driver.list()).length]).toEqual([3, 4]);
  });

  test('with nothing to know it by turns the rule off', async () => {
    const die = await collector();
    await r.add({ q: 'state:open' });
    for (let n = 0; n < 8; n += 1) {
      await die(`{"id":"turn${n}"}`);
      await r.after(31 * MINUTE);
    }
    expect([sent().length, (await r.read()).statusReason]).toEqual([
      6,
      expect.stringContaining('going round'),
    ]);
  });
});

test('a rule discards only what it names, and stops when its group takes in another', async () => {
  const [stale, other] = await t.driver.report(
    t.driver.failure('stale', {}, { message: 'Too old' }),
    t.driver.failure('other'),
  );
  const [groupId, otherId] = [
    (await t.driver.item(stale)).groupId,
    (await t.driver.item(other)).groupId,
  ];
  await r.add({ action: 'discard', q: `group:${groupId}` });
  await r.after(5 * MINUTE);
  expect(await t.driver.list('state:discarded')).toMatchObject([{ id: stale }]);
  expect((await overview()).byRules.discarded).toBe(1);
  bodyOf(await t.operator.post(`/groups/${groupId}/merges`, { groupId: otherId }));
  await t.driver.report(t.driver.failure('third'));
  await r.after(HOUR);
  expect([(await r.read()).status, (await t.driver.list('state:open')).length]).toEqual(['off', 2]);
});

test.each([
  ['replay', 'after:1h', 'cannot name a time'],
  ['replay', 'first_after:1h', 'cannot name a time'],
  ['replay', 'is:overdue', 'changes with time'],
  ['replay', 'state:resolved', 'only open'],
  ['replay', 'destination:other', 'own destination'],
  ['replay', 'group:999999', 'has no group'],
  ['replay', '-body.contry:NO', 'leave nothing out'],
  ['discard', 'stauts:410', 'Did you mean'],
  ['discard', 'status:410 -type:ordr.created', 'cannot negate'],
  ['discard', 'expire', 'search for text'],
  ['discard', 'type:o*', 'whole event types'],
  ['discard', 'state:open', 'every failure'],
])('a rule to %s %s is refused', async (action, q, why) => {
  const { status, body } = await t.operator.post('/rules', r.terms({ action, q }));
  expect([status, body.errors]).toEqual([
    422,
    [{ field: 'q', message: expect.stringContaining(why) }],
  ]);
});

test('the look back counts a week, says what it would leave, and stores nothing', async () => {
  await t.configure({ idempotent: false });
  await t.driver.reportMany(1, 'ancient');
  await r.after(6 * 24 * HOUR);
  const ids = await t.driver.reportMany(3);
  await t.driver.submit('resolve', { ids: ids.slice(0, 1) });
  await r.after(36 * HOUR);
  await t.driver.submit('discard', { ids: ids.slice(1, 2) });
  await t.driver.report(
    t.driver.failure('fresh'),
    t.driver.failure('unknown', {}, { category: 'outcome_unknown' }),
  );
  const look = async (rest) =>
    bodyOf(
      await t.operator.post('/rules/preview', r.terms({ q: 'state:open source:shop', ...rest })),
    );
  const past = await look({});
  expect(past).toMatchObject({
    matched: 5,
    taken: 3,
    openNow: 2,
    since: { discarded: 1 },
    turnsOffAt: null,
  });
  expect(past.days.map(({ taken }) => taken)).toEqual([0, 0, 0, 0, 0, 2, 1]);
  expect(past.left.map((one) => one.reason).sort()).toEqual([
    expect.stringContaining('not idempotent'),
    expect.stringContaining('closed before'),
  ]);
  expect(await look({ maxPerDay: 2 })).toMatchObject({ taken: 2, turnsOffAt: expect.any(String) });
  expect(bodyOf(await t.operator.get('/rules')).items).toEqual([]);

  await r.add();
  await r.after(5 * MINUTE);
  expect(sent()).toEqual(['e2', 'fresh']);
});

test('apply adds a rule beside its destination, leaves it alone, and says when an approval ends', async () => {
  const destination = `${t.slug}-new`;
  const apply = async (rule: object, rest = {}) => {
    const destinations = [
      { slug: destination, url: t.receiver.url, sensitivity: 'customer_facing' },
    ];
    const patch = [{ op: 'add', path: '/a', value: 1 }];
    const file = { rules: [r.terms({ destination, patch, ...rule })], destinations, ...rest };
    return bodyOf(await t.nixie.admin.post('/configuration', file)).changes;
  };
  expect(await apply({}, { dryRun: true })).toMatchObject([
    {},
    {
      section: 'rules',
      action: 'create',
      consequences: [expect.stringContaining('waiting for an owner')],
    },
  ]);
  expect((await t.operator.get(`/rules/${t.slug}`)).status).toBe(404);
  await apply({});
  await r.approve();
  expect([await apply({}), (await r.read()).status]).toEqual([[], 'active']);
  expect(await apply({ maxPerDay: 5 })).toMatchObject([
    {
      fields: [{ name: 'maxPerDay', from: 1000, to: 5 }],
      consequences: [
        expect.stringContaining('ended the approval'),
        expect.stringContaining('waiting for an owner'),
      ],
    },
  ]);
  expect((await t.nixie.admin.delete(`/destinations/${destination}`)).body.detail).toContain(
    'The rule',
  );
});

describe('a hidden value', () => {
  const CARD = '4111111111111111';
  const post = (file: object) => t.nixie.admin.post('/configuration', file);
  const reportCard = (id: string) =>
    t.driver.report(t.driver.failure(id, { body: { id, card: CARD, echo: CARD } }));
  const allRecords = async () => bodyOf(await t.nixie.admin.get('/audit?limit=20')).items;

  test('is kept out of a rule that apply saves, whose preview confirms no guess and whose file does not drift', async () => {
    await t.configure({ maskPaths: ['/card'] });
    await reportCard('e0');
    const file = {
      rules: [r.terms({ q: `body.echo:${CARD}`, reason: `For ${CARD} alone` })],
      reason: `Asked for by ${CARD}`,
    };
    const preview = bodyOf(await post({ ...file, dryRun: true }));
    expect(JSON.stringify(preview)).not.toContain('[hidden]');
    bodyOf(await post({ ...file, planHash: preview.planHash }));
    expect(await r.read()).toMatchObject({ q: 'body.echo:[hidden]', reason: 'For [hidden] alone' });
    expect(bodyOf(await post({ ...file, dryRun: true })).changes).toEqual([]);

    bodyOf(await post({ ...file, rules: [{ slug: t.slug, reason: `Now for ${CARD}` }] }));
    expect((await r.read()).reason).toBe('Now for [hidden]');
    bodyOf(await t.nixie.admin.post('/rules/stop', { reason: `It is ${CARD}` }));
    const recorded = await allRecords();
    expect(recorded.map((record) => record.reason)).toEqual(
      expect.arrayContaining(['Asked for by [hidden]', 'It is [hidden]']),
    );
    expect(JSON.stringify(recorded)).not.toContain(CARD);
  });

  test('stays in a query that is saved as it was shown, and its mask is never saved', async () => {
    await t.configure({ maskPaths: ['/card'] });
    await reportCard('e0');
    const { q } = await r.add({ q: `body.echo:${CARD}` });
    await r.change({ q, maxPerDay: 800 });
    const edited = await t.operator.patch(`/rules/${t.slug}`, { q: `${q} status:503` });
    expect(edited.body.errors).toMatchObject([
      { field: 'q', message: expect.stringContaining('cannot be saved') },
    ]);
    await r.after(5 * MINUTE);
    expect(sent()).toEqual(['e0']);
  });

  test('cannot be asked for by a rule, however it is written', async () => {
    await r.add({ q: `body.card:${CARD}` });
    await t.configure({ maskPaths: ['/card'] });
    await reportCard('e0');
    const terms = r.terms({ slug: `${t.slug}-new`, q: 'status:503 body.card:5500' });
    for (const { status, body } of [
      await t.operator.post('/rules', terms),
      await t.operator.post('/rules/preview', terms),
      await t.operator.patch(`/rules/${t.slug}`, { q: terms.q }),
      await t.operator.patch(`/rules/${t.slug}`, { maxPerDay: 5 }),
      await post({ rules: [terms] }),
    ]) {
      const message = expect.stringContaining(`${t.slug} hides body.card`);
      expect([status, body.errors]).toEqual([
        422,
        [{ field: expect.stringMatching(/\bq$/), message }],
      ]);
    }
    await r.change({ enabled: false });
    await r.change({ q: 'has:body.card', enabled: true });
    await r.after(5 * MINUTE);
    expect(sent()).toEqual(['e0']);
  });

  test('does not keep a rule from a visible field that has the same name', async () => {
    await t.configure({ maskPaths: ['/customer/*/id'] });
    await t.driver.report(t.driver.failure('e0', { body: { id: 'e0', customer: { id: 7 } } }));
    await r.add({ q: 'body.customer.id:7' });
    await r.after(5 * MINUTE);
    expect(sent()).toEqual(['e0']);
  });

  test('is the only part of a rule’s steps that apply does not show', async () => {
    await t.configure({ maskPaths: ['/card'] });
    const withSteps = (by: number) => ({
      rules: [
        r.terms({
          patch: [
            { op: 'scale', path: '/n', by },
            { op: 'add', path: '/card', value: CARD },
          ],
        }),
      ],
    });
    bodyOf(await post(withSteps(100)));
    const card = '{"op":"add","path":"/card","value":"[hidden]"}';
    expect(bodyOf(await post({ ...withSteps(10_000), dryRun: true })).changes[0].fields).toEqual([
      {
        name: 'patch',
        from: ['{"op":"scale","path":"/n","by":"100","decimals":null}', card],
        to: ['{"op":"scale","path":"/n","by":"10000","decimals":null}', card],
      },
    ]);
  });
});

test('the look back leaves what the correction does not fit, and what follows an event that is left', async () => {
  const fits = (id: string, orderingKey?: string, failure = {}) =>
    t.driver.failure(id, { orderingKey, body: { id, n: 1 } }, failure);
  await t.driver.report(
    fits('refused', 'a', { status: 400 }),
    fits('behind-refused', 'a'),
    fits('before-misfit', 'b'),
    t.driver.failure('misfit', { orderingKey: 'b' }),
    fits('behind-misfit', 'b'),
    fits('plain'),
  );
  const terms = { q: 'status:503', patch: [{ op: 'scale', path: '/n', by: 100 }] };
  const look = async () => bodyOf(await t.operator.post('/rules/preview', r.terms(terms)));
  expect(await look()).toMatchObject({
    matched: 5,
    taken: 2,
    openNow: 2,
    untried: 0,
    left: [
      { count: 2, reason: expect.stringContaining('ordering key') },
      { count: 1, reason: 'The correction does not fit it' },
    ],
  });
  await r.add(terms);
  for (const ms of [5 * MINUTE, HOUR]) await r.after(ms);
  expect(sent()).toEqual(['before-misfit', 'plain']);

  await t.driver.reportMany(130);
  expect(listLookBackWarnings(await look(), 'replay')).toContain(
    'Its correction was not tried on 31 other items, and may not fit there either.',
  );
});

test('the look back places a failure that was reported late on its own day', async () => {
  const { to } = bodyOf(await t.operator.get('/overview'));
  const lastAttemptAt = new Date(Date.parse(to) - 60 * HOUR);
  await t.driver.report(t.driver.failure('late', {}, { lastAttemptAt }));
  const { days } = bodyOf(await t.operator.post('/rules/preview', r.terms()));
  expect(days.map(({ taken }) => taken)).toEqual([0, 0, 0, 0, 1, 0, 0]);
});

test('a replay takes the first N that it can, and accounts for the rest', async () => {
  const ids = await t.driver.reportMany(6);
  await t.driver.submit('discard', { ids: ids.slice(0, 1) });
  const batch = await t.driver.submit('replay', { limit: 2 });
  expect(batch.total).toBe(2);
  expect(batch.leftOut).toMatchObject([{ reason: 'Beyond the first 2', count: 3 }, { count: 1 }]);
  await r.after(0);
  expect(sent()).toEqual(['e1', 'e2']);
  expect((await t.driver.draft('replay', { limit: 50 })).total).toBe(3);
});

test('the first N do not overtake an earlier event of their key that was stored later', async () => {
  await t.driver.report(
    ...[3, 2, 1].map((n) =>
      t.driver.failure(`e${n}`, { orderingKey: 'k', time: `2020-01-0${n}T00:00:00Z` }),
    ),
  );
  expect((await t.driver.submit('replay', { limit: 1 })).total).toBe(1);
  await r.after(0);
  expect(sent()).toEqual(['e1']);
});

test('the look back says when the open items alone reach the bound', async () => {
  for (const day of ['a', 'b', 'c']) {
    await t.driver.reportMany(2, day);
    await r.after(25 * HOUR);
  }
  const past = bodyOf(await t.operator.post('/rules/preview', r.terms({ maxPerDay: 4 })));
  expect(past).toMatchObject({ openNow: 6, allowance: 4, turnsOffAt: expect.any(String) });
  expect(listLookBackWarnings(past, 'replay')).toEqual([
    '6 items are open now, more than its day’s bound allows. It will take 4 and turn itself off at once.',
  ]);
});

test('a rule that used exactly its bound claims nothing waits, and a raised bound is not quoted', async () => {
  await alerts.addChannel({ alerts: ['rule.stopped'] });
  await r.add({ maxPerDay: 3 });
  await t.driver.reportMany(3);
  await r.after(5 * MINUTE);
  expect(JSON.stringify(await alerts.after(0))).toContain('any failure that it would take');
  expect((await r.change({ maxPerDay: 9 })).statusReason).toContain('an earlier bound');
  expect(bodyOf(await t.operator.post('/rules/preview', { slug: t.slug })).allowance).toBe(6);
});

test('a batch that a change of its rule voids sends no alert', async () => {
  await alerts.addChannel({ alerts: ['batch.finished', 'approval.decided'] });
  await r.add();
  await t.driver.reportMany(1);
  await r.after(5 * MINUTE, { sends: false });
  await r.change({ reason });
  expect(await r.batches()).toMatchObject([{ status: 'voided' }]);
  expect(await alerts.after(2 * MINUTE)).toEqual([]);
});

test.each(['new', 'preview', 'start', 'stop'])('no rule is named %s', async (slug) => {
  const { status, body } = await t.operator.post('/rules', r.terms({ slug }));
  expect([status, body.errors[0].field]).toEqual([422, 'slug']);
});

test('an arriving group is in hand only while rules will take all of it', async () => {
  const look = async () => [
    (await t.driver.groups())[0].inHand,
    bodyOf(await t.operator.get(`/groups/summary?q=destination:${t.slug}`)).inHandCount,
  ];
  await r.add({ maxPerDay: 3 });
  await t.driver.reportMany(2);
  await r.after(0);
  expect(await look()).toEqual([true, 1]);
  await t.driver.reportMany(2, 'more');
  await r.after(0);
  expect(await look()).toEqual([false, 0]);
});

test('a configuration sent to the API keeps the digits of a rule’s steps', async () => {
  const patch = '[{"op":"add","path":"/n","value":[12345678901234567890,19.90]}]';
  const rule = `{"patch":${patch},${JSON.stringify(r.terms()).slice(1)}`;
  bodyOf(await t.nixie.admin.post('/configuration', `{"rules":[${rule}]}`));
  expect((await r.read()).steps[0].valueText).toBe('[12345678901234567890,19.90]');
});

test('a rule spends no try on an item that another rule has drafted', async () => {
  await t.driver.reportMany(1);
  const draft = await t.driver.draft('replay');
  const rule = { slug: 'other', author: draft.requestedBy, approver: null };
  await t.nixie.ctx.db
    .update(batches)
    .set({ rule })
    .where(eq(batches.id, Number(draft.id)));
  await r.add({ afterMs: 0 });
  await r.after(SECOND);
  expect(await r.batches()).toEqual([]);
  expect((await r.read()).waitsBecause).toContain('in another draft');
});
