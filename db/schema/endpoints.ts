import {
  boolean,
  index,
  integer,
  pgTable,
  primaryKey,
  text,
  unique,
  uuid,
} from 'drizzle-orm/pg-core';
import type { EndpointScheme, FieldSource } from '../../domain/setup/endpoint';
import type { RefusalCause } from '../../domain/setup/replies';
import { users } from './access';
import { createdAt, instant, jsonText, rowId, sealed, serialId } from './columns';
import { destinations } from './destinations';

export const endpoints = pgTable('endpoints', {
  slug: text().primaryKey(),
  name: text().notNull(),
  scheme: text().$type<EndpointScheme>().notNull(),
  /** `EndpointSecret[]`, encrypted, oldest first. */
  secrets: sealed('endpoint').notNull(),
  idFrom: jsonText<FieldSource>(),
  typeFrom: jsonText<FieldSource>(),
  toleranceMs: integer().notNull(),
  maxWaiting: integer().notNull(),
  disabled: boolean().notNull().default(false),
  archivedAt: instant(),
  createdAt: createdAt(),
});
export type EndpointRow = typeof endpoints.$inferSelect;

export const endpointDestinations = pgTable(
  'endpoint_destinations',
  {
    endpoint: text()
      .notNull()
      .references(() => endpoints.slug),
    destination: text()
      .notNull()
      .references(() => destinations.slug),
  },
  (table) => [primaryKey({ columns: [table.endpoint, table.destination] })],
);

/** Each accepted request, apart from the event that it carried. A batch has a row for each event. */
export const requests = pgTable(
  'requests',
  {
    id: serialId(),
    eventKey: rowId().notNull(),
    receivedAt: createdAt(),
    sizeBytes: integer().notNull(),
    duplicate: boolean().notNull(),
    /** A duplicate whose body was not the stored one. */
    bodyDiffers: boolean().notNull(),
    /** Which of the endpoint's secrets it matched. */
    secretId: text().notNull(),
    /** What the sender said of its own retries. */
    retryHeaders: jsonText<[string, string][]>().notNull(),
  },
  (table) => [index('requests_by_event').on(table.eventKey, table.id)],
);

/** Counts only: nothing that a refused request held is kept. */
export const refusals = pgTable(
  'refusals',
  {
    endpoint: text().notNull(),
    hour: instant().notNull(),
    cause: text().$type<RefusalCause>().notNull(),
    count: integer().notNull(),
    lastAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.endpoint, table.hour, table.cause] })],
);

export const eventReveals = pgTable(
  'event_reveals',
  {
    eventKey: rowId().notNull(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    /** The session that it was made in, which may have ended; null when made with a token. */
    sessionId: uuid(),
    expiresAt: instant().notNull(),
  },
  (table) => [
    unique('event_reveals_once')
      .on(table.eventKey, table.userId, table.sessionId)
      .nullsNotDistinct(),
    index('event_reveals_by_user').on(table.userId, table.expiresAt),
  ],
);
