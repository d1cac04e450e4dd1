import { sql } from 'drizzle-orm';
import postgres, { type Sql } from 'postgres';
import { expect } from 'vitest';
import { toDatabase } from '@/db/store';
import type { Nixie } from './nixie';

export interface Statement {
  text: string;
  /** The rows that it read from each table, kept or not. `joins` has the pairs that it tried in vain. */
  rows: Record<string, number>;
  /** What it asked of indexes. */
  conditions: string[];
}

/** Well above a page or a sample, and well below any state or large group. */
const MOST_ROWS = 1200;

const SETTINGS = {
  session_preload_libraries: 'auto_explain',
  'auto_explain.log_min_duration': '0',
  'auto_explain.log_analyze': 'on',
  'auto_explain.log_timing': 'off',
  'auto_explain.log_nested_statements': 'on',
  'auto_explain.log_format': 'json',
  'auto_explain.log_level': 'notice',
};

function addNode(statement: Statement, node) {
  const table = node['Relation Name'];
  if (table && node['Node Type'] !== 'ModifyTable') {
    const removed =
      (node['Rows Removed by Filter'] ?? 0) + (node['Rows Removed by Index Recheck'] ?? 0);
    const read = (node['Actual Rows'] + removed) * node['Actual Loops'];
    statement.rows[table] = (statement.rows[table] ?? 0) + read;
  }
  statement.rows.joins += node['Rows Removed by Join Filter'] * node['Actual Loops'] || 0;
  if (node['Index Cond']) statement.conditions.push(node['Index Cond']);
  for (const child of node.Plans ?? []) addNode(statement, child);
}

/**
 * Has PostgreSQL explain every statement that this server runs from now on, those of triggers too,
 * so that a test need not know any of them. `watch` gives the ones that ran during some work.
 */
export async function explainEverything({ ctx, store }: Nixie) {
  const database = sql.identifier(new URL(store.databaseUrl!).pathname.slice(1));
  for (const [name, value] of Object.entries(SETTINGS)) {
    await ctx.db.execute(sql`alter database ${database} set ${sql.raw(`${name} = '${value}'`)}`);
  }
  let statements: Statement[] = [];
  function onnotice({ message }) {
    if (!message.startsWith('duration:')) return;
    const explained = JSON.parse(message.slice(message.indexOf('{')));
    const statement = { text: explained['Query Text'], rows: { joins: 0 }, conditions: [] };
    addNode(statement, explained.Plan);
    statements.push(statement);
  }
  const { options } = (store.db as unknown as { $client: Sql }).$client;
  const client = postgres({ ...options, onnotice } as object);
  ctx.db = toDatabase(client);

  return {
    async watch(work: () => Promise<unknown>) {
      statements = [];
      await work();
      return statements.splice(0);
    },
    close: () => client.end(),
  };
}

/** The statements that read too much of a table, less the tables left out. */
export function listHeavy(statements: Statement[], leftOut: string[] = []) {
  expect(statements.length).toBeGreaterThan(0);
  return statements.flatMap(({ text, rows }) =>
    Object.entries(rows)
      .filter(([table, count]) => count > MOST_ROWS && !leftOut.includes(table))
      .map(([table, count]) => `${count} rows of ${table}: ${text}`),
  );
}
