import { Queue, Worker, type JobsOptions } from 'bullmq';
import { Redis } from 'ioredis';
import { inject } from 'vitest';
import { createConsumer, splitUrl, uniqueName, type Fixture } from './fixture';

export async function openBullmqFixture(jobOptions: JobsOptions = {}) {
  const url = inject('redisUrl');
  const redis = new Redis(url, { maxRetriesPerRequest: null });
  const origin = uniqueName('orders');
  const queue = new Queue(origin, { connection: redis });
  await queue.getVersion();

  const consumer = createConsumer();
  const worker = new Worker(
    origin,
    async (job) => {
      // As stored, where `job.data` has been through JSON.parse.
      const body = await redis.hget(queue.toKey(job.id), 'data');
      if (!consumer.handle({ body, headers: {} })) throw new Error(`No stock for order ${job.id}`);
    },
    { connection: redis },
  );

  const fixture: Fixture = {
    settings: { kind: 'bullmq', ...splitUrl(url), queue: origin, options: {} },
    origin,
    cause: { category: 'processing_error', title: /No stock for order/ },
    consumer,
    async publish(bodies) {
      // The data is written as a producer in another language would, with its numbers whole.
      await queue.pause();
      const jobs = await queue.addBulk(
        bodies.map(() => ({ name: 'order.placed', data: {}, opts: jobOptions })),
      );
      await Promise.all(jobs.map(({ id }, n) => redis.hset(queue.toKey(id), 'data', bodies[n])));
      await queue.resume();
    },
    async spoil() {
      const body = Buffer.from([0xff, 0x00, 0x7b]);
      const fields = {
        data: body,
        opts: '{',
        stacktrace: '[',
        timestamp: 'soon',
        failedReason: 'a\0b',
      };
      await redis.hset(queue.toKey('spoilt'), fields);
      await redis.zadd(queue.toKey('failed'), Date.now(), 'spoilt');
      await redis.xadd(queue.toKey('events'), '*', 'event', 'failed', 'jobId', 'spoilt');
      return body;
    },
    countDead: () => queue.getFailedCount(),
    async removeQueue() {
      await worker.close();
      await queue.obliterate({ force: true });
    },
    async close() {
      await worker.close();
      await queue.close();
      redis.disconnect();
    },
  };
  return { ...fixture, redis, queue, worker };
}
