import {
  GetQueueAttributesCommand,
  ListDeadLetterSourceQueuesCommand,
  type QueueAttributeName,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import { FIFO_RISK } from '@/domain/brokers/sqs';
import type { ReturnRisk } from '../broker';
import { explainRefusal, REQUEST_TIMEOUT_MS } from './client';

export interface Queue {
  client: SQSClient;
  QueueUrl: string;
}

export function bounded(): { abortSignal: AbortSignal } {
  return { abortSignal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) };
}

export async function readAttributes(
  { client, QueueUrl }: Queue,
  ...AttributeNames: QueueAttributeName[]
): Promise<Partial<Record<QueueAttributeName, string>>> {
  const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames });
  return (await client.send(command, bounded()).catch(explainRefusal)).Attributes ?? {};
}

/** With those that are hidden for now, so that reading a queue does not change its count. */
export async function countMessages(queue: Queue): Promise<number> {
  const names = ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'] as const;
  const counts = await readAttributes(queue, ...names);
  return names.reduce((sum, name) => sum + Number(counts[name] ?? 0), 0);
}

/** The URLs of the queues whose redrive policy names this one. None where the key may not list them. */
export function listSourceUrls({ client, QueueUrl }: Queue): Promise<string[]> {
  return client.send(new ListDeadLetterSourceQueuesCommand({ QueueUrl }), bounded()).then(
    ({ queueUrls = [] }) => queueUrls,
    () => [],
  );
}

export async function findUse(queue: Queue): Promise<string | null> {
  const { RedrivePolicy } = await readAttributes(queue, 'All');
  if (!RedrivePolicy || (await listSourceUrls(queue)).length > 0) return null;
  return 'It has a redrive policy of its own, and SQS names no queue that sends dead letters to it.';
}

export async function findReturnRisk(queue: Queue): Promise<ReturnRisk | null> {
  const { RedrivePolicy, FifoQueue } = await readAttributes(queue, 'All');
  if (RedrivePolicy) {
    const text =
      'This queue has a redrive policy of its own, which moves a message away once it has been received too often.';
    return { text, mayLose: true };
  }
  return FifoQueue === 'true' ? { text: FIFO_RISK, mayLose: false } : null;
}
