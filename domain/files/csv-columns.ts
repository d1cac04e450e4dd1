import { quote } from '../common/format';
import { EXPORT_COLUMNS, FILE_FIELDS, type FileField, type ReadOptions } from './fields';
import { LINE_ENDINGS_COLUMN } from './line-endings';

/** The index of the column that gives each field. */
export type Mapping = Partial<Record<FileField, number>>;

const OTHER_NAMES: Partial<Record<FileField, string[]>> = {
  id: ['event_id'],
  type: ['event_type'],
  body: ['payload'],
  status: ['status_code', 'http_status'],
  message: ['error_message', 'error'],
  attempts: ['attempt_count'],
};

/** A framework's table of failures, which is known by its columns. */
export interface KnownTable {
  name: 'laravel';
  columns: Partial<Record<FileField, string>>;
  /** Its other columns, which say nothing of the event. */
  others: string[];
}

/** `failed_jobs`. The `uuid` is the job's own, and old tables lack it. */
function findKnownTable(names: string[]): KnownTable | undefined {
  const has = (name: string): boolean => names.some((one) => foldName(one) === foldName(name));
  if (!['connection', 'queue', 'payload', 'exception', 'failed_at'].every(has)) return undefined;
  const columns = {
    id: has('uuid') ? 'uuid' : 'id',
    message: 'exception',
    last_attempt_at: 'failed_at',
  };
  return {
    name: 'laravel',
    columns: has('destination') ? columns : { ...columns, destination: 'queue' },
    others: ['id', 'connection'],
  };
}

/** Case, spacing and punctuation aside. */
export function foldName(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

function namesFor(field: FileField, { columns }: ReadOptions): string[] {
  const chosen = columns?.[field];
  if (chosen === undefined) return [field, ...(OTHER_NAMES[field] ?? [])];
  return chosen === '' ? [] : [chosen];
}

/** Every name that a field goes by, folded. */
export function listKnownNames(options: ReadOptions): string[] {
  return FILE_FIELDS.flatMap((field) => [field, ...namesFor(field, options)]).map(foldName);
}

function indexesOf(names: string[], wanted: string): number[] {
  const where = (isIt: (name: string) => boolean): number[] =>
    names.flatMap((name, index) => (isIt(name) ? [index] : []));
  const exact = where((name) => name === wanted);
  return exact.length > 0 ? exact : where((name) => foldName(name) === foldName(wanted));
}

export interface Columns {
  mapping: Mapping;
  /** The further columns that are named for a field, and give it where its own is empty. */
  standIns: [FileField, number][];
  mistakes: string[];
  table: KnownTable | undefined;
}

export function findColumns(names: string[], given: ReadOptions): Columns {
  const table = findKnownTable(names);
  const options = { columns: { ...table?.columns, ...given.columns } };
  const mapping: Mapping = {};
  const mistakes: string[] = [];
  const chosen = Object.values(options.columns ?? {}).flatMap((name) =>
    name ? indexesOf(names, name) : [],
  );
  for (const field of FILE_FIELDS) {
    const choice = options.columns?.[field];
    // A column that was chosen for one field does not also give the field that it is named like.
    const [index, second] =
      namesFor(field, options)
        .map((name) => indexesOf(names, name).filter((at) => choice || !chosen.includes(at)))
        .find((indexes) => indexes.length > 0) ?? [];
    if (index !== undefined) mapping[field] = index;
    else if (choice) mistakes.push(`There is no column ${quote(choice)}.`);
    if (second !== undefined) mistakes.push(`Two columns are named ${quote(names[second] ?? '')}.`);
  }
  const used = Object.values(mapping);
  const folded = names.map(foldName);
  const standIns = FILE_FIELDS.filter((field) => options.columns[field] === undefined).flatMap(
    (field) =>
      namesFor(field, options)
        .map(foldName)
        .flatMap((name) =>
          folded.flatMap((one, at): Columns['standIns'] =>
            one === name && !used.includes(at) ? [[field, at]] : [],
          ),
        ),
  );
  return { mapping, standIns, mistakes, table };
}

/** The mapping for one row, in which nothing empty is taken over something filled. */
export function chooseFilled(
  { mapping, standIns }: Pick<Columns, 'mapping' | 'standIns'>,
  isFilled: (index: number) => boolean,
): Mapping {
  const chosen = { ...mapping };
  const has = (field: FileField): boolean => isFilled(chosen[field] ?? -1);
  for (const [field, at] of standIns) if (!has(field) && isFilled(at)) chosen[field] = at;
  if (has('body_base64') && !has('body')) delete chosen.body;
  return chosen;
}

/** `mistake` is why the rows cannot be read with this mapping. */
export function mapColumns(
  { names, line }: { names: string[]; line: number },
  options: ReadOptions,
): Omit<Columns, 'mistakes'> & { mistake: string | undefined } {
  const { mapping, standIns, mistakes, table } = findColumns(names, options);
  const given = { id: undefined, ...options, source: options.source ?? table?.name };
  const missing = (['destination', 'source', 'id'] as const).filter(
    (field) => mapping[field] === undefined && !given[field],
  );
  if (missing.length > 0) {
    const flags = missing.map((field) => (field === 'id' ? '--column id=NAME' : `--${field}`));
    mistakes.push(
      `No column gives the ${new Intl.ListFormat('en-GB').format(missing)}. Choose a column or a value for each (${flags.join(', ')}).`,
    );
  }
  const listed = names.filter(Boolean).slice(0, 30).map(quote).join(', ');
  return {
    mapping,
    standIns,
    table,
    mistake:
      mistakes[0] &&
      `${mistakes[0]} The header, at line ${line}, has ${listed}. If that is not the header, choose its line (--header-line).`,
  };
}

export function listUnusedColumns(names: string[], mapping: Mapping, table?: KnownTable): string[] {
  const used = Object.values(mapping);
  const ours = [...Object.keys(EXPORT_COLUMNS), LINE_ENDINGS_COLUMN, ...(table?.others ?? [])].map(
    foldName,
  );
  return names.filter((name, at) => name && !used.includes(at) && !ours.includes(foldName(name)));
}
