import { scanJson } from '../json/scan';
import { findColumns, listUnusedColumns, mapColumns, type KnownTable } from './csv-columns';
import { findHeader, LINES_SEARCHED, type CsvHeader } from './csv-header';
import { readCsvRows } from './csv-rows';
import type { Dump } from './dumps/dump';
import { EmptyFileError, FileError, type FileColumns, type ReadOptions } from './fields';
import { describeKeys } from './json-columns';
import { splitDocuments } from './json-documents';
import { NO_DATA, readJsonRows, splitRows, type Document, type JsonRow } from './json-rows';
import { listKeys } from './json-values';
import type { Row } from './row';
import { decodeFile, firstLines, peekText, readLines, type Line, type PeekedText } from './text';

export type FileFormat = 'jsonl' | 'json' | 'csv' | Dump['name'] | KnownTable['name'];

export interface OpenFile {
  format: FileFormat;
  columns: FileColumns;
  /** It may end in a `FileError`. */
  rows(): AsyncGenerator<Row>;
}

const JSON_START = /^\s*(\{\s*($|["}])|\[\s*($|[{\]]))/;
const REPORT_LINE = /^\{.*"event"\s*:\s*\{/;
const OBJECT_LINE = /^\{\s*"/;
const ROWS_SAMPLED = 20;
const MARKUP_OR_BINARY = /^\s*<|^[^]{0,8}\0/;
const WRONG_KIND = 'This is not JSON Lines, JSON, or CSV with a header row.';

function isRow({ text }: Line): boolean {
  return REPORT_LINE.test(text) || (OBJECT_LINE.test(text) && scanJson(text) !== null);
}

/** The first rows, as far as the start of the file has them whole. */
async function sampleRows(documents: AsyncIterable<Document>): Promise<JsonRow[]> {
  const rows: JsonRow[] = [];
  try {
    for await (const document of documents) {
      for (const row of splitRows(document))
        if ('value' in row && row.value.kind === 'object') rows.push(row);
      if (rows.length >= ROWS_SAMPLED) break;
    }
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
  }
  return rows;
}

function nameFormat(first: JsonRow | undefined): FileFormat | undefined {
  if (first?.kind === 'flat') return findColumns(listKeys(first.value), {}).table?.name;
  return first?.kind === 'report' ? undefined : first?.kind.name;
}

async function openJson(
  text: PeekedText,
  hasHeader: boolean,
  options: ReadOptions,
): Promise<OpenFile | null> {
  const lines = firstLines(text.head, LINES_SEARCHED);
  const filled = lines.filter((line) => !NO_DATA.test(line.text));
  const [first] = filled;
  const startsAsJson = first !== undefined && JSON_START.test(first.text);
  // The first line may be a title, or what was left of a row when the file was cut.
  const holdsReports = !hasHeader && lines.some(isRow);
  if (!startsAsJson && !holdsReports) return null;

  const isArray = startsAsJson && first.text.trimStart().startsWith('[');
  // A value is laid out over several lines when one that is not whole is followed by a key.
  const [, following] = filled.slice(filled.findIndex((line) => !scanJson(line.text)));
  const isLaidOut = startsAsJson && /^\s*"/.test(following?.text ?? '');
  const byLine = !isArray && !isLaidOut;
  const offset = byLine ? 0 : (first?.offset ?? 0);
  const split = (chunks: AsyncIterable<string> | string[]): AsyncGenerator<Document> =>
    byLine ? readLines(chunks) : splitDocuments(chunks, first?.line ?? 1);
  const sample = await sampleRows(split([text.head.slice(offset)]));
  // One reply of SQS may well be longer than what is sampled.
  const isSqs = /^[^]{0,2000}"Messages"\s*:\s*\[/.test(text.head) && sample.length === 0;
  return {
    format: isSqs ? 'sqs' : (nameFormat(sample[0]) ?? (byLine ? 'jsonl' : 'json')),
    columns: describeKeys(
      sample.map(({ value }) => value),
      options,
    ),
    rows: () => readJsonRows(split(text.from(offset)), options),
  };
}

function openCsv(text: PeekedText, header: CsvHeader, options: ReadOptions): OpenFile {
  const { mapping, standIns, table, mistake } = mapColumns(header, options);
  const mapped = Object.entries(mapping).map(([field, index]) => [field, header.names[index]]);
  return {
    format: table?.name ?? 'csv',
    columns: {
      names: header.names.filter(Boolean),
      mapped: Object.fromEntries(mapped) as FileColumns['mapped'],
      unused: listUnusedColumns(header.names, mapping, table),
      headerLine: header.line,
      linesAbove: header.linesAbove,
    },
    async *rows() {
      if (mistake) throw new FileError(mistake);
      yield* readCsvRows(text.from(header.offset), header, { mapping, standIns, table }, options);
    },
  };
}

/** Tells a file's kind from its start, whatever its name. It holds one chunk and one row at a time. */
export async function openFile(
  bytes: AsyncIterable<Uint8Array>,
  options: ReadOptions = {},
): Promise<OpenFile> {
  const text = await peekText(decodeFile(bytes, options.encoding));
  if (text.head.trim() === '') throw new EmptyFileError('The file is empty.');
  const header = MARKUP_OR_BINARY.test(text.head) ? null : await findHeader(text.head, options);
  const file =
    (await openJson(text, Boolean(header?.known), options)) ??
    (header && openCsv(text, header, options));
  if (file) return file;
  if (options.headerLine === undefined) throw new FileError(WRONG_KIND);
  throw new FileError(
    `Line ${options.headerLine} cannot be the header. It is empty, lacks a quote, or is not in the file’s first 64 KiB.`,
  );
}
