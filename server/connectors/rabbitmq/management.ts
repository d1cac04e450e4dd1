import { setTimeout as delay } from 'node:timers/promises';
import { request } from 'undici';
import type { z } from 'zod';
import { findManagementApi, readVirtualHost } from '@/domain/brokers/rabbitmq/address';
import { BrokerError, type Connection } from '../broker';
import { describeBrokerFailure } from '../broker-failure';
import { createDispatcher } from '../http/agents';
import { readCa } from '../tls';

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
/** RabbitMQ 3.10 has been seen to answer a good question with a 500, and then to answer it. */
const RETRY_WAITS_MS = [200, 800];

/** Asks about the `queues`, `exchanges` or `bindings` of the connection's virtual host. */
export type Ask = <Reply>(
  subject: string,
  rest: string,
  schema: z.ZodType<Reply>,
) => Promise<Reply>;

/** AMQP can list nothing, so these questions go to the management API. */
export async function askManagement<Value>(
  connection: Connection,
  timeoutMs: number,
  work: (ask: Ask) => Promise<Value>,
): Promise<Value> {
  const origin = findManagementApi(connection);
  const host = encodeURIComponent(readVirtualHost(connection));
  const { username = 'guest', password = 'guest' } = connection.credentials;
  const options = {
    dispatcher: createDispatcher(
      { lookup: connection.lookup, ca: readCa(connection) },
      { maxResponseSize: MAX_REPLY_BYTES },
    ),
    signal: AbortSignal.timeout(timeoutMs),
    headers: {
      authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`,
    },
  };

  function explainSilence(error: unknown): never {
    const { category, message } = describeBrokerFailure(error, connection);
    throw new BrokerError(
      category,
      `RabbitMQ’s management API is out of reach at ${origin} (${message}). Check that its plugin is enabled, and the management port`,
    );
  }

  const ask: Ask = async (subject, rest, schema) => {
    const address = `${origin}/api/${subject}/${host}${rest}`;
    let { statusCode, body } = await request(address, options).catch(explainSilence);
    for (const waitMs of RETRY_WAITS_MS) {
      if (statusCode !== 500) break;
      await body.dump();
      await delay(waitMs);
      ({ statusCode, body } = await request(address, options).catch(explainSilence));
    }
    const reply = schema.safeParse(await body.json().catch(() => null));
    if (statusCode === 200 && reply.success) return reply.data;
    if (statusCode === 401)
      throw new BrokerError(
        'authentication',
        'The management API needs a user with the management tag',
      );
    throw new BrokerError(
      'configuration',
      `The management API at ${origin} answered ${statusCode}, with no ${subject}`,
    );
  };
  return work(ask).finally(() => options.dispatcher.destroy());
}
