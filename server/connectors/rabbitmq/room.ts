import { setTimeout as delay } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { refuseOneMore, type QueueSettings } from '@/domain/brokers/rabbitmq/limits';
import { BrokerError, type Connection, type Returning } from '../broker';
import type { Link } from './link';
import { readQueueSettings } from './queue-settings';
import { checkQueue } from './queues';

/* A full queue confirms a message and drops its oldest, so a confirmation does not show that nothing was lost. */

const REMEMBER_MS = 10_000;
const SECOND_LOOK_MS = 300;
const NOT_GROWN =
  'The queue did not grow, so it may have dropped this message or its oldest. Look for a length limit or a TTL in its policies before you resume.';

/** Publishes only where there is room as far as can be seen, and throws unless the queue then kept it. */
export type WithRoom = (message: Returning, publish: () => Promise<void>) => Promise<void>;

export function createRoomCheck(connection: Connection, link: Link): WithRoom {
  const known = new Map<string, { settings: QueueSettings; at: number }>();
  const turns = new Map<string, LimitFunction>();

  async function settingsOf(queue: string): Promise<QueueSettings> {
    const last = known.get(queue);
    if (last && performance.now() - last.at < REMEMBER_MS) return last.settings;
    const settings = await readQueueSettings(connection, link, queue);
    known.set(queue, { settings, at: performance.now() });
    return settings;
  }

  async function count(queue: string): Promise<number | null> {
    const counts = await checkQueue(link, queue);
    return typeof counts === 'string' || counts.consumerCount > 0 ? null : counts.messageCount;
  }

  /** A collector's reading lowers the count too. Beside one, only a count that stands still is a sign. */
  async function hasDropped({ queue, isBeingRead }: Returning, before: number): Promise<boolean> {
    const after = await count(queue);
    if (after === null || after > before) return false;
    if (!isBeingRead) return true;
    if (after === 0 || after < before) return false;
    await delay(SECOND_LOOK_MS);
    return (await count(queue)) === after;
  }

  const giveBack: WithRoom = async (message, publish) => {
    const { queue, leftCount, isBeingRead } = message;
    const settings = await settingsOf(queue);
    const before = await checkQueue(link, queue);
    const depth = typeof before === 'string' ? null : before.messageCount;
    const ready = depth ?? Number.MAX_VALUE;
    // What is held is not counted, and pushes out the oldest when it is put back.
    const count = ready + (isBeingRead ? leftCount : 0);
    const refusal = refuseOneMore(settings, count, !isBeingRead && ready > leftCount);
    if (refusal !== null) {
      known.delete(queue);
      throw new BrokerError('configuration', refusal);
    }
    await publish();
    // With every limit known and the collector reading, the count could only mislead.
    if (depth === null || (settings.policy !== null && isBeingRead)) return;
    // It is in the queue or was dropped, and either way must not be reported as unsent.
    if (await hasDropped(message, depth).catch(() => true))
      throw new BrokerError('outcome_unknown', NOT_GROWN);
  };

  // Several batches may give back to one queue.
  return (message, publish) => {
    const inTurn = turns.get(message.queue) ?? pLimit(1);
    turns.set(message.queue, inTurn);
    return inTurn(giveBack, message, publish);
  };
}
