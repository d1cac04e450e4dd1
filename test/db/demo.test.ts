import { once } from 'node:events';
import { createServer } from 'node:net';
import { sql } from 'drizzle-orm';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { OPEN_COST_CENTRE } from '@/demo/services';
import { startDemo, type Demo } from '@/demo/start';
import { RENEWED_PARTNER_CREDENTIAL } from '@/domain/setup/demo';
import { findReceiverUrl } from '@/server/services/operations/demo-receiver';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
let demo: Demo;

beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});

afterAll(async () => {
  await demo?.stop();
  await nixie.close();
});

async function read(path: string) {
  const reply = await nixie.admin.get(path);
  expect(reply.status).toBe(200);
  return reply.body;
}

async function count(q: string) {
  return (await read(`/dead-letters/summary?q=${encodeURIComponent(q)}`)).total;
}

async function findOpen(q: string) {
  const { items } = await read(`/dead-letters?limit=1&q=${encodeURIComponent(`state:open ${q}`)}`);
  return items[0].id;
}

async function outcomeOf(batchId: string) {
  await expect.poll(async () => (await read(`/batches/${batchId}`)).status).toBe('finished');
  const { items } = await read(`/batches/${batchId}/items`);
  return items[0].outcome;
}

async function replay(id: string) {
  const draft = await nixie.admin.post('/batches', { action: 'replay', ids: [id], reason: 'Try' });
  const { body: batch } = await nixie.admin.post(`/batches/${draft.body.id}/submit`);
  if (batch.status === 'awaiting_approval') {
    const owner = await nixie.person('owner');
    await owner.post(`/batches/${batch.id}/approve`, { planHash: batch.planHash });
  }
  return outcomeOf(batch.id);
}

/** As the receiver's own page does it. */
async function press(slug: string, verb: 'break' | 'mend') {
  const origin = await findReceiverUrl(nixie.ctx.db);
  const reply = await fetch(`${origin}/services/${slug}/${verb}`, {
    method: 'POST',
    headers: { origin },
  });
  expect(await reply.text()).toContain('Nixie demo receiver');
}

test('a seeding that fails near its end stores nothing', async () => {
  await nixie.ctx.db.execute(sql`alter table revisions add constraint refuse check (false)`);
  await expect(startDemo(nixie.ctx, nixie.url)).rejects.toThrow(/revisions/);
  await nixie.ctx.db.execute(sql`alter table revisions drop constraint refuse`);

  expect(await count('')).toBe(0);
  expect((await read('/destinations')).items).toEqual([]);
  expect((await read('/audit?action=user.created')).items).toEqual([]);
});

test('the next start stages the incidents, and their history really runs', async () => {
  demo = await startDemo(nixie.ctx, nixie.url);

  const { items: groups } = await read('/groups');
  const causes = groups.map((group) => `${group.destination} ${group.category}`);
  expect(causes.sort()).toEqual([
    'billing invalid_contract',
    'checkout downstream_unavailable',
    'customer-email downstream_unavailable',
    'fulfilment downstream_unavailable',
    'fulfilment invalid_contract',
    'fulfilment outcome_unknown',
    'labels downstream_unavailable',
    'labels processing_error',
    'labels processing_error',
    'labels processing_error',
    'ledger invalid_contract',
    'partner-api authentication',
    'search-index invalid_contract',
    'search-index rate_limited',
  ]);
  expect(await count('')).toBeGreaterThan(2500);

  const statuses = async () => (await read('/batches')).items.map(({ status }) => status);
  await expect
    .poll(statuses)
    .toEqual(['finished', 'awaiting_approval', 'finished', 'finished', 'finished']);
  const [healed, refund, ...finished] = (await read('/batches')).items;
  expect(healed).toMatchObject({ rule: { slug: 'nightly-429' }, counts: { accepted: 18 } });
  const [waiting] = (await read('/groups?q=category:rate_limited')).items;
  expect(waiting).toMatchObject({ openCount: 24, rule: { slug: 'nightly-429', count: 24 } });
  for (const { counts, total } of finished) expect(counts.accepted + counts.applied).toBe(total);
  const { warnings, approvers } = await read(`/batches/${refund.id}`);
  expect(warnings).toContainEqual({ kind: 'corrected_after_unknown', count: 1 });
  expect(approvers.map(({ name }) => name)).toEqual(['Sample Owner']);
  expect(await read('/audit/verify')).toMatchObject({ ok: true });
});

test('a day of webhooks was really delivered, and the clock is back', async () => {
  const { to, waiting, live } = await read('/overview?span=7d');
  expect(Date.parse(to)).toBeGreaterThan(Date.now() - 120_000);
  expect(waiting.count).toBe(0);
  const { services } = await (await fetch(`${await findReceiverUrl(nixie.ctx.db)}/state`)).json();
  const { accepted } = services.find(({ slug }) => slug === 'checkout');
  expect(live.total.completion.confirmed + live.total.completion.accepted).toBe(accepted);
  expect(live.total.exhaustion.count).toBe(await count('destination:checkout'));
  expect(live.buckets.filter((bucket) => bucket.count > 0).length).toBeGreaterThan(7);
});

test('billing refuses the old contract, in the same group, until it is mended', async () => {
  const id = await findOpen('destination:billing');
  const { groupId } = await read(`/dead-letters/${id}`);
  expect(await replay(id)).toBe('failed');
  expect(await read(`/dead-letters/${id}`)).toMatchObject({ state: 'open', groupId });

  await press('billing', 'mend');
  expect(await replay(id)).toBe('confirmed');
});

test('the ledger judges the cost centre, and leaves the outcome unknown while broken', async () => {
  const id = await findOpen('destination:ledger');
  expect(await replay(id)).toBe('failed');

  const patch = [{ op: 'replace', path: '/cost_centre', value: OPEN_COST_CENTRE }];
  await nixie.admin.post(`/dead-letters/${id}/revisions`, {
    baseRevision: 0,
    reason: 'Fix',
    patch,
  });
  await press('ledger', 'break');
  expect(await replay(id)).toBe('unknown');
  await press('ledger', 'mend');
  expect(await replay(id)).toBe('confirmed');
});

test('the partner takes only the renewed token', async () => {
  const id = await findOpen('destination:partner-api');
  expect(await replay(id)).toBe('failed');

  const headers = { authorization: RENEWED_PARTNER_CREDENTIAL };
  await nixie.admin.patch('/destinations/partner-api', { headers });
  expect(await replay(id)).toBe('accepted');
});

test('a restart seeds nothing again, and reaches its receiver when the old port is taken', async () => {
  const total = await count('');
  const oldUrl = await findReceiverUrl(nixie.ctx.db);
  await demo.stop();
  const squatter = createServer((socket) => socket.destroy());
  await once(squatter.listen(Number(new URL(oldUrl).port), '127.0.0.1'), 'listening');
  demo = await startDemo(nixie.ctx, nixie.url);
  squatter.close();

  const url = await findReceiverUrl(nixie.ctx.db);
  expect(url).not.toBe(oldUrl);
  expect(demo.lines.join()).toContain(url);
  expect(await count('')).toBe(total);
  const { items } = await read('/destinations');
  expect(items.map((destination) => new URL(destination.url).origin)).toEqual(Array(8).fill(url));
  expect(await replay(await findOpen('destination:fulfilment status:503'))).toBe('accepted');
});

test('outside the demo, its routes do not exist', async () => {
  expect((await nixie.admin.get('/demo/receiver')).status).toBe(404);
});
