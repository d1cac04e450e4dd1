import { InvalidArgumentError, Option, type Command } from 'commander';
import { DATE_ORDERS } from '@/domain/common/spelt-time';
import { EXPORT_FORMATS } from '@/domain/files/export';
import { FILE_FIELDS, type ReadOptions } from '@/domain/files/fields';
import { clientCommand, parseId, QUERY_HELP } from '../client/command';
import type { ExportOptions } from '../files/export';
import type { ImportOptions } from '../files/import';

function addColumn(text: string, earlier: ReadOptions['columns'] = {}): ReadOptions['columns'] {
  const [, name, column] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
  const field = FILE_FIELDS.find((known) => known === name?.trim().toLowerCase());
  if (field) return { ...earlier, [field]: column?.trim() };
  throw new InvalidArgumentError(`Write FIELD=COLUMN. The fields are ${FILE_FIELDS.join(', ')}.`);
}

function parseIds(text: string): string[] {
  return text.split(',').map((id) => parseId(id.trim()));
}

export function addFileCommands(program: Command): void {
  clientCommand(
    program,
    'import <file>',
    'store the dead letters in a JSON Lines, JSON or CSV file, or a broker’s dump; “-” reads standard input',
    [
      'nixie import failures.jsonl',
      'nixie import table.csv --column id=message_key --source shop --dry-run',
      'nixie import log.jsonl --column id=/order/id --column body=/order --destination orders --source shop',
      'aws sqs receive-message --queue-url "$DLQ" | nixie import - --destination orders',
    ],
  )
    .option('--destination <slug>', 'for every row, in place of any that it names')
    .option('--source <name>', 'for rows that name none')
    .option(
      '--column <field=column>',
      'the column, or the JSON key or pointer, that gives a field; repeatable',
      addColumn,
    )
    .option('--header-line <line>', 'the line of the CSV header, if the wrong one is found', Number)
    .addOption(
      new Option('--date-order <order>', 'how to read a date like 03/04/2026').choices(DATE_ORDERS),
    )
    .option('--time-zone <zone>', 'of times that name none, such as Europe/Berlin (default: UTC)')
    .option('--encoding <name>', 'such as windows-1252, for CSV from Excel (default: utf-8)')
    .option('--allow-empty', 'exit with 0 when the file is empty')
    .option('--dry-run', 'show what would be imported, and store nothing')
    .action(async (path: string, options: ImportOptions) => {
      const { runImport } = await import('../files/import');
      await runImport(path, options);
    });

  clientCommand(program, 'export [query...]', 'write dead letters as JSON Lines or CSV', [
    'nixie export "destination:billing state:open" > billing.jsonl',
    'nixie export group:12 --output group-12.csv',
    'nixie export --ids 41,42 --original',
  ])
    .option('--ids <ids>', 'these dead letters, separated by commas', parseIds)
    .addOption(
      new Option('--format <format>', 'default: jsonl, or csv for a .csv file').choices(
        EXPORT_FORMATS,
      ),
    )
    .option('-o, --output <file>', 'a file, which appears only once the export is whole')
    .option('--original', 'corrected items as they first came')
    .addHelpText('after', QUERY_HELP)
    .action(async (words: string[], options: ExportOptions) => {
      const { runExport } = await import('../files/export');
      await runExport(words, options);
    });
}
