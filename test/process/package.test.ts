import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { request } from 'undici';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { ROOT } from '@/scripts/project.js';
import { HEAVY_BYTES } from '@/server/services/platform/pool';
import { createDataFolder } from '@/test/support/data-folder';
import { freePort } from '@/test/support/free-port';
import { signInAdmin, spawnNixie, startNixieProcess, WITH_ADMIN } from '@/test/support/process';
import { startReceiver } from '@/test/support/receiver';

const INSTALL_TIMEOUT_MS = 600_000;
const MAX_INSTALLED_BYTES = 80e6;
const folder = mkdtempSync(join(tmpdir(), 'nixie-package-'));
const installed = { cwd: folder, command: join(folder, 'node_modules', '.bin', 'nixie') };
const own = join(folder, 'node_modules', 'nixie-console');

function npm(cwd, ...args) {
  return promisify(execFile)('npm', args, { cwd });
}

async function start(options) {
  const nixie = await startNixieProcess({ ...installed, ...options });
  onTestFinished(async () => void (await nixie.kill()));
  return nixie;
}

async function startAsAdmin(env = {}) {
  const data = await createDataFolder();
  onTestFinished(data.remove);
  const { url } = await start({ env: { ...WITH_ADMIN, NIXIE_DATA_DIR: data.path, ...env } });
  return { url, api: await signInAdmin(url) };
}

