import { existsSync } from 'node:fs';
import { findChromium, findOnPath, findPostgres } from './find-tools.js';
import { run, runPackage, say } from './project.js';

/** What to put before a command so that it runs as root without a prompt, or null. */
function rootPrefix() {
  if (process.getuid?.() === 0) return [];
  return findOnPath('sudo') && run('sudo', ['-n', 'true'], { stdio: 'ignore' })
    ? ['sudo', '-n']
    : null;
}

function installFromDebian(name) {
  const prefix = findOnPath('apt-get') && rootPrefix();
  if (!prefix) return;
  say(`Installing the package ${name} with apt-get…`);
  const [command, ...args] = [...prefix, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq'];
  run(command, [...args, 'update']);
  run(command, [...args, 'install', '--yes', '--no-install-recommends', name]);
}

export function providePostgres() {
  if (!findPostgres()) installFromDebian('postgresql');
  return Boolean(findPostgres());
}

export async function provideChromium() {
  const { chromium } = await import('playwright');
  const isThere = () => Boolean(findChromium()) || existsSync(chromium.executablePath());
  // Ubuntu's package of this name only points at a snap.
  if (
    !isThere() &&
    existsSync('/etc/dpkg/origins/debian') &&
    !existsSync('/etc/dpkg/origins/ubuntu')
  ) {
    installFromDebian('chromium');
  }
  if (!isThere()) runPackage('playwright', ['install', 'chromium']);
  return isThere();
}
