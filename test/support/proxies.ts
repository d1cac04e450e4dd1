import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findServer } from '@/scripts/find-tools.js';
import { freePort } from './free-port';
import { createServerFolder } from './server-process';

/** Both run on the settings that the manual gives, with only addresses and paths changed. */
function readExample(name: string, changes: Record<string, string | number>) {
  let text = readFileSync(new URL(`../../examples/${name}`, import.meta.url), 'utf8');
  for (const [from, to] of Object.entries(changes)) {
    if (!text.includes(from)) throw new Error(`examples/${name} no longer says ${from}`);
    text = text.replaceAll(from, String(to));
  }
  return text;
}

/** PgBouncer in transaction mode. `url` is `databaseUrl` by way of it. */
export async function startPgBouncer(databaseUrl: string) {
  const target = new URL(databaseUrl);
  const folder = createServerFolder('pgbouncer');
  const port = await freePort();
  const users = join(folder.path, 'users');
  writeFileSync(users, `"${target.username}" "${target.password}"\n`);
  const settings = readExample('pgbouncer.ini', {
    'port=5432 dbname=nixie': `port=${target.port} dbname=${target.pathname.slice(1)}`,
    'listen_port = 6432': `listen_port = ${port}`,
    '/etc/pgbouncer/userlist.txt': users,
    // Far fewer than the clients, so that each of them keeps changing its connection.
    'default_pool_size = 20': 'default_pool_size = 5',
  });
  writeFileSync(join(folder.path, 'pgbouncer.ini'), settings);
  chmodSync(folder.path, 0o755);
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? ['--user', 'nobody'] : [];
  await folder.start([findServer('pgbouncer'), ...user, 'pgbouncer.ini'], port);
  const url = `postgres://${target.username}:${target.password}@127.0.0.1:${port}/nixie`;
  return { url, stop: folder.stop };
}

/** nginx with TLS on `port`, before two web processes. `ca` is its self-made certificate. */
export async function startNginx(port: number, webUrls: string[]) {
  const folder = createServerFolder('nginx');
  const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
  const files = ['-keyout', 'key.pem', '-out', 'certificate.pem'];
  execFileSync('openssl', ['req', '-x509', ...key, ...subject, ...files], {
    cwd: folder.path,
    stdio: 'pipe',
  });
  const site = readExample('nginx.conf', {
    'server 127.0.0.1:3001;': `server ${new URL(webUrls[0]).host};`,
    'server 127.0.0.1:3002;': `server ${new URL(webUrls[1]).host};`,
    'listen 443': `listen 127.0.0.1:${port}`,
    '/etc/nixie': folder.path,
  });
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((name) => `${name}_temp_path ${name};`)
    .join('\n');
  writeFileSync(
    join(folder.path, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${temporary}\n${site} }`,
  );
  const options = ['-p', folder.path, '-c', 'nginx.conf', '-e', 'stderr'];
  await folder.start([findServer('nginx'), ...options], port);
  const caFile = join(folder.path, 'certificate.pem');
  return { caFile, ca: readFileSync(caFile), stop: folder.stop };
}
