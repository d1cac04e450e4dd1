import { expect, type TestContext } from 'vitest';
import type { CollectorKind } from '@/domain/brokers/registry';
import type { Json } from '@/domain/common/json-value';
import type { Header } from '@/domain/payloads/header';
import type { Collected, Connection, Reader } from '@/server/connectors/broker';
import type { Outgoing } from '@/server/connectors/connector';
import { loadBroker } from '@/server/connectors/registry';
import { bodyOf, createDriver, until } from '../driver';
import type { Nixie } from '../nixie';
import { openBullmqFixture } from './bullmq';
import { connectionTo, uniqueName, type Fixture } from './fixture';
import { openKafkaFixture } from './kafka/fixture';
import { openPostgresFixture } from './postgres';
import { openPubsubFixture } from './pubsub';
import { openRabbitmqFixture } from './rabbitmq';
import { openSidekiqFixture } from './sidekiq';
import { openSqsFixture } from './sqs';

export const FIXTURES: Record<CollectorKind, () => Promise<Fixture>> = {
  rabbitmq: openRabbitmqFixture,
  sqs: openSqsFixture,
  pubsub: openPubsubFixture,
  bullmq: openBullmqFixture,
  sidekiq: openSidekiqFixture,
  postgres: openPostgresFixture,
  kafka: openKafkaFixture,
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
export async function fill(fixture: Fixture, bodies: string[]) {
  const before = await fixture.countDead();
  await fixture.publish(bodies);
  await until(async () => expect(await fixture.countDead()).toBe(before + bodies.length));
}

export async function openReader(fixture: Pick<Fixture, 'settings'>, change?: Partial<Connection>) {
  return (await loadBroker(fixture.settings.kind)).openReader(connectionTo(fixture, change));
}

export async function openConnector(
  fixture: Pick<Fixture, 'settings'>,
  change?: Partial<Connection>,
) {
  return (await loadBroker(fixture.settings.kind)).createConnector(connectionTo(fixture, change));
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

/** Adds a collector of a fixture's failures, and gives a driver at the destination of their origin. */
export async function collectFrom(t: TestContext, nixie: Nixie, fixture: Fixture, change = {}) {
  const slug = uniqueName(fixture.settings.kind);
  const isTable = fixture.settings.kind === 'postgres';
  const destination = isTable ? slug : `${slug}.${fixture.origin.split('/').at(-1)}`;
  if (isTable)
    bodyOf(await nixie.admin.post('/destinations', { slug, kind: 'http', url: fixture.origin }));
  const options = isTable ? { destination } : fixture.settings.options;
  bodyOf(await nixie.admin.post('/collectors', { ...fixture.settings, slug, options, ...change }));
  t.onTestFinished(async () => void (await nixie.admin.post(`/collectors/${slug}/pause`)));

  const driver = createDriver(nixie.admin, destination);
  return {
    slug,
    destination,
    driver,
    reaches: (expected: object) =>
      until(async () =>
        expect(bodyOf(await nixie.admin.get(`/collectors/${slug}`))).toMatchObject(expected),
      ),
    /** Gives back every open item, and waits for the end. */
    async giveBack(rest = {}) {
      const draft = {
        action: 'give_back',
        q: `source:${slug} state:open`,
        reason: 'The trial is over',
      };
      const batch = bodyOf(await nixie.admin.post('/batches', { ...draft, ...rest }));
      return driver.reaches(await driver.command(batch, 'submit'), { status: 'finished' });
    },
    /** Waits until a new session has read, which it does from the queue's start. */
    async restart() {
      bodyOf(await nixie.admin.post(`/collectors/${slug}/pause`));
      bodyOf(await nixie.admin.post(`/collectors/${slug}/resume`));
      await until(async () =>
        expect(bodyOf(await nixie.admin.get(`/collectors/${slug}`)).health).not.toBe('starting'),
      );
    },
    /** Waits until that many items match, and gives them. */
    finds: (count: number, q = '') =>
      until(async () => {
        const items = await driver.list(q);
        expect(items).toHaveLength(count);
        return items;
      }),
    bodyOf: async ({ id }: { id: string }) =>
      (await nixie.admin.get(`/dead-letters/${id}/body`)).bytes,
  };
}
