import {
  ChangeMessageVisibilityBatchCommand,
  DeleteMessageBatchCommand,
  GetQueueAttributesCommand,
  ReceiveMessageCommand,
  type Message,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import { readSqsAddress } from '@/domain/brokers/sqs/address';
import type { Collected, Connection, Reader } from '../broker';
import { createClient, explainRefusal, findQueueUrl, REQUEST_TIMEOUT_MS } from './client';
import { toCollected } from './collect';

/** The most that SQS receives, deletes or changes in one request. */
const BATCH_SIZE = 10;
/** A message can be 1 MiB. */
const MAX_REQUESTS_PER_PAGE = 10;
/** Without a wait, SQS asks only some of its servers and can miss messages. */
const WAIT_SECONDS = 1;
/** Long enough to store a page, and short enough that a crash does not hide one for hours. */
const HIDDEN_SECONDS = { least: 5, most: 60 };
const GIVE_BACK_TIMEOUT_MS = 2000;

interface Queue {
  client: SQSClient;
  QueueUrl: string;
}

export function bounded(): { abortSignal: AbortSignal } {
  return { abortSignal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) };
}

function toBatches(handles: string[]): { Id: string; ReceiptHandle: string }[][] {
  return Array.from({ length: Math.ceil(handles.length / BATCH_SIZE) }, (_, batch) =>
    handles
      .slice(batch * BATCH_SIZE, (batch + 1) * BATCH_SIZE)
      .map((ReceiptHandle, index) => ({ Id: String(index), ReceiptHandle })),
  );
}

async function readNumber(
  { client, QueueUrl }: Queue,
  name: 'VisibilityTimeout' | 'ApproximateNumberOfMessages',
): Promise<number> {
  const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: [name] });
  const { Attributes } = await client.send(command, bounded()).catch(explainRefusal);
  return Number(Attributes?.[name] ?? 0);
}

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

/** Any that this misses come back by themselves. */
async function giveBack({ client, QueueUrl }: Queue, handles: string[]): Promise<void> {
  const abortSignal = AbortSignal.timeout(GIVE_BACK_TIMEOUT_MS);
  await Promise.allSettled(
    toBatches(handles).map((batch) => {
      const Entries = batch.map((entry) => ({ ...entry, VisibilityTimeout: 0 }));
      const command = new ChangeMessageVisibilityBatchCommand({ QueueUrl, Entries });
      return client.send(command, { abortSignal });
    }),
  );
}

/** Its closing leaves the client open. */
export async function startReading(client: SQSClient, connection: Connection): Promise<Reader> {
  const { queue: name, accountId } = readSqsAddress(connection);
  const QueueUrl = await findQueueUrl(client, { name, accountId }, bounded().abortSignal);
  const queue = { client, QueueUrl };
  const ownSeconds = await readNumber(queue, 'VisibilityTimeout');
  const hiddenSeconds = Math.min(Math.max(ownSeconds, HIDDEN_SECONDS.least), HIDDEN_SECONDS.most);
  const handles = new Map<Collected, string>();

  return {
    async read(_, limit) {
      handles.clear();
      const received = await receivePage(queue, limit, hiddenSeconds);
      for (const message of received) {
        const collected = toCollected(message, name.endsWith('.fifo'));
        handles.set(collected, message.ReceiptHandle ?? '');
      }
      return { messages: [...handles.keys()], cursor: null, more: received.length > 0 };
    },
    async acknowledge(stored) {
      await deleteMessages(
        queue,
        stored.flatMap((message) => handles.get(message) ?? []),
      );
      for (const message of stored) handles.delete(message);
    },
    backlog: () => readNumber(queue, 'ApproximateNumberOfMessages'),
    async close() {
      await giveBack(queue, [...handles.values()]);
      handles.clear();
    },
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
