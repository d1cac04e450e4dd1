import {
  ChangeMessageVisibilityBatchCommand,
  DeleteMessageBatchCommand,
  ReceiveMessageCommand,
  SendMessageBatchCommand,
} from '@aws-sdk/client-sqs';
import type { Check } from '@/domain/brokers/kind';
import { readSqsAddress } from '@/domain/brokers/sqs/address';
import { BrokerError, type Connection } from '../broker';
import { explainRefusal, findQueueUrl } from './client';
import { bounded, listSourceUrls, readAttributes, type Queue } from './queue';

/* Each permission is tried with a request that SQS cannot carry out, and is taken as given unless it is denied. */

const MAX_ORIGINS = 10;
const NO_MESSAGE = { Id: '0', ReceiptHandle: 'nixie-connection-test' };

async function isDenied(request: Promise<unknown>): Promise<boolean> {
  try {
    await request.catch(explainRefusal);
    return false;
  } catch (error) {
    const category = error instanceof BrokerError ? error.category : null;
    if (category === 'authentication') return true;
    if (category === 'invalid_contract' || category === 'configuration') return false;
    throw error;
  }
}

async function checkAction(
  need: Check['need'],
  { action, on = 'the queue', purpose }: { action: string; on?: string; purpose: string },
  request: Promise<unknown>,
): Promise<Check> {
  return (await isDenied(request))
    ? {
        need,
        result: 'failed',
        text: `This key may not ${purpose}. Allow it sqs:${action} on ${on}.`,
      }
    : { need, result: 'passed', text: `SQS does not deny this key sqs:${action} on ${on}.` };
}

async function checkOrigin(
  { client }: Queue,
  connection: Connection,
  name: string,
): Promise<Check> {
  const { accountId } = readSqsAddress(connection);
  try {
    const QueueUrl = await findQueueUrl(client, { name, accountId }, bounded().abortSignal);
    const request = client.send(new SendMessageBatchCommand({ QueueUrl, Entries: [] }), bounded());
    const sending = { action: 'SendMessage', on: name, purpose: 'send replays' };
    return await checkAction('replay', sending, request);
  } catch (error) {
    if (!(error instanceof BrokerError)) throw error;
    return { need: 'replay', result: 'failed', text: error.message };
  }
}

/** The queues that replays would go to. Listing them takes a permission that nothing else needs. */
async function checkOrigins(queue: Queue, connection: Connection): Promise<Check[]> {
  const urls = await listSourceUrls(queue);
  const names = [connection.options.originQueue, ...urls.map((url) => url.split('/').at(-1))];
  const origins = [...new Set(names.flatMap((name) => name ?? []))].slice(0, MAX_ORIGINS);
  if (origins.length > 0)
    return Promise.all(origins.map((name) => checkOrigin(queue, connection, name)));
  const text = 'SQS names no source queue, so sending replays was not tried.';
  return [{ need: 'replay', result: 'unknown', text }];
}

export async function checkNeeds(queue: Queue, connection: Connection): Promise<Check[]> {
  const { client, QueueUrl } = queue;
  const receive = new ReceiveMessageCommand({
    QueueUrl,
    MaxNumberOfMessages: 11,
    WaitTimeSeconds: 21,
  });
  const Entries = [{ ...NO_MESSAGE, VisibilityTimeout: 0 }];
  const putBack = new ChangeMessageVisibilityBatchCommand({ QueueUrl, Entries });
  const remove = new DeleteMessageBatchCommand({ QueueUrl, Entries: [NO_MESSAGE] });
  const checks = await Promise.all([
    checkAction(
      'read',
      { action: 'ReceiveMessage', purpose: 'read messages' },
      client.send(receive, bounded()),
    ),
    checkAction(
      'read',
      { action: 'ChangeMessageVisibility', purpose: 'put messages back' },
      client.send(putBack, bounded()),
    ),
    checkAction(
      'remove',
      { action: 'DeleteMessage', purpose: 'delete messages' },
      client.send(remove, bounded()),
    ),
  ]);
  if ((await readAttributes(queue, 'All')).KmsMasterKeyId) {
    const text =
      'The queue is encrypted with a KMS key, and only a message can show that this key may use it.';
    checks.push({ need: 'read', result: 'unknown', text });
  }
  return [...checks, ...(await checkOrigins(queue, connection))];
}
