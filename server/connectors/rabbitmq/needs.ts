import type { Check } from '@/domain/brokers/kind';
import { hasDeadLetterWord } from '@/domain/brokers/queue-choice';
import type { Connection } from '../broker';
import { withinMs } from '../broker-failure';
import { countListedConsumers } from './consumers';
import { ACCESS_REFUSED, STREAM_REFUSAL, type Link } from './link';
import { readQueueSettings } from './queue-settings';
import { findQueueType } from './queue-type';
import type { LookAtQueue } from './queues';

const PUBLISH_TIMEOUT_MS = 5000;
const BLOCKED = new Error('Blocked');

function isRefusal(error: unknown): boolean {
  return (error as { code?: unknown } | null)?.code === ACCESS_REFUSED;
}

async function checkReading(link: Link, queue: string): Promise<Check> {
  const need = 'read';
  try {
    const type = await findQueueType(link, queue);
    if (type === 'stream') return { need, result: 'failed', text: STREAM_REFUSAL };
    if (type !== 'unknown')
      return { need, result: 'passed', text: `This user may read the ${type} queue.` };
    const text =
      'The broker does not tell the queue’s type, and a stream cannot be collected from.';
    return { need, result: 'unknown', text };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const text = 'This user may not read the queue. Give it read permission on that name.';
    return { need, result: 'failed', text };
  }
}

/** No queue has an empty name, so the default exchange has nowhere to put this. */
async function checkPublishing(link: Link): Promise<Check> {
  const need = 'replay';
  const channel = await link.model.createConfirmChannel();
  let fault: Error | null = null;
  channel.on('error', (error: Error) => (fault = error));
  try {
    channel.publish('', '', Buffer.alloc(0));
    await withinMs(PUBLISH_TIMEOUT_MS, channel.waitForConfirms(), BLOCKED);
    await channel.close();
    return { need, result: 'passed', text: 'This user may publish replays.' };
  } catch (error) {
    if (error === BLOCKED) {
      const text = 'RabbitMQ is taking no messages just now, as during a memory or disk alarm.';
      return { need, result: 'unknown', text };
    }
    if (!isRefusal(fault)) throw fault ?? error;
    const text =
      'This user may not publish, so nothing could be replayed or given back. Give it write permission on amq.default.';
    return { need, result: 'failed', text };
  }
}

export async function findUse(
  { link, look }: { link: Link; look: LookAtQueue },
  connection: Connection,
): Promise<string | null> {
  const { queue } = connection;
  if ((await look(queue)) === 'read') return 'It has a consumer.';
  const { arguments: own, policy } = await readQueueSettings(connection, link, queue);
  // A policy for every queue gives dead letter queues an exchange too.
  const byPolicy = hasDeadLetterWord(queue) ? undefined : policy?.['dead-letter-exchange'];
  const exchange = own['x-dead-letter-exchange'] ?? byPolicy;
  return exchange === undefined ? null : 'It has a dead letter exchange of its own.';
}

/** Whether all that a queue counts as its consumers are messages that someone holds, as a collector does in a drain. */
async function isOnlyHeld(link: Link, connection: Connection): Promise<boolean> {
  const isQuorum = (await findQueueType(link, connection.queue)) === 'quorum';
  return isQuorum && (await countListedConsumers(connection)) === 0;
}

export async function checkNeeds(
  { link, look }: { link: Link; look: LookAtQueue },
  connection: Connection,
): Promise<Check[]> {
  const {
    queue,
    options: { originQueue },
  } = connection;
  const checks = [await checkReading(link, queue)];
  // Without the management API or read permission, the queue's own count is all there is.
  if ((await look(queue)) === 'read' && !(await isOnlyHeld(link, connection).catch(() => false))) {
    const text = 'Something else consumes from this queue, and Nixie will not see what that takes.';
    checks.push({ need: 'read', result: 'unknown', text });
  }
  if (originQueue !== undefined && (await look(originQueue)) === 'absent')
    checks.push({
      need: 'replay',
      result: 'failed',
      text: `There is no origin queue ${originQueue}.`,
    });
  return [...checks, await checkPublishing(link)];
}
