import { getTableName, sql, StringChunk, type SQL, type SQLWrapper, type Table } from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import type { Transaction } from '@/db/database';

type ColumnType =
  'text' | 'int' | 'bigint' | 'boolean' | 'bytea' | 'timestamptz' | 'uuid' | 'sensitivity';
type Columns<Row> = { [Name in keyof Row & string]?: ColumnType };

function toHex({ buffer, byteOffset, length }: Uint8Array): string {
  return Buffer.from(buffer, byteOffset, length).toString('hex');
}

function toText(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  if (typeof value !== 'object') return String(value);
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Uint8Array) return `\\x${toHex(value)}`;
  return JSON.stringify(value);
}

function toElement(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Uint8Array) return `\\\\x${toHex(value)}`;
  const text = toText(value);
  if (text === null) return 'null';
  return `"${/["\\]/.test(text) ? text.replace(/["\\]/g, '\\$&') : text}"`;
}

const COMMA = new StringChunk(', ');
const NULL = new StringChunk('null');

/** Text and a parameter, as parts of a statement. Drizzle is slow to build one from many nested `sql` values. */
function toArray(values: unknown[], type: ColumnType): (StringChunk | string)[] {
  const [first] = values;
  // Many columns hold one value throughout, which then is written and parsed only once.
  const isFirst = (value: unknown): boolean =>
    value === first || (value instanceof Date && first instanceof Date && +value === +first);
  if (values.every(isFirst)) {
    const rest = new StringChunk(`::${type}, array[${values.length}])`);
    return [new StringChunk('array_fill('), toText(first) ?? NULL, rest];
  }
  const areNumbers = values.every((value) => typeof value === 'number');
  return [
    `{${(areNumbers ? values : values.map(toElement)).join()}}`,
    new StringChunk(`::${type}[]`),
  ];
}

const columnLists = new Map<string, SQL>();

function columnList(columns: object): SQL {
  const names = Object.keys(columns);
  const list =
    columnLists.get(names.join()) ??
    sql.raw(names.map((name) => `"${toSnakeCase(name)}"`).join(', '));
  columnLists.set(names.join(), list);
  return list;
}

/**
 * Rows as a table named `r`, with snake_case columns. There is one parameter for each column, so the
 * statement's size does not grow with the rows. Objects become JSON text.
 */
export function rowsTable<Row extends object>(rows: Row[], columns: Columns<Row>): SQL {
  const entries = Object.entries(columns) as [keyof Row, ColumnType][];
  const parts = entries.flatMap(([name, type]) => [
    COMMA,
    ...toArray(
      rows.map((row) => row[name]),
      type,
    ),
  ]);
  return sql`unnest(${sql.join(parts.slice(1))}) as r(${columnList(columns)})`;
}

/** `shared` has the columns that are the same in every row. */
export async function insertRows<Row extends object>(
  tx: Transaction,
  table: Table,
  rows: Row[],
  columns: Columns<Row>,
  shared: Record<string, string> = {},
): Promise<void> {
  if (rows.length === 0) return;
  const values = sql.join(
    [sql`*`, ...Object.values(shared).map((value) => sql`${value}`)],
    sql`, `,
  );
  await tx.execute(sql`
    insert into ${table} (${columnList({ ...columns, ...shared })}) select ${values} from ${rowsTable(rows, columns)}`);
}

/** Sets the named columns of the rows with these ids. */
export async function updateRows<Row extends { id: number }>(
  tx: Transaction,
  table: Table,
  rows: Row[],
  columns: Columns<Row>,
): Promise<void> {
  if (rows.length === 0) return;
  const names = columnList(columns);
  const values = Object.keys(columns).map((name) => sql`r.${sql.identifier(toSnakeCase(name))}`);
  await tx.execute(sql`
    update ${table} as t set (${names}) = row(${sql.join(values, sql`, `)})
    from ${rowsTable(rows, { id: 'bigint', ...columns })} where t.id = r.id`);
}

/** Like `inArray`, with one parameter however many ids there are. */
export function isAnyOf(column: SQLWrapper, ids: number[]): SQL {
  return sql`${column} = any(${sql.join(toArray(ids, 'bigint'))})`;
}

/** Takes the next value of a table's identity column, for each row that a query gives. */
export function nextId(table: Table, column: string): SQL {
  return sql`nextval((select pg_get_serial_sequence(${getTableName(table)}, ${column})))`;
}

/** Several of `nextId`, so that related rows can name new ones. */
export async function takeIds(
  tx: Transaction,
  table: Table,
  column: string,
  count: number,
): Promise<number[]> {
  const [row] = await tx.execute<{ ids: number[] }>(sql`
    select json_agg(${nextId(table, column)}) as ids from generate_series(1, ${count}::int)`);
  return row?.ids ?? [];
}

export function idsOf(rows: { id: number }[]): number[] {
  return rows.map(({ id }) => id);
}
