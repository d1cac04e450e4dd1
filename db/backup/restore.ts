import type { Readable } from 'node:stream';
import postgres, { type Sql, type TransactionSql } from 'postgres';
import { applyMigrations, lockMigrations, readMigrations, requireKnown } from '../migrate';
import { StoreError } from '../store-error';
import { fixSettings, listTables, type BackupSummary, type Line } from './format';
import { damaged, readBackup } from './read';

const INSERT_LENGTH = 2 * 1024 * 1024;

/**
 * Takes off what would refuse rows that come in any order, or count them a second time. Gives the
 * statements that put it back, which also check every reference.
 */
async function suspendRules(tx: TransactionSql): Promise<string[]> {
  const rules = await tx<{ off: string; on: string }[]>`
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS off,
      format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS on
    FROM pg_constraint WHERE contype = 'f' AND connamespace = current_schema()::regnamespace
    UNION ALL
    SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
      format('ALTER TABLE %s ENABLE %s TRIGGER %I', tgrelid::regclass, CASE tgenabled WHEN 'A' THEN 'ALWAYS' END, tgname)
    FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
    WHERE NOT tgisinternal AND relnamespace = current_schema()::regnamespace`;
  for (const { off } of rules) await tx.unsafe(off);
  return rules.map(({ on }) => on);
}

async function insertRows(tx: TransactionSql, table: string, rows: string[]): Promise<void> {
  // Unqualified, a table named like a built-in type would be taken for that type.
  const [{ type }] = await tx<[{ type: string }]>`
    SELECT format('%I.%I', current_schema(), ${table}::text) AS type`;
  await tx.unsafe(
    `INSERT INTO ${type} OVERRIDING SYSTEM VALUE SELECT (stored).* FROM (
      SELECT text::${type} AS stored FROM json_array_elements_text($1::text::json) text OFFSET 0) parsed`,
    [JSON.stringify(rows)],
  );
}

async function loadLines(
  tx: TransactionSql,
  lines: AsyncIterable<Line>,
): Promise<BackupSummary['rows']> {
  const tables = await listTables(tx);
  const counts: BackupSummary['rows'] = {};
  let table: string | undefined;
  let ending: Extract<Line, { rows: number }> | undefined;
  let rows: string[] = [];
  let length = 0;

  for await (const line of lines) {
    if (ending) throw damaged('it goes on after its end');
    if (typeof line === 'string') {
      rows.push(line);
      length += line.length;
      if (length < INSERT_LENGTH) continue;
    }
    if (table && rows.length > 0) {
      await insertRows(tx, table, rows);
      counts[table] = (counts[table] ?? 0) + rows.length;
    }
    [rows, length] = [[], 0];
    if (typeof line === 'string') continue;
    if ('rows' in line) {
      ending = line;
      continue;
    }
    table = line.table;
    if (!tables.includes(table)) {
      throw new StoreError(`The backup has a table ${table}, which is not one of Nixie’s.`);
    }
    // Migrations put a few rows in, and the backup has them too.
    await tx`DELETE FROM ${tx(table)}`;
    counts[table] = 0;
  }

  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  if (total !== ending?.rows || !tables.every((name) => name in counts)) {
    throw damaged('rows are missing');
  }
  for (const [name, value] of Object.entries(ending.sequences)) {
    await tx`SELECT setval(quote_ident(${name}::text), ${value}::text::bigint)`;
  }
  return counts;
}

/**
 * Fills an empty database, wholly or not at all. The rows go into the schema that they came from,
 * and later migrations then run on them as they would in an upgrade.
 */
export async function restoreBackup(client: Sql, input: Readable): Promise<BackupSummary> {
  const { heading, lines } = await readBackup(input);
  requireKnown(heading.migrations, 'backup');
  const known = readMigrations();
  try {
    return await client.begin('isolation level read committed', async (tx) => {
      await fixSettings(tx);
      await lockMigrations(tx);
      if ((await listTables(tx)).length > 0) {
        throw new StoreError(
          'A restore needs an empty database, and this one has tables. Name a new one with DATABASE_URL, or a new folder with NIXIE_DATA_DIR.',
        );
      }
      await applyMigrations(tx, known.slice(0, heading.migrations.length));
      const rules = await suspendRules(tx);
      const rows = await loadLines(tx, lines);
      for (const table of Object.keys(rows)) await tx`ANALYZE ${tx(table)}`;
      for (const rule of rules) await tx.unsafe(rule);
      await applyMigrations(tx, known);
      return { createdAt: heading.createdAt, rows, current: true };
    });
  } catch (error) {
    if (!(error instanceof postgres.PostgresError)) throw error;
    // The message of a data error quotes the value.
    const why = /^2[23]/.test(error.code) ? `a row is refused, ${error.code}` : error.message;
    throw new StoreError(`Cannot restore the backup (${why}). The database is still empty.`);
  }
}
