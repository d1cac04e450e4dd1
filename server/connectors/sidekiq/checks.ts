import type { Check } from '@/domain/brokers/kind';
import { checkCommands, type RedisCommand } from '../redis/permissions';
import type { Sidekiq } from './dead-set';

const MAX_QUEUES = 100;

export async function checkNeeds({ redis, key }: Sidekiq): Promise<Check[]> {
  const [dead, queues, receipt] = [key('dead'), key('queues'), key('nixie:test')];
  const reading = await checkCommands(redis, { need: 'read', doing: 'read the dead set' }, [
    ['TIME'],
    ['ZCARD', dead],
    ['ZCOUNT', dead, 0, 0],
    ['ZRANGEBYSCORE', dead, 0, 0],
  ]);
  // A replay does not need this list, so a user that may not read it is tried on the usual queue.
  const names = await redis.srandmember(queues, MAX_QUEUES).catch(() => []);
  const lists = (names.length > 0 ? names : ['default']).map((name) => key(`queue:${name}`));
  const replaying = await checkCommands(redis, { need: 'replay', doing: 'requeue jobs' }, [
    ['EVAL', 'return 0', 3 + lists.length, dead, queues, receipt, ...lists],
    ['ZSCORE', dead, ''],
    ['ZREM', dead, ''],
    ['GET', receipt],
    ['SET', receipt, ''],
    ['SADD', queues, ''],
    ['SISMEMBER', queues, ''],
    ...lists.map((list): RedisCommand => ['LPUSH', list, '']),
  ]);
  return [reading, replaying];
}
