import { afterAll, beforeAll, describe, expect, test, type TestContext } from 'vitest';
import type { Connection } from '@/server/connectors/broker';
import { AddressRefusedError } from '@/server/connectors/http/lookup';
import { loadBroker } from '@/server/connectors/registry';
import {
  createPager,
  forTest,
  openConnector,
  openReader,
  sampleOutgoing,
} from '../support/brokers';
import { connectionTo } from '../support/brokers/fixture';
import { API, startFront, type FrontSettings } from '../support/brokers/kafka/front';
import { runKcat, startMock, type Mock } from '../support/brokers/kafka/kcat';
import { createCertificates } from '../support/certificates';
import { until } from '../support/driver';
import { startReceiver } from '../support/receiver';

const MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'];
const USER = { username: 'sam=ple,1', password: 'pässword marker' };
const TOKEN = 'token.marker';
const sasl = { ...USER, mechanisms: MECHANISMS, acceptsToken: (token: string) => token === TOKEN };

let mock: Mock;
let pem: ReturnType<typeof createCertificates>;
beforeAll(async () => {
  pem = createCertificates('localhost');
  mock = await startMock();
  await mock.createTopic('orders');
  await mock.produce('orders.DLT', 'dead', '-H', '__connect.errors.topic=orders');
});
afterAll(async () => {
  pem.remove();
  await mock.close();
});

async function openFront(t: TestContext, settings: FrontSettings) {
  const front = await forTest(t, startFront(mock.ports[0], settings));
  const { url } = front;
  const source = {
    settings: { kind: 'kafka' as const, url, queue: 'orders.DLT', options: {}, credentials: {} },
  };
  const open = (change?: Partial<Connection>) => forTest(t, openReader(source, change));
  return {
    ...front,
    source,
    open,
    read: async (change?: Partial<Connection>) =>
      (await createPager(await open(change)).drain()).map(({ body }) => String(body)),
  };
}

function withTls(options = {}) {
  return { tls: { cert: pem.cert, key: pem.key, ...options }, advertised: { host: 'localhost' } };
}

function readWithKcat(port: number, settings: Record<string, string>) {
  const all = { 'ssl.ca.location': pem.caFile, 'broker.address.family': 'v4', ...settings };
  const options = Object.entries(all).flatMap((pair) => ['-X', pair.join('=')]);
  return runKcat([
    '-b',
    `localhost:${port}`,
    '-C',
    '-c',
    '1',
    '-m',
    '2',
    '-t',
    'orders.DLT',
    ...options,
  ]);
}

describe.for(MECHANISMS)('%s over TLS', (mechanism) => {
  const isToken = mechanism === 'OAUTHBEARER';

  test('lets kcat in, so the front speaks the protocol', async (t) => {
    // kcat makes an unsigned token of its own.
    const acceptsToken = (token: string) => atob(token.split('.')[1]).includes('"sub":"sample"');
    const { port, counts } = await openFront(t, { ...withTls(), sasl: { ...sasl, acceptsToken } });
    const logIn = (secret: string) =>
      readWithKcat(port, {
        'security.protocol': 'SASL_SSL',
        'sasl.mechanism': mechanism,
        ...(isToken
          ? {
              'enable.sasl.oauthbearer.unsecure.jwt': 'true',
              'sasl.oauthbearer.config': `principal=${secret}`,
            }
          : { 'sasl.username': USER.username, 'sasl.password': secret }),
      });
    await expect(logIn('wrong')).rejects.toThrow();
    expect(counts.logins).toBe(0);
    expect(await logIn(isToken ? 'sample' : USER.password)).toBe('dead\n');
  });

  test('lets Nixie in, and a refusal quotes no secret', async (t) => {
    const front = await openFront(t, { ...withTls(), sasl });
    const options = { saslMechanism: mechanism, caCertificate: pem.ca };
    const credentials = isToken ? { token: TOKEN } : USER;
    expect(await front.read({ options, credentials })).toEqual(['dead']);
    const wrong = { ...USER, password: 'wrong marker', token: 'wrong.marker' };
    await expect(front.open({ options, credentials: wrong })).rejects.toMatchObject({
      category: 'authentication',
      message: expect.not.stringContaining('marker'),
    });
  });
});

test('a port that wants something else is named as such', async (t) => {
  const secure = await openFront(t, withTls());
  await expect(secure.open()).rejects.toThrow('not signed by a trusted authority');
  const options = { caCertificate: pem.ca };
  const byAddress = `kafkas://127.0.0.1:${secure.port}`;
  await expect(secure.open({ url: byAddress, options })).rejects.toThrow('for another name');
  await expect(secure.open({ url: `kafka://localhost:${secure.port}` })).rejects.toThrow(
    'kafkas://',
  );

  const guarded = await openFront(t, { sasl: { ...sasl, mechanisms: ['SCRAM-SHA-512'] } });
  await expect(guarded.open()).rejects.toThrow('may need SASL');
  await expect(guarded.open({ url: `kafkas://localhost:${guarded.port}` })).rejects.toThrow(
    'may need kafka://',
  );
  const plain = { options: { saslMechanism: 'PLAIN' }, credentials: USER };
  await expect(guarded.open(plain)).rejects.toThrow('It takes SCRAM-SHA-512');

  const http = await forTest(t, startReceiver());
  const url = http.url.replace('http', 'kafka');
  await expect(guarded.open({ url })).rejects.toThrow('does not answer as Kafka does');
});

