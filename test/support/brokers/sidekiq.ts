import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { Redis } from 'ioredis';
import { findSidekiq } from '@/scripts/find-tools.js';
import { startRedis } from '../broker-servers';
import { createServerFolder } from '../server-process';
import { createConsumer, splitUrl, type Fixture } from './fixture';

const APP = fileURLToPath(new URL('sidekiq-app.rb', import.meta.url));
const RUN_SIDEKIQ = 'require "sidekiq/cli"; Sidekiq::CLI.instance.tap(&:parse).run';
const DATABASE = 3;

let ruby: string | undefined;

/** A database has one dead set, so each fixture has a Redis of its own. */
export async function openSidekiqFixture({ hasWorker = true } = {}) {
  ruby ??= findSidekiq();
  if (!ruby) throw new Error('These tests need Sidekiq. `npm run test:slow` installs it.');
  const folder = createServerFolder('sidekiq');
  const url = `${await startRedis(folder)}/${DATABASE}`;
  const redis = new Redis(url);
  const origin = 'orders';
  await redis.sadd('queues', origin);

  const consumer = createConsumer();
  // It ends when its input does.
  const worker = hasWorker
    ? spawn(ruby, ['-e', RUN_SIDEKIQ, '--', '-r', APP, '-c', '1', '-q', origin], {
        env: { NODE_ENV: 'test', PATH: process.env.PATH, LANG: 'C.UTF-8', REDIS_URL: url },
        stdio: ['pipe', 'ignore', 'ignore', 'pipe'],
      })
    : null;
  const exited = worker && once(worker, 'exit');
  const tell = (...command: unknown[]) => void worker.stdin.write(`${JSON.stringify(command)}\n`);
  if (worker) {
    worker.stdin.on('error', () => {});
    createInterface(worker.stdio[3] as Readable).on('line', (line) => {
      const { body, jid } = JSON.parse(line);
      tell('verdict', consumer.handle({ body, headers: { jid } }));
    });
  }

  const fixture: Fixture = {
    settings: { kind: 'sidekiq', ...splitUrl(url), queue: '', options: { jobClass: 'EventJob' } },
    origin,
    cause: { category: 'processing_error', title: /No stock for order/ },
    consumer,
    async publish(bodies) {
      tell(
        'push',
        origin,
        bodies.map((body) => (body.startsWith('[') ? body : `[${body}]`)),
      );
    },
    async spoil() {
      const body = Buffer.from([0x5b, 0x22, 0xff, 0x22, 0x5d]);
      const fields = `"class":"OrderJob","jid":"spoilt","queue":"${origin}","created_at":"soon","retry_count":{},"error_backtrace":"[","error_message":"a\\u0000b"`;
      const member = Buffer.concat([Buffer.from(`{${fields},"args":`), body, Buffer.from('}')]);
      await redis.zadd('dead', Date.now() / 1000, member);
      return body;
    },
    countDead: () => redis.zcard('dead'),
    async close() {
      worker?.stdin.end();
      await exited;
      redis.disconnect();
      await folder.stop();
    },
  };
  return {
    ...fixture,
    redis,
    /** As the button in Sidekiq's own UI does. */
    retryInSidekiq: (jid: string) => tell('retry', jid),
  };
}
