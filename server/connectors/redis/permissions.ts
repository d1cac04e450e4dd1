import { ReplyError, type Redis } from 'ioredis';

export type Command = [name: string, ...args: (string | number)[]];

/**
 * Redis's words for each command that the user may not run. It judges a command as it joins a transaction,
 * and this transaction is spoilt before any does, so that none of them can run.
 */
export async function listDenials(redis: Redis, commands: Command[]): Promise<string[]> {
  const findRefusal = ([name, ...args]: Command): Promise<string | null> =>
    redis.call(name, args).then(
      () => null,
      (error: Error) => {
        if (error instanceof ReplyError) return (error as Error).message;
        throw error;
      },
    );
  const ofMulti = await findRefusal(['MULTI']);
  if (ofMulti !== null) return [ofMulti];
  if ((await findRefusal(['GET'])) === null) throw new Error('Redis took a command with no key');
  const refusals = await Promise.all(commands.map(findRefusal));
  await findRefusal(['EXEC']);
  return [...new Set(refusals.flatMap((refusal) => refusal ?? []))];
}
