import { InvalidArgumentError, Option, type Command } from 'commander';
import { EXPORT_FORMATS, type ExportFormat } from '@/domain/audit/evidence';
import type { AuditRecord } from '@/domain/audit/replies';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { findTimeFault, resolveInstant } from '@/domain/queries/times';
import type { Query } from '../client/api';
import { clientCommand, parseId, parseLimit } from '../client/command';
import { connect } from '../client/connect';
import { oneLine, print, printJson, say } from '../client/output';
import { readList } from '../client/read-list';
import { saveReply } from '../files/save-reply';
import { addVerifyCommand } from './audit-verify';

interface FilterOptions {
  actor?: string;
  action?: string;
  destination?: string;
  item?: string;
  event?: string;
  batch?: string;
  sensitivity?: string;
  after?: string;
  before?: string;
}

function parseTime(value: string): string {
  const fault = findTimeFault(value);
  if (fault) throw new InvalidArgumentError(`${fault}.`);
  return resolveInstant(value, new Date()).toISOString();
}

function withFilters(command: Command): Command {
  return command
    .option('--actor <email>', 'what this person did')
    .option('--action <names>', 'such as batch.approved; several with commas')
    .option('--destination <slug>', 'at this destination')
    .option('--item <id>', 'of this dead letter, and of the batches that it was in', parseId)
    .option(
      '--event <id>',
      'of the events and dead letters with this event id, and of their batches',
    )
    .option('--batch <id>', 'of this batch', parseId)
    .option('--sensitivity <levels>', 'standard, customer_facing or financial; several with commas')
    .option('--after <time>', 'from this time on, such as 24h or 2026-03-01T10:00Z', parseTime)
    .option('--before <time>', 'up to this time', parseTime);
}

function toQuery(options: FilterOptions): Query {
  const { actor, action, destination, sensitivity, after, before } = options;
  const ids = { deadLetterId: options.item, eventId: options.event, batchId: options.batch };
  return { actor, action, destination, sensitivity, after, before, ...ids };
}

function describe(record: AuditRecord): string {
  const { seq, at, actor, reason } = record;
  const sentence = `${actor.email ?? actor.name} ${describeAuditRecord(record)}`;
  const why = reason ? ` (“${oneLine(reason, 200)}”)` : '';
  return `${String(seq).padStart(6)}  ${at.slice(0, 19)}Z  ${oneLine(sentence)}${why}`;
}

async function list(options: FilterOptions & { limit: number; json?: boolean }): Promise<void> {
  const page = await readList<AuditRecord>(connect(), '/audit', toQuery(options), options.limit);
  if (options.json) return printJson(page);
  for (const record of page.items) print(describe(record));
  if (page.items.length === 0) say('No record matches.');
  if (page.nextCursor) say('There are older records: add --limit all.');
}

async function exportTrail(
  file: string,
  options: FilterOptions & { format?: ExportFormat; json?: boolean },
): Promise<void> {
  const { format = /\.csv$/i.test(file) ? 'csv' : 'bundle' } = options;
  const query = { ...toQuery(options), format };
  await saveReply(file, () => connect().request('GET', '/audit/export', { query }));
  if (file === '-') return;
  if (options.json) printJson({ file, format });
  else say(`Wrote ${file}.${format === 'bundle' ? ' Check it with “nixie audit verify”.' : ''}`);
}

export function addAuditCommands(program: Command): void {
  const audit = clientCommand(program, 'audit', 'list, export and verify the audit trail', [
    'nixie audit --item 412',
    'nixie audit --action batch.approved --sensitivity financial --after 2026-03-01T00:00:00Z',
  ]);
  withFilters(audit)
    .enablePositionalOptions()
    .option('--limit <count>', 'how many, newest first, or “all”', parseLimit, 50)
    .action(list);

  const exporting = clientCommand(
    audit,
    'export <file>',
    'write the records to a new file (or “-”), as a signed bundle or as CSV',
    [
      'nixie audit export refund.jsonl --item 412',
      'nixie audit export approvals.csv --action batch.approved',
    ],
  );
  withFilters(exporting)
    .addOption(new Option('--format <format>', 'else by the file’s name').choices(EXPORT_FORMATS))
    .action(exportTrail);

  addVerifyCommand(audit);
}
