import type { Redis } from 'ioredis';
import { BrokerError, type Connection } from '../broker';
import { explainRefusal } from '../redis/connection';

/** One queue's keys, over an open connection. */
export interface RedisQueue {
  redis: Redis;
  prefix: string;
  name: string;
  /** Such as `bull:emails`. It is the `source` of the queue's jobs. */
  source: string;
  /** The key of a job, by its id, or of one of the queue's own structures. */
  key(suffix: string): string;
}

export function toRedisQueue(redis: Redis, { options }: Connection, name: string): RedisQueue {
  const { prefix = 'bull' } = options;
  const source = `${prefix}:${name}`;
  return { redis, prefix, name, source, key: (suffix) => `${source}:${suffix}` };
}

/** Redis has no list of queues, so a misspelt name would otherwise look like one that never fails. */
export async function requireQueue({ redis, name, prefix, key }: RedisQueue): Promise<void> {
  if ((await redis.exists(key('meta')).catch(explainRefusal)) > 0) return;
  // Bull has the same prefix and counts its ids in the same key, and has no `meta` or `events`.
  const isBull =
    (await redis.exists(key('id'), key('failed'))) > 0 && !(await redis.exists(key('events')));
  if (isBull) {
    const message = `The queue ${name} is one of Bull 4 or earlier, which Nixie does not support. It reads BullMQ’s queues.`;
    throw new BrokerError('configuration', message);
  }
  throw new BrokerError(
    'configuration',
    `Redis has no BullMQ queue named ${name} under the prefix ${prefix}. Check both, and the database number in the URL.`,
  );
}