function listFiles(path) {
  return readdirSync(path, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

/** Fetches a page, and every script, style and font that it names. */
async function loadPage(url) {
  const reply = await fetch(url);
  expect(reply.status).toBe(200);
  const html = await reply.text();
  const assets = new Set(html.match(/\/_next\/static\/[^"\\?]+/g));
  expect(assets.size).toBeGreaterThan(2);
  for (const asset of assets) expect((await fetch(new URL(asset, url))).status, asset).toBe(200);
  return html;
}

beforeAll(async () => {
  await npm(ROOT, 'pack', '--pack-destination', folder);
  const [tarball] = readdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  await npm(folder, 'install', '--prefer-offline', '--no-audit', '--no-fund', `./${tarball}`);
}, INSTALL_TIMEOUT_MS);

afterAll(() => rm(folder, { recursive: true, force: true }));

test('the build holds no link, which packing would drop', () => {
  const entries = readdirSync(join(ROOT, '.next'), { recursive: true, withFileTypes: true });
  const links = entries.filter((entry) => entry.isSymbolicLink());
  const packed = links.filter((link) => !link.parentPath.startsWith(join(ROOT, '.next', 'dev')));
  expect(packed.map((link) => link.name)).toEqual([]);
});

test('the install is small, and what Nixie itself brings suits every platform', () => {
  const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
  const needed = Object.keys(packages).filter((path) => path && !packages[path].optional);
  expect(needed.map((path) => path.replace('node_modules/', ''))).toEqual([
    '@electric-sql/pglite',
    'nixie-console',
    'piscina',
  ]);
  const sizes = listFiles(join(folder, 'node_modules')).map((file) => statSync(file).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(MAX_INSTALLED_BYTES);
  expect(listFiles(own).filter((file) => /\.(node|so[.\d]*|dylib|dll|map)$/.test(file))).toEqual(
    [],
  );
});

test('every library in the builds has its licence notice', () => {
  const notices = readFileSync(join(own, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  const inServer = listFiles(join(own, 'dist')).flatMap(
    (file) =>
      readFileSync(file, 'utf8').match(/(?<=^\/\/ \S*node_modules\/)(@[^/]+\/)?[^/]+/gm) ?? [],
  );
  expect(inServer).toContain('amqplib');
  const names = new Set([...inServer, 'next', 'react', 'geist', '@codemirror/view', 'tailwindcss']);
  expect([...names].filter((name) => !notices.includes(`\n${name} `))).toEqual([]);
  expect(notices).toContain('SIL OPEN FONT LICENSE');
  expect(readdirSync(join(own, '.next/server/node_modules/next/dist/compiled/send'))).toContain(
    'LICENSE',
  );
});

test('each broker’s client loads from the installed package, and tries to connect', async () => {
  const { api } = await startAsAdmin();
  const port = await freePort();
  const settings = {
    sqs: {
      credentials: { accessKeyId: 'sample', secretAccessKey: 'sample' },
      options: { region: 'eu-west-1' },
    },
    pubsub: { queue: 'projects/sample/subscriptions/failures' },
    postgres: { url: `postgres://127.0.0.1:${port}/shop` },
    sidekiq: { queue: undefined },
  };
  for (const kind of COLLECTOR_KINDS) {
    const schemes = Object.keys(BROKER_KINDS[kind].ports);
    const url = `${schemes.includes('http:') ? 'http:' : schemes[0]}//127.0.0.1:${port}`;
    const tried = await api.post('/collector-tests', {
      kind,
      url,
      queue: 'failures',
      ...settings[kind],
    });
    expect(tried.body, kind).toMatchObject({
      ok: false,
      message: expect.stringMatching(/refused/i),
    });
  }
});

test('the AWS credential providers load from the installed package', async () => {
  const sts = await startReceiver();
  onTestFinished(() => sts.close());
  const { api } = await startAsAdmin({ AWS_ENDPOINT_URL_STS: sts.url });
  const { body } = await api.post('/collector-tests', {
    kind: 'sqs',
    url: sts.url,
    queue: 'failures',
    credentials: { accessKeyId: 'sample', secretAccessKey: 'sample' },
    options: { region: 'eu-west-1', roleArn: 'arn:aws:iam::123456789012:role/sample' },
  });
  expect(body.message).toContain('could not be assumed');
  expect(String(sts.requests[0].body)).toContain('Action=AssumeRole');
});

test('the installed package checks a large body in another thread', async () => {
  const { api } = await startAsAdmin();
  const schema = { type: 'object', required: ['currency'] };
  await api.post('/destinations', {
    slug: 'billing',
    url: `http://127.0.0.1:${await freePort()}`,
    schema,
  });
  const event = { source: 'shop', id: '1', body: {} };
  const [{ id }] = (await api.post('/dead-letters', { destination: 'billing', event })).body.items;
  const edit = { baseRevision: 0, body: { note: 'x'.repeat(2 * HEAVY_BYTES) } };
  expect((await api.post(`/dead-letters/${id}/check`, edit)).body.violations).toHaveLength(1);
});

test('the installed package serves the console, sign-in and the API', async () => {
  const { url, stop } = await start({ env: WITH_ADMIN });
  expect(await loadPage(`${url}/sign-in`)).not.toContain('Sample Operator');
  expect(await (await fetch(`${url}/api/auth/csrf`)).json()).toHaveProperty('csrfToken');

  const api = await signInAdmin(url);
  await api.post('/dead-letters', { destination: 'billing', event: { source: 'shop', id: '1' } });
  expect((await api.get('/dead-letters')).body.items).toHaveLength(1);
  expect((await stop()).code).toBe(0);
  expect(readdirSync(join(folder, '.nixie'))).toContain('database');
});

test('a typed program reports through the installed client, and reads the API’s description', async () => {
  const { url, api } = await startAsAdmin();
  const { token } = api;
  const program = `
    import { createClient, type ReportResult } from 'nixie-console/client';
    const nixie = createClient(${JSON.stringify({ url, token })});
    const event = { source: 'shop', id: '1' };
    const result: ReportResult = await nixie.report({ destination: 'billing', event });
    console.log(result.status);
    // @ts-expect-error A confirmation names its event.
    void (() => nixie.confirm({ destination: 'billing', outcome: 'processed' }));`;
  writeFileSync(join(folder, 'program.mts'), program);
  const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: folder });
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  await node(tsc, '--strict', '--module', 'nodenext', '--skipDefaultLibCheck', 'program.mts');
  expect((await node('program.mjs')).stdout).toBe('created\n');

  const bundle = join(own, 'dist/client/index.js');
  expect(readFileSync(bundle, 'utf8')).not.toMatch(/\b(import|require)\b/);
  const { components } = await (await fetch(`${url}/api/v1/openapi.json`)).json();
  expect(components.schemas.DeadLetter.properties).toHaveProperty('category');
});

test('the installed demo runs on loopback and on its own data, whatever is set', async () => {
  const env = {
    NIXIE_HOST: '0.0.0.0',
    NIXIE_URL: 'https://nixie.example.com',
    NIXIE_DATA_DIR: join(folder, 'real'),
    DATABASE_URL: 'not even an address',
  };
  const { url, stop } = await start({ args: ['demo'], env });
  expect(new URL(url).hostname).toBe('127.0.0.1');
  expect(await loadPage(`${url}/sign-in`)).toContain('Sample');
  for (const path of ['/sign-in', '/api/auth/csrf', '/api/v1/dead-letters']) {
    const { statusCode } = await request(url + path, { headers: { host: 'nixie.example.com' } });
    expect(statusCode, path).toBe(403);
  }
  expect((await stop()).code).toBe(0);
  expect(readdirSync(folder)).not.toContain('real');

  const forReal = spawnNixie({ ...installed, env: { NIXIE_DATA_DIR: '.nixie-demo' } });
  expect((await forReal.exited).output).toContain('holds the demo’s data');
});
