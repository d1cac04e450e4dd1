import { readFileSync } from 'node:fs';
import { sql } from 'drizzle-orm';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { groupArrivals } from '@/db/schema';
import { BATCH_STATUSES } from '@/domain/batches/batch';
import { approveBatch } from '@/server/services/batches/commands/approve';
import { submitBatch } from '@/server/services/batches/commands/submit';
import { loadUserActor } from '@/server/services/identity/people/load-actor';
import { reindexDestinations } from '@/server/services/lifecycle/items/reindex';
import { startWorker } from '@/server/worker/start';
import { signInClient } from '../support/client';
import { bodyOf, createDriver, until } from '../support/driver';
import { idsSent } from '../support/incident';
import { sendEvent } from '../support/ledger';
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

  await createDriver(nixie.admin, 'billing').replay({ ids: [items.masked.id] });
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

// Made in the same way, with a replay and live deliveries under way. An event's id says how far it had come.
describe.each(['0004', '0006'])('a store of %s with work in flight', (migration) => {
  const from = new URL(`../fixtures/store-${migration}.jsonl`, import.meta.url);
  let old: Nixie;
  const get = async (path) => bodyOf(await old.admin.get(path));
  const byId = (rows) => Object.fromEntries(rows.map((row) => [row.event?.id ?? row.id, row]));

  beforeAll(async () => {
    old = await startNixie({ from });
    // A minute after the backup, its claims have expired and its retries are due.
    const { createdAt } = JSON.parse(readFileSync(from, 'utf8').split('\n')[0]);
    await old.store.advanceClock(Date.parse(createdAt) + 60_000 - Date.now());
  });
  afterAll(() => old.close());

  test('opens whole', async () => {
    expect(byId((await get('/dead-letters')).items)).toMatchObject({
      'replay-done': { state: 'resolved', attemptCount: 2 },
      'replay-retrying': { state: 'held' },
      'replay-sending': { state: 'held' },
      'replay-ready': { state: 'held' },
      'replay-blocked': { state: 'held' },
      unconfirmed: { state: 'unconfirmed' },
      correcting: { state: 'held', revision: 0 },
    });
    expect((await get('/dead-letters/summary')).facets.state).toContainEqual({
      value: 'held',
      count: 5,
    });
    expect(await get('/batches/1')).toMatchObject({
      status: 'running',
      counts: { accepted: 1, waiting: 4 },
    });
    expect(byId((await get('/events')).items)).toMatchObject({
      'live-done': { deliveries: [{ state: 'accepted' }] },
      'live-retrying': { deliveries: [{ state: 'retrying', attemptCount: 1 }] },
      'live-sending': { deliveries: [{ state: 'sending' }] },
      'live-ready': { deliveries: [{ attemptCount: 0 }] },
    });
    expect(await get('/audit/verify')).toMatchObject({ ok: true });
  });

  test('carries on, sending once what was unfinished and nothing that was done', async () => {
    const receiver = await startReceiver();
    // Through the API, a new address would void the replay.
    await old.ctx.db.execute(sql`update destinations set url = ${receiver.url}`);
    await old.ctx.db.execute(
      sql`update batches set address = ${receiver.url} where action = 'replay'`,
    );
    old.ctx.random = () => 0;
    const worker = startWorker(old.ctx);
    onTestFinished(() => worker.stop().then(receiver.close));

    const event = { source: 'shop', id: 'unconfirmed' };
    bodyOf(
      await old.admin.post('/confirmations', {
        destination: 'ledger',
        event,
        outcome: 'processed',
      }),
    );
    for (const id of ['live-done', 'live-new']) {
      expect((await sendEvent(old.url, 'orders', id)).status).toBeLessThan(300);
    }
    await until(async () => {
      expect((await get('/batches')).items).toMatchObject([
        { status: 'finished', counts: { applied: 1 } },
        { status: 'finished', counts: { confirmed: 1 } },
        { status: 'finished', counts: { accepted: 5 } },
      ]);
      const states = (await get('/events')).items.map(({ deliveries }) => deliveries[0].state);
      expect(states).toEqual(Array(5).fill('accepted'));
    });

    const sent = idsSent(receiver);
    expect(sent.toSorted()).toEqual([
      ...['live-new', 'live-ready', 'live-retrying', 'live-sending'],
      ...['replay-blocked', 'replay-ready', 'replay-retrying', 'replay-sending'],
    ]);
    expect(sent.indexOf('replay-ready')).toBeLessThan(sent.indexOf('replay-blocked'));
    for (const { headers } of receiver.requests) {
      expect(headers.authorization).toBe('Bearer sample-credential');
    }
    const { correcting } = byId((await get('/dead-letters')).items);
    const corrected = await old.admin.get(`/dead-letters/${correcting.id}/body`);
    expect(String(corrected.bytes)).toBe('{"fee":2.50,"centre":"new"}');
    expect((await get('/dead-letters/summary')).facets.state).toEqual([
      { value: 'resolved', count: 6 },
      { value: 'open', count: 1 },
    ]);
    expect(await get('/audit/verify')).toMatchObject({ ok: true });
  });
});

