import { boolean, pgTable, uuid } from 'drizzle-orm/pg-core';
import type { DryRun } from '../../domain/bulk-correction';
import type { PatchOperation } from '../../domain/patch';
import { users } from './access';
import { batches } from './batches';
import { createdAt, jsonText, rowId, sensitivity } from './columns';
import { groups } from './dead-letters';

/** What a `correct` batch does. Apart from the batch, whose row is rewritten at every step. */
export const corrections = pgTable('corrections', {
  batchId: rowId()
    .primaryKey()
    .references(() => batches.id, { onDelete: 'cascade' }),
  patch: jsonText<PatchOperation[]>().notNull(),
  /** The highest among the items that it was written for, by which its values stay masked. */
  sensitivity: sensitivity().notNull(),
  undoes: rowId(),
  /** Its steps went with the last of its items' bodies. */
  pruned: boolean().notNull().default(false),
  dryRun: jsonText<DryRun>(),
  /** The last item that the worker has settled. */
  appliedThrough: rowId().notNull().default(0),
  /** Items whose change is shown. The diffs are made when read, under the masks of that time. */
  samples: jsonText<{ id: number; from: number; to: number | null }[]>().notNull(),
});
export type CorrectionRow = typeof corrections.$inferSelect;

export const savedCorrections = pgTable('saved_corrections', {
  groupId: rowId()
    .primaryKey()
    .references(() => groups.id, { onDelete: 'cascade' }),
  batchId: rowId()
    .notNull()
    .references(() => corrections.batchId, { onDelete: 'cascade' }),
  savedBy: uuid()
    .notNull()
    .references(() => users.id),
  createdAt: createdAt(),
});
