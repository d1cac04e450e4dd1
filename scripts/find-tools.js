import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const OLDEST_POSTGRES = 15;
const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const DEBIAN_RABBITMQ = '/usr/lib/rabbitmq/bin/rabbitmq-server';

/** Outside the project, so that it outlasts a clean install and other clones share it. */
export const CACHE_FOLDER = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nixie');
export const MOTO_FOLDER = join(CACHE_FOLDER, 'moto');

function pathFolders() {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean);
}

function output(command, ...args) {
  return spawnSync(command, args, { encoding: 'utf8' }).stdout?.trim() ?? '';
}

export function findOnPath(name) {
  return pathFolders()
    .map((folder) => join(folder, name))
    .find(existsSync);
}

/** The folder that holds `initdb` and `pg_ctl`. Debian keeps it off the PATH. */
export function findPostgres() {
  const debian = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const folders = [
    ...pathFolders(),
    output('pg_config', '--bindir'),
    ...debian.map((major) => join(DEBIAN_POSTGRES, major, 'bin')),
  ];
  return folders.find((folder) => {
    if (!['initdb', 'pg_ctl', 'postgres'].every((name) => existsSync(join(folder, name)))) {
      return false;
    }
    const major = /\d+/.exec(output(join(folder, 'postgres'), '--version'));
    return Number(major?.[0]) >= OLDEST_POSTGRES;
  });
}

/** A Chromium that the system provides, as opposed to Playwright's own. The first is the lightest. */
export function findChromium() {
  return ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']
    .map(findOnPath)
    .find(Boolean);
}

/** The program that Debian puts on the PATH only starts the system's own server, as its own user. */
export function findRabbitmq() {
  if (process.env.TEST_RABBITMQ_SERVER) return process.env.TEST_RABBITMQ_SERVER;
  return existsSync(DEBIAN_RABBITMQ) ? DEBIAN_RABBITMQ : findOnPath('rabbitmq-server');
}

export function findRedis() {
  return findOnPath('redis-server');
}

export function findMoto() {
  return [join(MOTO_FOLDER, 'bin', 'moto_server')].find(existsSync) ?? findOnPath('moto_server');
}

/** A Python that has Celery. Debian's own may be behind another on the PATH. */
export function findCelery() {
  const hasCelery = (python) => spawnSync(python, ['-c', 'import celery']).status === 0;
  return ['/usr/bin/python3', 'python3'].find(hasCelery);
}

/** A Ruby that has Sidekiq. Debian's own may be behind another on the PATH. */
export function findSidekiq() {
  const hasSidekiq = (ruby) => spawnSync(ruby, ['-e', 'gem "sidekiq"']).status === 0;
  return ['/usr/bin/ruby', 'ruby'].find(hasSidekiq);
}

/** Google's own, where its SDK and Java are installed. No package of Debian's has it. */
export function findPubsubEmulator() {
  const folder = '/usr/lib/google-cloud-sdk/platform/pubsub-emulator/lib';
  if (process.env.TEST_PUBSUB === 'scripted' || !existsSync(folder) || !findOnPath('java'))
    return undefined;
  const jar = readdirSync(folder).find((name) => name.endsWith('-all.jar'));
  return jar && join(folder, jar);
}

/** Debian keeps servers off an ordinary user's PATH. */
export function findServer(name) {
  return findOnPath(name) ?? [join('/usr/sbin', name)].find(existsSync);
}
