import type { Check } from '@/domain/brokers/kind';
import { listDenials, type Command } from '../redis/permissions';
import type { Sidekiq } from './dead-set';

const MAX_QUEUES = 100;

async function check(
  { redis }: Sidekiq,
  need: Check['need'],
  action: string,
  commands: Command[],
): Promise<Check> {
  const denials = await listDenials(redis, commands);
  if (denials.length === 0) return { need, result: 'passed', text: `The user may ${action}.` };
  const text = `The user may not ${action}. Redis answered ${denials.slice(0, 3).join('; ')}`;
  return { need, result: 'failed', text };
}

export async function checkNeeds(sidekiq: Sidekiq): Promise<Check[]> {
  const { redis, key } = sidekiq;
  const [dead, queues, receipt] = [key('dead'), key('queues'), key('nixie:test')];
  const reading = await check(sidekiq, 'read', 'read the dead set', [
    ['TIME'],
    ['ZCARD', dead],
    ['ZCOUNT', dead, 0, 0],
    ['ZRANGEBYSCORE', dead, 0, 0],
  ]);
  // A replay does not need this list, so a user that may not read it is tried on the usual queue.
  const names = await redis.srandmember(queues, MAX_QUEUES).catch(() => []);
  const lists = (names.length > 0 ? names : ['default']).map((name) => key(`queue:${name}`));
  const replaying = await check(sidekiq, 'replay', 'move a job to its queue', [
    ['EVAL', 'return 0', 3 + lists.length, dead, queues, receipt, ...lists],
    ['ZSCORE', dead, ''],
    ['ZREM', dead, ''],
    ['GET', receipt],
    ['SET', receipt, ''],
    ['SADD', queues, ''],
    ['SISMEMBER', queues, ''],
    ...lists.map((list): Command => ['LPUSH', list, '']),
  ]);
  return [reading, replaying];
}
