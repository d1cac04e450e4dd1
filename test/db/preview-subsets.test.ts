import { expect, test } from 'vitest';
import { bodyOf } from '../support/driver';
import { idsSent, useIncident } from '../support/incident';

const t = useIncident();
const UNKNOWN = { category: 'outcome_unknown' };
const listed = async (q: string) => (await t.driver.list(q)).map(({ event }) => event.id).sort();
const leaveOut = (batch, kinds: string[], client = t.operator) =>
  client.patch(`/batches/${batch.id}`, { leaveOut: kinds });
const keyed = (id: string, day: number, failure = {}) =>
  t.driver.failure(id, { orderingKey: 'k', time: `2026-01-0${day}T00:00:00Z` }, failure);

test('each line of a preview lists exactly the items that it counted', async () => {
  const ids = await t.driver.report(
    keyed('older', 1),
    keyed('as-old', 2),
    keyed('resolved', 2),
    keyed('unchosen', 3),
    keyed('later', 4, UNKNOWN),
    t.driver.failure('contract', {}, { status: 422 }),
    t.driver.failure('beyond'),
  );
  await t.driver.submit('resolve', { ids: [ids[2]] });
  const { id } = await t.driver.draft('replay', { ids: ids.toSpliced(3, 1), limit: 4 });
  await t.driver.report(t.driver.failure('arrived', {}, UNKNOWN));

  expect(await listed(`batch:${id}/newer_event`)).toEqual(['older']);
  expect(await listed(`batch:${id}/earlier_event`)).toEqual(['later']);
  expect(await listed(`batch:${id}/unknown_outcome,${id}/unchanged_contract_fault`)).toEqual([
    'contract',
    'later',
  ]);
  expect(await listed(`batch:${id} -batch:${id}/unknown_outcome`)).toEqual([
    'as-old',
    'contract',
    'older',
  ]);
  expect(await listed(`batch:${id}/left-out-1`)).toEqual(['beyond']);
  expect(await listed(`batch:${id}/left-out-2`)).toEqual(['resolved']);
  expect(await listed(`batch:${id}/skipped-1`)).toEqual([]);
  expect((await t.operator.get(`/dead-letters?q=batch:${id}/unknown`)).status).toBe(422);
});

test('a warning’s items are left out by the requester alone, under a new plan and on record', async () => {
  await t.configure({ sensitivity: 'customer_facing' });
  await t.driver.report(keyed('first', 1), keyed('doubtful', 2, UNKNOWN), keyed('last', 3));
  const draft = await t.driver.draft('replay');
  expect((await leaveOut(draft, ['unknown_outcome'], t.owner)).status).toBe(403);
  expect(bodyOf(await leaveOut(draft, ['conflict'])).planHash).toBe(draft.planHash);

  const narrowed = bodyOf(await leaveOut(draft, ['unknown_outcome']));
  expect(narrowed).toMatchObject({
    status: 'draft',
    counts: { waiting: 1, skipped: 2 },
    warnings: [],
    skips: [
      { reason: expect.stringContaining('Left out') },
      { reason: expect.stringContaining('Held back') },
    ],
  });
  expect(await listed(`batch:${draft.id}/skipped-1`)).toEqual(['doubtful']);
  expect(await listed(`batch:${draft.id}/unknown_outcome`)).toEqual([]);
  const stale = await t.operator.post(`/batches/${draft.id}/submit`, { planHash: draft.planHash });
  expect(stale.status).toBe(409);

  const { planHash } = await t.driver.command(draft, 'submit', { planHash: narrowed.planHash });
  expect(planHash).toBe(narrowed.planHash);
  expect((await leaveOut(draft, ['conflict'])).status).toBe(422);
  bodyOf(await t.owner.post(`/batches/${draft.id}/approve`, { planHash }));
  await t.driver.reaches(draft, { status: 'finished' });
  expect(idsSent(t.receiver)).toEqual(['first']);
  expect(await listed('state:open')).toEqual(['doubtful', 'last']);
  const { items } = bodyOf(await t.nixie.admin.get(`/audit?batchId=${draft.id}`));
  expect(items.find(({ action }) => action === 'batch.submitted').details).toMatchObject({
    skipped: 2,
    leftOutFor: ['unknown_outcome'],
  });
});
