import type { Command } from 'commander';
import { readSettings } from '../settings';
import { SERVER_GROUP } from './serve';

const SETTINGS = `
These open the database themselves, so run them with the server's settings
(DATABASE_URL or NIXIE_DATA_DIR). With the embedded database, stop the server first.`;

const RECOVER_HELP = `
The person is enabled, made an admin for all teams, unlinked from single sign-on and
signed out. Their password ends, and a one-time link for choosing another is printed.
${SETTINGS}`;

const ROTATE_HELP = `
If Nixie generated the secret, stop the server, run this, and start it again.
The file is replaced, so keep a copy for as long as your earlier backups.

If you set NIXIE_SECRET:
  1. Restart each process with the new secret as NIXIE_SECRET, and the old one as
     NIXIE_PREVIOUS_SECRET.
  2. Run this, with the same two settings.
  3. Remove NIXIE_PREVIOUS_SECRET.

It is one transaction, and safe to repeat. Everyone is signed out; tokens go on working.
${SETTINGS}`;

export function addAdminCommands(program: Command): void {
  const admin = program
    .command('admin')
    .description('recover a locked-out admin, or rotate the secret')
    .helpGroup(SERVER_GROUP)
    .addHelpText('after', SETTINGS);

  admin
    .command('recover')
    .description('let someone in as an admin, with a link for choosing a password')
    .argument('<email>', 'whose account')
    .option('--create', 'add the person if nobody has this email')
    .option('--reason <text>', 'why, for the audit trail')
    .addHelpText('after', RECOVER_HELP)
    .action(async (email: string, options: { create?: boolean; reason?: string }) => {
      const settings = readSettings(process.env);
      const { recover } = await import('../admin');
      await recover(settings, { email, ...options });
    });

  admin
    .command('rotate-secret')
    .description('encrypt all stored credentials with a new NIXIE_SECRET')
    .addHelpText('after', ROTATE_HELP)
    .action(async () => {
      const settings = readSettings(process.env);
      const { rotate } = await import('../admin');
      await rotate(settings);
    });
}
