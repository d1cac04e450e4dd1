import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { connect } from 'amqplib';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, inject, test, type TestContext } from 'vitest';
import { forTest } from '../support/brokers';
import { uniqueName } from '../support/brokers/fixture';
import { SAMPLE_KEY } from '../support/brokers/sqs';
import { runCommand } from '../support/command';
import { bodyOf, until } from '../support/driver';
import { freePort } from '../support/free-port';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => nixie.close());

const FORTY = Array.from({ length: 40 }, (_, n) => `service-${String(n).padStart(2, '0')}`);
const discover = async (body: object) =>
  bodyOf(await nixie.admin.post('/collector-discoveries', body));

async function collect(t: TestContext, settings: object) {
  const slug = uniqueName('estate');
  bodyOf(await nixie.admin.post('/collectors', { slug, ...settings }));
  t.onTestFinished(async () => void (await nixie.admin.post(`/collectors/${slug}/pause`)));
  const get = async () => bodyOf(await nixie.admin.get(`/collectors/${slug}`));
  const queue = async (name: string) =>
    (await get()).queueStatuses.find((one) => one.name === name);
  return {
    get,
    reaches: (name: string, status: object) =>
      until(async () => expect(await queue(name)).toMatchObject(status)),
    hasHealthy: (count: number) =>
      until(async () =>
        expect(
          (await get()).queueStatuses.filter(({ health }) => health === 'healthy'),
        ).toHaveLength(count),
      ),
  };
}

