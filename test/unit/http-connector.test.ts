import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { buildConnector, Client } from 'undici';
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { createHttpConnector } from '@/server/connectors/http/connector';
import { exchange } from '@/server/connectors/http/exchange';
import { describeFailure } from '@/server/connectors/http/failure';
import { bytes } from '../support/bytes';
import { startReceiver } from '../support/receiver';

let receiver;
let connector;
beforeEach(async () => {
  receiver = await startReceiver();
  connector = createHttpConnector({ allowHosts: null });
});
afterEach(() => Promise.all([connector.close(), receiver.close()]));

function send({ secrets = {}, destination = {}, ...rest } = {}) {
  return connector.send({
    destination: {
      slug: 'billing',
      url: `${receiver.url}/hooks?a=1`,
      timeoutMs: 10_000,
      secrets: { headers: {}, signing: null, ...secrets },
      correctionKeepsWebhookId: true,
      ...destination,
    },
    event: { source: 'shop', id: 'evt_1', type: null },
    revision: 0,
    headers: [],
    body: bytes('{}'),
    ...rest,
  });
}

async function arrivalOf(outgoing) {
  expect(await send(outgoing)).toMatchObject({ kind: 'replied', status: 200 });
  return receiver.requests.at(-1);
}

async function identityOf(outgoing) {
  const { headers } = await arrivalOf(outgoing);
  return { id: headers['webhook-id'], key: headers['idempotency-key'] };
}

