import { sql, type SQL } from 'drizzle-orm';
import { batches, type DestinationRow } from '@/db/schema';
import { advanceBatch, steerBatch } from '../batches/steer';
import { arrayOf } from '../bulk';
import type { Locked } from '../destinations/lock';
import { describeSpans } from '../overview/buckets';
import { columnsOf, toRow } from '../rows';
import { judgeSuccess } from './judge';
import type { Sent } from './settle';

const BATCH = columnsOf(batches, '(batch)');

/**
 * The last arguments of `nixie_end_plain_successes`. Null unless every result is a success that ends its
 * delivery, since a batch's brake must see a failed send in its place among them.
 */
export function toSuccessArrays(destination: DestinationRow, sent: Sent[]): SQL[] | null {
  const successes = sent.map(({ result }) => judgeSuccess(result, destination));
  if (sent.length === 0 || !successes.every((success) => success !== null)) return null;
  return [
    arrayOf(sent, 'id', 'bigint'),
    arrayOf(sent, 'token', 'uuid'),
    arrayOf(successes, 'durationMs', 'int'),
    arrayOf(successes, 'status', 'int'),
    arrayOf(successes, 'message', 'text'),
    arrayOf(successes, 'outcome', 'text'),
    arrayOf(successes, 'resolution', 'text'),
  ];
}

/**
 * Nearly every result is a success at the first try, and these take one statement. It leaves the store
 * as `settleUnderLock` would if they came first. Gives the results that are left for that.
 */
export async function endPlainSuccesses(locked: Locked, sent: Sent[]): Promise<Sent[]> {
  const { tx, destination, now } = locked;
  const arrays = toSuccessArrays(destination, sent);
  if (!arrays) return sent;
  const given = [destination.slug, null, now.toISOString(), describeSpans(now), ...arrays];
  const parts = await tx.execute<{ endedIds: number[]; id: string | null }>(
    sql`select ended_ids as "endedIds", ${BATCH} from nixie_end_plain_successes${given}`,
  );

  for (const part of parts.filter(({ id }) => id !== null)) {
    const batch = toRow(batches, part);
    const categories = part.endedIds.map(() => null);
    await steerBatch(locked, batch, categories);
    await advanceBatch(locked, batch);
  }
  const ended = new Set(parts.flatMap(({ endedIds }) => endedIds));
  return sent.filter(({ id }) => !ended.has(id));
}
