import { Option, type Command } from 'commander';
import { ROLES, type Role } from '../role';
import { readDemoSettings, readSettings, SETTINGS_HELP } from '../settings';
import { SIGN_IN_HELP } from '../sign-in-settings';

export const SERVER_GROUP = 'Run and look after a server:';

/** `dev` is whether Next.js compiles pages on demand. */
export function addServeCommands(program: Command, { dev }: { dev: boolean }): void {
  program
    .command('serve')
    .description('run the console, the API and the worker')
    .helpGroup(SERVER_GROUP)
    .addOption(
      new Option('--role <role>', 'what this process does, as one of several')
        .choices(ROLES)
        .default('all'),
    )
    .addHelpText('after', SETTINGS_HELP)
    .addHelpText('after', SIGN_IN_HELP)
    .action(async ({ role }: { role: Role }) => {
      const settings = readSettings(process.env);
      const { refuseDemoFolder } = await import('../demo-folder');
      const { serve } = await import('../serve');
      refuseDemoFolder(settings.dataDir);
      await serve(settings, { role, dev, demo: false });
    });

  program
    .command('demo')
    .description('try Nixie with sample people and failures, on this computer only')
    .helpGroup(SERVER_GROUP)
    .option('--reset', 'start again from fresh sample data')
    .option('--data-dir <folder>', 'where the demo keeps its data', '.nixie-demo')
    .addHelpText('after', '\nOf the settings in the environment, the demo reads only PORT.')
    .action(async ({ dataDir, reset = false }: { dataDir: string; reset?: boolean }) => {
      const settings = readDemoSettings(process.env, dataDir);
      const { prepareDemoFolder } = await import('../demo-folder');
      const { serve } = await import('../serve');
      const prepare = (): Promise<void> => prepareDemoFolder(settings.dataDir, { reset });
      await serve(settings, { role: 'all', dev, demo: true, prepare });
    });
}
