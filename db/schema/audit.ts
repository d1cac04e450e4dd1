import { sql } from 'drizzle-orm';
import { index, pgTable, text } from 'drizzle-orm/pg-core';
import type { AuditAction, AuditActor, Json } from '../../domain/audit';
import { instant, jsonText, rowId, sensitivity } from './columns';

/** Append-only: a trigger refuses to update, delete or truncate. */
export const auditRecords = pgTable(
  'audit_records',
  {
    /** From 1, with no gaps. */
    seq: rowId().primaryKey(),
    at: instant().notNull(),
    actor: jsonText<AuditActor>().notNull(),
    actorEmail: text(),
    action: text().$type<AuditAction>().notNull(),
    reason: text(),
    team: text(),
    destination: text(),
    deadLetterId: rowId(),
    batchId: rowId(),
    sensitivity: sensitivity(),
    details: jsonText<Record<string, Json>>().notNull(),
    /** Covers this record and the hash of the one before. */
    hash: text().notNull(),
  },
  (table) => [
    index('audit_by_actor').on(table.actorEmail, table.seq),
    index('audit_by_action').on(table.action, table.seq),
    index('audit_by_destination').on(table.destination, table.seq),
    index('audit_by_item')
      .on(table.deadLetterId)
      .where(sql`dead_letter_id is not null`),
    index('audit_by_batch')
      .on(table.batchId)
      .where(sql`batch_id is not null`),
  ],
);
export type AuditRow = typeof auditRecords.$inferSelect;
