import type { Check } from '@/domain/brokers/kind';
import { checkCommands, type RedisCommand } from '../redis/permissions';
import type { RedisQueue } from './redis';

function listReads({ key }: RedisQueue): RedisCommand[] {
  const [job, failed, events] = [key('1'), key('failed'), key('events')];
  return [
    ['zrangebyscore', failed, 0, 0],
    ['zrange', failed, 0, 0],
    ['zscore', key('completed'), '1'],
    ['zcard', failed],
    ['xrange', events, '-', '+'],
    ['xrevrange', events, '+', '-'],
    ['xlen', events],
    ['hget', job, 'data'],
    ['hmget', job, 'data'],
    ['hstrlen', job, 'data'],
    ['hlen', job],
    ['scard', key('1:dependencies')],
  ];
}

/** A user's rights bind a script's commands too. These are Nixie's own script's, and BullMQ's for a retry. */
function listWrites({ key }: RedisQueue): RedisCommand[] {
  const [job, wait] = [key('1'), key('wait')];
  return [
    ['eval', 'return 0', 1, job],
    ['evalsha', '0'.repeat(40), 1, job],
    ['hset', job, 'data', ''],
    ['hdel', job, 'failedReason'],
    ['zrem', key('failed'), '1'],
    ['zadd', key('marker'), 0, '0'],
    ['lpush', wait, '1'],
    ['rpush', wait, '1'],
    ['xadd', key('events'), '*', 'event', 'waiting'],
  ];
}

export async function checkNeeds(queue: RedisQueue): Promise<Check[]> {
  // Other queues may be using the connection, and their commands would join the transaction.
  const redis = queue.redis.duplicate();
  redis.on('error', () => undefined);
  try {
    await redis.connect();
    const database = queue.redis.condition?.select ?? 0;
    if (database > 0) await redis.select(database);
    return [
      await checkCommands(redis, { need: 'read', doing: 'read failed jobs' }, listReads(queue)),
      await checkCommands(redis, { need: 'replay', doing: 'retry jobs' }, listWrites(queue)),
    ];
  } finally {
    redis.disconnect();
  }
}
