import { z } from 'zod';
import { isSubscription, isTopic, TOPIC_HELP } from '@/domain/brokers/pubsub/names';
import { BrokerError } from '../broker';
import { nullIf, type Client } from './client';

const MAX_LIST_PAGES = 10;

const subscriptionSchema = z.object({
  name: z.string(),
  /** `_deleted-topic_` once the topic is gone. */
  topic: z.string(),
  filter: z.string().optional(),
  enableMessageOrdering: z.boolean().optional(),
  deadLetterPolicy: z.object({ deadLetterTopic: z.string().optional() }).optional(),
  pushConfig: z.object({ pushEndpoint: z.string().optional() }).optional(),
  bigqueryConfig: z.object({ table: z.string().optional() }).optional(),
  cloudStorageConfig: z.object({ bucket: z.string().optional() }).optional(),
});
export type Subscription = z.infer<typeof subscriptionSchema>;

export function requireTopicName(name: string): string {
  if (isTopic(name)) return name;
  throw new BrokerError('configuration', `${name} is not a Pub/Sub topic. ${TOPIC_HELP}.`);
}

/** Null if there is none. */
export async function findSubscription(client: Client, name: string): Promise<Subscription | null> {
  if (!isSubscription(name)) return null;
  return client.call({ name }, subscriptionSchema).catch(nullIf('NOT_FOUND'));
}

export async function requireSubscription(client: Client, name: string): Promise<Subscription> {
  const subscription = await findSubscription(client, name);
  if (subscription) return subscription;
  throw new BrokerError('configuration', `Pub/Sub has no subscription ${name}.`);
}

async function list<Item>(client: Client, name: string, item: z.ZodType<Item>): Promise<Item[]> {
  const schema = z.object({
    subscriptions: z.array(item).default([]),
    nextPageToken: z.string().default(''),
  });
  const items: Item[] = [];
  let pageToken = '';
  for (let pages = 0; pages < MAX_LIST_PAGES; pages += 1) {
    const query = new URLSearchParams({ pageSize: '1000', ...(pageToken && { pageToken }) });
    const page = await client.call({ name, suffix: `/subscriptions?${query}` }, schema);
    items.push(...page.subscriptions);
    pageToken = page.nextPageToken;
    if (pageToken === '') return items;
  }
  throw new BrokerError('configuration', `${name} has too many subscriptions to list.`);
}

export function listTopicSubscriptions(client: Client, topic: string): Promise<string[]> {
  return list(client, requireTopicName(topic), z.string());
}

export function listProjectSubscriptions(client: Client, project: string): Promise<Subscription[]> {
  return list(client, project, subscriptionSchema);
}

/** Whether the key has a permission. Null where there is no IAM to ask, as on an emulator. */
export async function isPermitted(
  client: Client,
  name: string,
  permission: string,
): Promise<boolean | null> {
  const call = { name, suffix: ':testIamPermissions', body: { permissions: [permission] } };
  const schema = z.object({ permissions: z.array(z.string()).default([]) });
  const reply = await client.call(call, schema).catch(nullIf('UNIMPLEMENTED'));
  return reply && reply.permissions.includes(permission);
}
