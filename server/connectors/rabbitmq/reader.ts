import type { Channel, GetMessage } from 'amqplib';
import { describeRabbitmqMessage, type Trace } from '@/domain/brokers/rabbitmq/message';
import { MAX_BODY_BYTES } from '@/domain/common/limits';
import type { Header } from '@/domain/payloads/header';
import type { Collected, Connection, Reader } from '../broker';
import { hasRealConsumers } from './consumers';
import { watchHeaders } from './field-table';
import { getAhead } from './get-ahead';
import { readHeaders } from './headers';
import { explain, isLocked, openLink, type Link } from './link';
import { checkNeeds, findUse } from './needs';
import { traceOrigin } from './origin';
import { findQueueType, findReturnRisk, type QueueType } from './queue-type';
import { createQueueLookup } from './queues';
import { takeInBursts, type Take } from './take';

/** A page ends after this long, so that a distant broker's first messages show soon. */
const PAGE_MS = 1000;
/** Few, since each may turn out to be as large as a message can be, and all are of this page. */
const GETS_AT_ONCE = 4;
/** They are asked for one at a time, until this many have come in no more than these bytes. */
const SMALL = { count: 10, pageBytes: 4 * 2 ** 20 };

function toCollected(
  { content, fields }: GetMessage,
  headers: Header[],
  trace: Trace,
  ownQueue: string,
): Collected {
  // A consumer that set it aside through an exchange did so with a key that leads here again.
  const isParkedByKey = !trace.cause && fields.exchange !== '' && fields.routingKey !== ownQueue;
  return {
    ...describeRabbitmqMessage(headers, trace, (isParkedByKey && fields.routingKey) || null),
    orderingKey: null,
    body: content,
    redelivered: fields.redelivered,
  };
}

function createReader(link: Link, opened: Channel, connection: Connection): Reader {
  const { queue } = connection;
  let channel = opened;
  const get = getAhead(opened, queue);
  let inBursts: Take | undefined;
  let type: QueueType | undefined;
  const exactHeadersOf = watchHeaders(link.model);
  const look = createQueueLookup(link);
  let unsettled = new Map<Collected, GetMessage>();
  /** Held unacknowledged, and not requeued unasked: each return counts towards a quorum queue's limit. */
  let heldCount = 0;

  /** The first fault says why. Later ones say only that the channel is closed. */
  async function explained<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      throw explain(link.fault ?? error);
    }
  }

  async function takeFirst(): Promise<GetMessage | false> {
    if (inBursts) return inBursts();
    return get().catch(async (error: unknown) => {
      if (!isLocked(error)) throw error;
      channel = link.watch(await link.model.createChannel());
      return (inBursts = takeInBursts(channel, queue))();
    });
  }

  function take(): Promise<GetMessage | false> {
    const reply = (inBursts ?? get)();
    // They fail together, and only the first is waited for.
    reply.catch(() => undefined);
    return reply;
  }

  /**
   * Pulled, not pushed: the broker hands out nothing beyond the page that is being stored, so after
   * a crash exactly that page is redelivered.
   */
  async function pull(limit: number): Promise<{ messages: Collected[]; more: boolean }> {
    unsettled = new Map();
    const until = performance.now() + PAGE_MS;
    const asked = [takeFirst()];
    let [sizeBytes, waitingCount] = [0, 0];
    for (let reply; (reply = asked.shift());) {
      const message = await reply;
      waitingCount = message ? message.fields.messageCount : 0;
      if (!message) continue;
      heldCount += 1;
      sizeBytes += message.content.length;
      const areSmall = unsettled.size >= SMALL.count && sizeBytes <= SMALL.pageBytes;
      const atOnce = areSmall && !inBursts ? GETS_AT_ONCE : 1;
      const wanted = Math.min(atOnce, waitingCount, limit - unsettled.size - 1);
      // Several leave together, which costs less than one for each reply.
      if (asked.length <= atOnce / 2 && sizeBytes < MAX_BODY_BYTES && performance.now() < until)
        while (asked.length < wanted) asked.push(take());

      const headers = readHeaders(message.properties, exactHeadersOf(message.properties));
      const trace = await traceOrigin({ headers, body: message.content }, queue, look);
      unsettled.set(toCollected(message, headers, trace, queue), message);
    }
    return { messages: [...unsettled.keys()], more: waitingCount > 0 };
  }

  function acknowledge(stored: Collected[]): void {
    const messages = stored.flatMap((one) => unsettled.get(one) ?? []);
    const last = [...unsettled.values()].at(-1);
    // That form covers every earlier message too, so none may be staying.
    if (last && messages.length === heldCount) channel.ack(last, true);
    else for (const message of messages) channel.ack(message);
    heldCount -= messages.length;
    unsettled = new Map();
  }

  async function hasConsumers(): Promise<boolean> {
    const readCount = async (): Promise<number> => (await channel.checkQueue(queue)).consumerCount;
    // A single active consumer loses nothing to Nixie, whose own last consumer may still be counted.
    if (inBursts || (await readCount()) === 0) return false;
    type ??= await findQueueType(link, queue);
    return type === 'classic' || hasRealConsumers(connection, heldCount, readCount);
  }

  return {
    read: (_cursor, limit) => explained(async () => ({ ...(await pull(limit)), cursor: null })),
    acknowledge: (stored) =>
      explained(async () => {
        acknowledge(stored);
        // An acknowledgement has no reply, but a channel answers in order.
        await channel.checkQueue(queue);
      }),
    backlog: () =>
      explained(
        async () => (await channel.checkQueue(queue)).messageCount + heldCount - unsettled.size,
      ),
    hasConsumers: () => explained(hasConsumers),
    findReturnRisk: () => explained(() => findReturnRisk(link, queue)),
    findUse: () => explained(() => findUse({ link, look }, connection)),
    putBack: () =>
      explained(async () => {
        channel.nackAll(true);
        [unsettled, heldCount] = [new Map(), 0];
        await channel.checkQueue(queue);
      }),
    checkNeeds: () => explained(() => checkNeeds({ link, look }, connection)),
    findOrigin: (headers) =>
      explained(async () => (await traceOrigin({ headers, body: null }, queue, look)).queue),
    close: link.close,
  };
}

/** The link is the reader's to close, also when this fails. */
export async function startReading(link: Link, connection: Connection): Promise<Reader> {
  try {
    const channel = link.watch(await link.model.createChannel());
    await channel.checkQueue(connection.queue);
    return createReader(link, channel, connection);
  } catch (error) {
    await link.close();
    throw explain(error);
  }
}

export async function openReader(connection: Connection): Promise<Reader> {
  const link = await openLink(connection, `Nixie collecting ${connection.queue}`);
  return startReading(link, connection);
}
