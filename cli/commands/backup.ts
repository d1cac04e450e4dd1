import type { Command } from 'commander';
import { readSettings } from '../settings';
import { SERVER_GROUP } from './serve';

const HELP = `
These open the store themselves: the one at DATABASE_URL, or else the embedded
one in NIXIE_DATA_DIR, whose server must be stopped first.

To move from the embedded database to PostgreSQL:
  nixie backup create nixie.backup
  DATABASE_URL=postgres://… nixie backup restore nixie.backup`;

export function addBackupCommands(program: Command): void {
  const backup = program
    .command('backup')
    .description('copy a whole store to a file, or from one')
    .helpGroup(SERVER_GROUP)
    .addHelpText('afterAll', HELP);

  backup
    .command('create')
    .description('write the store, as it is at one instant, to a new file')
    .argument('<file>', 'the file, or - for standard output')
    .action(async (file: string) => {
      const settings = readSettings(process.env);
      await (await import('../backup')).createBackup(settings, file);
    });

  backup
    .command('restore')
    .description('fill an empty database from a backup of this version or an earlier one')
    .argument('<file>', 'the file, or - for standard input')
    .action(async (file: string) => {
      const settings = readSettings(process.env);
      await (await import('../backup')).restoreFromBackup(settings, file);
    });
}
