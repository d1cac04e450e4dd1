import type { Redis } from 'ioredis';
import type { Connection } from '../broker';
import { connectRedis } from './connection';

export interface RedisSession<State> {
  /** Connects when first used, and again after a loss. Each connection has a state of its own. */
  reach(): Promise<{ redis: Redis; state: State }>;
  close(): Promise<void>;
}

export function createRedisSession<State>(
  connection: Connection,
  createState: (redis: Redis) => State,
): RedisSession<State> {
  let session: ReturnType<typeof open> | undefined;

  async function open(): Promise<{ redis: Redis; state: State }> {
    try {
      const redis = await connectRedis(connection);
      return { redis, state: createState(redis) };
    } catch (error) {
      session = undefined;
      throw error;
    }
  }

  async function reach(): ReturnType<typeof open> {
    const current = (session ??= open());
    const opened = await current;
    if (opened.redis.status === 'ready') return opened;
    if (session === current) session = undefined;
    return reach();
  }

  return {
    reach,
    async close() {
      // Not awaited, since a connection that is still being made can take its whole timeout.
      session?.then(
        ({ redis }) => redis.disconnect(),
        () => {},
      );
      session = undefined;
    },
  };
}
