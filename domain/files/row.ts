import { quote } from '../common/format';
import { slugSchema } from '../common/input';
import { invalidField, Problem } from '../common/problem';
import { readSpeltTime } from '../common/spelt-time';
import { readReport, type Report } from '../events/report';
import { JsonText } from '../json/scan';
import { encodeText } from '../payloads/body';
import { RequestValue, tooLarge } from '../payloads/request-json';
import {
  FIELD_PLACES,
  FileError,
  PART_FIELDS,
  type ExportKey,
  type FileField,
  type ReadOptions,
} from './fields';
import { MAX_ROW_LENGTH } from './text';

/** A row of any format. Values are JSON as it was written, so that a body keeps its bytes. */
export interface RowValues {
  fields: Partial<Record<FileField, string>>;
  /** All that the row says, whichever fields it is taken for. */
  cells: (string | undefined)[];
  /** Set where a broker or a framework wrote it: its name is the source, and the destination is a queue's name. */
  dump?: { name: string; hasSharedIds?: boolean };
  /** Another message with its id and body may have died elsewhere, and only their headers tell them apart. */
  mayBeCopy?: boolean;
  /** It is from an export that does not name its line endings, and they look converted. */
  mayBeConverted?: boolean;
  /** Keys that give no field. */
  unused?: string[];
  /** What an export says of the row, as text. */
  exported?: Partial<Record<ExportKey, string>>;
}

export type RowNote = 'zoneless' | 'redirected' | 'closed' | 'crlf';

export interface GoodRow {
  line: number;
  report: Report;
  /** The report as the API takes it. */
  json: string;
  sizeBytes: number;
  notes: RowNote[];
  unused: string[];
  /** How many rows the export that it comes from had. */
  exportedRows: number | null;
}

export interface BadRow {
  line: number;
  message: string;
}

export type Row = GoodRow | BadRow;

