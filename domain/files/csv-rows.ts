import { isRoundedNumber } from '../common/csv-cell';
import { quote } from '../common/format';
import { invalidField, Problem } from '../common/problem';
import { scanJson } from '../json/scan';
import { chooseFilled, foldName, type Columns } from './csv-columns';
import type { CsvHeader } from './csv-header';
import { readRecords, type CsvRecord } from './csv-records';
import {
  EXPORT_COLUMNS,
  FIELD_PLACES,
  FILE_FIELDS,
  ID_FIELDS,
  removeGuards,
  type ExportKey,
  type FileField,
  type ReadOptions,
} from './fields';
import { LINE_ENDINGS_COLUMN, isAllCrlf, restoreLineEndings } from './line-endings';
import { judgeRow, type Row, type RowValues } from './row';

function checkShape({ cells, line, lastLine, misquoted }: CsvRecord, names: string[]): void {
  const refuse = (cause: string): Problem =>
    new Problem('invalid', lastLine > line ? `${cause}. The row runs to line ${lastLine}` : cause);
  if (misquoted) throw refuse('A quoted cell holds a quote that is not doubled, or is not closed');
  const counts = `Has ${cells.length} of ${names.length} cells`;
  if (names.slice(cells.length).some(Boolean)) throw refuse(`${counts}, so it may be cut off`);
  if (cells.slice(names.length).some((cell) => cell.trim() !== '')) {
    throw refuse(`${counts}. Put quotes around a cell that holds the separator`);
  }
}

/** An export's cells are exact, but for their guards. In any other file only the body is. */
function readCell(field: FileField, cell: string, isExport: boolean): string {
  const text = isExport || field === 'body' ? cell : cell.trim();
  if (ID_FIELDS.includes(field) && isRoundedNumber(text)) {
    throw invalidField(
      FIELD_PLACES[field],
      `A spreadsheet has rounded this to ${quote(text)}, and its digits are lost. Open the original with this column as text`,
    );
  }
  return isExport ? removeGuards(field, text) : text;
}

function toJson(field: FileField, text: string): string {
  if (field !== 'headers') return JSON.stringify(text);
  if (scanJson(text)) return text;
  throw invalidField(FIELD_PLACES.headers, 'Must be JSON: an object, or [name, value] pairs');
}

export async function* readCsvRows(
  chunks: AsyncIterable<string>,
  header: CsvHeader,
  { mapping, standIns, table }: Omit<Columns, 'mistakes'>,
  options: ReadOptions,
): AsyncGenerator<Row> {
  const { names } = header;
  const indexOf = (column: string): number => names.map(foldName).indexOf(foldName(column));
  const exportColumns = Object.entries(EXPORT_COLUMNS)
    .map(([column, key]): [ExportKey, number] => [key, indexOf(column)])
    .filter(([, index]) => index !== -1);
  const isExport = exportColumns.length > 0;
  const endingsAt = indexOf(LINE_ENDINGS_COLUMN);

  function readValues(record: CsvRecord): RowValues {
    checkShape(record, names);
    const cells = restoreLineEndings(record.cells, record.cells[endingsAt]?.trim() ?? '');
    const fields: RowValues['fields'] = {};
    const filled = chooseFilled({ mapping, standIns }, (at) => Boolean(cells[at]?.trim()));
    for (const field of FILE_FIELDS) {
      const cell = cells[filled[field] ?? -1] ?? '';
      const text = readCell(field, cell, isExport);
      if (text !== '') fields[field] = toJson(field, text);
    }
    const exported = exportColumns.map(([key, index]) => [key, cells[index]?.trim()]);
    return {
      fields,
      cells,
      dump: table,
      mayBeConverted: isExport && endingsAt === -1 && isAllCrlf(cells),
      exported: Object.fromEntries(exported) as RowValues['exported'],
    };
  }

  function nameOf(place: string): string {
    const field = FILE_FIELDS.find((one) => FIELD_PLACES[one] === place.replace(/\[.*/, ''));
    return field ? (names[mapping[field] ?? -1] ?? field) : place;
  }

  for await (const record of readRecords(chunks, header, header.line)) {
    const { cells, line } = record;
    const isBlank = cells.every((cell) => cell.trim() === '' || cell === '```');
    // Files that were joined repeat their header.
    const isHeader = names.every((name, index) => cells[index]?.trim() === name);
    if (line === header.line || isBlank || isHeader) continue;
    yield judgeRow(line, () => readValues(record), options, nameOf);
  }
}
