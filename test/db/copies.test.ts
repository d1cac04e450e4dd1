import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { idempotencyKeys } from '@/db/schema';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';

const t = useIncident();
const to = 'http://localhost:8080/hook';
const reason = 'A sample reason';
const CARD = '4242424242424242';

const take = (id: string, rest = {}, headers = {}) =>
  t.operator.post(`/dead-letters/${id}/copies`, { to, ...rest }, headers);
const textOf = ({ bodyBase64 }) => Buffer.from(bodyBase64, 'base64').toString();

test('a copy of a corrected item has the headers and bytes that its replay then has', async () => {
  await t.configure({ correctionKeepsWebhookId: true });
  const headers = [
    ['X-Tag', 'a'],
    ['svix-id', 'msg_1'],
    ['X-Tag', 'b'],
    ['Stripe-Signature', 'stale'],
  ];
  const [id] = await t.driver.report(
    t.driver.failure(
      'a',
      { headers, body: '{"n": 1.50}' },
      { status: 200, category: 'processing_error' },
    ),
  );
  const patch = [{ op: 'add', path: '/fixed', value: true }];
  bodyOf(
    await t.operator.post(`/dead-letters/${id}/revisions`, { baseRevision: 0, patch, reason }),
  );
  const copy = bodyOf(await take(id));
  expect(copy.headers).toContainEqual(['webhook-id', 'msg_1_r1']);
  expect(textOf(bodyOf(await take(id, { revision: 0 })))).toBe('{"n": 1.50}');

  await t.driver.replay();
  const [{ rawHeaders, body }] = t.receiver.requests;
  // The connection's own come first and last.
  expect(rawHeaders.slice(4, -2)).toEqual(copy.headers.flat());
  expect(body.toString()).toBe(textOf(copy));
});

test('it changes only the timeline, which has no secret of the address, and its reply is not kept', async () => {
  const [id] = await t.driver.reportMany(1);
  const { timeline: earlier, ...before } = await t.driver.item(id);
  bodyOf(
    await take(
      id,
      { to: 'https://me:sample@example.com/hooks/T0AB/x9?key=sample#sample' },
      { 'idempotency-key': 'one' },
    ),
  );
  const { timeline, ...after } = await t.driver.item(id);
  expect(after).toEqual(before);
  expect(timeline.slice(earlier.length).map(({ record }) => describeAuditRecord(record))).toEqual([
    `took a copy of event e0 at ${t.slug}, to send to https://example.com/hooks/…`,
  ]);
  expect(await t.nixie.ctx.db.$count(idempotencyKeys)).toBe(0);
  expect((await take(id, { to: 'localhost:8080' })).body.errors).toMatchObject([{ field: 'to' }]);
});

test('it holds no secret of the destination, and no credential or mask in a header', async () => {
  await t.configure({
    headers: { 'X-Tenant': 'sample-secret' },
    signing: { scheme: 'github', secret: 'sample-secret' },
  });
  const headers = {
    'x-tenant': 'stored',
    'x-debug': `sk_live_${'a1'.repeat(12)}`,
    'x-kept': 'yes',
    Authorization: 'Bearer sample-secret',
    'x-api-key': 'sample-secret',
    'x-price': '5 €',
    'x-lines': 'a\nb',
    'bad name': 'a',
    host: 'example.com',
  };
  const [id] = await t.driver.report(t.driver.failure('a', { headers }));
  const reply = await take(id);
  expect(reply.bytes.toString()).not.toMatch(/sample-secret|sk_live|hidden|sha256=|stored/);
  expect(reply.body).toMatchObject({
    masked: false,
    withheld: [
      'x-tenant',
      'x-debug',
      'authorization',
      'x-api-key',
      'x-price',
      'x-lines',
      'bad name',
    ],
    signingScheme: 'github',
  });
  expect(reply.body.headers).toContainEqual(['x-kept', 'yes']);
});

test('hidden values need a reveal, and masks are given only when asked for', async () => {
  await t.configure({ maskPaths: ['/card'] });
  const body = JSON.stringify({ card: CARD });
  const [id, packed, plain] = await t.driver.report(
    t.driver.failure('a', { body, headers: { 'x-card': CARD } }),
    t.driver.failure('b', {
      body: undefined,
      bodyBase64: gzipSync(body).toString('base64'),
      headers: { 'content-encoding': 'gzip', 'content-type': 'application/json' },
    }),
    t.driver.failure('c'),
  );
  expect(bodyOf(await take(plain)).masked).toBe(false);
  for (const one of [id, packed]) {
    expect((await take(one)).status).toBe(409);
    const masked = bodyOf(await take(one, { masked: true }));
    expect(textOf(masked)).toBe('{"card":"[hidden]"}');
    expect(JSON.stringify(masked.headers)).not.toMatch(/4242424242|hidden|gzip/);
  }

  expect(bodyOf(await take(packed, { masked: true })).withheld).toEqual(['content-encoding']);

  const unrevealed = bodyOf(await take(id, { masked: true }));
  bodyOf(await t.operator.post(`/dead-letters/${id}/reveal`, { reason }));
  expect(bodyOf(await take(id, { masked: true }))).toEqual(unrevealed);
  const whole = bodyOf(await take(id));
  expect([textOf(whole), whole.headers[0]]).toEqual([body, ['x-card', CARD]]);
  expect((await t.owner.post(`/dead-letters/${id}/copies`, { to })).status).toBe(409);
  const { items } = bodyOf(
    await t.nixie.admin.get(`/audit?deadLetterId=${id}&action=dead_letter.copied`),
  );
  expect(items.map(({ details }) => details.masked)).toEqual([false, true, true, true]);
});

test('a hidden header alone makes a copy a masked one, and does not come back as its id', async () => {
  await t.configure({ sensitivity: 'financial' });
  const [id] = await t.driver.report(
    t.driver.failure('a', { body: '', headers: { 'webhook-id': 'sample-hidden' } }),
  );
  expect((await take(id)).status).toBe(409);
  expect((await take(id, { masked: true })).bytes.toString()).not.toContain('sample-hidden');
});
