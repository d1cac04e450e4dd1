import { z } from 'zod';
import type { BlindSpot } from '@/domain/brokers/unseen';
import { formatNumber } from '@/domain/common/format';
import type { Json } from '@/domain/common/json-value';
import type { Topic } from './metadata';

const cursorSchema = z.object({
  identity: z.string().nullable(),
  topicId: z.string().nullable(),
  /** The next offset of each partition. Null for wherever it now starts, with nothing counted as missed. */
  offsets: z.array(z.number().nullable()),
  /** How many records were passed over, with the place of the latest and the reason. */
  unreadable: z
    .object({ count: z.number(), partition: z.number(), offset: z.number(), reason: z.string() })
    .nullable(),
});
export type Cursor = z.infer<typeof cursorSchema>;

/** A copy, which its caller may change. */
export function readCursor(stored: Json): Cursor {
  return (
    cursorSchema.safeParse(stored).data ?? {
      identity: null,
      topicId: null,
      offsets: [],
      unreadable: null,
    }
  );
}

/** A topic never loses a partition or changes its id. */
export function isMadeAnew({ topicId, offsets }: Cursor, { id, leaders }: Topic): boolean {
  return leaders.length < offsets.length || (topicId !== null && id !== null && id !== topicId);
}

export function startOver(cursor: Cursor): void {
  Object.assign(cursor, readCursor(null), { identity: cursor.identity });
}

/** All of a partition that was added later is owed, from its first offset on. */
export function takeUpPartitions(cursor: Cursor, { id, leaders }: Topic): void {
  const start = cursor.offsets.length === 0 ? null : 0;
  while (cursor.offsets.length < leaders.length) cursor.offsets.push(start);
  cursor.topicId = id ?? cursor.topicId;
}

export function describeUnreadable({ unreadable }: Cursor): BlindSpot | null {
  if (!unreadable) return null;
  const { count, partition, offset, reason } = unreadable;
  const subject =
    count === 1
      ? '1 record cannot be read, and was passed over. It'
      : `${formatNumber(count)} records cannot be read, and were passed over. The latest`;
  return { count, text: `${subject} is at offset ${offset} of partition ${partition}: ${reason}.` };
}
