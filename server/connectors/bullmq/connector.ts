import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { attemptWithin } from '../attempt';
import type { BrokerConnector, Connection } from '../broker';
import { explainRefusal } from '../redis/connection';
import { createRedisSession } from '../redis/session';
import { listChildren } from './flows';
import { followOutcomes } from './outcomes';
import { requireQueue, toRedisQueue } from './redis';
import { inquire, replay, type Target } from './replay';

/** Short enough for a question and then a send to fit within one claim. */
const INQUIRY_TIMEOUT_MS = 5000;

function createTarget(redis: Redis, connection: Connection, name: string): Target {
  const queue = toRedisQueue(redis, connection, name);
  const bull = new Queue(name, {
    connection: redis,
    prefix: queue.prefix,
    // It would overwrite the owner's settings for the queue, and print advice on Redis's.
    skipMetasUpdate: true,
    skipVersionCheck: true,
  });
  // The command that failed reports it too.
  bull.on('error', () => {});
  const addsRemovedJobs = connection.options.whenRemoved === 'add';
  return { ...queue, bull, addsRemovedJobs, readOutcomes: followOutcomes(queue) };
}

export function createConnector(connection: Connection): BrokerConnector {
  const session = createRedisSession(connection, () => new Map<string, Target>());

  async function reach(name = ''): Promise<Target> {
    const { redis, state: targets } = await session.reach();
    const target = targets.get(name) ?? createTarget(redis, connection, name);
    targets.set(name, target);
    await target.bull.waitUntilReady();
    return target;
  }

  return {
    send: (outgoing) =>
      attemptWithin(outgoing.destination.timeoutMs, async (attempt) => {
        const target = await reach(outgoing.destination.queue);
        await replay(target, outgoing, attempt).catch(explainRefusal);
        return { kind: 'accepted' as const };
      }),
    async inquire(subject, sentAt) {
      const { queue, timeoutMs } = subject.destination;
      const answer = await attemptWithin(Math.min(timeoutMs, INQUIRY_TIMEOUT_MS), async () =>
        inquire(await reach(queue), subject, sentAt !== null).catch(explainRefusal),
      );
      if (answer.kind !== 'failed') return answer;
      return { ...answer, kind: 'unanswered', retryAfterMs: null };
    },
    listChildren: async (name, events) => listChildren(await reach(name), events),
    check: async (name) => requireQueue(await reach(name)),
    close: session.close,
  };
}
