import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { formatBytes, plural } from '@/domain/common/format';
import { EmptyFileError, FileError, type ReadOptions } from '@/domain/files/fields';
import { createTally, importRows, type ImportTally } from '@/domain/files/import-file';
import {
  describeTally,
  FORMAT_NAMES,
  warnOfColumns,
  warnOfTally,
} from '@/domain/files/import-words';
import { openFile, type OpenFile } from '@/domain/files/open-file';
import { findOptionMistakes } from '@/domain/files/options';
import type { GoodRow, Row } from '@/domain/files/row';
import { inspectBody } from '@/domain/payloads/body';
import { connect } from '../client/connect';
import { CommandError, EXIT } from '../client/exit';
import { formatTable, oneLine, print, printJson, say } from '../client/output';
import { startProgress } from '../client/progress';
import { describeFileError } from './file-error';

export interface ImportOptions extends Omit<ReadOptions, 'columns'> {
  column?: ReadOptions['columns'];
  dryRun?: boolean;
  allowEmpty?: boolean;
  json?: boolean;
}

const ROWS_SHOWN = 5;
const LINE_EVERY_MS = 10_000;

interface Source {
  name: string;
  bytes: AsyncIterable<Uint8Array>;
  showProgress(note: string): void;
  stop(): void;
}

async function openSource(path: string): Promise<Source> {
  const isInput = path === '-';
  const found = isInput ? null : await stat(path).catch(() => null);
  // A pipe has no size, and so no bar.
  const bar = found?.isFile() ? startProgress(found.size) : null;
  let bytesRead = 0;
  let saidAt = Date.now();

  async function* read(): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of isInput ? process.stdin : createReadStream(path)) {
        bytesRead += (chunk as Buffer).length;
        yield chunk as Buffer;
      }
    } catch (error) {
      throw describeFileError(error, `read ${path}`);
    }
  }

  return {
    name: isInput ? 'standard input' : basename(path),
    bytes: read(),
    showProgress(note) {
      if (bar) return bar.update(bytesRead, note);
      if (Date.now() - saidAt < LINE_EVERY_MS) return;
      saidAt = Date.now();
      say(`${formatBytes(bytesRead)}  ${note}`);
    },
    stop() {
      bar?.stop();
      // Reading may have ended before the input did, which would keep the process waiting.
      if (isInput) process.stdin.destroy();
    },
  };
}

function printPreview({ format, columns }: OpenFile, first: GoodRow[]): void {
  const mapped = Object.entries(columns.mapped).map(([field, name]) =>
    field === name ? field : `${field}=${name}`,
  );
  print(
    `Read as ${FORMAT_NAMES[format]}${mapped.length > 0 ? `, with ${mapped.join(', ')}` : ''}.`,
  );
  if (first.length === 0) return;
  const rows = first.map(({ line, report: { destination, event, failure } }) => [
    line,
    destination,
    oneLine(`${event.source}/${event.id}`, 40),
    failure.status,
    (failure.lastAttemptAt ?? failure.firstAttemptAt)?.toISOString() ?? null,
    event.body && oneLine(inspectBody(event.body).text?.slice(0, 200) ?? '(binary)', 40),
  ]);
  print(`\n${formatTable(['Line', 'Destination', 'Event', 'Status', 'Failed', 'Body'], rows)}\n`);
}

function printTally(tally: ImportTally, dryRun: boolean): void {
  const rows = `${plural(tally.rows, 'row')}: ${describeTally(tally)}`;
  print(dryRun ? `Dry run of ${rows}. Nothing was stored.` : `Read ${rows}.`);
}

export async function runImport(path: string, given: ImportOptions): Promise<void> {
  const { column: columns, dryRun = false, allowEmpty, json, ...rest } = given;
  const options = { ...rest, columns };
  const [mistake] = Object.values(findOptionMistakes(options));
  if (mistake) throw new CommandError('invalid', mistake);
  const api = connect();
  const source = await openSource(path);
  const file = await openFile(source.bytes, options).catch((error: unknown) => {
    if (allowEmpty && error instanceof EmptyFileError) return null;
    throw error instanceof FileError ? new CommandError('invalid', error.message) : error;
  });

  const tally = createTally();
  if (!file) {
    source.stop();
    const counts = { dryRun, ...tally, notes: undefined, unusedKeys: undefined, warnings: [] };
    return json ? printJson(counts) : print('There is nothing to do.');
  }
  const first: GoodRow[] = [];
  function onRow(row: Row): void {
    if (!('message' in row)) return void (first.length < ROWS_SHOWN && first.push(row));
    if (process.stderr.isTTY) process.stderr.write('\r\u001b[K');
    say(`Line ${row.line}: ${oneLine(row.message)}`);
  }
  try {
    await importRows(file.rows(), {
      fileName: source.name,
      dryRun,
      tally,
      post: (to, body) => api.post(to, body),
      onRow,
      onProgress: () => tally.rows > 0 && source.showProgress(describeTally(tally)),
    }).finally(() => source.stop());
  } catch (error) {
    if (!dryRun && tally.destinations.length > 0) {
      say(`Stopped after ${describeTally(tally)}. Import the file again to go on.`);
    }
    throw error;
  }

  const hasNoGoodRow = tally.destinations.length === 0;
  if (tally.stopped && hasNoGoodRow) throw new CommandError('invalid', tally.stopped);
  const warnings = [...warnOfColumns(file.columns), ...warnOfTally(tally, dryRun)];
  if (json) {
    const { headerLine, linesAbove } = file.columns;
    printJson({
      dryRun,
      format: file.format,
      headerLine,
      linesAbove,
      ...tally,
      notes: undefined,
      unusedKeys: undefined,
      warnings,
    });
  } else {
    if (dryRun) printPreview(file, first);
    printTally(tally, dryRun);
    for (const warning of warnings) say(warning);
  }
  if (tally.stopped) say(`nixie: ${tally.stopped} The last row read is at line ${tally.lastLine}.`);
  if (tally.stopped || tally.bad > 0) process.exitCode = EXIT.incomplete;
}
