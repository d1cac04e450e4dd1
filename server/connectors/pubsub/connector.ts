import { z } from 'zod';
import {
  MAX_ATTRIBUTES,
  sortPubsubHeaders,
  sortReturningHeaders,
  toAttribute,
} from '@/domain/brokers/pubsub/headers';
import { readHeaderName, type Header } from '@/domain/payloads/header';
import { ORDERING_KEY_HEADER } from '@/domain/payloads/record-key';
import { attemptWithin, type Attempt } from '../attempt';
import { BrokerError, type BrokerConnector, type Connection } from '../broker';
import type { Outgoing } from '../connector';
import { writeStamp } from '../stamp';
import { createClient, nullIf } from './client';
import {
  isPermitted,
  listTopicSubscriptions,
  requireSubscription,
  requireTopicName,
} from './resources';

const MAX_DATA_BYTES = 10_000_000;

const publishedSchema = z.object({ messageIds: z.tuple([z.string()]) });

interface Publishing {
  topic: string;
  /** Only those that Pub/Sub can carry. */
  headers: Header[];
  body: Uint8Array;
  timeoutMs: number;
}

function buildMessage({ headers, body }: Publishing): object {
  if (body.length > MAX_DATA_BYTES)
    throw new BrokerError('invalid_contract', 'This body is over Pub/Sub’s limit of 10 MB.');
  const attributes = headers
    .filter(([name]) => name !== ORDERING_KEY_HEADER)
    .map(([name, value]) => [readHeaderName(name).name, toAttribute(value)]);
  const key = headers.find(([name]) => name === ORDERING_KEY_HEADER);
  return {
    data: Buffer.from(body).toString('base64'),
    attributes: Object.fromEntries(attributes),
    orderingKey: key && toAttribute(key[1]),
  };
}

/** The message's own attributes come first: the stamp goes only where there is room for it. */
function listReplayHeaders(outgoing: Outgoing): Header[] {
  const { kept } = sortPubsubHeaders(outgoing.headers);
  const stamp = writeStamp(outgoing);
  const count = kept.filter(([name]) => name !== ORDERING_KEY_HEADER).length;
  return count < MAX_ATTRIBUTES && toAttribute(stamp[1]) !== null ? [...kept, stamp] : kept;
}

/** A question that got no answer has published nothing. */
function asUnsent(error: BrokerError): never {
  if (error.category !== 'outcome_unknown') throw error;
  throw new BrokerError('downstream_unavailable', error.message);
}

export function createConnector(connection: Connection): BrokerConnector {
  const client = createClient(connection);
  const deadLetterTopics = new Map<string, string>();

  async function publish(publishing: Publishing, attempt: Attempt): Promise<string> {
    const { topic, timeoutMs } = publishing;
    const body = { messages: [buildMessage(publishing)] };
    const call = { name: requireTopicName(topic), suffix: ':publish', body, timeoutMs };
    attempt.leave();
    return (await client.call(call, publishedSchema)).messageIds[0];
  }

  async function findDeadLetterTopic(queue: string): Promise<string> {
    const topic =
      deadLetterTopics.get(queue) ??
      (await requireSubscription(client, queue).catch(asUnsent)).topic;
    deadLetterTopics.set(queue, topic);
    return topic;
  }

  return {
    send(outgoing) {
      const { queue: topic = '', timeoutMs } = outgoing.destination;
      return attemptWithin(timeoutMs, async (attempt) => {
        const headers = listReplayHeaders(outgoing);
        await publish({ topic, headers, body: outgoing.body, timeoutMs }, attempt);
        return { kind: 'accepted' as const };
      });
    },
    giveBack: ({ queue, headers, body, timeoutMs }) =>
      attemptWithin(timeoutMs, async (attempt) => {
        const topic = await findDeadLetterTopic(queue);
        const { kept } = sortReturningHeaders(headers);
        const unstampedId = await publish({ topic, headers: kept, body, timeoutMs }, attempt);
        return { kind: 'accepted' as const, unstampedId };
      }),
    async check(topic) {
      const name = requireTopicName(topic);
      // A publisher need not be allowed to read its topic.
      await client.call({ name }, z.object({})).catch(nullIf('PERMISSION_DENIED'));
      if ((await isPermitted(client, name, 'pubsub.topics.publish')) !== false) return;
      const message = `The key may not publish to ${name}. Grant it pubsub.topics.publish.`;
      throw new BrokerError('authentication', message);
    },
    listSubscriptions: (topic) => listTopicSubscriptions(client, topic),
    close: client.close,
  };
}
