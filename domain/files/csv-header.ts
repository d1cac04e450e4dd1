import { readRecords, type Dialect } from './csv-records';
import {
  EXPORT_COLUMNS,
  FILE_FIELDS,
  FileError,
  quote,
  type FileField,
  type ReadOptions,
} from './fields';
import { firstLines } from './text';

export interface CsvHeader extends Dialect {
  names: string[];
  line: number;
  /** Where its line starts in the text. */
  offset: number;
  /** How many of its names are known; 0 unless there are several, as one could be chance. */
  known: number;
}

/** The index of the column that gives each field. */
export type Mapping = Partial<Record<FileField, number>>;

export const LINES_SEARCHED = 40;
const DELIMITERS = [',', ';', '\t', '|'];
const NAME = /^(?=.*\p{L})[^"]{1,100}$/u;
const OTHER_NAMES: Partial<Record<FileField, string[]>> = {
  id: ['event_id'],
  type: ['event_type'],
  body: ['payload'],
  status: ['status_code', 'http_status'],
  message: ['error_message', 'error'],
  attempts: ['attempt_count'],
};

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

async function splitLine(text: string, dialect: Dialect): Promise<string[]> {
  try {
    for await (const { cells } of readRecords([text], dialect, 1)) return cells;
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
  }
  return [];
}

/** The line with the most known names, or else the widest that looks like names. Titles are neither. */
export async function findHeader(head: string, options: ReadOptions): Promise<CsvHeader | null> {
  const knownNames = new Set(
    FILE_FIELDS.flatMap((field) => [field, ...namesFor(field, options)]).map(foldName),
  );
  let best: { header: CsvHeader; width: number } | null = null;
  for (const { text, line, offset } of firstLines(head, LINES_SEARCHED)) {
    if (/[{}]/.test(text)) continue;
    for (const delimiter of DELIMITERS.filter((one) => one === ',' || text.includes(one))) {
      const dialect = { delimiter, spaced: text.includes(`${delimiter} `) };
      const names = (await splitLine(text, dialect)).map((name) => name.trim());
      const filled = names.filter((name) => name !== '');
      const matches = new Set(filled.map(foldName).filter((name) => knownNames.has(name))).size;
      if (filled.length <= 1 && matches === 0) continue;
      // Beside known names, a column may be called anything, such as #.
      if (matches < 2 && !filled.every((name) => NAME.test(name))) continue;

      const known = matches > 1 ? matches : 0;
      const lead = best ? known - best.header.known || filled.length - best.width : 1;
      if (lead > 0)
        best = { header: { ...dialect, names, line, offset, known }, width: filled.length };
    }
    if (best && best.header.known > 3) break;
  }
  return best?.header ?? null;
}

function indexesOf(names: string[], wanted: string): number[] {
  const where = (isIt: (name: string) => boolean): number[] =>
    names.flatMap((name, index) => (isIt(name) ? [index] : []));
  const exact = where((name) => name === wanted);
  return exact.length > 0 ? exact : where((name) => foldName(name) === foldName(wanted));
}

/** `mistake` is why the rows cannot be read with this mapping. */
export function mapColumns(
  { names, line }: CsvHeader,
  options: ReadOptions,
): { mapping: Mapping; mistake: string | undefined } {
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

  const missing = (['destination', 'source', 'id'] as const).filter(
    (field) => mapping[field] === undefined && (field === 'id' || !options[field]),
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
    mistake: mistakes[0] && `${mistakes[0]} The header, at line ${line}, has ${listed}.`,
  };
}

export function listUnusedColumns({ names }: CsvHeader, mapping: Mapping): string[] {
  const used = Object.values(mapping);
  const ours = Object.keys(EXPORT_COLUMNS).map(foldName);
  return names.filter((name, at) => name && !used.includes(at) && !ours.includes(foldName(name)));
}
