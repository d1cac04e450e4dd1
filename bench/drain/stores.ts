import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import postgres from 'postgres';
import { provideRedis } from '@/scripts/provide-tools.js';
import { startRedis } from '@/test/support/broker-servers';
import { createEmptyDatabase } from '../support/database';
import { DESTINATION } from '../support/events';
import { messageFor, ORIGIN, PAGE_SIZE, type Source } from './source';

/** Failures are a millisecond apart, and all before the run. */
function failedAtMs(startMs: number, n: number) {
  return startMs - 600_000 + n;
}

export const BULLMQ: Source = {
  provide: provideRedis,
  async start(folder) {
    const url = await startRedis(folder);
    return async (name) => {
      const redis = new Redis(url, { maxRetriesPerRequest: null });
      const queue = new Queue(name, { connection: redis });
      await queue.getVersion();
      const startMs = Date.now();
      let taken = 0;
      return {
        settings: { kind: 'bullmq', url, queue: name },
        async add(events) {
          const commands = redis.pipeline();
          for (const n of events) {
            const { id, type, body, error } = messageFor(n);
            const finishedOn = failedAtMs(startMs, n);
            const job = {
              name: type,
              data: body,
              opts: '{}',
              timestamp: finishedOn - 1000,
              atm: 1,
            };
            commands.hset(queue.toKey(id), { ...job, finishedOn, failedReason: error });
            commands.zadd(queue.toKey('failed'), finishedOn, id);
          }
          await commands.exec();
        },
        async take() {
          const jobs = await queue.getFailed(taken, taken + PAGE_SIZE - 1);
          taken += jobs.length;
          return jobs.length;
        },
        async close() {
          await queue.close();
          redis.disconnect();
        },
      };
    };
  },
};

export const SIDEKIQ: Source = {
  provide: provideRedis,
  async start(folder) {
    const url = await startRedis(folder);
    return async (namespace) => {
      const redis = new Redis(url);
      const dead = `${namespace}:dead`;
      const startMs = Date.now();
      let taken = 0;
      return {
        settings: { kind: 'sidekiq', url, options: { namespace, maxJobs: '1000000' } },
        async add(events) {
          const members = events.flatMap((n) => {
            const { id, body, error } = messageFor(n);
            const at = failedAtMs(startMs, n) / 1000;
            const job = { class: 'OrderJob', jid: id, queue: ORIGIN, retry: 0, retry_count: 0 };
            const failure = { failed_at: at, error_class: 'RuntimeError', error_message: error };
            const rest = JSON.stringify({
              ...job,
              created_at: at - 1,
              enqueued_at: at - 1,
              ...failure,
            });
            return [at, `{"args":[${body}],${rest.slice(1)}`];
          });
          await redis.zadd(dead, ...members);
        },
        async take() {
          const members = await redis.zrange(dead, taken, String(taken + PAGE_SIZE - 1));
          taken += members.length;
          return members.map((member) => JSON.parse(member)).length;
        },
        close: async () => redis.disconnect(),
      };
    };
  },
};

export const POSTGRES: Source = {
  start: async (_, bench) => async (table) => {
    const database = await createEmptyDatabase(bench);
    const sql = postgres(database.url, { max: 1 });
    await sql`
      CREATE TABLE ${sql(table)} (
        serial bigserial PRIMARY KEY, id text, type text, body text, error text, failed_at timestamptz DEFAULT now())`;
    let last = 0;
    return {
      settings: {
        kind: 'postgres',
        url: database.url,
        queue: table,
        options: { destination: DESTINATION },
      },
      async add(events) {
        await sql`INSERT INTO ${sql(table)} ${sql(events.map(messageFor), 'id', 'type', 'body', 'error')}`;
      },
      async take() {
        const rows =
          await sql`SELECT * FROM ${sql(table)} WHERE serial > ${last} ORDER BY serial LIMIT ${PAGE_SIZE}`;
        last = rows.at(-1)?.serial ?? last;
        return rows.length;
      },
      async close() {
        await sql.end();
        await database.drop();
      },
    };
  },
};
