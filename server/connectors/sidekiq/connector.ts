import { attemptWithin } from '../attempt';
import type { BrokerConnector, Connection } from '../broker';
import { explainRefusal } from '../redis/connection';
import { createRedisSession } from '../redis/session';
import { requireQueue, toSidekiq } from './dead-set';
import { createFinder } from './find';
import { requeue, type Target } from './requeue';

export function createConnector(connection: Connection): BrokerConnector {
  const { reach, close } = createRedisSession(connection, (redis): Target => {
    const sidekiq = toSidekiq(redis, connection);
    return { ...sidekiq, findDeadJob: createFinder(sidekiq), options: connection.options };
  });
  return {
    send: (outgoing) =>
      attemptWithin(outgoing.destination.timeoutMs, async (attempt) => {
        await requeue((await reach()).state, outgoing, attempt).catch(explainRefusal);
        return { kind: 'accepted' as const };
      }),
    check: async (name) => requireQueue((await reach()).state, name),
    close,
  };
}
