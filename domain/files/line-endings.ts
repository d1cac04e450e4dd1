import { Problem } from '../common/problem';

/** Git and editors convert a file's line endings, inside its cells too. So an export names each row's. */
export const LINE_ENDINGS_COLUMN = 'nixie_line_endings';

const PATTERNS = { CRLF: /\r\n/, LF: /(?<!\r)\n/, CR: /\r(?!\n)/ };
/** What a row was exported with and what it has now, where it is certain what its text was. */
const WAYS_BACK = new Map([
  ['LF>CRLF', (cell: string): string => cell.replaceAll('\r\n', '\n')],
  ['CRLF>LF', (cell: string): string => cell.replaceAll('\n', '\r\n')],
]);

/** Such as `LF` or `CRLF+LF`. Empty where no cell has several lines. */
export function nameLineEndings(cells: unknown[]): string {
  return Object.entries(PATTERNS)
    .filter(([, pattern]) => cells.some((cell) => typeof cell === 'string' && pattern.test(cell)))
    .map(([name]) => name)
    .join('+');
}

/** As every row with several lines is once its file has been converted to CRLF. */
export function isAllCrlf(cells: string[]): boolean {
  return ['CRLF', 'CRLF+CR'].includes(nameLineEndings(cells));
}

/** A row's cells with the line endings that they were exported with. */
export function restoreLineEndings(cells: string[], exported: string): string[] {
  const found = exported && nameLineEndings(cells);
  // Someone may have edited it down to one line, but converters also delete a lone CR.
  if (found === exported || (found === '' && !exported.endsWith('CR'))) return cells;
  const restore = WAYS_BACK.get(`${exported}>${found}`);
  if (restore) return cells.map(restore);
  throw new Problem(
    'invalid',
    `Its line endings were changed from ${exported} to ${found || 'none'}, perhaps by Git or an editor, and cannot be restored. Import the original file, or empty its ${LINE_ENDINGS_COLUMN} to take it as it is`,
  );
}
