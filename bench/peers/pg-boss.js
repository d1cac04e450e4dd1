import { createHmac, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { PgBoss } from 'pg-boss';
import { createPost } from './post.js';

const QUEUE = 'billing';
const TOLERANCE_SECONDS = 300;

let boss;
let post;
let workOptions;

export async function open(url, receiverUrl, { max, ...rest }) {
  // Its housekeeping is off, so that none can fall inside the time measured.
  boss = new PgBoss({ connectionString: url, max, supervise: false, schedule: false });
  boss.on('error', console.error);
  await boss.start();
  await boss.createQueue(QUEUE);
  post = createPost(receiverUrl);
  workOptions = rest;
}

export async function enqueue(events) {
  const jobs = events.map((data) => ({ data }));
  await boss.insert(QUEUE, jobs);
}

export async function start() {
  await boss.work(QUEUE, workOptions, async (jobs) => {
    await Promise.all(jobs.map(({ data }) => post(data)));
  });
}

export async function isDone() {
  const unfinished = "select from pgboss.job where name = $1 and state < 'completed' limit 1";
  return (await boss.getDb().executeSql(unfinished, [QUEUE])).rows.length === 0;
}

export async function stop() {
  await boss.offWork(QUEUE, { wait: true });
}

/** Standard Webhooks, as Nixie's endpoint checks it. */
function isSigned(key, headers, body) {
  const { 'webhook-id': id, 'webhook-timestamp': seconds, 'webhook-signature': list } = headers;
  const digest = createHmac('sha256', key).update(`${id}.${seconds}.`).update(body);
  const expected = Buffer.from(`v1,${digest.digest('base64')}`);
  const matches = (given) => given.length === expected.length && timingSafeEqual(given, expected);
  const isRecent = Math.abs(Date.now() / 1000 - Number(seconds)) <= TOLERANCE_SECONDS;
  return isRecent && Boolean(list?.split(' ').some((each) => matches(Buffer.from(each))));
}

/** Takes webhooks, and answers 202 once `send` has committed. */
export async function listen(keyBase64) {
  const key = Buffer.from(keyBase64, 'base64');
  async function receive(headers, body) {
    if (!isSigned(key, headers, body)) return 401;
    await boss.send(QUEUE, { id: headers['webhook-id'], body: body.toString() });
    return 202;
  }
  const server = createServer((request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', async () => {
      const status = await receive(request.headers, Buffer.concat(chunks));
      response.writeHead(status, { 'content-length': 0 }).end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}/`;
}
