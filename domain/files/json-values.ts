import { Problem } from '../common/problem';
import { follow } from '../frameworks/view';
import type { JsonCursor } from '../json/cursor';
import { extendPointer, splitPointer } from '../json/pointer';
import { scanJson } from '../json/scan';
import { given, type RequestValue } from '../payloads/request-json';
import { chooseFilled, findColumns, foldName, listUnusedColumns } from './csv-columns';
import { findDump, readDumpedRow, type Twins } from './dump-rows';
import type { Dump } from './dumps/dump';
import {
  EXPORT_COLUMNS,
  FILE_FIELDS,
  PART_FIELDS,
  removeGuards,
  WHOLE_ROW,
  type FileField,
  type ReadOptions,
} from './fields';
import { LINE_ENDINGS_COLUMN, restoreLineEndings } from './line-endings';
import type { RowValues } from './row';

const EXPORT_KEYS = Object.values(EXPORT_COLUMNS);
const REPORT_KEYS = ['destination', 'event', 'failure', 'export'];
const NAME_FIELDS: FileField[] = ['source', 'id', 'type', 'ordering_key'];

export type RowKind = Dump | 'report' | 'flat';

export function listKeys(row: JsonCursor): string[] {
  return [...row.entries()].map(([key]) => key);
}

export function judgeKind(row: JsonCursor): RowKind {
  const { event } = row.pick('event');
  return event?.kind === 'object' ? 'report' : (findDump(listKeys(row)) ?? 'flat');
}

/** An unused key is named with the part that it is in, if any. */
function toPointer(key: string): string {
  const [, part, name = key] = /^(event|failure)\/(.*)$/s.exec(key) ?? [];
  return extendPointer(part ? `/${part}` : '', name);
}

function readReportValues(report: RequestValue): RowValues {
  const parts = report.fields(REPORT_KEYS, 'ignore');
  const fields: RowValues['fields'] = { destination: parts.destination?.written };
  const unused = listKeys(report).filter((key) => !REPORT_KEYS.includes(key));
  for (const part of ['event', 'failure'] as const) {
    const [object, keys] = [given(parts[part]), PART_FIELDS[part].map(([, key]) => key)];
    const values = object?.fields(keys, 'ignore');
    for (const [field, key] of PART_FIELDS[part]) fields[field] = values?.[key]?.written;
    const others = object ? listKeys(object).filter((key) => !keys.includes(key)) : [];
    unused.push(...others.slice(0, 100).map((key) => `${part}/${key}`));
  }
  const exported = Object.entries(given(parts.export)?.fields(EXPORT_KEYS, 'ignore') ?? {});
  const { destination: _destination, source: _source, ...told } = fields;
  return {
    fields,
    cells: [
      ...Object.values(told),
      ...unused.map((key) => follow(report, toPointer(key))?.written),
    ],
    unused,
    exported: Object.fromEntries(exported.map(([key, { text }]) => [key, text])),
  };
}

/** A value as a report has it. Tables hold numbers for ids, and text for JSON. */
function toField(field: FileField, value: JsonCursor | undefined): string | undefined {
  if (!value || value.kind === 'null' || (value.written === '""' && field !== 'body'))
    return undefined;
  if (NAME_FIELDS.includes(field) && value.kind === 'number') return JSON.stringify(value.written);
  return field === 'headers' && scanJson(value.text) ? value.text : value.written;
}

function findKey(keys: string[], name: string): string | undefined {
  if (name === '' || keys.includes(name)) return name || undefined;
  return name.includes('/') ? undefined : keys.find((key) => foldName(key) === foldName(name));
}

let lastKeys:
  | {
      signature: string;
      found: ReturnType<typeof findColumns>;
      exported: number[];
      unused: string[];
    }
  | undefined;

