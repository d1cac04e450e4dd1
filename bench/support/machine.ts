import assert from 'node:assert/strict';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { findRedis } from '@/scripts/find-tools.js';
import { readJson } from '@/scripts/project.js';
import { query } from './database';
import { figure, printHeading, printTable } from './markdown';
import { versionOf } from './peers';
import type { Bench } from './start';

const SETTINGS = ['fsync', 'synchronous_commit', 'shared_buffers', 'max_wal_size'];
const PEERS = ['graphile-worker', 'pg-boss', '@pg-boss/dashboard', 'bullmq'];

function describePeers(node: string) {
  const { dependencies } = readJson('bench/peers/package.json');
  const packages = PEERS.map((name) => `${name} ${dependencies[name]}`).join(', ');
  const redis = /v=(\S+)/.exec(versionOf(findRedis()))?.[1];
  return `${packages}, on Node ${versionOf(node)}; Redis ${redis}`;
}

export async function printMachine({ postgres, peersNode, scale }: Bench) {
  const rows = await query(postgres.url, 'show all');
  const values = Object.fromEntries(rows.map(({ name, setting }) => [name, setting]));
  assert.equal(values.fsync, 'on');
  const settings = SETTINGS.map((name) => `${name} ${values[name]}`).join(', ');
  const cores = `${availableParallelism()} cores of ${cpus()[0].model}`;

  printHeading('Machine');
  printTable(
    ['What', 'Was'],
    [
      ['Hardware', `${cores}, ${figure(totalmem() / 2 ** 30)} GiB`],
      ['Load average before the run', figure(loadavg()[0], 2)],
      ['Nixie', `${readJson('package.json').version}, on Node ${process.version}`],
      ['PostgreSQL', `${values.server_version.split(' ')[0]}: ${settings}`],
      ['Peers', peersNode ? describePeers(peersNode) : 'left out'],
      ...(scale === 1 ? [] : [['Scale', `${scale}: the targets are set for scale 1`]]),
    ],
  );
}
