import { z } from 'zod';
import { escapeHeaderName } from '@/domain/brokers/headers';
import { DEATH_PREFIX } from '@/domain/brokers/pubsub/headers';
import { isTopic } from '@/domain/brokers/pubsub/names';
import { toCount } from '@/domain/frameworks/reading';
import type { ReadOrigin } from '@/domain/frameworks/route';
import type { Header } from '@/domain/payloads/header';
import { ORDERING_KEY_HEADER } from '@/domain/payloads/record-key';
import type { Collected } from '../broker';
import { nullIf, type Client } from './client';
import { findSubscription } from './resources';

const TYPE_ATTRIBUTES = ['type', 'eventType', 'event_type', 'ce-type'];
const NEVER_ACKNOWLEDGED = 'Delivered too many times without being acknowledged by a subscriber';
const KEEP_ORIGINS_MS = 60_000;

/** A record's schema would lose an attribute named `__proto__`. */
const attributesSchema = z.custom<Record<string, string>>(
  (value) =>
    value instanceof Object && Object.values(value).every((one) => typeof one === 'string'),
);

/** The count of deliveries, which comes beside it, differs each time and is of this subscription. */
export const messageSchema = z.object({
  messageId: z.string(),
  data: z.string().default(''),
  attributes: attributesSchema.default({}),
  orderingKey: z.string().default(''),
  publishTime: z.string().optional(),
});
export type Message = z.infer<typeof messageSchema>;

function readDeath({ attributes }: Message, name: string): string | undefined {
  return attributes[DEATH_PREFIX + name] || undefined;
}

function toDate(text: string | undefined): Date | null {
  const ms = Date.parse(text ?? '');
  return Number.isNaN(ms) ? null : new Date(ms);
}

/** By name, since Pub/Sub gives them in no fixed order. */
function listHeaders({ attributes, orderingKey }: Message): Header[] {
  const headers = Object.entries(attributes)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]): Header => [escapeHeaderName(name), value]);
  return orderingKey === '' ? headers : [...headers, [ORDERING_KEY_HEADER, orderingKey]];
}

export function toCollected(message: Message, origin: ReadOrigin | null): Collected {
  const attempts = toCount(readDeath(message, 'DeliveryCount')) ?? null;
  // Only a subscription that exports says why.
  const error = readDeath(message, 'DeliveryErrorMessage');
  const isUntold = error === undefined && attempts !== null;
  return {
    id: message.messageId,
    origin,
    type: TYPE_ATTRIBUTES.map((name) => message.attributes[name]).find(Boolean) ?? null,
    time: toDate(readDeath(message, 'TopicPublishTime') ?? message.publishTime),
    // Everyone sees an ordering key, so Nixie makes one from the message's that gives nothing away.
    orderingKey: null,
    headers: listHeaders(message),
    body: Buffer.from(message.data, 'base64'),
    failure: {
      status: null,
      message: isUntold ? NEVER_ACKNOWLEDGED : (error ?? null),
      category: isUntold ? 'processing_error' : null,
      attempts,
      firstAttemptAt: null,
      lastAttemptAt: toDate(message.publishTime),
    },
    guessed: ['time', 'failure'],
    redelivered: true,
  };
}

/**
 * A dead letter names the subscription that it failed in, and not the topic. Where that cannot be looked
 * up, an admin says where it leads. A passing fault is thrown, so that the message is read again.
 */
export function createOriginLookup(
  client: Client,
  deadLetterTopic: string,
): (message: Message) => Promise<ReadOrigin | null> {
  const origins = new Map<string, ReadOrigin>();
  let clearedAt = performance.now();

  async function lookUp(name: string): Promise<ReadOrigin> {
    const source = await findSubscription(client, name).catch(
      nullIf('PERMISSION_DENIED', 'INVALID_ARGUMENT'),
    );
    const isKnown = source && isTopic(source.topic) && source.topic !== deadLetterTopic;
    return isKnown ? { queue: source.topic } : { route: { kind: 'subscription', name } };
  }

  return async (message) => {
    const [project, id] = ['SubscriptionProject', 'Subscription'].map((part) =>
      readDeath(message, part),
    );
    if (!project || !id) return null;
    if (performance.now() - clearedAt > KEEP_ORIGINS_MS) {
      origins.clear();
      clearedAt = performance.now();
    }
    const name = `projects/${project}/subscriptions/${id}`;
    const origin = origins.get(name) ?? (await lookUp(name));
    origins.set(name, origin);
    return origin;
  };
}