/** Matches a row's keys as the columns of CSV are matched. Most rows have the keys of the one before. */
function matchKeys(
  names: string[],
  choices: ReadOptions['columns'] = {},
): NonNullable<typeof lastKeys> {
  const signature = JSON.stringify([names, choices]);
  if (lastKeys?.signature === signature) return lastKeys;
  // A choice that leads further in takes no key away from another field.
  const columns = Object.entries(choices).map(([field, choice]) => [
    field,
    findKey(names, choice.replace(/^\//, '')) ?? '',
  ]);
  const found = findColumns(names, {
    columns: Object.fromEntries(columns) as ReadOptions['columns'],
  });
  const folded = names.map(foldName);
  const exported = Object.keys(EXPORT_COLUMNS).map((column) => folded.indexOf(foldName(column)));
  lastKeys = {
    signature,
    found,
    exported,
    unused: listUnusedColumns(names, found.mapping, found.table),
  };
  return lastKeys;
}

function readFlatValues(row: RequestValue, choices: ReadOptions['columns']): RowValues {
  const entries = [...row.entries()];
  const {
    found,
    exported: indexes,
    unused,
  } = matchKeys(
    entries.map(([key]) => key),
    choices,
  );
  const { mistakes, table } = found;
  if (mistakes[0]) throw new Problem('invalid', mistakes[0]);
  const valueAt = (index = -1): RequestValue | undefined => entries[index]?.[1];
  const exported = EXPORT_KEYS.map((key, at) => [key, valueAt(indexes[at])?.text]);
  const isFilled = (index: number): boolean =>
    !['null', '""'].includes(valueAt(index)?.written ?? 'null');
  const mapping = chooseFilled(found, isFilled);
  const used = Object.values(mapping).map((index) => entries[index]?.[0]);
  const fields = Object.fromEntries(
    FILE_FIELDS.map((one) => [one, toField(one, valueAt(mapping[one]))]),
  );
  // Only a CSV export has such columns, so this one has been through a converter.
  if (indexes.some((index) => index !== -1)) {
    const cells = FILE_FIELDS.map(
      (one) => (one !== 'headers' && valueAt(mapping[one])?.string) || '',
    );
    const restored = restoreLineEndings(cells, row.at(`/${LINE_ENDINGS_COLUMN}`)?.string ?? '');
    for (const [at, one] of FILE_FIELDS.entries())
      if (restored[at]) fields[one] = JSON.stringify(removeGuards(one, restored[at]));
  }
  return {
    fields,
    cells: entries.map(([, { text }]) => text),
    dump: table,
    unused: unused.filter((key) => !used.includes(key)),
    exported: Object.fromEntries(exported) as RowValues['exported'],
  };
}

/** `choice` is a JSON Pointer, or a key as it would be a column's name. */
function findChosen(row: JsonCursor, choice: string): { path: string; value?: JsonCursor } {
  if (choice === WHOLE_ROW) return { path: '', value: row };
  if (choice.startsWith('/'))
    return { path: splitPointer(choice).join('/'), value: follow(row, choice) };
  const path = findKey(listKeys(row), choice);
  return { path: path ?? choice, value: path === undefined ? undefined : row.pick(path)[path] };
}

export function hasChosen(row: JsonCursor, choice: string): boolean {
  return findChosen(row, choice).value !== undefined;
}

/** What the user chose for a field wins over what the row's kind would give. */
function layChoices(
  row: RequestValue,
  values: RowValues,
  columns: ReadOptions['columns'],
): RowValues {
  const fields = { ...values.fields };
  let { unused = [] } = values;
  for (const field of FILE_FIELDS) {
    const choice = columns?.[field];
    if (choice === undefined) continue;
    const { path, value } =
      choice === '' ? { path: null, value: undefined } : findChosen(row, choice);
    fields[field] = toField(field, value);
    if (path === null) continue;
    if (field === 'body' && !columns?.body_base64) delete fields.body_base64;
    if (field === 'body_base64' && !columns?.body) delete fields.body;
    unused = unused.filter((key) => path !== '' && !`${path}/`.startsWith(`${key}/`));
  }
  return { ...values, fields, unused };
}

/** What one object of a JSON file says, whichever kind of row it is. */
export function readJsonValues(
  row: RequestValue,
  twins: Twins,
  { columns }: ReadOptions,
  kind: RowKind,
): RowValues {
  if (row.kind !== 'object')
    throw new Problem('invalid', 'Not a report or a message, which is an object');
  if (kind === 'report') return layChoices(row, readReportValues(row), columns);
  return layChoices(
    row,
    kind === 'flat' ? readFlatValues(row, columns) : readDumpedRow(kind, row, twins),
    columns,
  );
}
