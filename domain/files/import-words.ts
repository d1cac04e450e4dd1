import { formatNumber, plural, quote } from '../common/format';
import type { FileColumns } from './fields';
import type { ImportTally } from './import-file';
import type { FileFormat } from './open-file';

export const FORMAT_NAMES: Record<FileFormat, string> = {
  jsonl: 'JSON Lines',
  json: 'JSON',
  sqs: 'SQS messages',
  csv: 'CSV',
  rabbitmq: 'RabbitMQ messages',
  kafka: 'Kafka records',
  servicebus: 'Service Bus messages',
  sidekiq: 'Sidekiq jobs',
  laravel: 'Laravel’s failed jobs',
};

/** `120 new, 3 already here, 1 bad row`. */
export function describeTally(tally: ImportTally): string {
  const { created, duplicate, added, mended, reopened, conflict, bad } = tally;
  const parts = [
    `${formatNumber(created)} new`,
    duplicate > 0 && `${formatNumber(duplicate)} already here`,
    added > 0 && plural(added, 'further failure'),
    mended > 0 && `${formatNumber(mended)} mended`,
    reopened > 0 && `${formatNumber(reopened)} reopened`,
    conflict > 0 && plural(conflict, 'conflict'),
    bad > 0 && plural(bad, 'bad row'),
  ];
  return parts.filter(Boolean).join(', ');
}

export function warnOfColumns(columns: FileColumns): string[] {
  const { mapped, unused, headerLine, linesAbove = 0, hasOwnFields, missing = [] } = columns;
  const noun = headerLine === undefined ? 'key' : 'column';
  const warnings = [
    linesAbove > 0 &&
      `Left out above the header at line ${headerLine}: ${plural(linesAbove, 'line')}. If the header is elsewhere, choose its line (--header-line).`,
    missing.length > 0 && `None of the first rows has ${missing.join(', ')}.`,
    !hasOwnFields &&
      !mapped.body &&
      !mapped.body_base64 &&
      `No ${noun} gives the body, so bodies are empty.`,
    unused.length > 0 && `Columns left out: ${unused.slice(0, 30).map(quote).join(', ')}.`,
  ];
  return warnings.filter((warning) => warning !== false);
}

export function warnOfNotes({
  notes,
  unusedKeys,
}: Pick<ImportTally, 'notes' | 'unusedKeys'>): string[] {
  const { zoneless, redirected, closed, crlf } = notes;
  const warnings = [
    unusedKeys.length > 0 && `Keys left out: ${unusedKeys.map(quote).join(', ')}.`,
    zoneless > 0 &&
      `Times with no zone are read as UTC, in ${plural(zoneless, 'row')}, unless a time zone is chosen (--time-zone).`,
    crlf > 0 &&
      `Lines end in CRLF inside the cells of ${plural(crlf, 'row')}, and this export does not say whether they always did. If Git or an editor converted the file, they differ from the originals.`,
    redirected > 0 &&
      `The chosen destination replaces another that the file names, in ${plural(redirected, 'row')}.`,
    closed > 0 &&
      `Resolved or discarded when exported: ${plural(closed, 'row')}. Any that are new here are open, and can be replayed.`,
  ];
  return warnings.filter((warning) => warning !== false);
}

/** What someone should know of an import that has ended, besides its counts and bad rows. */
export function warnOfTally(tally: ImportTally, dryRun: boolean): string[] {
  const { rows, exportedRows, stopped, conflict, destinations } = tally;
  const unknown = destinations.filter((one) => one.placeholder).map((one) => one.destination);
  const warnings = [
    exportedRows !== null &&
      rows < exportedRows &&
      stopped === null &&
      `This is not a whole export: it has ${formatNumber(rows)} of ${plural(exportedRows, 'row')}.`,
    unknown.length > 0 &&
      `Not set up yet: ${unknown.join(', ')}. Until an admin completes a destination, its bodies are hidden and nothing can be replayed to it.`,
    dryRun &&
      tally.duplicate > 0 &&
      'A dry run knows only that an event is already here. Its row may still add a failure, or mend what an earlier import read.',
    conflict > 0 && 'A conflict is an event that is already here with another body. Both are kept.',
  ];
  return [...warnings.filter((warning) => warning !== false), ...warnOfNotes(tally)];
}
