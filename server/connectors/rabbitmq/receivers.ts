import { request, type Agent } from 'undici';
import { z } from 'zod';
import { matchesBinding } from '@/domain/brokers/rabbitmq/bindings';
import type { Route } from '@/domain/frameworks/route';
import { BrokerError, type Connection } from '../broker';
import { createDispatcher } from '../http/agents';
import { readCa } from '../tls';

const TIMEOUT_MS = 5000;
const MAX_REPLY_BYTES = 4 * 1024 * 1024;
const MAX_EXCHANGES = 20;

const exchangeSchema = z.object({ type: z.string() });
const bindingsSchema = z.array(
  z.object({ destination: z.string(), destination_type: z.string(), routing_key: z.string() }),
);

type Ask = <Reply>(exchange: string, path: string, schema: z.ZodType<Reply>) => Promise<Reply>;

function createAsk({ url, options, credentials }: Connection, dispatcher: Agent): Ask {
  const { protocol, hostname, pathname } = new URL(url);
  const origin = `${protocol === 'amqps:' ? 'https' : 'http'}://${hostname}:${options.managementPort}`;
  const host = encodeURIComponent(decodeURIComponent(pathname.slice(1)) || '/');
  const { username = 'guest', password = 'guest' } = credentials;
  const authorization = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  const signal = AbortSignal.timeout(TIMEOUT_MS);

  return async (exchange, path, schema) => {
    // Anyone who can publish chooses the name, and a URL would read this one as a step back.
    if (/^\.\.?$/.test(exchange))
      throw new BrokerError('configuration', 'There is no such exchange');
    const address = `${origin}/api/exchanges/${host}/${encodeURIComponent(exchange)}${path}`;
    const { statusCode, body } = await request(address, {
      dispatcher,
      signal,
      headers: { authorization },
    });
    const reply = schema.safeParse(await body.json().catch(() => null));
    if (statusCode === 200 && reply.success) return reply.data;
    if (statusCode === 401)
      throw new BrokerError(
        'authentication',
        'The management API needs a user with the management tag',
      );
    throw new BrokerError(
      'configuration',
      `The management API answered ${statusCode}, with no bindings`,
    );
  };
}

/** AMQP cannot list bindings, so this asks the management API, on the broker's host and the port that an admin gave. */
export async function listReceivers(
  connection: Connection,
  route: Route,
): Promise<string[] | null> {
  if (route.kind !== 'exchange' || connection.options.managementPort === undefined) return null;
  const agent = createDispatcher({ lookup: connection.lookup, ca: readCa(connection) }, { maxResponseSize: MAX_REPLY_BYTES });
  const ask = createAsk(connection, agent);
  const [exchanges, queues] = [new Set([route.name]), new Set<string>()];
  try {
    for (const exchange of exchanges) {
      if (exchanges.size > MAX_EXCHANGES)
        throw new BrokerError(
          'configuration',
          `It leads through more than ${MAX_EXCHANGES} exchanges`,
        );
      const { type } = await ask(exchange, '', exchangeSchema);
      for (const binding of await ask(exchange, '/bindings/source', bindingsSchema)) {
        if (!matchesBinding(type, binding.routing_key, route.key ?? '')) continue;
        (binding.destination_type === 'queue' ? queues : exchanges).add(binding.destination);
      }
    }
    return [...queues].sort();
  } finally {
    await agent.destroy();
  }
}
