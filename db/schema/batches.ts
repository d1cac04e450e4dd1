import { sql } from 'drizzle-orm';
import {
  boolean,
  check,
  doublePrecision,
  index,
  integer,
  pgTable,
  primaryKey,
  smallint,
  text,
  uuid,
} from 'drizzle-orm/pg-core';
import type { BatchAction, BatchStatus, ItemOutcome, Pace } from '../../domain/batches/batch';
import type { BatchPreview, RuleStamp, SentAgain, Stage, Via } from '../../domain/batches/replies';
import type { AmountSetting } from '../../domain/destinations/impact';
import type { Impact } from '../../domain/destinations/replies';
import { users } from './access';
import { createdAt, instant, jsonText, rowId, sensitivity, serialId } from './columns';
import { destinations } from './destinations';

function counter() {
  return integer().notNull().default(0);
}

export const batches = pgTable(
  'batches',
  {
    id: serialId(),
    action: text().$type<BatchAction>().notNull(),
    status: text().$type<BatchStatus>().notNull().default('draft'),
    statusReason: text(),
    destination: text()
      .notNull()
      .references(() => destinations.slug),
    owner: text().notNull(),
    sensitivity: sensitivity().notNull(),
    reason: text().notNull(),
    q: text(),
    /** The last dead letter stored when the set was frozen. */
    newestId: rowId().notNull(),
    requestedBy: uuid()
      .notNull()
      .references(() => users.id),
    via: jsonText<Via>(),
    /** The rule that drafted it, as that was then. */
    rule: jsonText<RuleStamp>(),
    preview: jsonText<BatchPreview>().notNull(),

    planHash: text().notNull(),
    /** Stands for the planned items and their revisions. */
    itemsDigest: text(),
    /** Who wrote a revision of one of them, and so cannot approve it. */
    authors: jsonText<string[]>()
      .notNull()
      .default(sql`'[]'`),
    address: text(),
    /** Stands for a correction's steps. */
    patchDigest: text(),
    /** Where a move takes its items, and the last item that it or a give-back has dealt with. */
    moveTo: text().references(() => destinations.slug),
    movedThrough: rowId(),
    sendsAgain: jsonText<SentAgain>(),
    pace: jsonText<Pace>().notNull(),
    plannedRate: doublePrecision(),
    approvalsRequired: counter(),

    /** `pace.startAt`, where the claim can read it. */
    startAt: instant(),
    stage: text().$type<Stage>(),
    /** The rate allowed now, while it is below the top rate. */
    rampRate: doublePrecision(),
    rampAt: instant(),
    /** The latest 429, until sends have got through for a while without one. */
    rateLimitedAt: instant(),
    nextSendMs: doublePrecision().notNull().default(0),
    /** The latest attempts, oldest first: `x` failed and `.` did not. */
    recentAttempts: text().notNull().default(''),

    // Kept by a trigger on `batch_items`.
    total: counter(),
    waiting: counter(),
    unconfirmed: counter(),
    confirmed: counter(),
    accepted: counter(),
    applied: counter(),
    failed: counter(),
    unknown: counter(),
    skipped: counter(),

    createdAt: createdAt(),
    submittedAt: instant(),
    startedAt: instant(),
    finishedAt: instant(),
    expiresAt: instant(),
  },
  (table) => [
    index('batches_by_status').on(table.status, table.destination),
    check(
      'batches_counts',
      sql`total = waiting + unconfirmed + confirmed + accepted + applied + failed + "unknown" + skipped`,
    ),
    check(
      'batches_deadline',
      sql`(status in ('draft', 'awaiting_approval', 'paused')) = (expires_at is not null)`,
    ),
  ],
);
export type BatchRow = typeof batches.$inferSelect;

/** The work on all of a batch's items that is under way. A batch has one job at most. */
export const batchJobs = pgTable('batch_jobs', {
  batchId: rowId()
    .primaryKey()
    .references(() => batches.id, { onDelete: 'cascade' }),
  kind: text().$type<'prepare' | 'narrow' | 'hold' | 'run' | 'stop'>().notNull(),
  input: jsonText<unknown>(),
  /** Null before the first step. */
  place: jsonText<{ pass: string; state: unknown; cursor: unknown; seen: number }>(),
  stepCount: counter(),
  steppedAt: createdAt(),
  done: counter(),
  total: counter(),
  /** Until when one process is preparing the next step. */
  busyUntil: instant(),
});
export type BatchJobRow = typeof batchJobs.$inferSelect;

export const WAVE = { canary: 0, rest: 1 } as const;

export const batchItems = pgTable(
  'batch_items',
  {
    batchId: rowId().notNull(),
    deadLetterId: rowId().notNull(),
    /** With `attemptCount`, the item as it was previewed. */
    revision: integer().notNull(),
    attemptCount: integer().notNull(),
    outcome: text().$type<ItemOutcome>().notNull().default('waiting'),
    detail: text(),
    settledAt: instant(),
    /** In a flow: the item of this batch that is sent only after this one has ended. */
    parentId: rowId(),
    /** A replay's items are sent in the order of `wave`, `eventAt` and id. Other batches have neither time nor key. */
    wave: smallint().notNull().default(WAVE.rest),
    eventAt: instant(),
    orderingKey: text(),
    /** The kinds of the preview's warnings that mean this item, with spaces between. */
    warnings: text(),
  },
  (table) => [
    primaryKey({ columns: [table.batchId, table.deadLetterId] }),
    index('batch_items_by_item').on(table.deadLetterId),
    index('batch_items_in_order')
      .on(table.batchId, table.wave, table.eventAt, table.deadLetterId)
      .where(sql`event_at is not null`),
    index('batch_items_by_key')
      .on(table.batchId, table.orderingKey, table.eventAt, table.deadLetterId)
      .where(sql`ordering_key is not null`),
    index('batch_items_by_parent')
      .on(table.batchId, table.parentId)
      .where(sql`parent_id is not null`),
  ],
);

/** The dead letters behind one entry of a preview's `leftOut`. */
export const leftOutItems = pgTable(
  'left_out_items',
  {
    batchId: rowId()
      .notNull()
      .references(() => batches.id, { onDelete: 'cascade' }),
    /** The entry's place in the list, from 1. */
    position: smallint().notNull(),
    ids: jsonText<number[]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.batchId, table.position] })],
);

export const approvals = pgTable(
  'approvals',
  {
    batchId: rowId()
      .notNull()
      .references(() => batches.id),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    planHash: text().notNull(),
    /** Set once it does not count. Its owner would have to approve again. */
    lapsedBecause: text(),
    createdAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.batchId, table.userId] })],
);

/** The money in a batch's plan, kept because adding it up reads every body. */
export const impacts = pgTable('impacts', {
  batchId: rowId()
    .primaryKey()
    .references(() => batches.id, { onDelete: 'cascade' }),
  impact: jsonText<Impact>().notNull(),
  setting: jsonText<AmountSetting>().notNull(),
  /** A hash of the destination's settings when it was added up. */
  basis: text().notNull(),
  /** The highest among the items in its sums, by which it stays masked. */
  sensitivity: sensitivity().notNull(),
  /** It is of the items that the batch started with, and changes no more. */
  final: boolean().notNull(),
});
export type ImpactRow = typeof impacts.$inferSelect;
