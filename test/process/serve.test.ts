import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import postgres from 'postgres';
import { request } from 'undici';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { readMigrations } from '@/db/migrate';
import { version } from '@/package.json';
import { ROOT } from '@/scripts/project.js';
import { createCaller } from '@/test/support/client';
import { createDatabase } from '@/test/support/cluster';
import { createDataFolder } from '@/test/support/data-folder';
import { freePort } from '@/test/support/free-port';
import {
  cleanEnvironment,
  signInAdmin,
  spawnNixie,
  startNixieProcess,
  WITH_ADMIN,
} from '@/test/support/process';

async function start(env) {
  const nixie = await startNixieProcess({ env });
  onTestFinished(async () => void (await nixie.kill()));
  return nixie;
}

async function dataFolder(options) {
  const folder = await createDataFolder(options);
  onTestFinished(folder.remove);
  return folder.path;
}

function report(id) {
  return { destination: 'billing', event: { source: 'shop', id, body: 'kept' } };
}

test('--version and --help answer without starting anything', async () => {
  const run = (...args) => spawnNixie({ args }).exited;
  expect(await run('--version')).toEqual({ code: 0, output: `${version}\n` });
  expect((await run('serve', '--help')).output).toContain('DATABASE_URL');
});

test('openapi prints the API’s description with no server', async () => {
  const { code, output } = await spawnNixie({ args: ['openapi'] }).exited;
  expect(code).toBe(0);
  expect(JSON.parse(output).paths['/api/v1/batches'].post.operationId).toBe('draftBatch');
});

describe('a first start on PostgreSQL', () => {
  let database, folder, nixie;
  beforeAll(async () => {
    database = await createDatabase(inject('clusterUrl'));
    folder = await createDataFolder({ migrated: false });
    const env = { DATABASE_URL: database.url, NIXIE_DATA_DIR: folder.path };
    nixie = await startNixieProcess({ env });
  });
  afterAll(async () => {
    await nixie.stop();
    await folder.remove();
  });

  test('prints a set-up link, and no warning about the embedded database', () => {
    expect(nixie.output()).toContain(`${nixie.url}/setup#token=`);
    expect(nixie.output()).not.toContain('embedded');
  });

  test('keeps a secret that only its owner can read, and never prints it', () => {
    const file = join(folder.path, 'secret');
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(nixie.output()).not.toContain(readFileSync(file, 'utf8').trim());
  });

  test('refuses a second process with another secret', async () => {
    const env = { DATABASE_URL: database.url, NIXIE_SECRET: 'some other sample secret' };
    const { code, output } = await spawnNixie({ env }).exited;
    expect(output).toMatch(/^nixie: NIXIE_SECRET is not the one .+\n$/);
    expect(code).toBe(1);
  });

  test('serves pages with protective headers', async () => {
    const { headers } = await fetch(`${nixie.url}/setup`);
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-type': 'text/html; charset=utf-8',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'x-frame-options': 'DENY',
      'referrer-policy': 'same-origin',
    });
  });

  test('sends a page asked for at localhost to its own address', async () => {
    const host = `localhost:${new URL(nixie.url).port}`;
    const { statusCode, headers } = await request(`${nixie.url}/audit?a=b`, { headers: { host } });
    expect([statusCode, headers.location]).toEqual([307, `${nixie.url}/audit?a=b`]);
  });

  test('answers a client that offers to upgrade to HTTP/2', async () => {
    const headers = { connection: 'Upgrade', upgrade: 'h2c' };
    const [reply] = await once(httpRequest(`${nixie.url}/healthz`, { headers }).end(), 'response');
    expect(reply.resume().statusCode).toBe(200);
  });

  test('is not ready while the database is away, and recovers without a restart', async () => {
    const status = async (path) => (await fetch(nixie.url + path)).status;
    const name = new URL(database.url).pathname.slice(1);
    const sql = postgres(inject('clusterUrl'));
    onTestFinished(() => sql.end());
    expect(await status('/readyz')).toBe(200);

    await sql`ALTER DATABASE ${sql(name)} ALLOW_CONNECTIONS false`;
    await sql`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = ${name}`;
    expect([await status('/readyz'), await status('/healthz')]).toEqual([503, 200]);

    await sql`ALTER DATABASE ${sql(name)} ALLOW_CONNECTIONS true`;
    await expect.poll(() => status('/readyz')).toBe(200);
  });
});