test('a client certificate is shown, also with a key that lost its line breaks', async (t) => {
  const front = await openFront(t, withTls({ ca: pem.ca, requestCert: true }));
  const files = { 'ssl.certificate.location': pem.certFile, 'ssl.key.location': pem.keyFile };
  expect(await readWithKcat(front.port, { 'security.protocol': 'SSL', ...files })).toBe('dead\n');

  await expect(front.open({ options: { caCertificate: pem.ca } })).rejects.toThrow(/certificate/);
  const options = { caCertificate: pem.ca, clientCertificate: pem.cert };
  for (const clientKey of [pem.key, pem.key.replaceAll('\n', ''), pem.key.replaceAll('\n', ' ')])
    expect(await front.read({ options, credentials: { clientKey } })).toEqual(['dead']);
  const credentials = { clientKey: 'no key' };
  await expect(front.open({ options, credentials })).rejects.toThrow('must belong together');
});

describe('a token URL', () => {
  async function openIssuer(t: TestContext, sessionMs = 0) {
    const issuer = await forTest(t, startReceiver());
    issuer.respond(() => ({ status: 200, body: `{"access_token":"${TOKEN}","expires_in":300}` }));
    const acceptsToken = (token: string, extensions: string[]) =>
      token === TOKEN && extensions.join() === 'pool=a,cluster=b';
    const front = await openFront(t, { sasl: { ...sasl, acceptsToken, sessionMs } });
    const options = {
      saslMechanism: 'OAUTHBEARER',
      tokenUrl: `${issuer.url}/token`,
      tokenScope: 'kafka read',
      saslExtensions: 'pool=a, cluster=b',
    };
    return {
      issuer,
      front,
      login: { options, credentials: { username: 'id', password: 'marker' } },
    };
  }

  test('gives one token for many logins, each before the last session ends', async (t) => {
    const { issuer, front, login } = await openIssuer(t, 2000);
    const connector = await forTest(t, openConnector(front.source, login));
    const results = new Set();
    await until(async () => {
      results.add((await connector.send(sampleOutgoing({ queue: 'orders' }))).kind);
      expect(front.counts.logins).toBe(2);
    });
    expect([...results]).toEqual(['accepted']);
    expect(issuer.requests).toMatchObject([
      {
        headers: { authorization: `Basic ${btoa('id:marker')}` },
        body: Buffer.from('grant_type=client_credentials&scope=kafka+read'),
      },
    ]);
  });

  test('that refuses is quoted only by its code', async (t) => {
    const { issuer, front, login } = await openIssuer(t);
    const body = '{"error":"invalid_client","error_description":"marker"}';
    issuer.respond(() => ({ status: 401, body }));
    await expect(front.open(login)).rejects.toMatchObject({
      category: 'authentication',
      message: 'The token URL answered 401 (invalid_client), with no token.',
    });
  });

  test('is asked only if it is allowed', async (t) => {
    const { issuer, front, login } = await openIssuer(t);
    const allowHosts = [`127.0.0.1:${front.port}`];
    await expect(front.open({ ...login, allowHosts })).rejects.toThrow('NIXIE_ALLOW_HOSTS');
    expect(issuer.requests).toEqual([]);
  });
});

test('a broker that the cluster advertises obeys the rules for addresses', async (t) => {
  const other = await openFront(t, {});
  const front = await openFront(t, { advertised: { host: 'localhost', port: other.port } });
  const lookup = (_host, _options, done) =>
    process.nextTick(done, new AddressRefusedError('Refused'), []);
  await expect(front.read({ lookup })).rejects.toThrow('Refused');

  front.settings.advertised.host = '127.0.0.1';
  const allowHosts = [`127.0.0.1:${front.port}`];
  await expect(front.read({ allowHosts })).rejects.toThrow('NIXIE_ALLOW_HOSTS');
  const connector = await forTest(t, openConnector(front.source, { allowHosts }));
  expect(await connector.send(sampleOutgoing({ queue: 'orders' }))).toMatchObject({
    category: 'configuration',
  });
  expect(other.counts.connections).toBe(0);
  expect(await front.read({ allowHosts: ['127.0.0.1'] })).toEqual(['dead']);
});

test('the connection test asks for the rights to read and to replay, and writes nothing', async (t) => {
  const front = await openFront(t, {});
  async function check() {
    const checks = await (await front.open()).checkNeeds();
    return checks.map(({ need, result }) => `${need} ${result}`);
  }
  expect(await check()).toEqual(['read passed', 'replay passed']);
  front.settings.describe = (topic) => ({ ...topic, rights: { read: true, write: false } });
  expect(await check()).toEqual(['read passed', 'replay failed']);
  front.settings.describe = (topic) => ({ ...topic, rights: { read: false, write: true } });
  await expect(front.open()).rejects.toThrow('Collecting needs Read');
  front.settings.metadataVersion = 7;
  expect(await check()).toEqual(['read passed', 'replay unknown']);
  expect(front.counts.requests).not.toContain(API.produce);
});

test('topics are found with their depths, and read over one connection', async (t) => {
  await mock.produce('dead-letter-topic-mail', 'a\nb\nc');
  await Promise.all(['__consumer_offsets', 'adlt'].map(mock.createTopic));
  const front = await openFront(t, {});
  const shared = await forTest(t, (await loadBroker('kafka')).connect(connectionTo(front.source)));
  expect(await shared.listQueues()).not.toContain('__consumer_offsets');
  const names = ['orders.DLT', 'dead-letter-topic-mail', 'adlt'];
  expect(await shared.describeQueues([...names, 'gone'])).toMatchObject([
    { name: names[0], depth: 1, role: 'dead_letters' },
    { name: names[1], depth: 3, role: 'dead_letters' },
    { name: names[2], depth: 0, role: 'unknown' },
  ]);
  const read = async (name: string) =>
    (await createPager(await shared.openReader(name)).drain()).length;
  expect(await Promise.all(names.map(read))).toEqual([1, 3, 0]);
  expect(front.counts.connections).toBe(1);
});
