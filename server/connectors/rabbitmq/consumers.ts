import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { BrokerError, type Connection } from '../broker';
import { askManagement } from './management';

/*
 * A quorum queue counts each message that is held after a `get` as a consumer, until its acknowledgement
 * has been replicated. The management API lists only the real ones, but lists a new one late.
 */

const SETTLE_MS = 2000;
const LOOK_EVERY_MS = 20;
const TIMEOUT_MS = 15_000;

/** The list is missing where the broker keeps no statistics. */
const detailsSchema = z.object({ consumer_details: z.array(z.unknown()).optional() });

export async function countListedConsumers(
  connection: Connection,
  queue = connection.queue,
): Promise<number | undefined> {
  const path = `/${encodeURIComponent(queue)}?columns=consumer_details`;
  const details = await askManagement(connection, TIMEOUT_MS, (ask) =>
    ask('queues', path, detailsSchema),
  );
  return details.consumer_details?.length;
}

/** For a reader that holds `heldCount` of a quorum queue's messages. Throws while it cannot tell. */
export async function hasRealConsumers(
  connection: Connection,
  heldCount: number,
  readCount: () => Promise<number>,
): Promise<boolean> {
  const until = performance.now() + SETTLE_MS;
  let count = await readCount();
  while (count > heldCount && performance.now() < until) {
    await delay(LOOK_EVERY_MS);
    count = await readCount();
  }
  if (count === 0) return false;
  const listed = await countListedConsumers(connection);
  if (listed !== undefined && listed > 0) return true;
  if (count <= heldCount) return false;
  if (listed === undefined) return true;
  const message = 'Another client holds some of its messages. Nixie waits until it lets them go.';
  throw new BrokerError('downstream_unavailable', message);
}
