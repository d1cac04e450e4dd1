import { once } from 'node:events';
import { createServer, get } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { request } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createApi } from '@/cli/client/api';
import { readSettings } from '@/cli/settings';
import { findProxy } from '@/domain/destinations/proxy';
import { createDispatcher, createNodeAgent } from '@/server/connectors/http/agents';
import { createHttpConnector } from '@/server/connectors/http/connector';
import { createCheckedLookup, createNameCheck } from '@/server/connectors/http/lookup';
import { listReceivers } from '@/server/connectors/rabbitmq/receivers';
import { createConnector as createSqsConnector } from '@/server/connectors/sqs/connector';
import { discoverProvider, ssoHttpOptions } from '@/server/services/identity/sso/discover';
import { bytes } from '../support/bytes';
import { createCertificates } from '../support/certificates';
import { startForwardProxy, stubEnvironment, stubNames } from '../support/forward-proxy';
import { freePort } from '../support/free-port';
import { startReceiver } from '../support/receiver';

const PROXY = 'http://proxy.test:3128';

describe('choosing a proxy', () => {
  const originFor = (url, environment) => findProxy(environment, new URL(url))?.origin ?? null;

  test('each scheme has its own setting, and lower case wins', () => {
    const environment = {
      HTTP_PROXY: 'a.test:1',
      HTTPS_PROXY: 'b.test:2',
      https_proxy: 'c.test:3',
    };
    expect(originFor('http://shop.test', environment)).toBe('http://a.test:1');
    expect(originFor('https://shop.test', environment)).toBe('http://c.test:3');
    expect(originFor('https://shop.test', { HTTP_PROXY: PROXY, https_proxy: '' })).toBeNull();
  });

  test.each([
    ['https://localhost', '', false],
    ['https://app.localhost', '', false],
    ['https://127.0.0.2', '', false],
    ['https://[::1]', '', false],
    ['https://shop.test', '*', false],
    ['https://shop.test', 'other.test, SHOP.test', false],
    ['https://api.shop.test', 'shop.test', false],
    ['https://shop.test', '.shop.test', false],
    ['https://api.shop.test.', '*.shop.test', false],
    ['https://shop.test', 'shop.test:443', false],
    ['https://10.1.2.3', '10.0.0.0/8', false],
    ['https://[fd12::1]', 'fd12::1', false],
    ['https://shop.test', '', true],
    ['https://shop.test', ',.,<local>', true],
    ['https://workshop.test', 'shop.test', true],
    ['https://shop.test', 'shop.test:8443', true],
    ['https://11.1.2.3', '10.0.0.0/8', true],
  ])('%s with NO_PROXY=%s', (url, NO_PROXY, isProxied) => {
    expect(originFor(url, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(isProxied ? PROXY : null);
  });

  test.each([
    'socks5://ann:hunter2@proxy.test',
    'http://ann:hunter2%@proxy.test',
    'http://ann:12/hunter2@proxy.test',
    'http://ann:hunter2@proxy.test:port',
  ])('%s stops the start, and is not quoted', (value) => {
    expect(() => readSettings({ https_proxy: value })).toThrow(/^https_proxy must look like/);
    expect(() => readSettings({ HTTP_PROXY: value })).not.toThrow(/hunter2/);
  });
});

/** A receiver under a name that only the proxy can resolve. */
async function setUp({ status = 200, names = {} } = {}) {
  const [receiver, proxy] = [await startReceiver(), await startForwardProxy({ status })];
  onTestFinished(() => receiver.close());
  stubNames(names);
  const address = `http://ann:hunter%402@${proxy.host}`;
  stubEnvironment({ HTTP_PROXY: address, HTTPS_PROXY: address });
  const { port } = new URL(receiver.url);
  return { receiver, proxy, port, url: `http://shop.test:${port}` };
}

function outgoing(url, headers = []) {
  const secrets = { headers: {}, signing: null };
  return {
    destination: {
      ...{ slug: 'shop', url, queue: 'orders', timeoutMs: 10_000, secrets },
      correctionKeepsWebhookId: true,
    },
    event: { source: 'shop', id: 'evt_1', type: null },
    revision: 0,
    headers,
    body: bytes('{}'),
  };
}

function send(url, { headers = [], allowHosts = null } = {}) {
  const connector = createHttpConnector({ allowHosts });
  return connector.send(outgoing(url, headers)).finally(() => connector.close());
}

describe('a delivery through a proxy', () => {
  test('arrives with its repeated headers, and without the proxy’s password', async () => {
    const { receiver, proxy, port, url } = await setUp();
    receiver.respond(() => ({ status: 403 }));
    const headers = [
      ['X-Tag', 'a'],
      ['X-Tag', 'b'],
    ];
    expect(await send(url, { headers })).toMatchObject({ kind: 'replied', status: 403 });
    expect(proxy.tunnels).toEqual([
      { authority: `shop.test:${port}`, authorization: `Basic ${btoa('ann:hunter@2')}` },
    ]);
    expect(receiver.requests[0].headers).toMatchObject({
      host: `shop.test:${port}`,
      'x-tag': 'a, b',
    });
    expect(receiver.requests[0].headers).not.toHaveProperty('proxy-authorization');
  });

  test.each([
    [407, 'configuration', 'wants a user name and password that it knows'],
    [401, 'configuration', 'wants a user name and password that it knows'],
    [403, 'configuration', 'refused to connect to shop.test:80'],
    [502, 'downstream_unavailable', 'could not connect to shop.test:80'],
  ])('the proxy’s %i is no reply, and no unknown outcome', async (status, category, words) => {
    await setUp({ status });
    expect(await send('http://shop.test')).toMatchObject({
      kind: 'failed',
      category,
      message: `The proxy in HTTP_PROXY ${words} (${status})`,
    });
  });

  test('a proxy that is down is named as the cause', async () => {
    stubNames();
    stubEnvironment({ https_proxy: `ann:hunter2@127.0.0.1:${await freePort()}` });
    expect(await send('https://shop.test')).toMatchObject({
      category: 'downstream_unavailable',
      message: 'The proxy in https_proxy gave no answer (ECONNREFUSED)',
    });
  });

  test('a proxy that hangs is named too', async () => {
    await setUp({ status: 0 });
    const connector = createHttpConnector({ allowHosts: null });
    onTestFinished(() => void connector.close());
    const slow = outgoing('http://shop.test');
    slow.destination.timeoutMs = 100;
    expect(await connector.send(slow)).toMatchObject({
      category: 'downstream_unavailable',
      message: 'No connection through the proxy in HTTP_PROXY within 100ms',
    });
  });

  test('a tunnel that is cut once the request has left is an unknown outcome', async () => {
    const { receiver, url } = await setUp();
    receiver.respond(() => 'drop');
    expect(await send(url)).toMatchObject({ category: 'outcome_unknown' });
  });

  test('loopback, NO_PROXY and a host that is not allowed never reach it', async () => {
    const { receiver, proxy, url } = await setUp({ names: { 'shop.test': '127.0.0.1' } });
    expect(await send(receiver.url)).toMatchObject({ status: 200 });
    const refused = await send(url, { allowHosts: ['other.test'] });
    expect(refused).toMatchObject({ category: 'configuration' });
    stubEnvironment({ no_proxy: '.test' });
    expect(await send(url)).toMatchObject({ status: 200 });
    expect(proxy.tunnels).toEqual([]);
  });

  test('a name that leads to a refused address from here is not handed to it', async () => {
    const { proxy, url } = await setUp({ names: { 'shop.test': '0.0.0.0' } });
    expect(await send(url)).toMatchObject({
      category: 'configuration',
      message: expect.stringContaining('leads to a refused address'),
    });
    expect(proxy.tunnels).toEqual([]);
  });

  test('a resolver that never answers is asked once, and holds nothing up', async () => {
    let asked = 0;
    const check = createNameCheck(() => void asked++);
    await check('shop.test');
    await check('shop.test');
    expect(asked).toBe(1);
  });
});

test('TLS inside the tunnel is checked against the target’s name, by both kinds of agent', async () => {
  const { ca, cert, key, remove } = createCertificates('shop.test');
  const server = createServer({ cert, key }, ({ socket }, reply) =>
    reply.end(socket['servername']),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const { proxy } = await setUp();
  const dispatcher = createDispatcher({ ca });
  onTestFinished(() => {
    remove();
    server.close();
    return dispatcher.destroy();
  });

  const { body } = await request(`https://shop.test:${port}`, { dispatcher });
  expect(await body.text()).toBe('shop.test');
  const agent = createNodeAgent('https:', { ca });
  const [reply] = await once(get(`https://shop.test:${port}`, { agent }), 'response');
  expect(await text(reply)).toBe('shop.test');
  expect(proxy.tunnels).toHaveLength(2);

  for (const host of ['other.test', '192.0.2.1']) {
    const refusal = { code: 'ERR_TLS_CERT_ALTNAME_INVALID' };
    const url = `https://${host}:${port}`;
    await expect(request(url, { dispatcher })).rejects.toMatchObject(refusal);
    await expect(once(get(url, { agent }), 'response')).rejects.toMatchObject(refusal);
  }
  expect(await send(`https://shop.test:${port}`)).toMatchObject({ category: 'configuration' });
});

describe('other calls through a proxy', () => {
  const json = (body) => () => ({ status: 200, body: JSON.stringify(body) });
  const connection = (url, rest) => ({
    ...{ url, queue: 'dlq', options: {}, credentials: {}, lookup: createCheckedLookup() },
    ...rest,
  });

  test('SQS', async () => {
    const { receiver, url } = await setUp();
    const credentials = { accessKeyId: 'key', secretAccessKey: 'secret' };
    const connector = createSqsConnector(connection(url, { credentials }));
    onTestFinished(() => connector.close());
    receiver.respond(() => ({
      ...json({ QueueUrl: `${url}/1/orders`, MessageId: 'm1' })(),
      headers: { connection: 'close' },
    }));
    expect(await connector.send(outgoing(url))).toMatchObject({ kind: 'accepted' });

    // The queue's URL is known by now, so it is the send itself that is refused.
    stubEnvironment({ HTTP_PROXY: (await startForwardProxy({ status: 502 })).url });
    expect(await connector.send(outgoing(url))).toMatchObject({
      category: 'downstream_unavailable',
      message: expect.stringContaining('The proxy in HTTP_PROXY could not connect'),
    });
  });

  test('RabbitMQ’s management API', async () => {
    const { receiver, port } = await setUp();
    const binding = { destination: 'orders', destination_type: 'queue', routing_key: '' };
    receiver.respond(({ path }) =>
      json(path.endsWith('source') ? [binding] : { type: 'fanout' })(),
    );
    const broker = connection('amqp://shop.test', { options: { managementPort: port } });
    expect(await listReceivers(broker, { kind: 'exchange', name: 'x', key: '' })).toEqual([
      'orders',
    ]);
  });

  test('single sign-on', async () => {
    const { receiver, proxy, url } = await setUp();
    const addresses = { authorization_endpoint: url, token_endpoint: url, jwks_uri: url };
    receiver.respond(json({ issuer: url, ...addresses }));
    const endpoints = await discoverProvider(
      { allowHosts: null } as never,
      { issuer: url } as never,
    );
    // As next-auth hands the options on.
    const { custom, Issuer } = await import('openid-client');
    const { Client } = new Issuer({ issuer: url, token_endpoint: url });
    const client = new Client({ client_id: 'nixie', client_secret: 'secret' });
    client[custom.http_options] = () => ssoHttpOptions(endpoints);
    await client.grant({ grant_type: 'client_credentials' });
    expect(receiver.requests.map(({ method }) => method)).toEqual(['GET', 'POST']);
    expect(proxy.tunnels).toHaveLength(2);
  });

  test('the command line', async () => {
    const { receiver, url } = await setUp();
    receiver.respond(json({ items: [] }));
    expect(await createApi(url, 'token').get('/teams')).toEqual({ items: [] });
    stubEnvironment({ HTTP_PROXY: (await startForwardProxy({ status: 407 })).url });
    await expect(createApi(url).get('/teams')).rejects.toThrow('The proxy in HTTP_PROXY wants');
    stubEnvironment({ HTTP_PROXY: 'socks5://proxy.test' });
    await expect(createApi(url).get('/teams')).rejects.toThrow('HTTP_PROXY must look like');
  });
});
