import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const OLDEST_POSTGRES = 15;
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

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

/** A Chromium that the system provides, as opposed to Playwright's own. */
export function findChromium() {
  return ['chromium', 'chromium-browser', 'google-chrome'].map(findOnPath).find(Boolean);
}
