import type { Redis } from 'ioredis';
import { BrokerError, type Connection } from '../broker';
import { explainRefusal } from '../redis/connection';

/** One application's keys, over an open connection. */
export interface Sidekiq {
  redis: Redis;
  /** Such as `sidekiq` or `sidekiq:shop`. It is the `source` of its jobs. */
  source: string;
  key(name: string): string;
}

export interface Member {
  /** When it died, in seconds, by its worker's clock. */
  score: number;
  bytes: Buffer;
}

/** Scores as Redis takes them: an opening bracket leaves that one out. */
export type Range = [from: string, to: string];

/** A score that is not finite is no time, and could not be kept in a cursor. */
export const LAST_SCORE = '(+inf';

export function after(score: number | null): string {
  return `(${score ?? '-inf'}`;
}

export function toSidekiq(redis: Redis, { options: { namespace } }: Connection): Sidekiq {
  return {
    redis,
    source: namespace ? `sidekiq:${namespace}` : 'sidekiq',
    key: (name) => (namespace ? `${namespace}:${name}` : name),
  };
}

/** An empty set has no key, so a wrong database would otherwise look like one where nothing dies. */
export async function requireSidekiq({ redis, key }: Sidekiq): Promise<void> {
  const signs = ['dead', 'queues', 'processes', 'stat:processed'].map(key);
  if ((await redis.exists(signs).catch(explainRefusal)) > 0) return;
  throw new BrokerError(
    'configuration',
    `Sidekiq has never used this database: it has none of ${signs.join(', ')}. Check the database number in the URL, and the namespace.`,
  );
}

export async function requireQueue({ redis, key }: Sidekiq, name: string): Promise<void> {
  if (await redis.sismember(key('queues'), name).catch(explainRefusal)) return;
  throw new BrokerError(
    'configuration',
    `Sidekiq has no queue named ${name}. It lists a queue once the application has put a job in it.`,
  );
}

export async function listMembers(
  { redis, key }: Sidekiq,
  range: Range,
  limit = -1,
): Promise<Member[]> {
  const flat = await redis.zrangebyscoreBuffer(
    key('dead'),
    ...range,
    'WITHSCORES',
    'LIMIT',
    0,
    limit,
  );
  return flat.flatMap((bytes, at) =>
    at % 2 === 0 ? { bytes, score: Number(flat[at + 1]?.toString()) } : [],
  );
}

/**
 * About `limit` members, ending with all of its last score, so that the next page can begin after it.
 * A place among equal scores would shift whenever one of them was retried or trimmed.
 */
export async function readMembers(
  sidekiq: Sidekiq,
  range: Range,
  limit: number,
): Promise<{ members: Member[]; more: boolean }> {
  const members = await listMembers(sidekiq, range, limit + 1);
  const beyond = members[limit];
  if (!beyond) return { members, more: false };
  const whole = members.filter(({ score }) => score < beyond.score);
  if (whole.length > 0) return { members: whole, more: true };
  const score = String(beyond.score);
  return { members: await listMembers(sidekiq, [score, score]), more: true };
}
