import { spawn, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { CACHE_FOLDER, findOnPath, findRedis } from '@/scripts/find-tools.js';
import { fail, install } from '@/scripts/project.js';
import { installFromCondaForge, provideRedis } from '@/scripts/provide-tools.js';
import { freePort } from '@/test/support/free-port';
import { own, startChild } from './child';
import { createEmptyDatabase } from './database';
import type { Bench } from './start';

const NODE_FOLDER = join(CACHE_FOLDER, 'node22');
const OLDEST_NODE = 'v22.18';
const OR_SKIP = 'or leave the peers out with --no-peers';

export function versionOf(program: string) {
  return spawnSync(program, ['--version'], { encoding: 'utf8' }).stdout?.trim() ?? '';
}

function isNewEnough(node: string | undefined) {
  return node && versionOf(node).localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0;
}

function provideNode() {
  if (process.env.BENCH_NODE) return [process.env.BENCH_NODE].find(isNewEnough);
  const candidates = [findOnPath('node'), join(NODE_FOLDER, 'bin', 'node')];
  if (!candidates.some(isNewEnough)) installFromCondaForge(NODE_FOLDER, ['nodejs=22']);
  return candidates.find(isNewEnough);
}

/** Installs what the peers need, and gives the Node to run them with. */
export function providePeers(): string {
  const node = provideNode();
  if (!node) fail(`Set BENCH_NODE to the path of Node ${OLDEST_NODE} or later, ${OR_SKIP}.`);
  if (!provideRedis()) fail(`BullMQ needs redis-server. Install it, ${OR_SKIP}.`);
  const PATH = [dirname(node), process.env.PATH].join(delimiter);
  install({ folder: 'bench/peers', env: { ...process.env, PATH } });
  return node;
}

/** Persists as BullMQ's guide to production advises, so a power cut may lose a second's work. */
async function startRedis() {
  const folder = mkdtempSync(join(tmpdir(), 'nixie-redis-'));
  const port = await freePort();
  const settings = {
    port,
    bind: '127.0.0.1',
    save: '',
    appendonly: 'yes',
    appendfsync: 'everysec',
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(findRedis(), args, { cwd: folder, stdio: 'ignore' });
  const stop = own(child);
  const removeFolder = () => rmSync(folder, { recursive: true, force: true });
  process.once('exit', removeFolder);
  return {
    url: `redis://127.0.0.1:${port}`,
    pid: child.pid,
    settle: async () => {},
    readBytes: async () => NaN,
    async drop() {
      await stop();
      process.off('exit', removeFolder);
      removeFolder();
    },
  };
}

export interface Peer {
  process: ReturnType<typeof startChild>;
  store: Awaited<ReturnType<typeof createEmptyDatabase>> & { pid?: number };
}

/** Lends `work` a module of bench/peers, running in its own process, and a fresh store for it. */
export async function withPeer<Result>(
  bench: Bench,
  name: string,
  work: (peer: Peer) => Promise<Result>,
) {
  const store = name === 'bullmq' ? await startRedis() : await createEmptyDatabase(bench);
  const child = startChild(`peers/${name}.js`, bench.peersNode);
  try {
    return await work({ process: child, store });
  } finally {
    await child.stop();
    await store.drop();
  }
}
