import { ChangeMessageVisibilityBatchCommand } from '@aws-sdk/client-sqs';
import { explainRefusal, REQUEST_TIMEOUT_MS } from './client';
import type { Queue } from './queue';

/** The most that SQS receives, deletes or changes in one request. */
export const BATCH_SIZE = 10;
const REQUESTS_AT_ONCE = 50;

export function toBatches(handles: string[]): { Id: string; ReceiptHandle: string }[][] {
  return Array.from({ length: Math.ceil(handles.length / BATCH_SIZE) }, (_, batch) =>
    handles
      .slice(batch * BATCH_SIZE, (batch + 1) * BATCH_SIZE)
      .map((ReceiptHandle, index) => ({ Id: String(index), ReceiptHandle })),
  );
}

/** Hides received messages for this long from now. Any that it misses come back by themselves. */
export async function hideFor(
  { client, QueueUrl }: Queue,
  handles: string[],
  seconds: number,
  timeoutMs = REQUEST_TIMEOUT_MS,
): Promise<void> {
  const batches = toBatches(handles);
  while (batches.length > 0) {
    const requests = batches.splice(0, REQUESTS_AT_ONCE).map((batch) => {
      const Entries = batch.map((entry) => ({ ...entry, VisibilityTimeout: seconds }));
      const command = new ChangeMessageVisibilityBatchCommand({ QueueUrl, Entries });
      return client.send(command, { abortSignal: AbortSignal.timeout(timeoutMs) });
    });
    await Promise.all(requests).catch(explainRefusal);
  }
}
