import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startWorker } from '@/server/worker/start';
import { signInClient } from '../support/client';
import { bodyOf, createDesk } from '../support/desk';
import { startNixie, type Nixie } from '../support/nixie';
import { startReceiver } from '../support/receiver';

let nixie: Nixie;
let items;

// The fixture is a backup, without its gzip, of a store that Nixie made when 0002 was its last migration.
beforeAll(async () => {
  nixie = await startNixie({ from: new URL('../fixtures/store-0002.jsonl', import.meta.url) });
  const listed = bodyOf(await nixie.admin.get('/dead-letters')).items;
  items = Object.fromEntries(listed.map((item) => [item.event.id, item]));
});
afterAll(() => nixie.close());

const read = async (path) => bodyOf(await nixie.admin.get(path));
const bodyText = async (path) => String((await nixie.admin.get(path)).bytes);

test('its items, batches and events are as they were, and its audit chain verifies', async () => {
  expect(items).toMatchObject({
    replayed: { state: 'resolved', resolution: 'accepted', attemptCount: 4 },
    discarded: { state: 'discarded' },
    masked: { state: 'open', category: 'downstream_unavailable' },
    refund: { state: 'held', revision: 1, sensitivity: 'financial', owner: 'payments' },
  });
  expect(await read(`/batches/${items.refund.batchId}`)).toMatchObject({
    status: 'awaiting_approval',
    correctedCount: 1,
  });
  const [received] = (await read('/events')).items;
  expect(await bodyText(`/events/${received.key}/body`)).toBe('{"id":"received"}');
  expect(await read('/audit/verify')).toMatchObject({ ok: true });
});

test('the counters that it did not keep are made from its rows', async () => {
  const { total, facets } = await read('/dead-letters/summary');
  expect(total).toBe(Object.keys(items).length);
  expect(facets.state).toContainEqual({ value: 'held', count: 1 });
  const { type } = items.masked.event;
  const ofType = await read(`/dead-letters?q=${type ? `type:${type}` : 'is:untyped'}`);
  expect(ofType.items.map(({ id }) => id)).toContain(items.masked.id);
  const replay = (await read('/batches')).items.find(({ counts }) => counts.accepted > 0);
  const { throughput } = await read(`/batches/${replay.id}`);
  expect(throughput.reduce((sum, { sent }) => sum + sent, 0)).toBe(1);
});

test('its bytes are whole, and its masks still hide', async () => {
  const refund = `/dead-letters/${items.refund.id}`;
  expect(await bodyText(`${refund}/body`)).not.toContain('9007199254740993');
  bodyOf(await nixie.admin.post(`${refund}/reveal`, { reason: 'After the upgrade' }));
  expect([await bodyText(`${refund}/body?revision=0`), await bodyText(`${refund}/body`)]).toEqual(
    ['old', 'new'].map(
      (centre) => `{"reference":"RF-1","ledger":9007199254740993,"centre":"${centre}"}`,
    ),
  );
});

test('its passwords and secrets still work', async () => {
  await signInClient(nixie.url, 'owner@example.com', 'a sample password');
  const receiver = await startReceiver();
  bodyOf(
    await nixie.admin.patch('/destinations/billing', { url: receiver.url, keepSecrets: true }),
  );
  const worker = startWorker(nixie.ctx);
  onTestFinished(() => worker.stop().then(receiver.close));

  await createDesk(nixie.admin, 'billing').replay({ ids: [items.masked.id] });
  const [{ headers, body }] = receiver.requests;
  expect([headers.authorization, String(body)]).toEqual([
    'Bearer sample-credential',
    '{"card":"4111","city":"Lisbon","fee":2.50}',
  ]);
  const webhook = { method: 'POST', headers: { authorization: 'Bearer sample-bearer-secret' } };
  expect((await fetch(`${nixie.url}/in/shop`, { ...webhook, body: '{"id":"next"}' })).status).toBe(
    202,
  );
});
