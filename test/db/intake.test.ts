import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { sql } from 'drizzle-orm';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { describe, expect, test } from 'vitest';
import { MAX_BODY_BYTES, MAX_INTAKE_BYTES } from '@/domain/common/limits';
import { ENDPOINT_SCHEMES } from '@/domain/setup/endpoint';
import { receiveWebhook } from '@/server/services/ingest/webhooks/receive';
import { bodyOf, until } from '../support/driver';
import { addEndpoint } from '../support/endpoints';
import { gate, useIncident } from '../support/incident';
import { makeWebhook, SAMPLE_SECRET, sendWebhook } from '../support/senders';

const t = useIncident();
const OTHER_SECRET = `whsec_${btoa('another sample secret')}`;
const BEARER = { authorization: `Bearer ${SAMPLE_SECRET}` };
const BATCH = { ...BEARER, 'content-type': 'application/cloudevents-batch+json' };

function cloudEvent(id: string, rest = '') {
  return `{"specversion":"1.0", "source":"/shop","id":"${id}","type":"t"${rest}}`;
}

test.each(ENDPOINT_SCHEMES)('%s: stored once, and delivered byte for byte', async (scheme) => {
  const endpoint = await addEndpoint(t, scheme);
  const sent = makeWebhook(scheme, 'a');
  expect(await sendWebhook(endpoint.url, sent)).toMatchObject({
    status: 202,
    body: { items: [{ id: 'a', status: 'created' }] },
  });
  expect(await sendWebhook(`${endpoint.url}/`, sent)).toMatchObject({
    status: 202,
    body: { items: [{ status: 'duplicate' }] },
  });
  expect((await endpoint.send('a', { data: { more: 1 } })).status).toBe(202);

  const forged = await endpoint.send('b', { secret: OTHER_SECRET });
  expect([forged.status, forged.headers.get('content-type')]).toEqual([
    401,
    'application/problem+json',
  ]);
  expect(await endpoint.refusals()).toEqual({ signature: 1 });

  const event = await endpoint.event('a', ({ deliveries }) =>
    expect(deliveries[0].state).toBe('accepted'),
  );
  expect(event).toMatchObject({
    source: scheme === 'cloudevents' ? '/shop' : t.slug,
    type: 'order.paid',
    duplicateCount: 2,
    requests: [
      { duplicate: false, sizeBytes: Buffer.byteLength(sent.body) },
      { duplicate: true, bodyDiffers: false },
      { duplicate: true, bodyDiffers: true },
    ],
  });
  expect(await endpoint.list()).toHaveLength(1);
  expect(t.receiver.requests.map(({ body }) => body.toString())).toEqual([sent.body]);
});

test('a Stripe handler’s own check passes on an event that was signed long ago', async () => {
  await t.configure({ signing: { scheme: 'stripe', secret: SAMPLE_SECRET } });
  const endpoint = await addEndpoint(t, 'stripe');
  const at = new Date(Date.now() - 3_600_000);
  expect((await endpoint.send('a', { at })).status).toBe(401);
  expect(await endpoint.refusals()).toEqual({ timestamp: 1 });
  bodyOf(await t.nixie.admin.patch(endpoint.path, { toleranceMs: 7_200_000 }));
  expect((await endpoint.send('a', { at })).status).toBe(202);
  const [{ body, headers }] = await t.receiver.waitFor(1);
  expect(Stripe.webhooks.constructEvent(body, headers['stripe-signature'], SAMPLE_SECRET).id).toBe(
    'a',
  );
});

test('a handler that reads only Svix’s header names can verify', async () => {
  await t.configure({ signing: { scheme: 'standard', secret: OTHER_SECRET } });
  const endpoint = await addEndpoint(t, 'standard');
  const sent = makeWebhook('standard', 'a');
  const rename = (headers, from: string, to: string) =>
    Object.fromEntries(
      ['id', 'timestamp', 'signature'].map((name) => [`${to}-${name}`, headers[`${from}-${name}`]]),
    );
  await sendWebhook(endpoint.url, { ...sent, headers: rename(sent.headers, 'webhook', 'svix') });
  const [{ body, headers }] = await t.receiver.waitFor(1);
  expect(new Webhook(OTHER_SECRET).verify(body, rename(headers, 'svix', 'webhook'))).toMatchObject({
    id: 'a',
  });
});

