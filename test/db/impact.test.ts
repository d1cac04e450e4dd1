import { beforeEach, expect, test } from 'vitest';
import { sayAmount } from '@/domain/destinations/impact-words';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });
const AMOUNT = { path: '/cents', unit: 'minor', currencyPath: '/currency' };
const sumsOf = (batch) => batch.impact.sums.map(sayAmount);
const refund = (id, cents, event = {}) =>
  t.driver.failure(id, { body: { cents, currency: 'EUR' }, ...event });
const setCents = async (id, value) =>
  bodyOf(
    await t.operator.post(`/dead-letters/${id}/revisions`, {
      baseRevision: 0,
      reason: 'A sample reason',
      patch: [{ op: 'replace', path: '/cents', value }],
    }),
  );

beforeEach(() => t.configure({ amount: AMOUNT }));

test('it is of the revisions that will be sent, less what is skipped, and stays once approved', async () => {
  await t.configure({ sensitivity: 'financial', visiblePaths: ['/cents', '/currency'] });
  const [corrected, changed] = await t.driver.report(
    refund('a', 100),
    refund('b', 20),
    refund('c', 3),
    refund('d', 'soon'),
    refund('e', 0, { body: { cents: 500, currency: 'jpy' } }),
  );
  await setCents(corrected, 1_000_000);
  const draft = await t.driver.draft('replay');
  expect(sumsOf(draft)).toEqual(['EUR 10,000.23', 'JPY 500']);
  expect(draft.impact).toMatchObject({ unreadableCount: 1, hiddenCount: 0 });

  await setCents(changed, 99);
  expect(sumsOf(await t.driver.command(draft, 'submit'))).toEqual(['EUR 10,000.03', 'JPY 500']);
  const event = { source: 'shop', id: 'c' };
  bodyOf(
    await t.nixie.admin.post('/confirmations', {
      destination: t.slug,
      event,
      outcome: 'processed',
    }),
  );
  const { planHash } = await t.driver.batch(draft.id);
  const approved = bodyOf(await t.owner.post(`/batches/${draft.id}/approve`, { planHash }));
  expect(sumsOf(approved)).toEqual(['EUR 10,000.00', 'JPY 500']);

  await t.configure({ amount: { ...AMOUNT, unit: 'major' } });
  expect((await t.driver.command(draft, 'cancel')).impact).toEqual(approved.impact);
});

test('a batch that needs no approval leaves out what its submit skipped', async () => {
  const [changed] = await t.driver.report(refund('a', 100), refund('b', 20));
  const draft = await t.driver.draft('discard');
  await setCents(changed, 1);
  expect(sumsOf(await t.driver.command(draft, 'submit'))).toEqual(['EUR 0.20']);
});

test('every page of a large batch is added, and a draft follows the setting', async () => {
  await t.driver.report(...Array.from({ length: 1100 }, (_, n) => refund(`e${n}`, n + 1)));
  const draft = await t.driver.draft('resolve');
  expect(sumsOf(draft)).toEqual(['EUR 6,055.50']);
  await t.configure({ amount: { path: '/cents', unit: 'major', currency: 'chf' } });
  expect(sumsOf(await t.driver.batch(draft.id))).toEqual(['CHF 605,550.00']);
  await t.configure({ amount: null });
  expect((await t.driver.batch(draft.id)).impact).toBeNull();
});

test('a hidden amount is in no sum, even for whoever has revealed it', async () => {
  await t.configure({ sensitivityRules: [{ type: 'payout', sensitivity: 'financial' }] });
  const [hidden] = await t.driver.report(refund('a', 777_777, { type: 'payout' }), refund('b', 20));
  bodyOf(await t.operator.post(`/dead-letters/${hidden}/reveal`, { reason: 'A sample reason' }));
  const draft = await t.driver.draft('replay');
  expect([sumsOf(draft), draft.impact.hiddenCount]).toEqual([['EUR 0.20'], 1]);
});

test.each([
  ['a masked path', [{ maskPaths: ['/cents'] }]],
  ['a rule', [{ sensitivityRules: [{ type: 'refund', sensitivity: 'financial' }] }]],
  ['a raise that was lowered again', [{ sensitivity: 'financial' }, { sensitivity: 'standard' }]],
])('%s hides the sum of a batch that has ended', async (_, changes) => {
  await t.driver.report(refund('a', 100, { type: 'refund' }));
  const batch = await t.driver.submit('discard');
  expect(sumsOf(batch)).toEqual(['EUR 1.00']);
  for (const change of changes) await t.configure(change);
  expect((await t.driver.batch(batch.id)).impact).toEqual({
    sums: [],
    unreadableCount: 0,
    hiddenCount: 1,
  });
});

test('a report that makes an item financial hides the sum that held its amount', async () => {
  await t.configure({ sensitivityRules: [{ type: 'refund.*', sensitivity: 'financial' }] });
  await t.driver.report(refund('a', 100));
  const draft = await t.driver.draft('replay');
  expect(sumsOf(draft)).toEqual(['EUR 1.00']);
  await t.driver.report(refund('a', 100, { type: 'refund.created' }));
  expect((await t.driver.batch(draft.id)).impact).toMatchObject({ sums: [], hiddenCount: 1 });
});

test('erasing an item takes away the sum that held its amount', async () => {
  const [id] = await t.driver.report(refund('a', 100));
  const batch = await t.driver.submit('discard');
  bodyOf(await t.nixie.admin.post(`/dead-letters/${id}/erase`, { reason: 'A sample reason' }));
  expect([sumsOf(batch), (await t.driver.batch(batch.id)).impact]).toEqual([['EUR 1.00'], null]);
});

test.each(['viewer', 'auditor'])('a %s reads no payload, and so no sum', async (role) => {
  await t.driver.report(refund('a', 100));
  const batch = await t.driver.submit('discard');
  const person = await t.nixie.person(role);
  expect(bodyOf(await person.get(`/batches/${batch.id}`)).impact).toBeNull();
});

test.each([
  ['amount.path', { ...AMOUNT, path: '/lines/*/cents' }],
  ['amount.unit', { ...AMOUNT, unit: undefined }],
  ['amount.currencyPath', { ...AMOUNT, currency: 'EUR' }],
  ['amount.currency', { path: '/cents', unit: 'major', currency: '€' }],
])('a bad %s is refused by name', async (field, amount) => {
  const reply = await t.nixie.admin.patch(`/destinations/${t.slug}`, { amount });
  expect(reply.body).toMatchObject({ status: 422, errors: [{ field }] });
});
