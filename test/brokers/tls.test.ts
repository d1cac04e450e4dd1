import postgres from 'postgres';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { connectPostgres } from '@/db/postgres';
import { createCheckedLookup } from '@/server/connectors/http/lookup';
import { createClient, readOnly } from '@/server/connectors/postgres/client';
import { listReceivers } from '@/server/connectors/rabbitmq/receivers';
import { collectFrom, fill, FIXTURES, forTest } from '../support/brokers';
import { sampleOrders, splitUrl } from '../support/brokers/fixture';
import { createCertificates } from '../support/certificates';
import { startCluster } from '../support/cluster';
import { bodyOf, until } from '../support/driver';
import { stubEnvironment } from '../support/forward-proxy';
import { startNixie, type Nixie } from '../support/nixie';

/** Its certificate names localhost, and not 127.0.0.1. */
const tls = inject('tls');
const stranger = createCertificates('localhost');
let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => {
  stranger.remove();
  return nixie.close();
});

const tryOut = async (settings, caCertificate?) => {
  const options = { ...settings.options, caCertificate };
  return (await nixie.admin.post('/collector-tests', { ...settings, options })).body;
};
const refusal = (words) => ({ ok: false, message: expect.stringContaining(words) });

describe.for([
  ['rabbitmq', 'amqps', tls.rabbitmqPort],
  ['bullmq', 'rediss', tls.redisPort],
] as const)('%s with a private authority', ([kind, scheme, port]) => {
  const url = `${scheme}://localhost:${port}`;

  test('collects and replays', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    await fill(fixture, sampleOrders(2));
    const options = { ...fixture.settings.options, caCertificate: tls.ca.replaceAll('\n', '\r\n') };
    const { driver, finds } = await collectFrom(t, nixie, {
      ...fixture,
      settings: { ...fixture.settings, url, options },
    });
    await finds(2);
    fixture.consumer.accepts = () => true;
    await driver.replay();
    await until(() => expect(fixture.consumer.processed).toHaveLength(2));
  });

  test('says what is wrong with the authority or the name', async (t) => {
    const { settings } = await forTest(t, FIXTURES[kind]());
    const secure = { ...settings, url };
    expect(await tryOut(secure, `${stranger.ca}# Ours\n${tls.ca}`)).toMatchObject({ ok: true });
    for (const ca of [undefined, stranger.ca]) {
      expect(await tryOut(secure, ca)).toMatchObject(refusal('not signed by a trusted authority'));
    }
    const byAddress = { ...settings, url: url.replace('localhost', '127.0.0.1') };
    expect(await tryOut(byAddress, tls.ca)).toMatchObject(
      refusal('is for another name than 127.0.0.1: localhost.'),
    );
    expect(await tryOut(secure, tls.ca.slice(0, 200))).toMatchObject(refusal('cannot be read'));
    expect((await tryOut(secure, tls.ca + stranger.key)).detail).toContain('holds a private key');
    expect((await tryOut(secure, tls.caFile)).detail).toContain('text of the PEM file');
    expect((await tryOut(settings, tls.ca)).detail).toContain('only with TLS');
  });
});

test('amqp:// at a port that speaks TLS is told of amqps://', async () => {
  const url = `amqp://localhost:${tls.rabbitmqPort}`;
  expect(await tryOut({ kind: 'rabbitmq', url, queue: 'dlq' })).toMatchObject(refusal('amqps://'));
});

test('RabbitMQ’s management API is checked against the same authority', async () => {
  const ask = (caCertificate) =>
    listReceivers(
      {
        ...splitUrl(inject('rabbitmqUrl')),
        url: `amqps://localhost:${tls.rabbitmqPort}`,
        queue: '',
        options: { managementPort: String(tls.managementPort), caCertificate },
        lookup: createCheckedLookup(),
      },
      { kind: 'exchange', name: 'amq.match' },
    );
  expect(await ask(tls.ca)).toEqual([]);
  await expect(ask(stranger.ca)).rejects.toThrow('certificate');
});

