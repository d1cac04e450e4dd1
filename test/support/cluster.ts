import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import postgres from 'postgres';
import { openStore } from '@/db/store';
import { findPostgres } from '@/scripts/find-tools.js';
import { freePort } from './free-port';

const TEMPLATE = 'nixie_template';

/** PostgreSQL refuses to run as root. */
function clusterOwner() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}

function withDatabase(clusterUrl: string, name: string) {
  return new URL(`/${name}`, clusterUrl).href;
}

async function administer(clusterUrl: string, statement: string) {
  const client = postgres(clusterUrl, { max: 1, onnotice: () => {} });
  try {
    await client.unsafe(statement);
  } finally {
    await client.end();
  }
}

/** Starts a private PostgreSQL server on a free loopback port, with a migrated template. */
export async function startCluster({ durable = false, tls = undefined } = {}) {
  const bin = findPostgres();
  if (!bin) throw new Error('These tests need PostgreSQL 15 or later. `npm test` installs it.');
  const folder = mkdtempSync(join(tmpdir(), 'nixie-cluster-'));
  const owner = clusterOwner();
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const run = (program: string, ...args: string[]) =>
    execFileSync(join(bin, program), ['-D', 'data', ...args], {
      ...owner,
      cwd: folder,
      stdio: 'pipe',
    });

  const password = randomBytes(12).toString('hex');
  writeFileSync(join(folder, 'password'), password);
  const access = ['--username=nixie', '--pwfile=password', '--auth=scram-sha-256'];
  run('initdb', ...access, '--encoding=UTF8', '--locale=C', '--no-sync');
  const port = await freePort();
  const settings = [
    `port = ${port}`,
    "listen_addresses = '127.0.0.1'",
    "unix_socket_directories = ''",
    'max_connections = 200',
    'max_prepared_transactions = 2',
    // Autovacuum would change the statistics, and so the plans, at a moment that no test chose.
    ...(durable ? [] : ['fsync = off', 'full_page_writes = off', 'autovacuum = off']),
  ];
  if (tls) {
    settings.push('ssl = on');
    for (const [name, text] of [
      ['server.crt', tls.cert],
      ['server.key', tls.key],
    ]) {
      writeFileSync(join(folder, 'data', name), text, { mode: 0o600 });
      if (owner) chownSync(join(folder, 'data', name), owner.uid, owner.gid);
    }
  }
  appendFileSync(join(folder, 'data', 'postgresql.conf'), settings.join('\n'));
  const restart = () => run('pg_ctl', '--log=log', '--wait', 'start');
  const crash = () => run('pg_ctl', '--mode=immediate', '--wait', 'stop');
  restart();

  const stop = () => {
    process.off('exit', stop);
    crash();
    rmSync(folder, { recursive: true, force: true });
  };
  process.once('exit', stop);

  const url = `postgres://nixie:${password}@127.0.0.1:${port}/postgres`;
  await administer(url, `CREATE DATABASE ${TEMPLATE}`);
  await (await openStore({ databaseUrl: withDatabase(url, TEMPLATE), dataDir: folder })).close();
  return { url, stop, crash, restart };
}

/** A new database on the cluster: a copy of the migrated template, or an empty one. */
export async function createDatabase(clusterUrl: string, { migrated = true } = {}) {
  const name = `test_${randomBytes(6).toString('hex')}`;
  const template = migrated ? TEMPLATE : 'template0';
  await administer(clusterUrl, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  return {
    url: withDatabase(clusterUrl, name),
    drop: () => administer(clusterUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`),
  };
}
