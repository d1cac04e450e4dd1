import { existsSync, rmSync } from 'node:fs';
import {
  findCelery,
  findChromium,
  findMoto,
  findOnPath,
  findPostgres,
  findRabbitmq,
  findRedis,
  findServer,
  findSidekiq,
  MOTO_FOLDER,
} from './find-tools.js';
import { run, runPackage, say } from './project.js';

/** What to put before a command so that it runs as root without a prompt, or null. */
function rootPrefix() {
  if (process.getuid?.() === 0) return [];
  return findOnPath('sudo') && run('sudo', ['-n', 'true'], { stdio: 'ignore' })
    ? ['sudo', '-n']
    : null;
}

/** Debian starts the servers that it installs. The tests run their own, so `services` are turned off. */
function installFromDebian(name, services = []) {
  const prefix = findOnPath('apt-get') && rootPrefix();
  if (!prefix) return;
  say(`Installing the package ${name} with apt-get…`);
  const [command, ...args] = [...prefix, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq'];
  run(command, [...args, 'update']);
  run(command, [...args, 'install', '--yes', '--no-install-recommends', name]);
  if (services.length === 0 || !findOnPath('systemctl')) return;
  const [asRoot, ...disable] = [...prefix, 'systemctl', 'disable', '--now', ...services];
  run(asRoot, disable, { stdio: 'ignore' });
}

export function providePostgres() {
  if (!findPostgres()) installFromDebian('postgresql');
  return Boolean(findPostgres());
}

export function provideRabbitmq() {
  if (!findRabbitmq()) installFromDebian('rabbitmq-server', ['rabbitmq-server']);
  return Boolean(findRabbitmq());
}

export function provideRedis() {
  if (!findRedis()) installFromDebian('redis-server', ['redis-server']);
  return Boolean(findRedis());
}

export function provideCelery() {
  if (!findCelery()) installFromDebian('python3-celery');
  return Boolean(findCelery());
}

export function provideCurl() {
  if (!findOnPath('curl')) installFromDebian('curl');
  return Boolean(findOnPath('curl'));
}

export function provideSidekiq() {
  if (!findSidekiq()) installFromDebian('ruby-sidekiq');
  return Boolean(findSidekiq());
}

export function provideKcat() {
  if (!findOnPath('kcat')) installFromDebian('kcat');
  return Boolean(findOnPath('kcat'));
}

export function providePromtool() {
  if (!findOnPath('promtool')) installFromDebian('prometheus', ['prometheus']);
  return Boolean(findOnPath('promtool'));
}

export function providePgBouncer() {
  if (!findServer('pgbouncer')) installFromDebian('pgbouncer', ['pgbouncer']);
  return Boolean(findServer('pgbouncer'));
}

export function provideNginx() {
  if (!findServer('nginx')) installFromDebian('nginx-light', ['nginx']);
  return Boolean(findServer('nginx'));
}

export function provideStrace() {
  if (!findOnPath('strace')) installFromDebian('strace');
  return Boolean(findOnPath('strace'));
}

export function installFromCondaForge(folder, packages) {
  if (!findOnPath('micromamba')) return;
  say(`Installing ${packages[0]} into ${folder} with micromamba…`);
  const create = ['create', '--yes', '--quiet', '--prefix', folder];
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const installed = run('micromamba', [...create, ...channel, ...packages]);
  // Half of an install would be taken for a whole one the next time.
  if (!installed) rmSync(folder, { recursive: true, force: true });
}

export function provideMoto() {
  // One on the PATH may be of any age, or lack the server's own dependencies, so it comes second.
  if (!findMoto()?.startsWith(MOTO_FOLDER)) {
    installFromCondaForge(MOTO_FOLDER, ['moto=5', 'flask', 'flask-cors']);
  }
  return Boolean(findMoto());
}

export async function provideChromium() {
  const { chromium } = await import('playwright');
  const isThere = () => Boolean(findChromium()) || existsSync(chromium.executablePath());
  // Ubuntu has Chromium only as a snap.
  if (
    !findOnPath('chromium-headless-shell') &&
    existsSync('/etc/dpkg/origins/debian') &&
    !existsSync('/etc/dpkg/origins/ubuntu')
  ) {
    installFromDebian('chromium-headless-shell');
  }
  if (!isThere()) runPackage('playwright', ['install', 'chromium']);
  return isThere();
}
