import { z } from 'zod';
import { isTopic } from '@/domain/brokers/pubsub/names';
import type { BlindSpot } from '@/domain/brokers/unseen';
import { BrokerError, type Collected, type Connection, type Reader } from '../broker';
import { withinMs } from '../broker-failure';
import { checkNeeds, findReturnRisk } from './checks';
import { createClient, nullIf, type Client } from './client';
import { createOriginLookup, messageSchema, toCollected } from './collect';
import { createLeases } from './leases';
import { requireSubscription, type Subscription } from './resources';

/** How long a read waits for the pull that is under way. */
const WAIT_MS = 2000;
/** Pub/Sub ends an idle pull well before this. */
const PULL_TIMEOUT_MS = 120_000;
const LAST_PULL_MS = 500;
/** A pull may give far fewer than were asked for. After this many, more are likely to be waiting. */
const FULL_PULL_SIZE = 50;
/** How long a page that has messages waits for further ones. */
const FILL_MS = 500;
/** With one more reply, of 10 MB at most, this bounds a page. */
const FILL_BYTES = 4 * 2 ** 20;
const MAX_MESSAGES_PER_PULL = 1000;
/** This also shows that Pub/Sub still answers, which a pull that waits does not. */
const DESCRIBE_EVERY_MS = 15_000;
const STILL_WAITING = new Error('The pull has had no reply yet');

const pullSchema = z.object({
  receivedMessages: z.array(z.object({ ackId: z.string(), message: messageSchema })).default([]),
});
type Received = z.infer<typeof pullSchema>['receivedMessages'];

function refuseUnpullable({
  name,
  pushConfig,
  bigqueryConfig,
  cloudStorageConfig,
}: Subscription): void {
  if (!(pushConfig?.pushEndpoint || bigqueryConfig?.table || cloudStorageConfig?.bucket)) return;
  throw new BrokerError(
    'configuration',
    `${name} pushes or exports its messages. Give Nixie a pull subscription to the same topic.`,
  );
}

function findBlindSpot({ topic, filter }: Subscription): BlindSpot | null {
  if (!isTopic(topic))
    return {
      count: null,
      text: 'The subscription’s topic was deleted, so no new dead letter reaches it.',
    };
  const text =
    'The subscription has a filter, and Pub/Sub drops the dead letters that do not match it.';
  return filter ? { count: null, text } : null;
}

async function startReading(client: Client, connection: Connection): Promise<Reader> {
  const { queue: name, options } = connection;
  let subscription = await requireSubscription(client, name);
  let describedAt = performance.now();
  refuseUnpullable(subscription);
  const findOrigin = createOriginLookup(client, subscription.topic);
  const leases = createLeases(client, name);
  const ackIds = new Map<Collected, string>();
  /** Apart from `client`, since a pull may outlast the reader. */
  const puller = createClient(connection);
  let pulling: Promise<Received> | undefined;
  let isClosed = false;

  async function pull(limit: number): Promise<Received> {
    const body = { maxMessages: Math.min(limit, MAX_MESSAGES_PER_PULL) };
    const reply = await puller
      .call({ name, suffix: ':pull', body, timeoutMs: PULL_TIMEOUT_MS }, pullSchema)
      .catch(nullIf('DEADLINE_EXCEEDED'));
    const received = reply?.receivedMessages ?? [];
    const taken = received.map(({ ackId }) => ackId);
    if (isClosed) {
      await createLeases(puller, name).release(taken);
      return [];
    }
    leases.hold(taken);
    return received;
  }

  /**
   * A pull that is told to return at once may find nothing in a full subscription, and one that is
   * abandoned still takes messages. So a pull stays open from one read to the next.
   */
  async function receive(limit: number, waitMs: number): Promise<Received> {
    pulling ??= pull(limit);
    try {
      const received = await withinMs(waitMs, pulling, STILL_WAITING);
      pulling = undefined;
      return received;
    } catch (error) {
      if (error === STILL_WAITING) return [];
      throw error;
    }
  }

  /** Each commit has a cost of its own, so a backlog is stored in full pages. */
  async function fill(limit: number): Promise<Received> {
    let last = await receive(limit, WAIT_MS);
    const page = [...last];
    const until = performance.now() + FILL_MS;
    const hasRoom = (): boolean =>
      page.length < limit &&
      page.reduce((sum, { message }) => sum + message.data.length, 0) < FILL_BYTES;
    while (last.length >= FULL_PULL_SIZE && hasRoom() && performance.now() < until) {
      last = await receive(limit - page.length, until - performance.now());
      page.push(...last);
    }
    return page;
  }

  return {
    async read(_, limit) {
      const messages: Collected[] = [];
      for (const { ackId, message } of await fill(limit)) {
        const collected = toCollected(message, await findOrigin(message));
        ackIds.set(collected, ackId);
        messages.push(collected);
      }
      return { messages, cursor: null, more: messages.length > 0 };
    },
    async acknowledge(stored) {
      await leases.acknowledge(stored.flatMap((message) => ackIds.get(message) ?? []));
      for (const message of stored) ackIds.delete(message);
    },
    mayReadAhead: () => findReturnRisk(subscription) === null,
    // Only Cloud Monitoring has this number.
    backlog: async () => null,
    async findBlindSpot() {
      if (performance.now() - describedAt > DESCRIBE_EVERY_MS) {
        subscription = await requireSubscription(client, name);
        describedAt = performance.now();
      }
      return findBlindSpot(subscription);
    },
    findReturnRisk: async () => findReturnRisk(subscription),
    async putBack() {
      await leases.release([...ackIds.values()]);
      ackIds.clear();
      // A pull that is still open takes them straight back, and would hold them until the next read.
      const taken = pulling && (await withinMs(LAST_PULL_MS, pulling).catch(() => undefined));
      if (!taken) return;
      pulling = undefined;
      await leases.release(taken.map(({ ackId }) => ackId));
    },
    checkNeeds: () => checkNeeds(client, subscription, options.originQueue),
    async close() {
      isClosed = true;
      // Hanging up would leave what the pull takes out of reach until its deadline, so it runs to its end.
      const ended = Promise.allSettled([pulling]).then(puller.close);
      const hadSome = leases.size > 0;
      await leases.release();
      await client.close();
      // What was just put back may go straight to that pull, and the process may be about to end.
      if (hadSome) await withinMs(LAST_PULL_MS, ended).catch(() => undefined);
    },
  };
}

export async function openReader(connection: Connection): Promise<Reader> {
  const client = createClient(connection);
  try {
    return await startReading(client, connection);
  } catch (error) {
    await client.close();
    throw error;
  }
}
