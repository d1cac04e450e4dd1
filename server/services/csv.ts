import { pipeline, Readable } from 'node:stream';
import { stringify } from 'csv-stringify';
import { toByteStream } from './byte-stream';

export type CsvCell = string | number | boolean | Date | null | undefined;

/**
 * A spreadsheet takes a cell for a formula if it starts with one of these signs, in ASCII or at full
 * width, and some skip blanks and control characters first. Quotes that come before the sign are
 * matched too, so that `unescapeCell` can tell the added quote from one that was there.
 */
const FORMULA = /^'*(?:[\t\r\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠])/u;

/** Puts a single quote before text that a spreadsheet would run, which makes it show as text. */
export function escapeCell(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

/** The exact inverse of `escapeCell`, for reading a file that `streamCsv` wrote. */
export function unescapeCell(text: string): string {
  return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
}

/**
 * CSV as in RFC 4180, with a header row. Rows are pulled only as fast as the result is read, and an
 * error from `rows` fails the stream, so a file cut short never looks whole.
 */
export function streamCsv<Column extends string>(
  columns: readonly Column[],
  rows: AsyncIterable<Record<Column, CsvCell>> | Iterable<Record<Column, CsvCell>>,
): ReadableStream<Uint8Array> {
  const csv = stringify({
    columns: [...columns],
    header: true,
    // Without the mark, Excel reads UTF-8 as the local code page.
    bom: true,
    record_delimiter: 'windows',
    // Where lists are split at semicolons or tabs, unquoted text could start a new cell or row.
    quoted_match: /[;\t\r\n]/,
    cast: { string: escapeCell, boolean: String, date: (date) => date.toISOString() },
  });
  // A failure destroys `csv` with its error, which is how it reaches the reader.
  pipeline(Readable.from(rows, { highWaterMark: 1 }), csv, () => undefined);
  return toByteStream(csv);
}
