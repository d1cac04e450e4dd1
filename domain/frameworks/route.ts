import { z } from 'zod';

/** What a message went through or was for, where that is no queue. An admin says once where it leads. */
export const routeSchema = z.object({
  kind: z.enum([
    'exchange',
    'transport',
    'topic',
    'subscription',
    'function',
    'target',
    'dead_letter_queue',
  ]),
  name: z.string(),
  key: z.string().optional().describe('The routing key, for an exchange.'),
});
export type Route = z.infer<typeof routeSchema>;

export type ReadOrigin = { queue: string } | { route: Route };

export function nameOrigin(origin: ReadOrigin): string {
  if ('queue' in origin) return origin.queue;
  const { name, key } = origin.route;
  return key ? `${name}.${key}` : name;
}

export function describeRoute({ kind, name, key }: Route): string {
  return `the ${kind.replaceAll('_', ' ')} “${name}”${key ? ` with the key “${key}”` : ''}`;
}

export function decodeName(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** Within one of these a queue's name means one queue. Hosts go by too many names to be compared. */
export function nameRealm(broker: string, virtualHost: string): string {
  const name = decodeName(virtualHost) || '/';
  return broker === 'rabbitmq' && name !== '/' ? `${broker}/${name}` : broker;
}
