import { sql } from 'drizzle-orm';
import { index, pgTable, text, uuid } from 'drizzle-orm/pg-core';
import { instant, sealed } from './columns';

/** One row for each `Idempotency-Key` whose request is running, was answered, or was cut short. */
export const idempotencyKeys = pgTable(
  'idempotency_keys',
  {
    /** A hash of the caller and their key. */
    id: text().primaryKey(),
    /** Only the request that holds this may write the row. */
    claim: uuid().notNull(),
    /** Renewed while the request runs, and null once its reply is stored. */
    runningUntil: instant(),
    /** The reply may hold a token or payload values, and even a request's hash may be a password's. */
    record: sealed('idempotency key', 'id', { transient: true }).notNull(),
    /** What the reply may hold payload values of, such as `batches/7`, so that an erasure finds it. */
    subject: text(),
    expiresAt: instant().notNull(),
  },
  (table) => [
    index('idempotency_keys_expiry').on(table.expiresAt),
    index('idempotency_keys_subject')
      .on(table.subject)
      .where(sql`subject is not null`),
  ],
);
