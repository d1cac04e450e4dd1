import { sql } from 'drizzle-orm';
import {
  bigint,
  boolean,
  index,
  integer,
  pgTable,
  primaryKey,
  text,
  uuid,
} from 'drizzle-orm/pg-core';
import type { PassedOver } from '../../domain/brokers/queue-choice';
import type { CollectorKind } from '../../domain/brokers/registry';
import type { Json } from '../../domain/common/json-value';
import type { Mapping } from '../../domain/frameworks/mapping-fields';
import { teams } from './access';
import {
  bytes,
  createdAt,
  instant,
  jsonText,
  rowId,
  sealed,
  sensitivity,
  serialId,
} from './columns';
import { deadLetters } from './dead-letters';
import { destinations } from './destinations';

function names() {
  return jsonText<string[]>()
    .notNull()
    .$default(() => []);
}

/** A transaction that needs a collector's row and destinations' locks takes the row first. */
export const collectors = pgTable('collectors', {
  slug: text().primaryKey(),
  name: text().notNull(),
  kind: text().$type<CollectorKind>().notNull(),
  /** Without credentials. */
  url: text().notNull(),
  queue: text().notNull(),
  /** With either of the next two, `queue` is empty and each queue has a row in `collector_queues`. */
  queues: jsonText<string[]>()
    .notNull()
    .default(sql`'[]'`),
  pattern: text(),
  exceptQueues: jsonText<string[]>()
    .notNull()
    .default(sql`'[]'`),
  options: jsonText<Record<string, string>>()
    .notNull()
    .$default(() => ({})),
  mapping: jsonText<Mapping>()
    .notNull()
    .default(sql`'{}'`),
  /** The credentials by name, encrypted. The column after it is what may be shown of them. */
  secrets: sealed('collector'),
  credentialNames: names(),
  team: text()
    .notNull()
    .references(() => teams.slug),
  sensitivity: sensitivity().notNull().default('standard'),
  maskPaths: names(),
  visiblePaths: names(),
  pausedAt: instant(),
  /** When it was made, resumed or given new settings: silence is not counted from before this. */
  startedAt: createdAt(),

  /** One process reads at a time, and a page is stored only with its token. */
  leaseToken: uuid(),
  /** Until when no other process may begin. */
  leaseUntil: instant(),
  /** Tries that have failed in a row, by which the wait before the next one grows. */
  failureCount: integer().notNull().default(0),
  /** The connector's own mark of how far it has read. It commits with the page that it follows. */
  cursor: jsonText<Json>(),
  /** Set while stored messages with no origin go to `originQueue`: the last item dealt with. */
  reroutedThrough: rowId().default(0),
  /** Set while items stored under a delay queue go to their origin: the last item looked at. */
  delaysCheckedThrough: rowId().default(0),
  /** Set while its stored messages are read again: with which mapping, and the last item dealt with. */
  reread: jsonText<{ mapping: Mapping; afterId: number }>(),

  lastContactAt: instant(),
  lastMessageAt: instant(),
  backlog: bigint({ mode: 'number' }),
  collectedCount: bigint({ mode: 'number' }).notNull().default(0),
  /** Null once a later try has succeeded. */
  lastError: text(),
  lastErrorAt: instant(),
  /** Why some messages or rows are not collected, and how many where that is known. */
  notice: text(),
  noticeCount: bigint({ mode: 'number' }),
  acknowledgedNotice: text(),
  /** Failures that were removed before they were read, since an admin last acknowledged them. */
  missedCount: bigint({ mode: 'number' }).notNull().default(0),
  hasMissedMore: boolean().notNull().default(false),
  createdAt: createdAt(),
});
export type CollectorRow = typeof collectors.$inferSelect;

function collectorSlug() {
  return text()
    .notNull()
    .references(() => collectors.slug, { onDelete: 'cascade' });
}

/**
 * Each queue that a collector names, or that its pattern matches. The columns mean what they do in
 * `collectors`, which has the sums. They are written under that row's lock.
 */
export const collectorQueues = pgTable(
  'collector_queues',
  {
    collector: collectorSlug(),
    name: text().notNull(),
    /** Null for one that it reads, which no other collector may then have. */
    passedOver: jsonText<PassedOver>(),
    /** Silence is not counted from before this. */
    takenAt: createdAt(),
    cursor: jsonText<Json>(),
    lastContactAt: instant(),
    lastMessageAt: instant(),
    backlog: bigint({ mode: 'number' }),
    collectedCount: bigint({ mode: 'number' }).notNull().default(0),
    lastError: text(),
    notice: text(),
    noticeCount: bigint({ mode: 'number' }),
    missedCount: bigint({ mode: 'number' }).notNull().default(0),
    hasMissedMore: boolean().notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.collector, table.name] })],
);
export type CollectorQueueRow = typeof collectorQueues.$inferSelect;

/** The destination of each origin that a collector has met. */
export const collectorDestinations = pgTable(
  'collector_destinations',
  {
    collector: collectorSlug(),
    origin: text().notNull(),
    destination: text()
      .notNull()
      .references(() => destinations.slug),
    /** The collector made it, so it follows the collector's team and masks. */
    isOwn: boolean().notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.collector, table.origin] })],
);

/** The queue that an item's message was last read from, where its kind of collector can remove it. */
export const collectedFrom = pgTable('collected_from', {
  deadLetterId: rowId()
    .primaryKey()
    .references(() => deadLetters.id, { onDelete: 'cascade' }),
  /** It may be removed, and added again. */
  collector: text().notNull(),
  /** Its plain name, as `locateQueue` gives it. */
  queue: text().notNull(),
  /** The collector's address then. Null where the item was not made from a message, and so has none to give back. */
  url: text(),
  isRemoved: boolean().notNull().default(false),
});

/** Messages that are stored and not yet known to be removed. Each can excuse one redelivery. */
export const collectorReceipts = pgTable(
  'collector_receipts',
  {
    id: serialId(),
    collector: collectorSlug(),
    digest: bytes().notNull(),
    createdAt: createdAt(),
  },
  (table) => [index('collector_receipts_by_digest').on(table.collector, table.digest)],
);

/** Replays that had no room for a stamp, by the id that the broker gave them. */
export const unstampedReplays = pgTable(
  'unstamped_replays',
  {
    messageId: text().primaryKey(),
    source: text().notNull(),
    eventId: text().notNull(),
    createdAt: createdAt(),
  },
  (table) => [index('unstamped_replays_by_age').on(table.createdAt)],
);
