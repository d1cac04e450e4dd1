import { ReplyError, type Redis } from 'ioredis';
import type { Check } from '@/domain/brokers/kind';

export type RedisCommand = [name: string, ...args: (string | number)[]];

function toRefusal(error: Error): string {
  if (!(error instanceof ReplyError)) throw error;
  return (error as Error).message;
}

/**
 * Redis's refusal of each command that it would not run. It judges one as it joins a transaction, and this
 * transaction is discarded. It leaves the connection unusable if it throws, and nothing else may use it meanwhile.
 */
async function listRefusals(redis: Redis, commands: RedisCommand[]): Promise<string[]> {
  const barred = await redis.call('multi').then(() => null, toRefusal);
  if (barred !== null) return [barred];
  const answers = await Promise.all(
    commands.map(([name, ...args]) => redis.call(name, ...args).then(() => null, toRefusal)),
  );
  await redis.call('discard');
  return [...new Set(answers.flatMap((answer) => answer ?? []))];
}

/** Whether Redis would run these commands, none of which it does. `doing` is such as `retry jobs`. */
export async function checkCommands(
  redis: Redis,
  { need, doing }: { need: Check['need']; doing: string },
  commands: RedisCommand[],
): Promise<Check> {
  const refusals = await listRefusals(redis, commands);
  if (refusals.length === 0) return { need, result: 'passed', text: `This user may ${doing}.` };
  const text = refusals.some((refusal) => refusal.startsWith('READONLY'))
    ? `This Redis is a read-only replica, on which Nixie cannot ${doing}. Give the primary’s address.`
    : `This user may not ${doing}. Redis answered ${refusals.slice(0, 3).join('; ')}.`;
  return { need, result: 'failed', text };
}
