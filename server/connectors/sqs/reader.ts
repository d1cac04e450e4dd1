import {
  DeleteMessageBatchCommand,
  ReceiveMessageCommand,
  type Message,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import { isAmazons, readSqsAddress } from '@/domain/brokers/sqs/address';
import type { Collected, Connection, Reader } from '../broker';
import { createClient, explainRefusal, findQueueUrl } from './client';
import { toCollected } from './collect';
import { checkNeeds } from './needs';
import {
  bounded,
  countMessages,
  findReturnRisk,
  findUse,
  listSourceUrls,
  readAttributes,
  type Queue,
} from './queue';
import { BATCH_SIZE, hideFor, toBatches } from './visibility';

/** A message can be 1 MiB. */
const MAX_REQUESTS_PER_PAGE = 10;
/** Without a wait, SQS asks only some of its servers and can miss messages. */
const WAIT_SECONDS = 1;
/** Long enough to store a page, and short enough that a crash does not hide one for hours. */
const HIDDEN_SECONDS = { least: 5, most: 60 };
/** Longer than a pass over a queue, for the messages that it holds until its end. */
const HELD_SECONDS = 900;
const CLOSE_TIMEOUT_MS = 2000;

async function receivePage(queue: Queue, limit: number, hiddenSeconds: number): Promise<Message[]> {
  async function receive(): Promise<Message[]> {
    const command = new ReceiveMessageCommand({
      QueueUrl: queue.QueueUrl,
      MaxNumberOfMessages: Math.min(limit, BATCH_SIZE),
      WaitTimeSeconds: WAIT_SECONDS,
      VisibilityTimeout: hiddenSeconds,
      MessageSystemAttributeNames: ['All'],
      MessageAttributeNames: ['All'],
    });
    const reply = await queue.client.send(command, bounded()).catch(explainRefusal);
    return reply.Messages ?? [];
  }

  // Each request is charged for, so an idle queue gets only one.
  const first = await receive();
  if (first.length < BATCH_SIZE) return first;
  const requests = Math.min(Math.floor(limit / BATCH_SIZE), MAX_REQUESTS_PER_PAGE);
  const rest = await Promise.all(Array.from({ length: requests - 1 }, receive));
  // A standard queue can hand one message out twice, and only the later receipt deletes it.
  const byId = new Map([first, ...rest].flat().map((message) => [message.MessageId, message]));
  return [...byId.values()];
}

async function deleteMessages(queue: Queue, handles: string[]): Promise<void> {
  const { client, QueueUrl } = queue;
  const replies = await Promise.all(
    toBatches(handles).map((Entries) =>
      client.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }), bounded()),
    ),
  ).catch(explainRefusal);
  // A batch succeeds as a whole even when its entries fail.
  const [failed] = replies.flatMap(({ Failed = [] }) => Failed);
  if (failed)
    throw new Error(`SQS did not delete a stored message: ${failed.Message ?? failed.Code}`);
}

function hasOnlyCount({ Attributes = {} }: Message): boolean {
  return Number(Attributes.ApproximateReceiveCount) > 1 && !Attributes.DeadLetterQueueSourceArn;
}

/** Its closing leaves the client open. */
export async function startReading(client: SQSClient, connection: Connection): Promise<Reader> {
  const { queue: name, accountId } = readSqsAddress(connection);
  const QueueUrl = await findQueueUrl(client, { name, accountId }, bounded().abortSignal);
  const queue = { client, QueueUrl };
  const ownSeconds = Number(
    (await readAttributes(queue, 'VisibilityTimeout')).VisibilityTimeout ?? 0,
  );
  const hiddenSeconds = Math.min(Math.max(ownSeconds, HIDDEN_SECONDS.least), HIDDEN_SECONDS.most);
  const traits = { isFifo: name.endsWith('.fifo'), trustsCount: false };
  /** The latest receipt of each message that was read and not deleted, by its id. */
  const handles = new Map<string | null, string>();
  let page: Collected[] = [];
  const handlesOf = (messages: Collected[]): string[] =>
    messages.flatMap(({ id }) => handles.get(id) ?? []);

  function putBack(timeoutMs?: number): Promise<void> {
    const held = [...handles.values()];
    handles.clear();
    return hideFor(queue, held, 0, timeoutMs);
  }

  return {
    async read(_, limit) {
      const received = await receivePage(queue, limit, hiddenSeconds);
      const unseen = received.filter(({ MessageId = null }) => !handles.has(MessageId));
      for (const { MessageId = null, ReceiptHandle = '' } of received)
        handles.set(MessageId, ReceiptHandle);
      // Another service names no message's source, so there a redrive policy is all that shows one.
      if (!traits.trustsCount && !isAmazons(connection) && unseen.some(hasOnlyCount))
        traits.trustsCount = (await listSourceUrls(queue)).length > 0;
      page = unseen.map((message) => toCollected(message, traits));
      return { messages: page, cursor: null, more: page.length > 0 };
    },
    async acknowledge(stored) {
      await deleteMessages(queue, handlesOf(stored));
      for (const { id } of stored) handles.delete(id);
      await hideFor(queue, handlesOf(page), HELD_SECONDS);
    },
    backlog: () => countMessages(queue),
    findReturnRisk: () => findReturnRisk(queue),
    findUse: () => findUse(queue),
    putBack,
    checkNeeds: () => checkNeeds(queue, connection),
    close: () => putBack(CLOSE_TIMEOUT_MS).catch(() => undefined),
  };
}

export async function openReader(connection: Connection): Promise<Reader> {
  const client = createClient(connection);
  try {
    const reader = await startReading(client, connection);
    return { ...reader, close: () => reader.close().then(() => client.destroy()) };
  } catch (error) {
    client.destroy();
    throw error;
  }
}
