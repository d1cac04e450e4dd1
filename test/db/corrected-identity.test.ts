import { expect, test } from 'vitest';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';

const t = useIncident();
const headers = [['webhook-id', 'own']];
const revisions = (id) => `/dead-letters/${id}/revisions`;
const sent = (name: string) => t.receiver.requests.map((request) => request.headers[name]);
const warnings = async () => (await t.driver.draft('replay')).warnings.map(({ kind }) => kind);
const confirm = async (webhookId, outcome) =>
  bodyOf(await t.nixie.admin.post('/confirmations', { destination: t.slug, webhookId, outcome }));

async function correct(id) {
  const { revision } = await t.driver.item(id);
  const body = `correction ${revision + 1}`;
  bodyOf(await t.operator.post(revisions(id), { baseRevision: revision, reason: 'r', body }));
}

function replayGetting(...statuses: number[]) {
  t.receiver.respond(() => ({ status: statuses.shift() }));
  return t.driver.replay();
}

test('a correction of an accepted event has a linked id of its own, in each of its tries', async () => {
  const [id] = await t.driver.report(t.driver.failure('e', { headers }));
  await replayGetting(200);
  await confirm('own', 'failed');
  await correct(id);
  expect(await t.driver.draft('replay')).toMatchObject({
    warnings: [{ kind: 'own_webhook_id', count: 1 }],
    headers: { altered: [{ name: 'webhook-id' }] },
  });
  await replayGetting(503, 200);
  await confirm('own_r1', 'failed');
  await replayGetting(422);
  await correct(id);
  await replayGetting(200);
  expect(sent('webhook-id')).toEqual(['own', 'own_r1', 'own_r1', 'own_r1', 'own_r2']);
  expect(sent('nixie-original-webhook-id')).toEqual([undefined, 'own', 'own', 'own', 'own']);
});

test.each([
  ['its webhook-id', (revision) => ({ webhookId: revision ? `own_r${revision}` : 'own' })],
  ['its stamp', (revision) => ({ event: { source: 'shop', id: 'e', revision } })],
])(
  'what is said again of an earlier send, by %s, is not taken for the correction’s',
  async (_, name) => {
    await t.configure({ completion: 'callback' });
    const say = async (revision, outcome) =>
      bodyOf(
        await t.nixie.admin.post('/confirmations', {
          destination: t.slug,
          ...name(revision),
          outcome,
        }),
      ).status;
    const send = async () =>
      t.driver.reaches(await t.driver.submit('replay'), { counts: { unconfirmed: 1 } });
    const [id] = await t.driver.report(t.driver.failure('e', { headers }));
    await send();
    expect([await say(0, 'processed'), await say(0, 'failed')]).toEqual(['applied', 'applied']);
    await correct(id);
    const batch = await send();

    expect([await say(0, 'processed'), await say(0, 'failed')]).toEqual(['duplicate', 'duplicate']);
    expect((await t.driver.item(id)).state).toBe('unconfirmed');
    expect([await say(1, 'processed'), await say(0, 'failed')]).toEqual(['applied', 'duplicate']);
    expect((await t.driver.batch(batch.id)).counts.confirmed).toBe(1);
    expect((await t.driver.item(id)).resolution).toBe('confirmed');
  },
);

test('a late failure is not held against a correction that is only saved', async () => {
  const [id] = await t.driver.report(t.driver.failure('e', { headers }));
  await replayGetting(504, 504, 504);
  await correct(id);
  await confirm('own', 'failed');
  const { timeline } = await t.driver.item(id);
  expect(timeline.at(-1).attempt).toMatchObject({ origin: 'confirmation', revision: 0 });
});

test('an earlier send that turns out to be processed resolves the item, and an id never sent does not', async () => {
  const [id] = await t.driver.report(t.driver.failure('e', { headers }, { status: 202 }));
  await correct(id);
  await replayGetting(422);
  await correct(id);
  for (const name of [
    { webhookId: 'own_r2' },
    { event: { source: 'shop', id: 'e', revision: 2 } },
  ]) {
    const unsent = { destination: t.slug, ...name, outcome: 'processed' };
    expect((await t.nixie.admin.post('/confirmations', unsent)).status).toBe(404);
  }
  expect((await confirm('own', 'processed')).status).toBe('applied');
  expect((await t.driver.item(id)).resolution).toBe('confirmed');
});

test('a correction of a refused event keeps the id, also once it has itself been accepted', async () => {
  const [id] = await t.driver.report(t.driver.failure('e', { headers }, { status: 422 }));
  await correct(id);
  await replayGetting(200);
  await confirm('own', 'failed');
  expect(await warnings()).toEqual([]);
  await replayGetting(200);
  expect(sent('webhook-id')).toEqual(['own', 'own']);
});

test('a report can say that it was accepted, and probes ask about the new id', async () => {
  await t.configure({ completion: 'probe', probeUrl: `${t.receiver.url}/status/{webhookId}` });
  const [id] = await t.driver.report(t.driver.failure('e', { headers }, { status: 202 }));
  await correct(id);
  const replies = [
    { status: 404 },
    { status: 202 },
    { status: 200, body: '{"outcome":"processed"}' },
  ];
  t.receiver.respond(() => replies.shift());
  expect((await t.driver.replay()).counts.confirmed).toBe(1);
  const probes = t.receiver.requests.filter(({ method }) => method === 'GET');
  expect(probes.map(({ path }) => path.split('/').at(-1))).toEqual(['own_r1', 'own_r1']);
});

test('an undo goes with the id of the bytes that it brings back', async () => {
  const [id] = await t.driver.report(t.driver.failure('e', { headers }, { status: 202 }));
  for (const expected of ['own', 'own_r3']) {
    if (expected !== 'own') await correct(id);
    await correct(id);
    const { revision } = await t.driver.item(id);
    bodyOf(
      await t.operator.post(`/dead-letters/${id}/undo`, { baseRevision: revision, reason: 'r' }),
    );
    await replayGetting(422);
    expect(sent('webhook-id').at(-1)).toBe(expected);
  }
});

test('a preview calls an Idempotency-Key new only if that revision has not been sent', async () => {
  await t.configure({ idempotent: false });
  const [id] = await t.driver.report(t.driver.failure('e', {}, { status: 422 }));
  await correct(id);
  await replayGetting(504);
  expect(await warnings()).toEqual(['unknown_outcome']);
  await replayGetting(504);
  await correct(id);
  expect(await warnings()).toEqual(['unknown_outcome', 'corrected_after_unknown']);
  await replayGetting(504);
  expect(await warnings()).toEqual(['unknown_outcome', 'unknown_under_other_key']);
  await replayGetting(200);
  const keys = sent('idempotency-key');
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2, 2]);
});