const KEPT_OF_QUEUE = 90;
const TIME_FIELDS = ['time', 'first_attempt_at', 'last_attempt_at'] as const;
const NUMBER_FIELDS = ['status', 'attempts'] as const;
/** How databases and people write that there is none. */
const NO_VALUE = /^(|null|\\N|n\/a)$/i;
const GROUPED = /^\d{1,3}([,.'\s]\d{3})+$/;
const DECIMAL = /^\d+([.,]\d+)?(e[+-]?\d+)?$/i;

function textOf(json: string | undefined): string {
  if (json === undefined || json === 'null') return '';
  return json.startsWith('"') ? (JSON.parse(json) as string) : json;
}

function spell(json: string | undefined): string {
  return textOf(json).normalize('NFKC').trim();
}

/** 1,200 and 1.200 can only be one whole number, but 8.000 can be two. */
function readWholeNumber(field: FileField, text: string): number {
  if (/^\d{1,3}[.,]000$/.test(text)) {
    throw invalidField(FIELD_PLACES[field], `${quote(text)} is ambiguous. Write only its digits`);
  }
  if (GROUPED.test(text)) return Number(text.replace(/\D/g, ''));
  const number = DECIMAL.test(text) ? Number(text.replace(',', '.')) : NaN;
  if (Number.isInteger(number)) return number;
  throw invalidField(FIELD_PLACES[field], `${quote(text)} is not a whole number`);
}

/** FNV-1a of each value, summed so that their order does not count. It only tells a few things apart. */
export function keyOf(values: (string | undefined)[]): string {
  let sum = 0;
  for (const value of values.flatMap((one) => one?.trim() || [])) {
    let hash = 0x811c9dc5;
    for (let at = 0; at < value.length; at += 1)
      hash = Math.imul(hash ^ value.charCodeAt(at), 0x01000193);
    sum += hash >>> 0;
  }
  return sum.toString(36);
}

/** The failure's time as an import with no zone read it. */
function readInUtc(fields: RowValues['fields'], options: ReadOptions): Date | undefined {
  if (options.timeZone === undefined) return undefined;
  const written = [fields.last_attempt_at, fields.first_attempt_at].map(spell);
  const text = written.find((one) => !NO_VALUE.test(one)) ?? '';
  const time = readSpeltTime(text, { ...options, timeZone: undefined });
  return 'at' in time && time.zoneless ? time.at : undefined;
}

function writeReport(fields: RowValues['fields'], row: object): string {
  const part = (name: keyof typeof PART_FIELDS): string =>
    PART_FIELDS[name]
      .filter(([field]) => fields[field] !== undefined)
      .map(([field, key]) => `"${key}":${fields[field]}`)
      .join();
  return `{"destination":${fields.destination},"event":{${part('event')}},"failure":{${part('failure')}},"row":${JSON.stringify(row)}}`;
}

/** Brings each value to the one spelling that the API takes. */
function respell(fields: RowValues['fields'], options: ReadOptions, notes: Set<RowNote>): void {
  for (const field of NUMBER_FIELDS) {
    const text = spell(fields[field]);
    fields[field] = NO_VALUE.test(text) ? undefined : String(readWholeNumber(field, text));
  }
  for (const field of TIME_FIELDS) {
    const text = spell(fields[field]);
    const time = NO_VALUE.test(text) ? undefined : readSpeltTime(text, options);
    if (time && 'mistake' in time) throw invalidField(FIELD_PLACES[field], time.mistake);
    if (time?.zoneless) notes.add('zoneless');
    fields[field] = time && JSON.stringify(time.at);
  }
  const category = textOf(fields.category).trim().toLowerCase().replaceAll(' ', '_');
  fields.category = NO_VALUE.test(category) ? undefined : JSON.stringify(category);
}

/** A queue may be named by its URL, and with characters that a slug cannot have. A name that is changed gains a mark, so that two never become one. */
function slugOfQueue(queue: string): string {
  const name = /^https?:\/\//.test(queue) ? queue.slice(queue.lastIndexOf('/') + 1) : queue;
  if (name === '' || slugSchema.safeParse(name).success) return name;
  const plain = name.replace(/[^A-Za-z0-9._-]+/g, '-').replace(/^[._-]+/, '');
  return `${plain.slice(0, KEPT_OF_QUEUE) || 'queue'}-${keyOf([name])}`;
}

function toGoodRow(line: number, values: RowValues, options: ReadOptions): GoodRow {
  const { fields, exported = {}, dump, unused = [] } = values;
  if (/^true$/i.test(exported.masked ?? '') || /^(masked|denied)$/.test(exported.payload ?? '')) {
    throw new FileError(
      `This is a masked export, as line ${line} says. It cannot be imported, because its masks would be stored in place of the real values.`,
    );
  }
  if (exported.payload === 'gone') {
    throw invalidField(FIELD_PLACES.body, 'It had been pruned or erased when this was exported');
  }
  const notes = new Set<RowNote>();
  if (exported.state === 'resolved' || exported.state === 'discarded') notes.add('closed');
  if (values.mayBeConverted) notes.add('crlf');

  const key = keyOf(values.cells);
  const atInUtc = readInUtc(fields, options);
  const named = textOf(fields.destination).trim();
  const destination = options.destination ?? (dump ? slugOfQueue(named) : named);
  if (!dump && named !== '' && named !== destination) notes.add('redirected');
  fields.destination = JSON.stringify(destination);
  if (destination === '') {
    throw invalidField(
      'destination',
      'Required, unless one is chosen for the file (--destination)',
    );
  }
  const source = options.source ?? dump?.name;
  if (source && textOf(fields.source) === '') fields.source = JSON.stringify(source);
  respell(fields, options, notes);

  const json = writeReport(fields, {
    key,
    atInUtc,
    zoneless: notes.has('zoneless') || undefined,
    sharedId: dump?.hasSharedIds,
    mayBeCopy: values.mayBeCopy || undefined,
  });
  const sizeBytes = encodeText(json).length;
  if (sizeBytes + '[]'.length > MAX_ROW_LENGTH) throw tooLarge('row', 'Over the limit of 64 MiB');
  const text = new JsonText(json);
  const report = readReport(new RequestValue(text), { imported: true });
  const exportedRows = Number(exported.rows) || null;
  return { line, report, json, sizeBytes, notes: [...notes], unused, exportedRows };
}

/** Judges a row as the server will. `nameOf` gives the file's own name for a place in a report. */
export function judgeRow(
  line: number,
  read: () => RowValues,
  options: ReadOptions,
  nameOf: (place: string) => string = (place) => place,
): Row {
  try {
    return toGoodRow(line, read(), options);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const [first] = error.extras.errors ?? [];
    return { line, message: first ? `${nameOf(first.field)}: ${first.message}` : error.message };
  }
}
