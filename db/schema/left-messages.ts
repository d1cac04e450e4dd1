import { sql } from 'drizzle-orm';
import { boolean, index, pgTable, text, uuid } from 'drizzle-orm/pg-core';
import { bytes, createdAt, instant, rowId } from './columns';

/**
 * A mark for each stored message that is in its dead letter queue too, because it was left there or
 * given back. One mark stands for one message, so equal messages are never made one.
 */
export const leftMessages = pgTable(
  'left_messages',
  {
    id: uuid().primaryKey(),
    /** It may be removed, and added again. */
    collector: text().notNull(),
    queue: text().notNull(),
    digest: bytes().notNull(),
    deadLetterId: rowId(),
    /** The batch that gave it back, for as long as it is not to be collected again. */
    batchId: rowId(),
    /** False until the broker is known to have it. */
    isSent: boolean().notNull().default(true),
    /** Once the broker has handed it out, a message that never was cannot be this one. */
    isRead: boolean().notNull().default(true),
    createdAt: createdAt(),
    /** When the queue was first found without it. Another consumer may only have been holding it. */
    goneAt: instant(),
  },
  (table) => [
    index('left_messages_by_digest').on(table.digest),
    index('left_messages_by_item').on(table.deadLetterId),
    index('left_messages_by_queue').on(table.collector, table.queue, table.goneAt, table.batchId),
    index('left_messages_gone')
      .on(table.goneAt)
      .where(sql`gone_at is not null`),
    index('left_messages_leaving')
      .on(table.batchId)
      .where(sql`not is_sent`),
  ],
);
