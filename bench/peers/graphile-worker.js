import { Logger, makeWorkerUtils, run } from 'graphile-worker';
import pg from 'pg';
import { createPost } from './post.js';

let options;
let utils;
let runner;

export async function open(url, receiverUrl, { maxPoolSize, ...worker }) {
  const pgPool = new pg.Pool({ connectionString: url, max: maxPoolSize, idleTimeoutMillis: 0 });
  pgPool.on('error', console.error).on('connect', (client) => client.on('error', console.error));
  // The default writes a line for each job.
  const logger = new Logger(() => (level, message) => level === 'error' && console.error(message));
  const taskList = { deliver: createPost(receiverUrl) };
  options = { pgPool, logger, taskList, noHandleSignals: true, preset: { worker } };
  utils = await makeWorkerUtils({ pgPool, logger });
  await utils.migrate();
}

export async function enqueue(events) {
  await utils.addJobs(events.map((payload) => ({ identifier: 'deliver', payload })));
}

export async function start() {
  runner = await run(options);
}

/** A job that has been completed is deleted. */
export async function isDone() {
  const left = await options.pgPool.query('select from graphile_worker._private_jobs limit 1');
  return left.rowCount === 0;
}

export async function stop() {
  await runner.stop();
}