/** For replies that the scriptable receiver is too well-behaved to give. */
async function serve(listener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}` };
}

describe('on the wire', () => {
  test.each([
    [bytes('\uFEFF{"zz":1, "10":2.50,"zz":4}\n'), 'application/json'],
    [bytes('a\r\nb'), 'text/plain; charset=utf-8'],
    [gzipSync('a'), 'application/octet-stream'],
    [bytes(''), undefined],
  ])('body %# arrives byte for byte, with its type', async (body, type) => {
    const request = await arrivalOf({ body });
    expect(request).toMatchObject({ method: 'POST', path: '/hooks?a=1', body: Buffer.from(body) });
    expect(request.headers['content-type']).toBe(type);
  });

  test('stored headers keep their order, stale ones go, and credentials are current', async () => {
    const stored = [
      ['hop', 'a'],
      ['Content-Type', 'text/x'],
      ['X-Tenant', 'old'],
      ['hop', 'b'],
    ];
    const stale = ['Host', 'Content-Length', 'x-death', 'Authorization', 'Stripe-Signature'];
    const { rawHeaders, headers } = await arrivalOf({
      headers: [...stale.map((name) => [name, 'stale']), ...stored],
      secrets: { headers: { authorization: 'Bearer current', 'x-tenant': 'new' } },
    });
    expect(rawHeaders.join(' ')).toContain('hop a Content-Type text/x X-Tenant new hop b');
    expect(rawHeaders).not.toContain('stale');
    expect(headers.authorization).toBe('Bearer current');
  });

  test('the id follows the event, and the key its destination and revision too', async () => {
    const first = await identityOf();
    // Receivers remember these, so they must be the same in every release.
    expect(first).toEqual({
      id: 'msg_c225e320cba10c5eb9fa78b5afe30140',
      key: 'c551fd3bed3e11d86a00e882c3c26201',
    });
    for (const change of [{ revision: 1 }, { destination: { slug: 'other' } }]) {
      const { id, key } = await identityOf(change);
      expect([id === first.id, key === first.key]).toEqual([true, false]);
    }
    for (const event of [
      { source: 'till', id: 'evt_1' },
      { source: 'shop', id: '😀.\r\n' },
    ]) {
      const { id } = await identityOf({ event });
      expect(id).toMatch(/^msg_\w+$/);
      expect(id).not.toBe(first.id);
    }
  });

  test("the original keeps the sender's id and key; a correction gets a new key", async () => {
    const headers = [
      ['Webhook-Id', 'own'],
      ['idempotency-key', 'mine'],
    ];
    expect(await identityOf({ headers })).toEqual({ id: 'own', key: 'mine' });
    expect(await identityOf({ headers, revision: 1 })).toEqual({
      id: 'own',
      key: expect.stringMatching(/^\w{32}$/),
    });
    const renamed = await arrivalOf({
      headers,
      revision: 2,
      destination: { correctionKeepsWebhookId: false },
    });
    expect(renamed.headers).toMatchObject({
      'webhook-id': 'own_r2',
      'nixie-original-webhook-id': 'own',
    });
  });

  test("receivers' own libraries accept the fresh signature", async () => {
    const secret = 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';
    const signed = (scheme) =>
      arrivalOf({
        body: bytes('{"note": "😀"}\n'),
        headers: [
          ['webhook-timestamp', '1'],
          ['webhook-signature', 'v1,old'],
          ['stripe-signature', 't=1'],
        ],
        secrets: { signing: { scheme, secret } },
      });
    const standard = await signed('standard');
    expect(new Webhook(secret).verify(standard.body, standard.headers)).toEqual({ note: '😀' });
    const { body, headers } = await signed('stripe');
    expect(Stripe.webhooks.constructEvent(body, headers['stripe-signature'], secret)).toEqual({
      note: '😀',
    });
  });

  test('connections are used again', async () => {
    const ports = new Set();
    const destination = await serve((request, reply) =>
      reply.end(void ports.add(request.socket.remotePort)),
    );
    for (let sent = 0; sent < 10; sent += 1) await send({ destination });
    expect(ports.size).toBeGreaterThan(0);
    expect(ports.size).toBeLessThan(5);
  });
});

describe('a reply', () => {
  test('that redirects is not followed', async () => {
    receiver.respond(() => ({ status: 302, headers: { location: `${receiver.url}/other` } }));
    expect(await send()).toMatchObject({ kind: 'replied', status: 302 });
    expect(receiver.requests).toHaveLength(1);
  });

  test('gives its Retry-After, and an excerpt without our secrets', async () => {
    receiver.respond(({ headers }) => ({
      status: 429,
      headers: { 'retry-after': '3' },
      body: `Bearer token ${headers.authorization.slice(7)} is spent\0`,
    }));
    expect(await send({ secrets: { headers: { Authorization: 'Bearer s3cret' } } })).toMatchObject({
      status: 429,
      retryAfterMs: 3000,
      excerpt: 'Bearer token [hidden] is spent\uFFFD',
    });
  });

  test.each([
    [
      'never ends',
      (reply) => reply.on('drain', () => reply.write('a'.repeat(1e5))).write('a'.repeat(1e5)),
    ],
    ['stalls', (reply) => reply.write('a')],
    ['breaks off', (reply) => reply.write('a', () => reply.destroy())],
  ])('that %s keeps its status', async (_, write) => {
    const destination = await serve((request, reply) => {
      reply.writeEarlyHints({ link: '</a>; rel=preload' });
      request.resume().on('end', () => write(reply.writeHead(201)));
    });
    const result = await send({ destination });
    expect(result).toMatchObject({ kind: 'replied', status: 201 });
    expect(result.excerpt).toMatch(/^a{1,2048}$/);
  });
});

describe('no reply', () => {
  test('is an unknown outcome once the request has left, and is not sent again', async () => {
    receiver.respond(() => 'drop');
    expect(await send()).toMatchObject({ kind: 'failed', category: 'outcome_unknown' });
    expect(receiver.requests).toHaveLength(1);
    receiver.respond(() => 'hang');
    expect(await send({ destination: { timeoutMs: 1000 } })).toMatchObject({
      category: 'outcome_unknown',
      message: 'No reply within 1000ms',
    });
  });

  test('is unavailability when the connection is refused', async () => {
    await receiver.close();
    const url = receiver.url.replace('127.0.0.1', 'localhost');
    expect(await send({ destination: { url } })).toMatchObject({
      category: 'downstream_unavailable',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });

  test('is a fault of configuration for a host off the list, bad TLS or an unknown name', async () => {
    const url = receiver.url.replace('http:', 'https:');
    expect(await send({ destination: { url } })).toMatchObject({ category: 'configuration' });
    await connector.close();
    connector = createHttpConnector({ allowHosts: ['example.com'] });
    expect(await send()).toMatchObject({ category: 'configuration' });
    expect(receiver.requests).toEqual([]);
    for (const code of ['ENOTFOUND', 'CERT_HAS_EXPIRED', 'DEPTH_ZERO_SELF_SIGNED_CERT']) {
      expect(describeFailure(Object.assign(new Error('x'), { code }), false).category).toBe(
        'configuration',
      );
    }
  });

  test('is a result, not an exception, when the request cannot be built', async () => {
    const result = await send({ secrets: { headers: { 'x-key': 'a\nb' } } });
    expect(result).toMatchObject({ kind: 'failed', category: 'invalid_contract' });
  });

  test('stays unsent when the connection comes after the timeout', async () => {
    let connect;
    const late = new Promise((resolve) => (connect = resolve));
    const client = new Client(receiver.url, {
      connect: (options, done) => void late.then(() => buildConnector({})(options, done)),
    });
    const result = await exchange(client, { path: '/', method: 'POST', body: 'a' }, 1);
    expect(result).toMatchObject({ kind: 'failed', left: false });
    connect();
    await client.close();
    await arrivalOf();
    expect(receiver.requests).toHaveLength(1);
  });
});