describe('PostgreSQL', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster({ tls });
    const admin = postgres(cluster.url);
    await admin`create table failed (id serial, body text)`.finally(() => admin.end());
  });
  afterAll(() => cluster.stop());

  const SESSION = `select ssl, current_setting('application_name') as name, current_setting('search_path') as path
    from pg_stat_ssl where pid = pg_backend_pid()`;
  const at = (query, host = '127.0.0.1', url = cluster.url) =>
    `${url.replace('127.0.0.1', host)}?${query}`;
  const tryTable = (url, ca?) => tryOut({ kind: 'postgres', url, queue: 'failed' }, ca);

  async function asStore(url) {
    const { client, close } = await connectPostgres(url);
    return (await client.unsafe(SESSION).finally(close))[0];
  }

  async function asCollector(url) {
    const client = createClient({
      ...splitUrl(url),
      queue: '',
      options: {},
      lookup: createCheckedLookup(),
    });
    return (await readOnly(client, (query) => query(SESSION)).finally(() => client.end()))[0];
  }

  test.for([
    ['', { ssl: true }],
    ['sslmode=disable', { ssl: false }],
    ['schema=public&socket_timeout=5', { ssl: true }],
    ['sslmode=require&channel_binding=require', { ssl: true }],
    ['pgbouncer=true&connection_limit=1&sslmode=require&supa=base-pooler.x', { ssl: true }],
    ['sslmode=no-verify&connect_timeout=15&gssencmode=disable&keepalives=1', { ssl: true }],
    [
      'application_name=shop%20eu&options=-c%20search_path%3Djobs,public',
      { name: 'shop eu', path: 'jobs,public' },
    ],
  ] as const)('?%s means the same to the store and to a collector', async ([query, session]) => {
    expect(await asStore(at(query))).toMatchObject(session);
    expect(await asCollector(at(query))).toMatchObject(session);
    expect(await tryTable(at(query))).toMatchObject({ ok: true });
  });

  test.for([
    ['verify-full', 'localhost', tls, true],
    ['verify-ca', '127.0.0.1', tls, true],
    ['verify-full', '127.0.0.1', tls, false],
    ['verify-ca', 'localhost', stranger, false],
    ['require', 'localhost', stranger, false],
    ['prefer', 'localhost', stranger, false],
  ] as const)(
    'sslmode=%s at %s checks the authority that is given (%#)',
    async ([mode, host, { ca, caFile }, ok]) => {
      const connecting = asStore(at(`sslmode=${mode}&sslrootcert=${caFile}`, host));
      if (ok) expect(await connecting).toMatchObject({ ssl: true });
      else await expect(connecting).rejects.toThrow(/certificate/);
      const result = await tryTable(at(`sslmode=${mode}&sslrootcert=root.crt`, host), ca);
      expect(result).toMatchObject(ok ? { ok } : refusal('The server’s certificate'));
    },
  );

  test.for(['sslmode=verify-ca', 'sslmode=verify-full', 'ssl=true', 'sslrootcert=system'])(
    '%s takes no private authority on trust',
    async (query) => {
      await expect(asStore(at(query, 'localhost'))).rejects.toThrow(/certificate/);
      expect(await tryTable(at(query, 'localhost'))).toMatchObject(refusal('trusted authority'));
    },
  );

  test.for([
    ['sslmode=require', 'does not support SSL'],
    ['channel_binding=require', 'channel_binding is require'],
  ])('%s is refused by a server with no TLS', async ([query, words]) => {
    const url = at(query, '127.0.0.1', nixie.store.databaseUrl);
    await expect(asStore(url)).rejects.toThrow(words);
    expect(await tryTable(url)).toMatchObject(refusal(words));
  });

  test('a password that is not encoded is refused before any of it is taken for a host', async () => {
    await expect(asStore('postgres://ann:p@localhost/w#rd@localhost/shop')).rejects.toThrow(
      /^DATABASE_URL cannot be used: .*Percent-encode/,
    );
  });

  test('PGSSLMODE counts for the store, where its URL names no mode', async () => {
    stubEnvironment({ PGSSLMODE: 'verify-full' });
    await expect(asStore(at(''))).rejects.toThrow(/certificate/);
    expect(await asStore(at('sslmode=require'))).toMatchObject({ ssl: true });
    expect(
      bodyOf(
        await nixie.admin.post('/collector-tests', {
          kind: 'postgres',
          url: at(''),
          queue: 'failed',
        }),
      ).ok,
    ).toBe(true);
  });

  test.for([
    [`sslrootcert=${tls.caFile}`, 'does not read the file'],
    [`sslcert=${tls.certFile}&sslkey=${tls.keyFile}`, 'no client certificate'],
    ['host=localhost', 'the parameter host'],
    ['schema=jobs', 'schema must be public'],
    ['gssencmode=require', 'gssencmode must be'],
    ['channel_binding=required', 'channel_binding must be'],
  ])('a collector’s URL is refused for what it cannot honour (%#)', async ([query, words]) => {
    expect(await tryTable(at(query))).toMatchObject({
      status: 422,
      detail: expect.stringContaining(words),
    });
  });
});