describe('RabbitMQ', { concurrent: true }, () => {
  const managementPort = String(inject('rabbitmqManagementPort'));
  const { username, password } = new URL(inject('rabbitmqUrl'));

  async function manage(method: string, path: string, body?: object) {
    const reply = await fetch(`http://127.0.0.1:${managementPort}/api/${path}`, {
      method,
      headers: { authorization: `Basic ${btoa(`${username}:${password}`)}` },
      body: body && JSON.stringify(body),
    });
    expect(reply.ok).toBe(true);
    return method === 'GET' ? reply.json() : reply.text();
  }

  /** A virtual host of its own, so that a pattern meets no other test's queues. */
  async function openHost(t: TestContext) {
    const host = uniqueName('host');
    await until(() => manage('PUT', `vhosts/${host}`));
    const permit = (read: string) =>
      manage('PUT', `permissions/${host}/${username}`, { configure: '.*', write: '.*', read });
    await permit('.*');
    const url = `${inject('rabbitmqUrl')}/${host}`;
    const channel = await (
      await forTest(t, connect(url, { noDelay: true }))
    ).createConfirmChannel();
    async function put(queue: string, count = 1) {
      for (let n = 0; n < count; n += 1) channel.sendToQueue(queue, Buffer.from(`{"n":${n}}`));
      await channel.waitForConfirms();
    }
    return {
      host,
      channel,
      put,
      permit,
      address: { kind: 'rabbitmq', url, options: { managementPort } },
    };
  }

  test('forty queues and a later one are one connection, and a flooded one holds up none', async (t) => {
    const { host, channel, put, address } = await openHost(t);
    for (const name of FORTY) {
      await channel.assertQueue(`${name}.dlq`, { durable: false });
      await put(`${name}.dlq`, name === FORTY[0] ? 4000 : 1);
    }
    const { get, reaches, hasHealthy } = await collect(t, { ...address, pattern: '*.dlq' });
    await hasHealthy(40);
    await reaches('service-00.dlq', { collectedCount: 4000 });
    const [flooded, ...others] = (await get()).queueStatuses;
    expect(others.filter((one) => one.lastMessageAt < flooded.lastMessageAt)).toHaveLength(39);

    await channel.assertQueue('later.dlq');
    await put('later.dlq');
    await reaches('later.dlq', { collectedCount: 1 });
    await until(async () => {
      const connections = await manage('GET', `vhosts/${host}/connections`);
      const own = connections.filter((one) =>
        one.client_properties.connection_name?.startsWith('Nixie'),
      );
      expect(own).toMatchObject([{ channels: 41 }]);
    });
  });

  test('`*` takes what arguments and policies send dead letters to, and no work or delay queue', async (t) => {
    const { host, channel, put, address } = await openHost(t);
    await channel.assertExchange('dlx', 'direct');
    await manage('PUT', `policies/${host}/all`, {
      pattern: '^mail',
      definition: { 'dead-letter-exchange': 'dlx' },
    });
    const to = (queue: string) => ({ deadLetterExchange: '', deadLetterRoutingKey: queue });
    const queues = {
      orders: to('orders.dlq'),
      'orders.dlq': {},
      mail: {},
      'mail.dead': {},
      jobs: {},
      'jobs.wait': to('jobs'),
      plain: {},
    };
    for (const [name, options] of Object.entries(queues)) {
      await channel.assertQueue(name, options);
      await put(name);
    }
    await channel.bindQueue('mail.dead', 'dlx', 'mail');
    await until(async () => {
      const found = (await discover(address)).queues;
      expect(found.filter(({ role }) => role === 'dead_letters')).toMatchObject([
        { name: 'mail.dead', depth: 1, sources: ['mail'] },
        { name: 'orders.dlq', depth: 1, sources: ['orders'] },
      ]);
    });

    const { get, reaches, hasHealthy } = await collect(t, { ...address, pattern: '*' });
    await hasHealthy(2);
    expect((await get()).collectedCount).toBe(2);
    for (const name of ['orders', 'mail', 'jobs', 'jobs.wait', 'plain'])
      expect(await channel.checkQueue(name)).toMatchObject({ messageCount: 1 });
    const { route } = bodyOf(
      await nixie.admin.get(`/destinations/${(await get()).slug}.orders.dlq/route`),
    );
    expect(route).toMatchObject({ kind: 'dead_letter_queue', receivers: ['orders'] });

    await channel.consume('orders.dlq', () => {});
    await reaches('orders.dlq', { health: 'passed_over' });
    await until(async () => expect((await get()).health).toBe('incomplete'));
  });

  test('messages that are held from a quorum queue are not taken for its consumers', async (t) => {
    const { channel, put, address } = await openHost(t);
    await channel.assertQueue('orders.dlq', { arguments: { 'x-queue-type': 'quorum' } });
    await put('orders.dlq', 1600);
    // As a collector does that has died, until the broker finds that out.
    const held = await channel.get('orders.dlq');
    await until(async () =>
      expect((await discover(address)).queues).toMatchObject([{ role: 'unknown', note: null }]),
    );
    const listWarnings = async () =>
      bodyOf(
        await nixie.admin.post('/collector-tests', { ...address, queue: 'orders.dlq' }),
      ).checks.filter(({ text }) => text.includes('Something else consumes'));
    expect(await listWarnings()).toEqual([]);
    const { reaches } = await collect(t, { ...address, pattern: '*.dlq' });
    await reaches('orders.dlq', { lastError: expect.stringContaining('Another client holds') });
    channel.nack(held);
    await reaches('orders.dlq', { health: 'healthy', collectedCount: 1600 });

    await channel.consume('orders.dlq', () => {});
    await reaches('orders.dlq', { health: 'passed_over' });
    await until(async () => expect(await listWarnings()).toHaveLength(1));
  });

  test('the command line finds the queues, shows what a pattern matches, and lists each one’s health', async (t) => {
    const { channel, put, address } = await openHost(t);
    await channel.assertQueue('orders.dlq');
    await channel.assertQueue('orders', {
      deadLetterExchange: '',
      deadLetterRoutingKey: 'orders.dlq',
    });
    await put('orders.dlq', 2);
    const folder = mkdtempSync(join(tmpdir(), 'nixie-estate-'));
    t.onTestFinished(() => rmSync(folder, { recursive: true }));
    const env = { NIXIE_URL: nixie.url, NIXIE_TOKEN: nixie.admin.token, BROKER_URL: address.url };
    const run = async (...args: string[]) => (await runCommand(args, { env })).out;
    const find = [
      'discover',
      'rabbitmq',
      address.url,
      '--option',
      `managementPort=${managementPort}`,
    ];
    const [slug, file] = [uniqueName('shop'), join(folder, 'shop.yaml')];
    expect(await run(...find)).toMatch(
      /orders\.dlq +2 +dead_letters +Gets the dead letters of orders\./,
    );

    writeFileSync(file, await run(...find, '--yaml', slug, '--pattern', '*'));
    expect(await run('apply', file, '--dry-run', '--no-sample')).toMatch(
      /would read 1 queue and pass over 1\.\s+\+ orders\.dlq: 2 waiting\s+- orders: It sends its own/,
    );
    const listed = await run(...find, '--yaml', slug);
    expect(listed).not.toContain(password);
    writeFileSync(file, listed);
    await run('apply', file, '--yes');
    t.onTestFinished(async () => void (await nixie.admin.post(`/collectors/${slug}/pause`)));
    await until(async () => expect(await run('collectors')).toMatch(`${slug}: 1 queue`));
    await until(async () =>
      expect((await run('collectors')).split(`${slug}: `)[1]).toMatch(
        /^.*\n.*\norders\.dlq +healthy +0 +2/,
      ),
    );
  });

  test('a stream and a queue that it may not read fail alone', async (t) => {
    const { channel, put, permit, address } = await openHost(t);
    await channel.assertQueue('log', { arguments: { 'x-queue-type': 'stream' } });
    for (const name of ['secret', 'plain']) await channel.assertQueue(name);
    await permit('^(plain|log)$');
    const { reaches } = await collect(t, { ...address, queues: ['log', 'secret', 'plain'] });
    await reaches('log', { health: 'failing', lastError: expect.stringContaining('stream') });
    await reaches('secret', { health: 'failing', lastError: expect.stringContaining('refused') });
    await put('plain', 2);
    await reaches('plain', { health: 'healthy', collectedCount: 2 });
  });

  test('a management API that is away or not allowed is named, and named queues are read regardless', async (t) => {
    const { channel, address } = await openHost(t);
    await channel.assertQueue('named');
    const away = { ...address, options: { managementPort: String(await freePort()) } };
    const message = expect.stringContaining(
      `out of reach at http://127.0.0.1:${away.options.managementPort}`,
    );
    expect(await discover(away)).toMatchObject({ ok: false, message });
    const { get, reaches } = await collect(t, { ...away, pattern: '*.dlq', queues: ['named'] });
    await reaches('named', { health: 'healthy' });
    await until(async () =>
      expect(await get()).toMatchObject({ health: 'failing', lastError: message }),
    );

    const strict = await forTest(t, startNixie());
    strict.ctx.allowHosts = [new URL(address.url).host];
    const refused = bodyOf(await strict.admin.post('/collector-discoveries', address));
    expect(refused.message).toContain('is not in NIXIE_ALLOW_HOSTS');
    expect(bodyOf(await strict.admin.get('/audit')).items[0]).toMatchObject({
      action: 'collector.discovered',
      details: { ok: false },
    });
  });
});

