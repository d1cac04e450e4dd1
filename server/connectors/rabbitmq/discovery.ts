import pLimit from 'p-limit';
import { z } from 'zod';
import type { FoundQueue } from '@/domain/brokers/kind';
import { describeTopology, type Topology } from '@/domain/brokers/rabbitmq/topology';
import type { Connection } from '../broker';
import { countListedConsumers } from './consumers';
import { explain, type Link } from './link';
import { askManagement, type Ask } from './management';
import { checkQueue } from './queues';

const TIMEOUT_MS = 15_000;
const CHECKS_AT_ONCE = 16;

/** An empty one may come as a list, and a new queue has no figures yet. */
const settings = z.record(z.string(), z.unknown()).catch({});
const queueSchema = z.object({
  name: z.string(),
  type: z.string().catch('classic'),
  exclusive: z.boolean().catch(false),
  consumers: z.number().catch(0),
  messages_ready: z.number().nullable().catch(null),
  arguments: settings,
  effective_policy_definition: settings,
});
const exchangeSchema = z.object({ name: z.string(), type: z.string() });
const bindingSchema = z.object({
  source: z.string(),
  destination: z.string(),
  destination_type: z.string(),
  routing_key: z.string(),
});

function askForAll<Row extends z.ZodObject>(
  ask: Ask,
  subject: string,
  row: Row,
  more = '',
): Promise<z.output<Row>[]> {
  return ask(subject, `?columns=${Object.keys(row.shape).join()}${more}`, z.array(row));
}

export function listQueues(connection: Connection): Promise<string[]> {
  return askManagement(connection, TIMEOUT_MS, async (ask) => {
    const named = queueSchema.pick({ name: true });
    const queues = await askForAll(ask, 'queues', named, '&disable_stats=true');
    return queues.map(({ name }) => name);
  });
}

async function readTopology(ask: Ask): Promise<Topology> {
  const queues = await askForAll(ask, 'queues', queueSchema);
  const exchanges = await askForAll(ask, 'exchanges', exchangeSchema, '&disable_stats=true');
  const bindings = await askForAll(ask, 'bindings', bindingSchema);
  return {
    queues: queues.map(({ messages_ready, effective_policy_definition, ...queue }) => ({
      ...queue,
      depth: messages_ready,
      policy: effective_policy_definition,
    })),
    exchangeTypes: new Map(exchanges.map(({ name, type }) => [name, type])),
    bindings: bindings.map(({ source, destination, destination_type, routing_key }) => ({
      source,
      destination,
      isToQueue: destination_type === 'queue',
      key: routing_key,
    })),
  };
}

/** The management API's figures are some seconds old, so each queue is asked for its own. */
export async function describeQueues(
  connection: Connection,
  link: Link,
  names: string[],
): Promise<FoundQueue[]> {
  const topology = await askManagement(connection, TIMEOUT_MS, readTopology);
  const wanted = new Set(names);
  const limit = pLimit(CHECKS_AT_ONCE);
  const asked = topology.queues.filter(({ name, exclusive }) => wanted.has(name) && !exclusive);
  await Promise.all(
    asked.map(async (queue) => {
      const counts = await limit(() => checkQueue(link, queue.name));
      if (counts === 'absent') wanted.delete(queue.name);
      if (typeof counts === 'string') return;
      Object.assign(queue, { depth: counts.messageCount, consumers: counts.consumerCount });
      if (queue.type !== 'quorum' || queue.consumers === 0) return;
      const listed = await limit(() => countListedConsumers(connection, queue.name));
      queue.consumers = listed ?? queue.consumers;
    }),
  ).catch((error: unknown) => {
    throw explain(link.fault ?? error);
  });
  return describeTopology(topology).filter(({ name }) => wanted.has(name));
}
