// Scripts run in a fresh clone before anything is installed, so they import only Node's modules
// until `install()` has run.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

export function readJson(path) {
  return JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
}

/** Progress goes to stderr, because `npm pack` builds too and its own answer is on stdout. */
export function say(text) {
  console.error(`nixie: ${text}`);
}

export function fail(text) {
  say(text);
  process.exit(1);
}

/** Runs a command in the project's folder, and tells whether it succeeded. */
export function run(command, args, options = {}) {
  const { status, signal } = spawnSync(command, args, {
    cwd: ROOT,
    stdio: ['inherit', process.stderr, process.stderr],
    ...options,
  });
  if (signal === 'SIGINT') process.exit(130);
  return status === 0;
}

/** The command of an installed package, to run with this Node whatever is on the PATH. */
export function packageCommand(name) {
  const { bin } = readJson(`node_modules/${name}/package.json`);
  return join(ROOT, 'node_modules', name, Object.values(bin)[0]);
}

export function runPackage(name, args, options) {
  return run(process.execPath, [packageCommand(name), ...args], options);
}

function isInstalled({ dev, folder }) {
  // npm writes this record last, so an install that was cut short has none.
  const record = join(folder, 'node_modules/.package-lock.json');
  if (!existsSync(join(ROOT, record))) return false;
  const installed = readJson(record).packages;
  const locked = readJson(join(folder, 'package-lock.json')).packages;
  return Object.entries(locked).every(([path, wanted]) => {
    const needed = path && !wanted.optional && (dev || !(wanted.dev || wanted.devOptional));
    return !needed || installed[path]?.version === wanted.version;
  });
}

/** Installs the locked packages unless they are there. With `dev: false`, tools may be missing. */
export function install({ dev = true, folder = '.', env = process.env } = {}) {
  if (isInstalled({ dev, folder })) return;
  say('Installing packages…');
  // No dependency needs its install script, and our own `prepare` would build unasked.
  const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  if (!run('npm', args, { cwd: join(ROOT, folder), env, shell: process.platform === 'win32' })) {
    fail('Installing failed. The cause is above.');
  }
}

/**
 * npm passes a signal to the shell that runs the script, and some shells die without passing it on.
 * The server would then live on, holding its port and its data folder.
 */
export function stopWithParent() {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, 100).unref();
}
