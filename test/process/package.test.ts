import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { request } from 'undici';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ROOT } from '@/scripts/project.js';
import { createDataFolder } from '@/test/support/data-folder';
import { signInAdmin, spawnNixie, startNixieProcess, WITH_ADMIN } from '@/test/support/process';

const INSTALL_TIMEOUT_MS = 600_000;
const folder = mkdtempSync(join(tmpdir(), 'nixie-package-'));
const installed = { cwd: folder, command: join(folder, 'node_modules', '.bin', 'nixie') };

function npm(cwd, ...args) {
  return promisify(execFile)('npm', args, { cwd });
}

async function start(options) {
  const nixie = await startNixieProcess({ ...installed, ...options });
  onTestFinished(async () => void (await nixie.kill()));
  return nixie;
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
  const data = await createDataFolder();
  onTestFinished(data.remove);
  const { url } = await start({ env: { ...WITH_ADMIN, NIXIE_DATA_DIR: data.path } });
  const { token } = await signInAdmin(url);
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

  const bundle = join(folder, 'node_modules/nixie-console/dist/client/index.js');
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
