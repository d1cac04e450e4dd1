import { SendMessageCommand } from '@aws-sdk/client-sqs';
import { readSqsAddress } from '@/domain/brokers/sqs/address';
import { MAX_ATTRIBUTES } from '@/domain/brokers/sqs/headers';
import { attemptWithin, type Attempt } from '../attempt';
import { BrokerError, type BrokerConnector, type Connection } from '../broker';
import type { Outgoing } from '../connector';
import { describeFailure } from '../http/failure';
import { writeStamp } from '../stamp';
import { createClient, explainRefusal, findQueueUrl, REQUEST_TIMEOUT_MS } from './client';
import { buildMessage, buildReturn, type SqsMessage } from './message';

type Accepted = { kind: 'accepted'; unstampedId?: string };

/** Met while connecting, before any byte of the request was written. */
function isBeforeRequest(thrown: Error): boolean {
  const error: NodeJS.ErrnoException = thrown instanceof AggregateError ? thrown.errors[0] : thrown;
  const isConnecting =
    error.syscall === 'connect' ||
    error.syscall === 'getaddrinfo' ||
    error.code === 'UND_ERR_CONNECT_TIMEOUT';
  return isConnecting || describeFailure(error, false).category === 'configuration';
}

function addStamp(message: SqsMessage, outgoing: Outgoing): SqsMessage | null {
  const attributes = message.MessageAttributes ?? {};
  if (Object.keys(attributes).length >= MAX_ATTRIBUTES) return null;
  const [name, StringValue] = writeStamp(outgoing);
  const stamp = { DataType: 'String', StringValue };
  return { ...message, MessageAttributes: { ...attributes, [name]: stamp } };
}

export function createConnector(connection: Connection): BrokerConnector {
  const client = createClient(connection);
  const { accountId } = readSqsAddress(connection);
  const queueUrls = new Map<string, string>();

  async function post(queue: string, message: SqsMessage, attempt: Attempt): Promise<string> {
    const abortSignal = attempt.signal;
    const QueueUrl =
      queueUrls.get(queue) ?? (await findQueueUrl(client, { name: queue, accountId }, abortSignal));
    queueUrls.set(queue, QueueUrl);
    // Renewing them may take long, and until then nothing has left.
    await client.config.credentials();
    attempt.leave();
    const { MessageId } = await client
      .send(new SendMessageCommand({ ...message, QueueUrl }), { abortSignal })
      .catch((error: Error) => {
        if (!isBeforeRequest(error)) return explainRefusal(error);
        const { category, message: text } = describeFailure(error, false);
        throw new BrokerError(category, text);
      });
    if (!MessageId) throw new Error('SQS answered without a message id');
    return MessageId;
  }

  async function send(outgoing: Outgoing, attempt: Attempt): Promise<Accepted> {
    const { queue = '' } = outgoing.destination;
    const message = buildMessage(outgoing, queue);
    const stamped = addStamp(message, outgoing);
    try {
      if (stamped) {
        await post(queue, stamped, attempt);
        return { kind: 'accepted' };
      }
    } catch (error) {
      // The stamp counts towards the queue's size limit, and may be all that is over it.
      if (!(error instanceof BrokerError && error.category === 'invalid_contract')) throw error;
    }
    return { kind: 'accepted', unstampedId: await post(queue, message, attempt) };
  }

  return {
    send: (outgoing) =>
      attemptWithin(outgoing.destination.timeoutMs, (attempt) => send(outgoing, attempt)),
    giveBack: (message) =>
      attemptWithin(message.timeoutMs, async (attempt): Promise<Accepted> => ({
        kind: 'accepted',
        unstampedId: await post(message.queue, buildReturn(message), attempt),
      })),
    async check(name) {
      await findQueueUrl(client, { name, accountId }, AbortSignal.timeout(REQUEST_TIMEOUT_MS));
    },
    close: async () => client.destroy(),
  };
}
