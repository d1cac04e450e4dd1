import { unescapeCell, unescapeId } from '../common/csv-cell';
import type { TimeOptions } from '../common/spelt-time';

/** Each field that a file can give: its column in CSV, and its place in a report. */
export const FIELD_PLACES = {
  destination: 'destination',
  source: 'event.source',
  id: 'event.id',
  type: 'event.type',
  body: 'event.body',
  status: 'failure.status',
  message: 'failure.message',
  attempts: 'failure.attempts',
  first_attempt_at: 'failure.firstAttemptAt',
  last_attempt_at: 'failure.lastAttemptAt',
  category: 'failure.category',
  time: 'event.time',
  ordering_key: 'event.orderingKey',
  headers: 'event.headers',
  body_base64: 'event.bodyBase64',
} as const;
export type FileField = keyof typeof FIELD_PLACES;
export const FILE_FIELDS = Object.keys(FIELD_PLACES) as FileField[];

/** The fields under `event` or `failure`, each with its key there. */
function fieldsUnder(part: string): [FileField, string][] {
  return FILE_FIELDS.flatMap((field): [FileField, string][] => {
    const [parent, key] = FIELD_PLACES[field].split('.');
    return parent === part && key ? [[field, key]] : [];
  });
}
export const PART_FIELDS = { event: fieldsUnder('event'), failure: fieldsUnder('failure') };

/** What an export adds to each report: its columns in CSV, and its keys under `export` in JSON. */
export const EXPORT_COLUMNS = {
  nixie_id: 'id',
  nixie_state: 'state',
  nixie_owner: 'owner',
  nixie_revision: 'revision',
  nixie_payload: 'payload',
  nixie_masked: 'masked',
  nixie_rows: 'rows',
} as const;
export type ExportKey = (typeof EXPORT_COLUMNS)[keyof typeof EXPORT_COLUMNS];

export const ID_FIELDS: FileField[] = ['id', 'ordering_key'];

/** Takes off what a CSV export puts before a cell for the sake of spreadsheets. */
export function removeGuards(field: FileField, cell: string): string {
  return unescapeCell(ID_FIELDS.includes(field) ? unescapeId(cell) : cell);
}

/** Chosen for a field of a JSON file, it stands for the row itself. */
export const WHOLE_ROW = '/';

/** What a file has, and which of it gives each field. In JSON the names are pointers. */
export interface FileColumns {
  names: string[];
  mapped: Partial<Record<FileField, string>>;
  unused: string[];
  /** Its rows are of a kind that gives fields without a mapping. */
  hasOwnFields?: boolean;
  /** What was chosen, in quotes, and is in none of the first rows of a JSON file. */
  missing?: string[];
  headerLine?: number;
  /** Lines of text above the header, which are taken for titles. */
  linesAbove?: number;
}

export interface ReadOptions extends TimeOptions {
  /** For every row, in place of the one that it names. */
  destination?: string;
  /** For rows that name none. */
  source?: string;
  /** The column, or in JSON the key or pointer, that gives a field; an empty name for none. */
  columns?: Partial<Record<FileField, string>>;
  /** The line of a CSV file's header, from 1, in place of the one that is found. */
  headerLine?: number;
  /** Of a file with no byte order mark. UTF-8 by default. */
  encoding?: string;
}

/** Ends the reading of a file. The rows before it stand. */
export class FileError extends Error {
  override name = 'FileError';
}

export class EmptyFileError extends FileError {}