test('forty BullMQ queues under a prefix are one connection', async (t) => {
  const redis = new Redis(inject('redisUrl'), { maxRetriesPerRequest: null });
  t.onTestFinished(() => redis.disconnect());
  // A database of its own, by which its connections are told.
  await redis.select(9);
  const prefix = `${uniqueName('app')}[1]`;
  for (const name of FORTY) await new Queue(name, { connection: redis, prefix }).getVersion();
  await new Queue('inner', { connection: redis, prefix: `${prefix}:longer` }).getVersion();
  const address = { kind: 'bullmq', url: `${inject('redisUrl')}/9`, options: { prefix } };
  expect((await discover(address)).queues.map(({ name }) => name)).toEqual(FORTY);

  await (await collect(t, { ...address, pattern: '*' })).hasHealthy(40);
  await redis.select(0);
  expect(String(await redis.client('LIST')).match(/ db=9 /g)).toHaveLength(1);
});

test('SQS’s lists are read page by page, and idle queues are asked less and less', async (t) => {
  const receivedAt = new Map<string, number[]>();
  const urlOf = (name: string) => `http://sqs.invalid/1/${name}`;
  const paged = (field: string, names: string[], { NextToken = '0' }) => {
    const next = Number(NextToken) + 25;
    return {
      [field]: names.slice(next - 25, next).map(urlOf),
      NextToken: next < names.length ? String(next) : undefined,
    };
  };
  const server = createServer(async (request, response) => {
    const input = (await json(request)) as Record<string, string>;
    const replies = {
      ListQueues: () => paged('QueueUrls', FORTY, input),
      ListDeadLetterSourceQueues: () =>
        paged(
          'queueUrls',
          FORTY.map((name) => `work-${name}`),
          input,
        ),
      GetQueueUrl: () => ({ QueueUrl: urlOf(input.QueueName) }),
      GetQueueAttributes: () => ({ Attributes: { ApproximateNumberOfMessages: '0' } }),
      ReceiveMessage: () =>
        void receivedAt.set(input.QueueUrl, [
          ...(receivedAt.get(input.QueueUrl) ?? []),
          performance.now(),
        ]),
    };
    response.end(
      JSON.stringify(replies[String(request.headers['x-amz-target']).split('.')[1]]() ?? {}),
    );
  }).listen(0, '127.0.0.1');
  t.onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  const address = {
    kind: 'sqs',
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    credentials: SAMPLE_KEY,
  };
  expect((await discover(address)).queues.map(({ sources }) => sources.length)).toEqual(
    Array(40).fill(40),
  );

  await (await collect(t, { ...address, pattern: '*' })).hasHealthy(40);
  await until(() => expect(receivedAt.get(urlOf(FORTY[0])).length).toBeGreaterThan(3));
  const [, , third, fourth] = receivedAt.get(urlOf(FORTY[0]));
  expect(fourth - third).toBeGreaterThan(3900);
});
