import { fileURLToPath } from 'node:url';
import { readMigrationFiles, type MigrationMeta } from 'drizzle-orm/migrator';
import postgres, { type Sql, type TransactionSql } from 'postgres';
import { StoreError } from './store-error';

/** "nixie" in ASCII. */
const MIGRATION_LOCK = 0x6e69786965;

export function readMigrations(): MigrationMeta[] {
  // This file and the bundle that holds it are both one folder below the package's root.
  const migrationsFolder = fileURLToPath(new URL('../drizzle', import.meta.url));
  return readMigrationFiles({ migrationsFolder });
}

async function applyMissing(tx: TransactionSql, known: MigrationMeta[]): Promise<void> {
  // The lock ends with the transaction, so it holds through a pooler in transaction mode too.
  await tx`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK}::bigint)`;
  await tx`
    CREATE TABLE IF NOT EXISTS nixie_migrations (
      position integer PRIMARY KEY,
      hash text NOT NULL,
      applied_at timestamptz NOT NULL DEFAULT now()
    )`;
  const applied = await tx<{ hash: string }[]>`SELECT hash FROM nixie_migrations ORDER BY position`;
  if (applied.length > known.length) {
    throw new StoreError('The database was made by a newer version of Nixie. Upgrade to use it.');
  }
  if (applied.some(({ hash }, position) => hash !== known[position]?.hash)) {
    throw new StoreError(
      'The database was made by a build of Nixie with different migrations. Use that build, or an empty database.',
    );
  }
  for (const [position, migration] of known.entries()) {
    if (position < applied.length) continue;
    for (const statement of migration.sql) await tx.unsafe(statement);
    await tx`INSERT INTO nixie_migrations (position, hash) VALUES (${position}, ${migration.hash})`;
  }
}

/**
 * Applies every missing migration, or none. Drizzle's own migrator takes no lock, and would accept
 * a store from a newer version.
 */
export async function migrate(client: Sql): Promise<void> {
  const known = readMigrations();
  try {
    // Whoever waited for the lock must see what its holder committed.
    await client.begin('isolation level read committed', (tx) => applyMissing(tx, known));
  } catch (error) {
    if (!(error instanceof postgres.PostgresError)) throw error;
    throw new StoreError(`Cannot set up the database, which is unchanged: ${error.message}.`);
  }
}
