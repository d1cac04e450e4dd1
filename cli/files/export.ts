import { open, stat } from 'node:fs/promises';
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream as NodeStream } from 'node:stream/web';
import { plural } from '@/domain/common/format';
import {
  readExportFacts,
  requireWholeExport,
  type ExportFacts,
  type ExportFormat,
  type ExportInput,
} from '@/domain/files/export';
import type { Api } from '../client/api';
import { connect } from '../client/connect';
import { CommandError } from '../client/exit';
import { printJson, say } from '../client/output';
import { describeFileError } from './file-error';
import { saveFile } from './save-file';

export interface ExportOptions {
  ids?: string[];
  format?: ExportFormat;
  output?: string;
  original?: boolean;
  json?: boolean;
}

type Request = ExportInput & { format: ExportFormat };

async function download(api: Api, request: Request, to: Writable): Promise<ExportFacts> {
  const reply = await api.request('POST', '/dead-letters/export', { body: request });
  const facts = readExportFacts(reply.headers);
  const whole = (reply.body ?? new Blob().stream()).pipeThrough(
    requireWholeExport(request.format, facts.rows),
  );
  try {
    await pipeline(Readable.fromWeb(whole as NodeStream), to, { end: to !== process.stdout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall === 'write') {
      throw describeFileError(error, 'write the export');
    }
    const left = to === process.stdout ? 'What was written is not whole' : 'Nothing was saved';
    throw new CommandError('unreachable', `The export broke off. ${left}.`);
  }
  return facts;
}

/** A device or a pipe is written to as it is. */
async function saveAs(api: Api, request: Request, path: string): Promise<ExportFacts> {
  const existing = await stat(path).catch(() => null);
  if (existing === null || existing.isFile()) {
    return saveFile(path, (to) => download(api, request, to), { replace: true });
  }
  const file = await open(path, 'w').catch((error: unknown) => {
    throw describeFileError(error, `write ${path}`);
  });
  return download(api, request, file.createWriteStream());
}

export async function runExport(words: string[], options: ExportOptions): Promise<void> {
  const { ids, output, original, json } = options;
  if (words.length === 0 && !ids) {
    throw new CommandError('invalid', 'Give a query or --ids. An empty query, "", is everything.');
  }
  const api = connect();
  const request: Request = {
    q: words.join(' '),
    ids,
    format: options.format ?? (/\.csv$/i.test(output ?? '') ? 'csv' : 'jsonl'),
    revision: original ? 'original' : 'current',
  };
  const toFile = output !== undefined && output !== '-';
  const { rows, masked } = toFile
    ? await saveAs(api, request, output)
    : await download(api, request, process.stdout);

  const missed = new Set(ids).size - rows;
  if (missed > 0) say(`${plural(missed, 'id')} matched nothing that you may export.`);
  if (json && toFile) return printJson({ file: output, rows, masked });
  say(`Exported ${plural(rows, 'dead letter')}${toFile ? ` to ${output}` : ''}.`);
  if (masked) say('Values are hidden in this export, so it cannot be imported.');
}