describe('a store of 0008', () => {
  let old: Nixie;
  const get = async (path) => bodyOf(await old.admin.get(path));
  const find = async (q) => (await get(`/dead-letters?q=${q}`)).items;

  beforeAll(async () => {
    old = await startNixie({ from: new URL('../fixtures/store-0008.jsonl', import.meta.url) });
  });
  afterAll(() => old.close());

  test('shows no credential, nested value or pruned text, before its regrouping or after', async () => {
    const SECRETS = /wombat|egret|bilby/i;
    async function readAll() {
      const [items, groups] = [await find(''), (await get('/groups?q=state:open,resolved')).items];
      const details = await Promise.all(items.map(({ id }) => get(`/dead-letters/${id}`)));
      expect(details).toHaveLength(5);
      return JSON.stringify([items, groups, details]);
    }
    expect(await readAll()).not.toMatch(SECRETS);
    const [{ groupId: former }] = await find('id:credential');
    while (await reindexDestinations(old.ctx));
    expect(await readAll()).not.toMatch(SECRETS);
    for (const word of ['wombatWord', 'egret@example.com']) expect(await find(word)).toEqual([]);

    const [{ groupId, cause }] = await find('refused');
    expect(cause).toContain('No route to');
    expect(groupId).not.toBe(former);
    expect(await find(`group:${former}`)).toMatchObject([{ groupId }]);
    expect(await get(`/groups/${former}`)).toMatchObject({ id: groupId });
    expect(await get(`/groups/${groupId}`)).toMatchObject({
      runbookUrl: 'https://wiki.example.com/broker',
      notes: [{ text: 'The broker is being moved' }],
    });
    expect(await get('/audit/verify')).toMatchObject({ ok: true });
  });

  test('knows that its correction was undone for one item', async () => {
    const { id } = (await get('/batches')).items.find(({ action }) => action === 'correct');
    expect((await get(`/batches/${id}`)).correction.undoneBy).toEqual([
      { batchId: null, count: 1 },
    ]);
    expect(await find(`correction:${id}`)).toMatchObject([{ event: { id: 'corrected' } }]);
  });

  test('gives each channel the new alerts that go with its own', async () => {
    const channels = (await get('/alert-channels')).items;
    expect(Object.fromEntries(channels.map(({ slug, alerts }) => [slug, alerts]))).toEqual({
      failures: ['group.opened', 'destination.failing'],
      collectors: ['collector.silent', 'collector.incomplete'],
      pauses: ['batch.paused', 'rule.stopped'],
    });
  });

  test('knows the pace of each open group, by which a snooze ends', async () => {
    const open = (await get('/groups?q=state:open')).items.map(({ id }) => Number(id));
    const paces = await old.ctx.db.select().from(groupArrivals);
    expect(open).toHaveLength(3);
    for (const groupId of open)
      expect(paces).toContainEqual(expect.objectContaining({ groupId, peakCount: 1 }));
  });
});

// An event's id begins with the status of its batch, and the last of each batch has a rare type.
test('a store of 0008 with a batch in each status finishes its work', async () => {
  const from = new URL('../fixtures/store-0008-batches.jsonl', import.meta.url);
  const old = await startNixie({ from });
  const receiver = await startReceiver();
  const { createdAt } = JSON.parse(readFileSync(from, 'utf8').split('\n')[0]);
  await old.store.advanceClock(Date.parse(createdAt) + 60_000 - Date.now());
  await old.ctx.db.execute(sql`update destinations set url = ${receiver.url}`);
  await old.ctx.db.execute(
    sql`update batches set address = ${receiver.url} where action = 'replay'`,
  );
  const listAll = async () =>
    bodyOf(await old.admin.get(`/batches?status=${BATCH_STATUSES}`)).items;
  const stored = Object.fromEntries(
    (await listAll()).map((batch) => [batch.submittedAt ? batch.reason : 'draft', batch]),
  );
  const worker = startWorker(old.ctx);
  onTestFinished(() => worker.stop().then(receiver.close).then(old.close));

  async function actAs(email: string) {
    const [{ id }] = await old.ctx.db.execute(sql`select id from users where email = ${email}`);
    return loadUserActor(old.ctx.db, id);
  }
  const { id, planHash } = stored.awaiting;
  const approve = async (email) => approveBatch(old.ctx, await actAs(email), id, { planHash });
  await expect(approve('author@example.com')).rejects.toThrow('You corrected an item');
  await approve('owner@example.com');
  await submitBatch(old.ctx, await actAs('admin@example.com'), stored.draft.id, {});
  for (const name of ['paused', 'correcting'])
    bodyOf(await old.admin.post(`/batches/${stored[name].id}/resume`));

  const finished = { status: 'finished', counts: { accepted: 3 } };
  await until(async () =>
    expect(
      Object.fromEntries((await listAll()).map((batch) => [batch.reason, batch])),
    ).toMatchObject({
      ...{ draft: finished, awaiting: finished, running: finished, paused: finished },
      correcting: { status: 'finished', counts: { applied: 3 } },
      cancelled: { status: 'cancelled', counts: { skipped: 3 } },
    }),
  );
  const sentOf = (name) => idsSent(receiver).filter((sent) => sent.startsWith(name));
  // The canary has one of each type, and the other two share an ordering key.
  for (const name of ['draft', 'awaiting', 'running', 'paused'])
    expect([sentOf(name).length, sentOf(name).at(-1)]).toEqual([3, `${name}-1`]);
  expect(bodyOf(await old.admin.get('/audit/verify'))).toMatchObject({ ok: true });
});
