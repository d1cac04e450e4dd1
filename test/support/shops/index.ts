import { expect, type TestContext } from 'vitest';
import type { Json } from '@/domain/audit';
import type { CollectorKind } from '@/domain/collector';
import type { Header } from '@/domain/header';
import type { Collected, Connection, Reader } from '@/server/connectors/broker';
import type { Outgoing } from '@/server/connectors/connector';
import { loadBroker } from '@/server/connectors/registry';
import { bodyOf, createDesk, until } from '../desk';
import type { Nixie } from '../nixie';
import { openBullmqShop } from './bullmq';
import { openPostgresShop } from './postgres';
import { openRabbitmqShop } from './rabbitmq';
import { connectionTo, uniqueName, type Shop } from './shop';
import { openSqsShop } from './sqs';

export const SHOPS: Record<CollectorKind, () => Promise<Shop>> = {
  rabbitmq: openRabbitmqShop,
  sqs: openSqsShop,
  bullmq: openBullmqShop,
  postgres: openPostgresShop,
};

/** Closes it when the test ends. */
export async function forTest<Thing extends { close(): Promise<unknown> }>(
  { onTestFinished }: TestContext,
  opening: Thing | Promise<Thing>,
) {
  const thing = await opening;
  onTestFinished(async () => void (await thing.close()));
  return thing;
}

/** Publishes messages that the consumer fails, and waits until they are all dead. */
export async function fill(shop: Shop, bodies: string[]) {
  const before = await shop.countDead();
  await shop.publish(bodies);
  await until(async () => expect(await shop.countDead()).toBe(before + bodies.length));
}

export async function openReader(shop: Pick<Shop, 'settings'>, change?: Partial<Connection>) {
  return (await loadBroker(shop.settings.kind)).openReader(connectionTo(shop, change));
}

export async function openConnector(shop: Pick<Shop, 'settings'>, change?: Partial<Connection>) {
  return (await loadBroker(shop.settings.kind)).createConnector(connectionTo(shop, change));
}

/** Reads as the worker does, keeping the cursor as JSON between pages. */
export function createPager(reader: Reader, limit = 100) {
  const pager = {
    cursor: null as Json,
    async page() {
      const page = await reader.read(pager.cursor, limit);
      pager.cursor = JSON.parse(JSON.stringify(page.cursor));
      await reader.acknowledge(page.messages);
      return page;
    },
    /** All that there is for now. */
    async drain(): Promise<Collected[]> {
      const { messages, more } = await pager.page();
      return more ? [...messages, ...(await pager.drain())] : messages;
    },
  };
  return pager;
}

export function sampleOutgoing(
  destination: Partial<Outgoing['destination']>,
  { body = '{"id":"o1"}' as string | Uint8Array, headers = [] as Header[], id = 'o1' } = {},
): Outgoing {
  const secrets = { headers: {}, signing: null };
  return {
    destination: {
      slug: 'orders',
      url: '',
      timeoutMs: 30_000,
      secrets,
      correctionKeepsWebhookId: true,
      ...destination,
    },
    event: { source: 'shop', id, type: 'order.placed' },
    revision: 0,
    headers,
    body: Buffer.from(body),
  };
}

/** Adds a collector of a shop's failures, and gives a desk at the destination of their origin. */
export async function collectFrom(t: TestContext, nixie: Nixie, shop: Shop, change = {}) {
  const slug = uniqueName(shop.settings.kind);
  const isTable = shop.settings.kind === 'postgres';
  const destination = isTable ? slug : `${slug}.${shop.origin}`;
  if (isTable)
    bodyOf(await nixie.admin.post('/destinations', { slug, kind: 'http', url: shop.origin }));
  const options = isTable ? { destination } : shop.settings.options;
  bodyOf(await nixie.admin.post('/collectors', { ...shop.settings, slug, options, ...change }));
  t.onTestFinished(async () => void (await nixie.admin.post(`/collectors/${slug}/pause`)));

  const desk = createDesk(nixie.admin, destination);
  return {
    slug,
    destination,
    desk,
    reaches: (expected: object) =>
      until(async () =>
        expect(bodyOf(await nixie.admin.get(`/collectors/${slug}`))).toMatchObject(expected),
      ),
    /** Waits until that many items match, and gives them. */
    finds: (count: number, q = '') =>
      until(async () => {
        const items = await desk.list(q);
        expect(items).toHaveLength(count);
        return items;
      }),
    bodyOf: async ({ id }: { id: string }) =>
      (await nixie.admin.get(`/dead-letters/${id}/body`)).bytes,
  };
}
