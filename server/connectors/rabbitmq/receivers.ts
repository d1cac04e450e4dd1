import { z } from 'zod';
import { matchesBinding } from '@/domain/brokers/rabbitmq/bindings';
import type { Route } from '@/domain/frameworks/route';
import { BrokerError, type Connection } from '../broker';
import { askManagement } from './management';

const TIMEOUT_MS = 5000;
const MAX_EXCHANGES = 20;

const exchangeSchema = z.object({ type: z.string() });
const bindingsSchema = z.array(
  z.object({ destination: z.string(), destination_type: z.string(), routing_key: z.string() }),
);

/** It asks only where an admin gave the management port. */
export async function listReceivers(
  connection: Connection,
  route: Route,
): Promise<string[] | null> {
  if (route.kind !== 'exchange' || connection.options.managementPort === undefined) return null;
  const [exchanges, queues] = [new Set([route.name]), new Set<string>()];
  return askManagement(connection, TIMEOUT_MS, async (ask) => {
    for (const exchange of exchanges) {
      if (exchanges.size > MAX_EXCHANGES)
        throw new BrokerError(
          'configuration',
          `It leads through more than ${MAX_EXCHANGES} exchanges`,
        );
      // Anyone who can publish chooses the name, and a URL would read this one as a step back.
      if (/^\.\.?$/.test(exchange))
        throw new BrokerError('configuration', 'There is no such exchange');
      const path = `/${encodeURIComponent(exchange)}`;
      const { type } = await ask('exchanges', path, exchangeSchema);
      for (const binding of await ask('exchanges', `${path}/bindings/source`, bindingsSchema)) {
        if (!matchesBinding(type, binding.routing_key, route.key ?? '')) continue;
        (binding.destination_type === 'queue' ? queues : exchanges).add(binding.destination);
      }
    }
    return [...queues].sort();
  });
}