test('two processes that start together on an empty database both serve it', async () => {
  const database = await createDatabase(inject('clusterUrl'), { migrated: false });
  const dataDir = await dataFolder({ migrated: false });
  const env = { ...WITH_ADMIN, DATABASE_URL: database.url, NIXIE_DATA_DIR: dataDir };
  const [first, second] = await Promise.all([start(env), start(env)]);

  const { token } = await signInAdmin(first.url);
  expect((await createCaller(second.url, token).get('/users')).body.items).toHaveLength(1);
  const sql = postgres(database.url);
  onTestFinished(() => sql.end());
  expect(await sql`SELECT 1 FROM nixie_migrations`).toHaveLength(readMigrations().length);

  const ends = await Promise.all([first.signal('SIGTERM'), second.signal('SIGINT')]);
  expect(ends.map(({ code }) => code)).toEqual([0, 0]);
});

test('the embedded store keeps what it acknowledged through kill -9 and a clean stop', async () => {
  const env = { ...WITH_ADMIN, NIXIE_DATA_DIR: await dataFolder() };
  const first = await start(env);
  expect(first.output()).toContain('Data is in the embedded database');
  const { token } = await signInAdmin(first.url);
  const ids = Array.from({ length: 20 }, (_, n) => `evt_${n}`);
  await createCaller(first.url, token).post('/dead-letters', ids.map(report));
  await first.kill();

  const second = await start(env);
  await createCaller(second.url, token).post('/dead-letters', report('evt_last'));
  expect((await second.stop()).code).toBe(0);

  const third = await start(env);
  const { items } = (await createCaller(third.url, token).get('/dead-letters')).body;
  expect(items.map(({ event }) => event.id).sort()).toEqual([...ids, 'evt_last'].sort());
});

test('a request that is under way at SIGTERM is answered', async () => {
  const database = await createDatabase(inject('clusterUrl'));
  const secret = 'a sample secret for tests';
  const nixie = await start({ ...WITH_ADMIN, DATABASE_URL: database.url, NIXIE_SECRET: secret });
  const headers = {
    authorization: `Bearer ${(await signInAdmin(nixie.url)).token}`,
    'content-type': 'application/json',
    expect: '100-continue',
  };
  const call = httpRequest(`${nixie.url}/api/v1/dead-letters`, { method: 'POST', headers });
  await once(call, 'continue');

  const stopped = nixie.stop();
  const isListening = () => fetch(`${nixie.url}/healthz`).then(Boolean, () => false);
  await expect.poll(isListening).toBe(false);
  const [reply] = await once(call.end(JSON.stringify(report('evt_1'))), 'response');
  expect(reply.resume().statusCode).toBeLessThan(300);
  expect((await stopped).code).toBe(0);
});

test('ending `npm start` ends the server', async () => {
  const PORT = String(await freePort());
  const settings = { PORT, DATABASE_URL: (await createDatabase(inject('clusterUrl'))).url };
  const env = { ...cleanEnvironment(), ...settings, NIXIE_SECRET: 'a sample secret for tests' };
  const npm = spawn('npm', ['start'], { cwd: ROOT, env, stdio: 'ignore' });
  const isUp = () => fetch(`http://127.0.0.1:${PORT}/healthz`).then(Boolean, () => false);
  onTestFinished(() => void npm.kill());
  await expect.poll(isUp, { timeout: 90_000 }).toBe(true);
  npm.kill();
  await expect.poll(isUp).toBe(false);
});
