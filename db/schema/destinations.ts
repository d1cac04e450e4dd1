import { sql } from 'drizzle-orm';
import { bigint, boolean, doublePrecision, integer, pgTable, text } from 'drizzle-orm/pg-core';
import type { Actor } from '../../domain/access/abilities';
import type { DestinationKind } from '../../domain/brokers/registry';
import type { Completion, SigningScheme } from '../../domain/destinations/delivery-policy';
import type { AmountSetting } from '../../domain/destinations/impact';
import type { OwnerRule } from '../../domain/destinations/owner-rules';
import type { LegalHold, RetryPolicy, StatusMap } from '../../domain/destinations/replies';
import type { Levels, SensitivityRule } from '../../domain/destinations/sensitivity-rules';
import { teams } from './access';
import { createdAt, instant, jsonText, rowId, sealed, sensitivity, serialId } from './columns';

export const destinations = pgTable('destinations', {
  slug: text().primaryKey(),
  name: text().notNull(),
  kind: text().$type<DestinationKind>().notNull().default('http'),
  /** Null in a placeholder, made when a report named an unknown destination. */
  url: text(),
  /** Both are set for a broker's queue: it is reached over that collector's connection. */
  collector: text(),
  queue: text(),
  team: text()
    .notNull()
    .references(() => teams.slug),
  sensitivity: sensitivity().notNull().default('standard'),
  sensitivityRules: jsonText<SensitivityRule[]>()
    .notNull()
    .default(sql`'[]'`),
  maxRatePerSecond: doublePrecision().default(100),
  concurrency: integer().notNull().default(16),
  timeoutMs: integer().notNull().default(10_000),
  /** Only what differs from the defaults. */
  retry: jsonText<Partial<RetryPolicy>>()
    .notNull()
    .$default(() => ({})),
  statusMap: jsonText<StatusMap>()
    .notNull()
    .$default(() => ({})),
  idempotent: boolean().notNull().default(true),
  completion: text().$type<Completion>().notNull().default('handoff'),
  confirmWithinMs: integer().notNull().default(900_000),
  probeUrl: text(),
  correctionKeepsWebhookId: boolean().notNull().default(true),
  maskPaths: jsonText<string[]>()
    .notNull()
    .$default(() => []),
  visiblePaths: jsonText<string[]>()
    .notNull()
    .$default(() => []),
  /** `Contracts` as JSON, left unparsed because every claim reads this row; with its SHA-256. */
  contracts: text(),
  contractsHash: text(),
  /** `BodyFormat` as JSON, left unparsed for the same reason; with its SHA-256. */
  bodyFormat: text(),
  bodyFormatHash: text(),
  /** A standard batch larger than this needs approval. */
  approvalThreshold: integer(),
  /** How many owners must approve a financial batch. */
  approvalsRequired: integer().notNull().default(1),
  amount: jsonText<AmountSetting>(),
  ownerRules: jsonText<OwnerRule[]>()
    .notNull()
    .$default(() => []),
  responseTimeMs: bigint({ mode: 'number' }),
  retentionDays: integer(),
  legalHold: jsonText<LegalHold>(),
  /** `DestinationSecrets`, encrypted. The two columns after it are what may be shown of them. */
  secrets: sealed('destination'),
  headerNames: jsonText<string[]>()
    .notNull()
    .$default(() => []),
  signingScheme: text().$type<SigningScheme>(),
  pausedAt: instant(),
  archivedAt: instant(),
  /** Set in an archived placeholder: the destination that reports under its slug go to. */
  mergedInto: text(),
  /** Set while search tokens and groups are rebuilt for new masks: the last item done. */
  reindexedThrough: rowId(),
  createdAt: createdAt(),
});
export type DestinationRow = typeof destinations.$inferSelect;

/**
 * The busy part of a destination, and its lock: every transaction that changes a destination or its
 * dead letters, batches or claims locks this row first. A trigger adds it with the destination.
 */
export const destinationActivity = pgTable('destination_activity', {
  destination: text()
    .primaryKey()
    .references(() => destinations.slug),
  /** Whether people have merged or split any of its groups, so that a failure must look for such rules. */
  hasGroupRules: boolean().notNull().default(false),
  /** When the cap next allows a send, in epoch milliseconds with a fraction. */
  nextSendMs: doublePrecision().notNull().default(0),
  /** From `Retry-After`. */
  holdUntil: instant(),
  lastSuccessAt: instant(),
  lastFailureAt: instant(),
  /** The start of the latest run of live failures. It is over once `lastSuccessAt` has reached it. */
  failingSince: instant(),
});
export type ActivityRow = typeof destinationActivity.$inferSelect;

/** Changes of a destination's settings that have yet to reach all that it has stored. */
export const sweeps = pgTable('sweeps', {
  id: serialId(),
  destination: text()
    .notNull()
    .references(() => destinations.slug),
  change: jsonText<{
    actor: Actor;
    /** `throughId` is the last dead letter that was stored before the move. */
    team?: { from: string; to: string; throughId: number };
    raiseTo?: Levels[];
    lowerTo?: Levels;
  }>().notNull(),
  /** The last dead letter and the last received event that it has been through. Null after the end. */
  afterItem: rowId().default(0),
  afterEvent: rowId().default(0),
});
export type SweepRow = typeof sweeps.$inferSelect;