test('Slack’s checks get a 200 and are not stored, and its retry headers stay with the request', async () => {
  const endpoint = await addEndpoint(t, 'slack');
  const data = { type: 'url_verification', challenge: 'sample' };
  expect(await endpoint.send('a', { data })).toMatchObject({
    status: 200,
    body: { challenge: 'sample' },
  });
  expect((await endpoint.send('a', { data, secret: OTHER_SECRET })).status).toBe(401);
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  expect((await sendWebhook(endpoint.url, { headers: form, body: 'ssl_check=1' })).status).toBe(
    200,
  );
  expect(await endpoint.list()).toEqual([]);

  const retry = makeWebhook('slack', 'b');
  retry.headers['x-slack-retry-num'] = '2';
  retry.headers['x-slack-retry-reason'] = '4242424242424242';
  await sendWebhook(endpoint.url, retry);
  const event = await endpoint.event('b');
  expect(event.requests[0].retryHeaders).toEqual([['x-slack-retry-num', '2']]);
  expect(JSON.stringify(event.headers)).not.toContain('retry');
});

test('headers keep order and repeats, less the hop’s, and no credential is stored', async () => {
  const endpoint = await addEndpoint(t, 'bearer', { secrets: ['sample-secret'] });
  const query = '?access_token=sample-secret';
  const headers = [
    ['Host', 'nixie.example.com'],
    ['Hop', 'a'],
    ['Cookie', 'sample-secret'],
    ['Connection', 'close, X-Once'],
    ['X-Once', '1'],
    ['X-Forwarded-For', '127.0.0.1'],
    ['X-Original-Uri', `/in/x${query}`],
    ['Authorization', 'Basic sample-secret'],
    ['hop', 'é'],
  ];
  const sending = request(endpoint.url + query, { method: 'POST', headers: headers.flat() });
  const [reply] = await once(sending.end(Buffer.from('{"id":"a"}')), 'response');
  expect(reply.resume().statusCode).toBe(202);
  const redacted = { type: 'redacted', value: '' };
  expect((await endpoint.event('a')).headers).toEqual([
    ['Hop', 'a'],
    ['Cookie', redacted],
    ['X-Original-Uri', redacted],
    ['Authorization', redacted],
    ['hop', 'é'],
  ]);
});

