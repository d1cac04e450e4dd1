import { BrokerError, type ReturnRisk } from '../broker';
import { PRECONDITION_FAILED, STREAM_REFUSAL, type Link } from './link';
import { onOwnChannel } from './queues';

export type QueueType = 'classic' | 'quorum' | 'stream' | 'unknown';

/** Every type of queue refuses one of these, and names itself as it does. */
const IMPOSSIBLE = { 'x-stream-offset': 'next', 'x-priority': 0 };
const NAMED_TYPE = / of queue type rabbit_(classic|quorum|stream)_queue"$/;
const OLDEST_MINOR_OF_3 = 10;

/** An older RabbitMQ, or another broker, might take the consumer and hand it a message. */
function namesItsTypes({ model }: Link): boolean {
  const { product, version } = model.connection.serverProperties;
  const [major = 0, minor = 0] = String(version).split('.').map(Number);
  return product === 'RabbitMQ' && (major > 3 || (major === 3 && minor >= OLDEST_MINOR_OF_3));
}

/**
 * AMQP has no question for this, so it asks for a consumer that cannot be. That needs read permission
 * and no more, takes no message, and leaves a line in the broker's log.
 */
export async function findQueueType(link: Link, queue: string): Promise<QueueType> {
  if (!namesItsTypes(link)) return 'unknown';
  try {
    await onOwnChannel(link, async (channel) => {
      await channel.prefetch(1);
      await channel.consume(queue, () => undefined, { arguments: IMPOSSIBLE });
    });
    return 'unknown';
  } catch (error) {
    const { code, message } = error as Error & { code?: unknown };
    if (code !== PRECONDITION_FAILED) throw error;
    return (NAMED_TYPE.exec(message)?.[1] as QueueType | undefined) ?? 'unknown';
  }
}

export async function findReturnRisk(link: Link, queue: string): Promise<ReturnRisk | null> {
  const type = await findQueueType(link, queue);
  if (type === 'classic') return null;
  if (type === 'stream') throw new BrokerError('configuration', STREAM_REFUSAL);
  const subject =
    type === 'quorum'
      ? 'This is a quorum queue'
      : 'The broker does not say whether this is a quorum queue';
  return {
    text: `${subject}, which counts each time that a message is put back, and drops it at its delivery limit: 20 by default from RabbitMQ 4.`,
    mayLose: true,
  };
}
