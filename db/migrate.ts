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

/** The lock ends with the transaction, so it holds through a pooler in transaction mode too. */
export async function lockMigrations(tx: TransactionSql): Promise<void> {
  await tx`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK}::bigint)`;
}

/** The hashes of the migrations that a database has had, in order. */
export async function readApplied(tx: TransactionSql): Promise<string[]> {
  const [table] = await tx`SELECT 1 WHERE to_regclass('nixie_migrations') IS NOT NULL`;
  if (!table) return [];
  const applied = await tx<{ hash: string }[]>`SELECT hash FROM nixie_migrations ORDER BY position`;
  return applied.map(({ hash }) => hash);
}

/** Refuses migrations that are not the first few of this version's. */
export function requireKnown(hashes: string[], holder: 'database' | 'backup'): void {
  const known = readMigrations();
  if (hashes.length > known.length) {
    throw new StoreError(`The ${holder} was made by a newer version of Nixie. Upgrade to use it.`);
  }
  if (hashes.some((hash, position) => hash !== known[position]?.hash)) {
    throw new StoreError(
      `The ${holder} was made by a build of Nixie with different migrations. Use that build, or start with an empty database.`,
    );
  }
}

/** Applies those of `wanted` that the database lacks. */
export async function applyMigrations(tx: TransactionSql, wanted: MigrationMeta[]): Promise<void> {
  await lockMigrations(tx);
  await tx`
    CREATE TABLE IF NOT EXISTS nixie_migrations (
      position integer PRIMARY KEY,
      hash text NOT NULL,
      applied_at timestamptz NOT NULL DEFAULT now()
    )`;
  const applied = await readApplied(tx);
  requireKnown(applied, 'database');
  for (const [position, migration] of wanted.entries()) {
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
    await client.begin('isolation level read committed', (tx) => applyMigrations(tx, known));
  } catch (error) {
    if (!(error instanceof postgres.PostgresError)) throw error;
    throw new StoreError(`Cannot set up the database, which is unchanged: ${error.message}.`);
  }
}