test('a chunked body whose parts arrive in one write is stored whole', async () => {
  const endpoint = await addEndpoint(t, 'bearer');
  const { hostname, port, host, pathname } = new URL(endpoint.url);
  const parts = ['{"id":"a",', '"note":"in three', ' parts"}'];
  const lines = [
    `POST ${pathname} HTTP/1.1`,
    `Host: ${host}`,
    `Authorization: ${BEARER.authorization}`,
    'Transfer-Encoding: chunked',
    'Connection: close',
    '',
    ...[...parts, ''].flatMap((part) => [part.length.toString(16), part]),
  ];
  const socket = connect(Number(port), hostname);
  socket.write(`${lines.join('\r\n')}\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 202 /);
  const [{ body }] = await t.receiver.waitFor(1);
  expect(body.toString()).toBe(parts.join(''));
});

test('nothing else in an authentic body keeps it from being stored', async () => {
  const endpoint = await addEndpoint(t, 'bearer');
  const deep = '['.repeat(5000) + ']'.repeat(5000);
  const bodies = [
    Buffer.alloc(0),
    Buffer.from([0, 0xff, 0x1f, 0x8b]),
    Buffer.from('\uFEFF{"type":"t"}'),
    Buffer.from(String.raw`{"type":"\u0000\ud800${'x'.repeat(5000)}","deep":${deep}}`),
  ];
  for (const [index, body] of bodies.entries()) {
    const headers = { ...BEARER, 'webhook-id': `e${index}` };
    expect((await sendWebhook(endpoint.url, { headers, body })).status).toBe(202);
    const { key } = await endpoint.event(`e${index}`);
    expect((await t.operator.get(`/events/${key}/body`)).bytes).toEqual(body);
  }
});

describe('a compressed webhook', () => {
  const gzipped = (text: string, headers = BEARER) => ({
    headers: { ...headers, 'content-encoding': 'gzip' },
    body: gzipSync(text),
  });

  test.each([10, 200_000])(
    'of %i characters has its id and type, and so its masks',
    async (size) => {
      await t.configure({ sensitivityRules: [{ type: 'refund.*', sensitivity: 'financial' }] });
      t.receiver.respond(() => ({ status: 422 }));
      const endpoint = await addEndpoint(t, 'bearer');
      const sent = gzipped(
        JSON.stringify({ id: 'a', type: 'refund.made', note: 'x'.repeat(size) }),
      );
      expect((await sendWebhook(endpoint.url, sent)).status).toBe(202);
      await endpoint.event('a', ({ deliveries }) =>
        expect(deliveries[0].state).toBe('dead_letter'),
      );
      expect(await t.driver.list()).toMatchObject([
        { sensitivity: 'financial', event: { type: 'refund.made' } },
      ]);
      expect(t.receiver.requests[0].body).toEqual(sent.body);
    },
  );

  test('that is a batch becomes plain events', async () => {
    const endpoint = await addEndpoint(t, 'cloudevents');
    await sendWebhook(endpoint.url, gzipped(`[${cloudEvent('a')}]`, BATCH));
    const [{ headers, body }] = await t.receiver.waitFor(1);
    expect([headers['content-encoding'], body.toString()]).toEqual([undefined, cloudEvent('a')]);
  });

  test('that is damaged is stored if a header names it, and is otherwise refused as damaged', async () => {
    const { url } = await addEndpoint(t, 'bearer');
    const { headers, body: whole } = gzipped('{"id":"a"}');
    const body = whole.subarray(0, -3);
    expect((await sendWebhook(url, { headers, body })).body.detail).toContain('does not unpack');
    const named = { ...headers, 'webhook-id': 'a' };
    expect((await sendWebhook(url, { headers: named, body })).status).toBe(202);
  });
});

describe('CloudEvents', () => {
  test('a batch becomes structured events, each with its own bytes and identity', async () => {
    const endpoint = await addEndpoint(t, 'cloudevents');
    const first = cloudEvent('a', ',"partitionkey":"k","data":{"é":2.50,"n":9007199254740993}');
    const second = cloudEvent('a', ',"time":"yesterday"').replace('/shop', '/till');
    const headers = { ...BATCH, 'webhook-id': 'batch', 'idempotency-key': 'batch' };
    const reply = await sendWebhook(endpoint.url, {
      headers,
      body: `[ ${first},\n${second},${first}]`,
    });
    expect(reply.body.items.map(({ status }) => status)).toEqual([
      'created',
      'created',
      'duplicate',
    ]);
    expect(await endpoint.list()).toMatchObject([
      { source: '/till', time: null },
      { orderingKey: 'k', duplicateCount: 1 },
    ]);

    const sent = await t.receiver.waitFor(2);
    expect(sent.map(({ body }) => body.toString()).sort()).toEqual([first, second]);
    expect(sent[0].headers['content-type']).toBe('application/cloudevents+json; charset=utf-8');
    for (const name of ['webhook-id', 'idempotency-key']) {
      expect(sent[0].headers[name]).not.toBe(sent[1].headers[name]);
    }
  });

  test('a batch is stored whole or not at all', async () => {
    const endpoint = await addEndpoint(t, 'cloudevents');
    const send = (body: string, headers = BATCH) => sendWebhook(endpoint.url, { headers, body });
    expect(await send(`[${cloudEvent('a')},${cloudEvent('')}]`)).toMatchObject({
      status: 400,
      body: { errors: [{ field: '[1].id' }] },
    });
    expect((await send(`[${Array(1001).fill(cloudEvent('a'))}]`)).status).toBe(413);
    expect(
      (await send('x', { ...BATCH, 'content-type': 'application/cloudevents+avro' })).status,
    ).toBe(415);
    expect(await send('[]')).toMatchObject({ status: 202, body: { items: [] } });
    expect(await endpoint.list()).toEqual([]);
    expect(await endpoint.refusals()).toEqual({ envelope: 2, too_large: 1 });
  });

  test('only a CloudEvents endpoint consents in the handshake', async () => {
    const ask = (url: string) =>
      fetch(url, { method: 'OPTIONS', headers: { 'webhook-request-origin': 'example.com' } });
    const { headers } = await ask((await addEndpoint(t, 'cloudevents')).url);
    expect(Object.fromEntries(headers)).toMatchObject({
      allow: 'POST, OPTIONS',
      'webhook-allowed-origin': 'example.com',
      'webhook-allowed-rate': '*',
    });
    const other = await ask((await addEndpoint(t, 'stripe', { slug: 'no-handshake' })).url);
    expect([other.status, other.headers.get('webhook-allowed-origin')]).toEqual([405, null]);
  });
});

describe('refusing', () => {
  test('an unknown or disabled endpoint is a 404, and a body past the limit a 413', async () => {
    const endpoint = await addEndpoint(t, 'bearer');
    for (const path of ['/in', '/in/nobody', '/in/%00', `/in/${t.slug}/more`]) {
      expect((await sendWebhook(t.nixie.url + path, makeWebhook('bearer', 'a'))).status).toBe(404);
    }
    const body = Buffer.alloc(MAX_BODY_BYTES + 1);
    expect(await sendWebhook(endpoint.url, { headers: BEARER, body })).toMatchObject({
      status: 413,
      body: { detail: expect.stringContaining('25 MiB') },
    });
    bodyOf(await t.nixie.admin.patch(endpoint.path, { disabled: true }));
    expect((await endpoint.send('a')).status).toBe(404);
    expect(await endpoint.refusals()).toEqual({ too_large: 1, disabled: 1 });
    expect(await endpoint.list()).toEqual([]);
  });

  test('a paused destination receives up to the bound, and again once it drains', async () => {
    const endpoint = await addEndpoint(t, 'bearer', { maxWaiting: 3 });
    bodyOf(await t.nixie.admin.post(`/destinations/${t.slug}/pause`));
    const replies = await Promise.all([...'abcde'].map((id) => endpoint.send(id)));
    expect(replies.map(({ status }) => status).sort()).toEqual([202, 202, 202, 503, 503]);
    expect(replies.find(({ status }) => status === 503).headers.get('retry-after')).toBe('30');
    expect(await endpoint.list()).toHaveLength(3);
    expect(await endpoint.refusals()).toEqual({ backlog: 2 });
    bodyOf(await t.nixie.admin.post(`/destinations/${t.slug}/resume`));
    await until(async () => expect((await endpoint.send('f')).status).toBe(202));
  });

  test('a commit that fails is a 503 for that request alone, and stores nothing of it', async () => {
    const endpoint = await addEndpoint(t, 'bearer');
    const { db } = t.nixie.ctx;
    await db.execute(
      sql`alter table requests add constraint refuse check (size_bytes < 999) not valid`,
    );
    const long = { data: { more: 'x'.repeat(999) } };
    const replies = await Promise.all([
      endpoint.send('a'),
      endpoint.send('b', long),
      endpoint.send('c'),
    ]);
    await db.execute(sql`alter table requests drop constraint refuse`);
    expect(replies.map(({ status }) => status)).toEqual([202, 503, 202]);
    expect(replies[1].headers.get('retry-after')).toBe('5');
    expect((await endpoint.send('b', long)).body.items[0].status).toBe('created');
  });

  test('a process holds only so many bytes, and frees them however a request ends', async () => {
    const endpoint = await addEndpoint(t, 'bearer');
    const [holding, ending] = [gate(), gate<Buffer>()];
    const slow = receiveWebhook(t.nixie.ctx, t.slug, {
      headers: [],
      accessToken: undefined,
      readBody(hold) {
        hold(MAX_INTAKE_BYTES - 100_000);
        holding.open();
        return ending.opened;
      },
    });
    await holding.opened;
    const large = { data: { more: 'x'.repeat(200_000) } };
    const refused = await endpoint.send('a', large);
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '5']);
    expect((await endpoint.send('b')).status).toBe(202);
    ending.open(Buffer.alloc(0));
    await expect(slow).rejects.toMatchObject({ status: 401 });
    expect((await endpoint.send('a', large)).status).toBe(202);
  });
});

test('a signed form and emoji JSON are replayed three days later, signed afresh over their bytes', async () => {
  const threeDaysMs = 3 * 86_400_000;
  await t.configure({ signing: { scheme: 'standard', secret: OTHER_SECRET } });
  const endpoint = await addEndpoint(t, 'standard', { toleranceMs: 2 * threeDaysMs });
  t.receiver.respond(() => ({ status: 422 }));
  const sent = {
    form: ['application/x-www-form-urlencoded', 'b=1+2&a=%7e%F0%9F%98%80&b='],
    json: ['application/json', '{"a": "😀 \\ud83d\\ude00"}\n'],
  };
  for (const [id, [type, body]] of Object.entries(sent)) {
    const webhook = makeWebhook('standard', id, { body, at: new Date(Date.now() - threeDaysMs) });
    webhook.headers['content-type'] = type;
    expect((await sendWebhook(endpoint.url, webhook)).status).toBe(202);
  }
  await until(async () => expect(await t.driver.list('state:open')).toHaveLength(2));

  await t.nixie.store.advanceClock(threeDaysMs);
  t.receiver.respond(() => ({ status: 200 }));
  const startSeconds = Math.floor(Date.now() / 1000);
  await t.driver.replay();
  for (const [id, [type, text]] of Object.entries(sent)) {
    const { headers, body } = t.receiver.requests
      .slice(2)
      .find((one) => one.headers['webhook-id'] === id);
    const seconds = Number(headers['webhook-timestamp']);
    expect(seconds).toBeGreaterThanOrEqual(startSeconds);
    expect([headers['content-type'], body]).toEqual([type, Buffer.from(text)]);
    expect(headers['webhook-signature']).toBe(
      new Webhook(OTHER_SECRET).sign(id, new Date(seconds * 1000), text),
    );
  }
});
