import type { GetMessage } from 'amqplib';
import { z } from 'zod';
import type { Category } from '@/domain/category';
import type { Collected } from '../broker';
import { readHeaders } from './headers';

/** A timestamp is meant to be seconds, and many publishers write milliseconds. */
const SECONDS_BOUND = 1e11;

const REASONS = new Map<string, { category: Category; words: string }>([
  ['rejected', { category: 'processing_error', words: 'Rejected by a consumer' }],
  ['delivery_limit', { category: 'processing_error', words: 'Returned until its delivery limit' }],
  ['expired', { category: 'expired', words: 'Expired before a consumer took it' }],
  ['maxlen', { category: 'expired', words: 'Dropped from a full queue (maxlen)' }],
]);

/** Any publisher can write this header, so nothing in it is taken on trust. */
const deathSchema = z.object({
  queue: z.string(),
  reason: z.string(),
  count: z.int().positive().catch(1),
  time: z.object({ value: z.number() }).nullable().catch(null),
  exchange: z.string().catch(''),
  'routing-keys': z.array(z.string()).catch([]),
});
type Death = z.infer<typeof deathSchema>;

/**
 * Deaths are listed newest first. Around a retry or delay queue a message also expires by design, so
 * the latest death at a consumer's hands is the cause where there is one.
 */
function findCause(header: unknown, ownQueue: string): Death | undefined {
  const deaths = (Array.isArray(header) ? header : [])
    .flatMap((entry) => deathSchema.safeParse(entry).data ?? [])
    .filter(({ queue }) => queue !== ownQueue);
  const isConsumers = ({ reason }: Death): boolean =>
    REASONS.get(reason)?.category === 'processing_error';
  return deaths.find(isConsumers) ?? deaths[0];
}

function toDate(timestamp: unknown): Date | null {
  if (typeof timestamp !== 'number') return null;
  return new Date(timestamp < SECONDS_BOUND ? timestamp * 1000 : timestamp);
}

function toText(value: unknown): string | null {
  return typeof value === 'string' && value !== '' ? value : null;
}

/** `said` is what Spring AMQP adds when it republishes a failure itself. RabbitMQ keeps no such text. */
function toFailure(death: Death | undefined, said: string | null): Collected['failure'] {
  const reason = death && REASONS.get(death.reason);
  const words = death && (reason?.words ?? `Dead-lettered (${death.reason})`);
  const at = toDate(death?.time?.value);
  return {
    status: null,
    category: said ? 'processing_error' : (reason?.category ?? 'unclassified'),
    message: said ?? words ?? 'The message does not say why it is in this queue',
    attempts: death?.count ?? null,
    // The broker dates only the first death of each kind.
    firstAttemptAt: at,
    lastAttemptAt: death?.count === 1 ? at : null,
  };
}

export function toCollected(
  { content, fields, properties }: GetMessage,
  ownQueue: string,
): Collected {
  const death = findCause(properties.headers?.['x-death'], ownQueue);
  // On the default exchange the key is only the queue's name again.
  const routingKey = death?.exchange ? death['routing-keys'][0] : undefined;
  return {
    id: toText(properties.messageId),
    origin: death ? { queue: death.queue } : null,
    type: toText(properties.type) ?? toText(routingKey),
    time: toDate(properties.timestamp),
    orderingKey: null,
    headers: readHeaders(properties),
    body: content,
    failure: toFailure(death, toText(properties.headers?.['x-exception-message'])),
    redelivered: fields.redelivered,
  };
}
