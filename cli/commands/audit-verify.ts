import { createReadStream } from 'node:fs';
import { InvalidArgumentError, type Command } from 'commander';
import { keySchema, markSchema, type ItemEvidence, type Mark } from '@/domain/audit/evidence';
import { formatMark } from '@/domain/audit/format-mark';
import type { ChainStatus } from '@/domain/audit/replies';
import { formatNumber, plural } from '@/domain/common/format';
import { Problem } from '@/domain/common/problem';
import { checkBundle, type BundleReport, type Pins } from '@/server/services/audit/check-bundle';
import { connect } from '../client/connect';
import { CommandError, EXIT } from '../client/exit';
import { oneLine, print, printJson } from '../client/output';

interface Options {
  key?: string[];
  checkpoint?: Mark;
  json?: boolean;
}

const HELP = `
Examples:
  nixie audit verify refund.jsonl --key PUBLIC_KEY
  nixie audit verify

A file is checked offline. Anyone can seal a file with a key of their own, so name the
server's public key, which its Audit page shows. With no file, the server that NIXIE_URL or
“nixie login” names checks its own chain.

Exit status:
  0  it holds                    2  wrong arguments, or the file is no bundle
  1  it does not hold            3  refused     6  the server cannot be reached
  8  partial: the bundle holds, but lacks the record that --checkpoint names`;

function parseKey(text: string, earlier: string[] = []): string[] {
  const key = keySchema.safeParse(text).data;
  if (key) return [...earlier, key];
  throw new InvalidArgumentError('A public key is 64 hexadecimal digits.');
}

function parseMark(text: string): Mark {
  const { data, error } = markSchema.safeParse(text);
  if (data) return data;
  throw new InvalidArgumentError(error.issues[0]?.message ?? '');
}

async function checkFile(file: string, pins: Pins): Promise<BundleReport> {
  try {
    const text = file === '-' ? process.stdin.setEncoding('utf8') : createReadStream(file, 'utf8');
    return await checkBundle(text, pins);
  } catch (error) {
    if (error instanceof Problem) throw new CommandError('invalid', error.message);
    const { syscall, code } = error as NodeJS.ErrnoException;
    throw syscall ? new CommandError('invalid', `Cannot read ${file} (${code}).`) : error;
  }
}

function describeItem({ id, event, state, batches }: ItemEvidence): string[] {
  const outcomes = batches.map(
    ({ batchId, action, destination, revision, status, outcome, settledAt }) => {
      const when = settledAt ? ` at ${settledAt}` : '';
      return (
        `Batch ${batchId}:`.padEnd(11) +
        ` ${outcome}${when} (${action} of revision ${revision} at ${destination}; batch ${status})`
      );
    },
  );
  return [
    `Event:      ${event.source}/${event.id}${event.type ? ` (${event.type})` : ''}`,
    `Item:       ${id}, ${state ?? 'with another team'} when exported`,
    ...(outcomes.length > 0 ? outcomes : ['Batches:    none']),
  ];
}

function describeReport(report: BundleReport): string[] {
  const { header, records, omitted, last, publicKey, pinned } = report;
  if (report.verdict === 'broken') return [`Broken. ${report.problem}`];
  const teams = header.teams === 'all' ? 'all teams' : `team ${header.teams.join(', ')}`;
  const filters = Object.entries(header.filter).map(([name, value]) => `${name}=${value}`);
  const lines = [
    `${report.ok ? 'Intact' : 'Partial'}: ${plural(records, 'record')}, unchanged since ${records === 1 ? 'it was' : 'they were'} sealed.`,
    ...(report.problem ? [report.problem] : []),
    ...(header.item ? describeItem(header.item) : []),
    `Exported:   ${header.exportedAt} from ${header.url} by ${header.exportedBy}`,
    `Holds:      ${[teams, ...filters].join('; ')}`,
    `Left out:   ${formatNumber(omitted)}`,
    `Chain ends: ${formatMark(last)}`,
    `Sealed by:  ${publicKey}${pinned ? ', a key that you trust' : ''}`,
  ];
  if (pinned) return lines;
  return [
    ...lines,
    'Who sealed it is NOT checked: that key comes from the file. Give the server’s with --key.',
  ];
}

const EXIT_BY_VERDICT = { intact: 0, partial: EXIT.incomplete, broken: EXIT.failed };

async function verifyFile(file: string, { key = [], checkpoint, json }: Options): Promise<number> {
  const report = await checkFile(file, { keys: key, checkpoint });
  if (json) printJson(report);
  else for (const line of describeReport(report)) print(line.replace(/[\n\t]/g, ' '));
  return EXIT_BY_VERDICT[report.verdict];
}

async function verifyServer({ key, checkpoint, json }: Options): Promise<number> {
  if (key)
    throw new CommandError('invalid', '--key is for a file. Export a bundle, and verify that.');
  const query = { checkpoint: checkpoint && formatMark(checkpoint) };
  const status = await connect().get<ChainStatus>('/audit/verify', query);
  if (json) {
    printJson(status);
  } else if (status.ok) {
    const { checked: seq, lastHash: hash } = status;
    print(`Intact: ${plural(seq, 'record')}.`);
    if (hash) print(`Chain ends: ${formatMark({ seq, hash })}`);
  } else {
    print(`Broken. ${oneLine(status.problem)}`);
  }
  return status.ok ? 0 : EXIT.failed;
}

export function addVerifyCommand(audit: Command): void {
  audit
    .command('verify [file]')
    .description('check an exported bundle offline, or the chain on the server')
    .option(
      '--key <public key>',
      'accept only a bundle sealed by this key; can be repeated',
      parseKey,
    )
    .option('--checkpoint <seq:hash>', 'one kept earlier, which the chain must lead to', parseMark)
    .option('--json', 'print the result as JSON')
    .addHelpText('after', HELP)
    .action(async (file: string | undefined, options: Options) => {
      process.exitCode = await (file === undefined
        ? verifyServer(options)
        : verifyFile(file, options));
    });
}
