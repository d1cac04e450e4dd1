import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { getTableName, isTable } from 'drizzle-orm';
import type { Sql, TransactionSql } from 'postgres';
import { readApplied, readMigrations, requireKnown } from '../migrate';
import * as schema from '../schema';
import { StoreError } from '../store-error';
import {
  fixSettings,
  FORMAT_VERSION,
  listTables,
  type BackupSummary,
  type Heading,
  type Line,
} from './format';

const PAGE_ROWS = 500;
/** A longer row is read by itself, so that a page of large bodies is never in memory. */
const LONGEST_IN_PAGE = 64 * 1024;

/** The database may hold another program's tables too, which a restore would have no place for. */
const OWN_TABLES = Object.values<unknown>(schema).filter(isTable).map(getTableName);

function toLine(value: Heading | Line): string {
  return `${JSON.stringify(value)}\n`;
}

async function* readRows(tx: TransactionSql, table: string): AsyncGenerator<string[]> {
  await tx`
    DECLARE backup NO SCROLL CURSOR FOR
    SELECT place, CASE WHEN octet_length(text) <= ${tx.unsafe(String(LONGEST_IN_PAGE))} THEN text END AS text
    FROM (SELECT ctid::text AS place, (stored.*)::text AS text FROM ${tx(table)} stored OFFSET 0) whole`;
  for (;;) {
    const page = await tx.unsafe<{ place: string; text: string | null }[]>(
      `FETCH ${PAGE_ROWS} FROM backup`,
    );
    if (page.length === 0) break;
    yield page.flatMap(({ text }) => text ?? []);
    for (const { place } of page.filter(({ text }) => text === null)) {
      const rows = await tx<{ text: string }[]>`
        SELECT (stored.*)::text AS text FROM ${tx(table)} stored WHERE ctid = ${place}::text::tid`;
      yield rows.map(({ text }) => text);
    }
  }
  await tx`CLOSE backup`;
}

async function* readLines(
  tx: TransactionSql,
  heading: Heading,
  counts: BackupSummary['rows'],
): AsyncGenerator<string> {
  yield toLine(heading);
  let total = 0;
  const tables = (await listTables(tx)).filter((name) => OWN_TABLES.includes(name));
  for (const table of tables) {
    yield toLine({ table });
    const before = total;
    for await (const rows of readRows(tx, table)) {
      total += rows.length;
      if (rows.length > 0) yield rows.map(toLine).join('');
    }
    counts[table] = total - before;
  }
  const sequences = await tx<{ name: string; value: string }[]>`
    SELECT sequencename AS name, last_value::text AS value FROM pg_sequences
    WHERE schemaname = current_schema() AND last_value IS NOT NULL AND sequencename IN (
      SELECT sequence.relname FROM pg_depend
      JOIN pg_class sequence ON sequence.oid = objid JOIN pg_class owner ON owner.oid = refobjid
      WHERE owner.relnamespace = current_schema()::regnamespace AND owner.relname IN ${tx(tables)})`;
  const values = Object.fromEntries(sequences.map(({ name, value }) => [name, value]));
  yield toLine({ rows: total, sequences: values });
}

/** Writes the store as it is at one instant, without migrating it or holding anyone up. */
export function writeBackup(client: Sql, output: Writable): Promise<BackupSummary> {
  return client.begin('isolation level repeatable read read only', async (tx) => {
    await fixSettings(tx);
    const migrations = await readApplied(tx);
    if (migrations.length === 0) throw new StoreError('This database holds no store of Nixie’s.');
    requireKnown(migrations, 'database');
    const createdAt = new Date().toISOString();
    const heading: Heading = {
      format: 'nixie-backup',
      version: FORMAT_VERSION,
      createdAt,
      migrations,
    };
    const rows = {};
    await pipeline(readLines(tx, heading, rows), createGzip({ level: 3 }), output);
    return { createdAt, rows, current: migrations.length === readMigrations().length };
  });
}
