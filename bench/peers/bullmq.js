import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { createPost } from './post.js';

const QUEUE = 'billing';

let queue;
let post;
let options;
let worker;

export async function open(url, receiverUrl, { enableAutoPipelining, ...rest }) {
  const connection = new Redis(url, { maxRetriesPerRequest: null, enableAutoPipelining });
  // Redis may not be listening yet. The client keeps trying.
  connection.on('error', () => {});
  await connection.ping();
  queue = new Queue(QUEUE, { connection });
  post = createPost(receiverUrl);
  options = { connection, ...rest };
}

export async function enqueue(events) {
  await queue.addBulk(events.map((data) => ({ name: 'deliver', data })));
}

export async function start() {
  worker = new Worker(QUEUE, ({ data }) => post(data), options);
  await worker.waitUntilReady();
}

export async function isDone() {
  return (await queue.getJobCountByTypes('waiting', 'active', 'delayed')) === 0;
}

export async function stop() {
  await worker.close();
}
