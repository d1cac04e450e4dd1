import { sql } from 'drizzle-orm';
import {
  bigint,
  boolean,
  check,
  index,
  integer,
  pgTable,
  primaryKey,
  text,
  uuid,
} from 'drizzle-orm/pg-core';
import type { PatchOperation } from '../../domain/payloads/replies';
import type { RuleAction, RulePace } from '../../domain/rules/rule';
import { teams, users } from './access';
import { bytes, createdAt, instant, jsonText, rowId, sensitivity } from './columns';
import { destinations } from './destinations';

/* All of these tables are written under the lock of the rule's destination. */

export const rules = pgTable(
  'rules',
  {
    slug: text().primaryKey(),
    destination: text()
      .notNull()
      .references(() => destinations.slug),
    owner: text()
      .notNull()
      .references(() => teams.slug),
    q: text().notNull(),
    /** `q` with hidden values taken out, which is all that anyone reads of it. */
    shownQ: text().notNull(),
    action: text().$type<RuleAction>().notNull(),
    reason: text().notNull(),
    afterMs: integer().notNull(),
    maxPerItem: integer().notNull(),
    maxPerDay: integer().notNull(),
    pace: jsonText<RulePace>().notNull(),
    /** A copy, so that saving another correction on a group changes no rule. */
    patch: jsonText<PatchOperation[]>(),
    patchBy: uuid().references(() => users.id),
    /** The highest that its steps were written for, by which their values stay masked. */
    patchSensitivity: sensitivity().notNull().default('standard'),
    authorId: uuid()
      .notNull()
      .references(() => users.id),
    /** Drawn afresh at each change, so that undoing one brings no approval back. */
    version: uuid().notNull().defaultRandom(),
    /** What the groups that `q` names consisted of when it was saved. */
    groupShape: text().notNull(),

    enabled: boolean().notNull(),
    statusReason: text(),
    /** When it was last changed or turned on. Earlier failures no longer count against it. */
    startedAt: createdAt(),
    approvedBy: uuid().references(() => users.id),
    approvedHash: text(),
    approvedAt: instant(),
    approvalExpiresAt: instant(),

    /** The last of the destination's dead letters that it has looked at. */
    seenThrough: rowId().notNull().default(0),
    /** More wait than it may take in a day, so it looks no further. */
    isFull: boolean().notNull().default(false),
    /** Its one unfinished batch. */
    batchId: rowId(),
    restsUntil: createdAt(),
    /** The run of batches whose new items had each come just after an earlier replay. */
    echoCount: integer().notNull().default(0),
    echoSince: instant(),
    createdAt: createdAt(),
  },
  (table) => [
    index('rules_by_destination').on(table.destination),
    check(
      'rules_approval',
      sql`num_nulls(approved_by, approved_hash, approved_at, approval_expires_at) in (0, 4)`,
    ),
  ],
);
export type RuleRow = typeof rules.$inferSelect;

/** The items that a rule will take. A trigger adds, with no `dueAt`, each open item that has changed. */
export const ruleItems = pgTable(
  'rule_items',
  {
    rule: text()
      .notNull()
      .references(() => rules.slug, { onDelete: 'cascade' }),
    deadLetterId: rowId().notNull(),
    dueAt: instant(),
  },
  (table) => [
    primaryKey({ columns: [table.rule, table.deadLetterId] }),
    index('rule_items_due').on(table.rule, table.dueAt, table.deadLetterId),
  ],
);

/** What all rules together have spent on an item. It outlives them. */
export const ruleTries = pgTable(
  'rule_tries',
  {
    deadLetterId: rowId().primaryKey(),
    destination: text().notNull(),
    count: integer().notNull(),
    /** The rest is of the latest try. */
    at: instant().notNull(),
    batchId: rowId().notNull(),
    /** Of the body that was sent, by which the message is known if it comes back as a new item. */
    sha256: bytes(),
    isCorrected: boolean().notNull(),
    /** From its first failure to its end, while that try has closed it. */
    healedMs: bigint({ mode: 'number' }),
  },
  (table) => [
    index('rule_tries_by_body').on(table.destination, table.sha256, table.at, table.count),
  ],
);

/** A row for each batch of a rule: what it spent of the day's bound, and what came of it. It outlives the rule. */
export const ruleRuns = pgTable(
  'rule_runs',
  {
    batchId: rowId().primaryKey(),
    rule: text().notNull(),
    destination: text().notNull(),
    action: text().$type<RuleAction | 'correct'>().notNull(),
    taken: integer().notNull(),
    /** Whether an owner had approved the rule. */
    isApproved: boolean().notNull(),
    /** Whether the batch itself waited for a person. */
    isAsked: boolean().notNull().default(false),
    sent: integer().notNull().default(0),
    healed: integer().notNull().default(0),
    healedMs: bigint({ mode: 'number' }).notNull().default(0),
    createdAt: createdAt(),
    endedAt: instant(),
  },
  (table) => [
    index('rule_runs_by_rule').on(table.rule, table.createdAt),
    index('rule_runs_by_destination').on(table.destination, table.createdAt),
  ],
);

/** The alert of a new or returning group, kept back while rules have its items in hand. */
export const heldAlarms = pgTable(
  'held_alarms',
  {
    groupId: rowId().notNull(),
    team: text().notNull(),
    destination: text().notNull(),
    topic: text().notNull(),
    /** Its unfinished items that were no rule's before the incident, and so are no news. */
    leftBefore: integer().notNull(),
    /** Whether a rule has been seen to take any of it. */
    isTakenUp: boolean().notNull().default(false),
    lookAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.groupId, table.team] })],
);
