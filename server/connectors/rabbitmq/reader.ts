import type { Channel, GetMessage } from 'amqplib';
import { describeRabbitmqMessage, type Trace } from '@/domain/brokers/rabbitmq/message';
import { MAX_BODY_BYTES } from '@/domain/common/limits';
import type { Header } from '@/domain/payloads/header';
import type { Collected, Connection, Reader } from '../broker';
import { watchHeaders } from './field-table';
import { readHeaders } from './headers';
import { explain, isLocked, openLink, type Link } from './link';
import { checkNeeds, findUse } from './needs';
import { traceOrigin } from './origin';
import { findReturnRisk } from './queue-type';
import { createQueueLookup } from './queues';
import { takeInBursts, type Take } from './take';

/** A page ends after this long, so that a distant broker's first messages show soon. */
const PAGE_MS = 1000;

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
  let inBursts: Take | undefined;
  const exactHeadersOf = watchHeaders(link.model);
  const look = createQueueLookup(link);
  let unsettled = new Map<Collected, GetMessage>();
  /** Held unacknowledged, and not requeued unasked: each return counts towards a quorum queue's limit. */
  let leftCount = 0;

  /** The first fault says why. Later ones say only that the channel is closed. */
  async function explained<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      throw explain(link.fault ?? error);
    }
  }

  async function take(): Promise<GetMessage | false> {
    if (inBursts) return inBursts();
    return channel.get(queue, { noAck: false }).catch(async (error: unknown) => {
      if (!isLocked(error)) throw error;
      channel = link.watch(await link.model.createChannel());
      return (inBursts = takeInBursts(channel, queue))();
    });
  }

  /**
   * Pulled, not pushed: the broker hands out nothing beyond the page that is being stored, so after
   * a crash exactly that page is redelivered.
   */
  async function pull(limit: number): Promise<{ messages: Collected[]; more: boolean }> {
    unsettled = new Map();
    const until = performance.now() + PAGE_MS;
    let sizeBytes = 0;
    let more = true;
    while (
      more &&
      unsettled.size < limit &&
      sizeBytes < MAX_BODY_BYTES &&
      performance.now() < until
    ) {
      const message = await take();
      more = message !== false && message.fields.messageCount > 0;
      if (!message) break;
      const headers = readHeaders(message.properties, exactHeadersOf(message.properties));
      const trace = await traceOrigin({ headers, body: message.content }, queue, look);
      unsettled.set(toCollected(message, headers, trace, queue), message);
      sizeBytes += message.content.length;
    }
    return { messages: [...unsettled.keys()], more };
  }

  return {
    read: (_cursor, limit) => explained(async () => ({ ...(await pull(limit)), cursor: null })),
    acknowledge: (stored) =>
      explained(async () => {
        for (const message of stored.flatMap((one) => unsettled.get(one) ?? []))
          channel.ack(message);
        leftCount += unsettled.size - stored.length;
        unsettled = new Map();
        // An acknowledgement has no reply, but a channel answers in order.
        await channel.checkQueue(queue);
      }),
    backlog: () =>
      explained(async () => (await channel.checkQueue(queue)).messageCount + leftCount),
    // A single active consumer loses nothing to Nixie, whose own last consumer may still be counted.
    hasConsumers: () =>
      explained(async () => !inBursts && (await channel.checkQueue(queue)).consumerCount > 0),
    findReturnRisk: () => explained(() => findReturnRisk(link, queue)),
    findUse: () => explained(() => findUse({ link, look }, connection)),
    putBack: () =>
      explained(async () => {
        channel.nackAll(true);
        [unsettled, leftCount] = [new Map(), 0];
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
