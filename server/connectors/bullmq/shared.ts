import type { Redis } from 'ioredis';
import type { FoundQueue } from '@/domain/brokers/kind';
import { BrokerError, type Connection, type SharedConnection } from '../broker';
import { connectRedis, explainRefusal, runAll } from '../redis/connection';
import { startReading } from './reader';
import { toRedisQueue } from './redis';

const KEYS_PER_SCAN = 5000;
const META_SUFFIX = ':meta';

/** Each queue has one `meta` key. A colon in what precedes it belongs to a longer prefix, or to a job's id. */
async function listQueues(redis: Redis, connection: Connection): Promise<string[]> {
  const start = `${toRedisQueue(redis, connection, '').prefix}:`;
  const match = `${start.replaceAll(/[\\*?[\]]/g, '\\$&')}*${META_SUFFIX}`;
  const names = new Set<string>();
  let cursor = '0';
  do {
    const [next, keys] = await redis.scan(cursor, 'MATCH', match, 'COUNT', KEYS_PER_SCAN);
    for (const key of keys) names.add(key.slice(start.length, -META_SUFFIX.length));
    cursor = next;
  } while (cursor !== '0');
  return [...names].filter((name) => name !== '' && !name.includes(':'));
}

async function describeQueue(
  redis: Redis,
  connection: Connection,
  name: string,
): Promise<FoundQueue[]> {
  const { key } = toRedisQueue(redis, connection, name);
  // A user may be refused the keys of one queue and not another's. Reading it then says so.
  const counts = runAll(redis.pipeline().exists(key('meta')).zcard(key('failed')));
  const [exists, depth] = (await counts.catch(() => [1, null])) as [number, number | null];
  return exists ? [{ name, depth, role: 'dead_letters', note: null, sources: [] }] : [];
}

export async function connect(connection: Connection): Promise<SharedConnection> {
  const redis = await connectRedis(connection);
  return {
    listQueues: () => listQueues(redis, connection).catch(explainRefusal),
    describeQueues: async (names) =>
      (await Promise.all(names.map((name) => describeQueue(redis, connection, name)))).flat(),
    openReader: (queue) => startReading(toRedisQueue(redis, connection, queue)),
    findFault: () =>
      redis.status === 'ready'
        ? null
        : new BrokerError('downstream_unavailable', 'Redis closed the connection'),
    close: async () => redis.disconnect(),
  };
}
