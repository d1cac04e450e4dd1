import type { Channel, Replies } from 'amqplib';
import { ACCESS_REFUSED, NOT_FOUND, RESOURCE_LOCKED, type Link } from './link';

/** Each question about a queue that is not there costs a channel, and a line in the broker's log. */
const REMEMBER_MS = 1000;
const MAX_NAME_BYTES = 255;

/** `unknown` where this user may not ask, or the queue is another connection's own. */
export type QueueState = 'absent' | 'unread' | 'read' | 'unknown';
export type LookAtQueue = (queue: string) => Promise<QueueState>;

/** For work that the broker may refuse, which it does by closing the channel. */
export async function onOwnChannel<Value>(
  link: Link,
  work: (channel: Channel) => Promise<Value>,
): Promise<Value> {
  const channel = await link.model.createChannel();
  channel.on('error', () => undefined);
  const value = await work(channel);
  await channel.close();
  return value;
}

export async function checkQueue(
  link: Link,
  queue: string,
): Promise<Replies.AssertQueue | 'absent' | 'unknown'> {
  if (queue === '' || Buffer.byteLength(queue) > MAX_NAME_BYTES) return 'absent';
  try {
    return await onOwnChannel(link, (channel) => channel.checkQueue(queue));
  } catch (error) {
    const { code } = error as { code?: unknown };
    if (code === NOT_FOUND) return 'absent';
    if (code === ACCESS_REFUSED || code === RESOURCE_LOCKED) return 'unknown';
    throw error;
  }
}

async function ask(link: Link, queue: string): Promise<QueueState> {
  const counts = await checkQueue(link, queue);
  if (typeof counts === 'string') return counts;
  return counts.consumerCount > 0 ? 'read' : 'unread';
}

/** Asks whether a queue exists and has a consumer. It declares nothing. */
export function createQueueLookup(link: Link): LookAtQueue {
  const answers = new Map<string, Promise<QueueState>>();
  return (queue) => {
    const known = answers.get(queue);
    if (known) return known;
    const answer = ask(link, queue);
    answers.set(queue, answer);
    setTimeout(() => answers.delete(queue), REMEMBER_MS).unref();
    return answer;
  };
}
