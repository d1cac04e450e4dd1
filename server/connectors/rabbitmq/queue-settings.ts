import { z } from 'zod';
import { findManagementApi } from '@/domain/brokers/rabbitmq/address';
import type { QueueSettings } from '@/domain/brokers/rabbitmq/limits';
import { refuseHost } from '@/domain/destinations/address';
import type { Connection } from '../broker';
import { PRECONDITION_FAILED, type Link } from './link';
import { askManagement } from './management';
import { onOwnChannel } from './queues';

const MANAGEMENT_TIMEOUT_MS = 3000;
const MAX_DECLARES = 16;
const DIFFERENCE = /inequivalent arg '([\w-]+)'/;
const CURRENT = /but current is (?:the value )?'([^']*)'(?: of type '(\w+)')?"$/;

/** An empty one may come as a list. */
const table = z.record(z.string(), z.unknown()).catch({});
const queueSchema = z.object({
  arguments: table,
  // A new queue has none until its first figures are in.
  effective_policy_definition: z.unknown().optional(),
});

async function askForSettings(
  connection: Connection,
  queue: string,
): Promise<QueueSettings | null> {
  const port = connection.options.managementPort;
  const { hostname } = new URL(findManagementApi(connection));
  if (port === undefined || refuseHost(hostname, port, connection.allowHosts ?? null)) return null;
  const found = await askManagement(connection, MANAGEMENT_TIMEOUT_MS, (ask) =>
    ask('queues', `/${encodeURIComponent(queue)}`, queueSchema),
  ).catch(() => null);
  if (found === null) return null;
  const policy = found.effective_policy_definition;
  return { arguments: found.arguments, policy: policy === undefined ? null : table.parse(policy) };
}

/**
 * AMQP has no question for a queue's arguments, but refuses to declare it with others, and names one
 * difference each time. That needs configure permission, and changes nothing.
 */
async function learnArguments(link: Link, queue: string): Promise<Record<string, unknown>> {
  const options = { durable: true, autoDelete: false, arguments: {} as Record<string, unknown> };
  for (let count = 0; count < MAX_DECLARES; count += 1) {
    const refusal = await onOwnChannel(link, async (channel) => {
      // Or else the declaration would make a queue that is not there.
      await channel.checkQueue(queue);
      await channel.assertQueue(queue, options);
      return null;
    }).catch((error: Error & { code?: unknown }) => error);
    if (refusal?.code !== PRECONDITION_FAILED) break;
    const [, name] = DIFFERENCE.exec(refusal.message) ?? [];
    const [, value, type] = CURRENT.exec(refusal.message) ?? [];
    if (name === undefined || value === undefined) break;
    if (name === 'durable') options.durable = false;
    else if (name === 'auto_delete') options.autoDelete = true;
    else if (type === 'bool') options.arguments[name] = value === 'true';
    else options.arguments[name] = type === 'longstr' ? value : Number(value);
  }
  return options.arguments;
}

/** As much as this user can learn. */
export async function readQueueSettings(
  connection: Connection,
  link: Link,
  queue: string,
): Promise<QueueSettings> {
  const asked = await askForSettings(connection, queue);
  return asked ?? { arguments: await learnArguments(link, queue), policy: null };
}
