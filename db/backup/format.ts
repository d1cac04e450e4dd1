import { z } from 'zod';
import type { TransactionSql } from 'postgres';

/**
 * A backup is gzip over lines of JSON: a heading, then each table followed by its rows, then an
 * ending. A row is one string, PostgreSQL's own text for it, which reads back as the same values on
 * either engine. The heading names the migrations that give those rows their columns.
 */
export const headingSchema = z.object({
  format: z.literal('nixie-backup'),
  version: z.int(),
  createdAt: z.string(),
  migrations: z.array(z.string()).min(1),
});
export type Heading = z.infer<typeof headingSchema>;

export const FORMAT_VERSION = 1;

export const lineSchema = z.union([
  z.string(),
  z.strictObject({ table: z.string() }),
  z.strictObject({ rows: z.int(), sequences: z.record(z.string(), z.string()) }),
]);
export type Line = z.infer<typeof lineSchema>;

export interface BackupSummary {
  createdAt: string;
  /** By table. */
  rows: Record<string, number>;
  /** Whether it has every migration of this version. */
  current: boolean;
}

/** The text of a value must not depend on how a server is set up, nor the work be cut short by it. */
export async function fixSettings(tx: TransactionSql): Promise<void> {
  const settings = {
    TimeZone: 'UTC',
    DateStyle: 'ISO',
    IntervalStyle: 'postgres',
    bytea_output: 'hex',
    extra_float_digits: '3',
    statement_timeout: '0',
    idle_in_transaction_session_timeout: '0',
  };
  for (const [name, value] of Object.entries(settings)) {
    await tx`SELECT set_config(${name}, ${value}, true)`;
  }
}

/** Every table of the store but the list of migrations, which a restore makes anew. */
export async function listTables(tx: TransactionSql): Promise<string[]> {
  const tables = await tx<{ name: string }[]>`
    SELECT tablename AS name FROM pg_tables
    WHERE schemaname = current_schema() AND tablename <> 'nixie_migrations' ORDER BY 1`;
  return tables.map(({ name }) => name);
}
