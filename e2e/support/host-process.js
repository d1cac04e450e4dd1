/*
 * Runs the built command again and again in one process, so that Nixie and Next.js are loaded and
 * compiled once. Each run is a whole start and a whole stop, with its own settings, store and port.
 * What a server remembers belongs to its context, which each start makes anew.
 */
import { createRequire } from 'node:module';

const next = createRequire(new URL('../../.next/server/', import.meta.url))('next');
const BUNDLE = new URL('../../dist/main.js', import.meta.url);
const { exit } = process;
const settingNames = new Set();
let runs = 0;

// Each run adds listeners for the end of the process.
for (const emitter of [process, process.stdout, process.stderr]) emitter.setMaxListeners(0);

// Next.js makes one renderer for each process, which cannot open again once it has closed. It keeps
// nothing of a run: each request finds the running server through the bridge.
Object.getPrototypeOf(next({})).close = async () => {};

function start({ args, env }) {
  for (const name of settingNames) delete process.env[name];
  for (const name of Object.keys(env)) settingNames.add(name);
  Object.assign(process.env, env);
  process.argv.splice(2, Infinity, ...args);
  // Under a new name the entry runs again. What it imports stays loaded.
  runs += 1;
  return import(`${BUNDLE}?run=${runs}`);
}

/** Gives the timers that `work` sets before it returns. */
function catchTimers(work) {
  const timers = [];
  const { setTimeout } = globalThis;
  globalThis.setTimeout = (...given) => timers[timers.push(setTimeout(...given)) - 1];
  work();
  globalThis.setTimeout = setTimeout;
  return timers;
}

/** As a signal would, except that a clean stop leaves the process running. */
async function stop() {
  const stopped = new Promise((resolve) => {
    process.exit = (code = process.exitCode) => (code ? exit(code) : resolve());
  });
  const deadlines = catchTimers(() => process.emit('SIGTERM'));
  await stopped;
  process.exit = exit;
  for (const deadline of deadlines) clearTimeout(deadline);
  process.removeAllListeners('SIGTERM').removeAllListeners('SIGINT');
}

process.on('message', async (command) => {
  await (command === 'stop' ? stop() : start(command));
  process.send('done');
});
process.on('disconnect', () => exit());
