import { parse, type CsvError } from 'csv-parse';
import { FileError } from './fields';
import { countLineBreaks, MAX_ROW_LENGTH, rowTooLong } from './text';

/** No header is as wide: it is looked for in this many characters. */
const MAX_CELLS = 65_536;

export interface Dialect {
  delimiter: string;
  /** A space follows each delimiter, and is no part of the cell. */
  spaced: boolean;
}

export interface CsvRecord {
  cells: string[];
  line: number;
  lastLine: number;
  /** A cell opens with a quote, and has another inside that is not doubled. */
  misquoted: boolean;
}

/** Quotes are relaxed for the sake of unquoted JSON, and the parser then keeps a stray one. */
function isMisquoted(cell: string, raw: string): boolean {
  return cell.startsWith('"') && !raw.includes(`"${cell.replaceAll('"', '""')}"`);
}

export async function* readRecords(
  chunks: AsyncIterable<string> | string[],
  { delimiter, spaced }: Dialect,
  firstLine: number,
): AsyncGenerator<CsvRecord> {
  const records: CsvRecord[] = [];
  // The parser's own count takes a CRLF within quotes for two lines.
  let line = firstLine;
  const parser = parse({
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    ltrim: spaced,
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: MAX_ROW_LENGTH,
    // The parser's size leaves out delimiters, so without this a row of them would have no limit.
    ignore_last_delimiters: MAX_CELLS,
    raw: true,
    on_record(parsed) {
      const { record: cells, raw } = parsed as unknown as { record: string[]; raw: string };
      const lastLine = cells.reduce((last, cell) => last + countLineBreaks(cell), line);
      const misquoted = cells.some((cell) => isMisquoted(cell, raw));
      records.push({ cells, line, lastLine, misquoted });
      line = lastLine + 1;
      return null;
    },
  });
  const ended = new Promise<Error | undefined>((resolve) => {
    parser.on('error', resolve).on('end', resolve).resume();
  });

  let failure: Error | null | undefined;
  for await (const chunk of chunks) {
    failure = await new Promise((resolve) => parser.write(chunk, resolve));
    if (failure) break;
    yield* records.splice(0);
  }
  if (!failure) parser.end();
  failure ??= await ended;
  yield* records;
  if (!failure) return;
  if ((failure as CsvError).code === 'CSV_MAX_RECORD_SIZE') throw rowTooLong(line);
  throw new FileError(`The file is cut off, or lacks a quote: the row at line ${line} never ends.`);
}
