import { Command } from 'commander';
import { StoreError } from '@/db/store-error';
import { version } from '@/package.json';
import { describeFault } from '@/server/services/fault';
import { prepareDemoFolder, refuseDemoFolder } from './demo-folder';
import { serve } from './serve';
import { readDemoSettings, readSettings, SETTINGS_HELP } from './settings';
import { StartError } from './start-error';

interface ProgramOptions {
  /** Whether Next.js compiles pages on demand. */
  dev: boolean;
}

function createProgram({ dev }: ProgramOptions): Command {
  const program = new Command('nixie')
    .description('An operator console for dead letter queues.')
    .version(version)
    .showHelpAfterError('Run with --help to see what is possible.');

  program
    .command('serve')
    .description('run the console, the API and the worker')
    .addHelpText('after', SETTINGS_HELP)
    .action(async () => {
      const settings = readSettings(process.env);
      refuseDemoFolder(settings.dataDir);
      await serve(settings, { dev, demo: false });
    });

  program
    .command('demo')
    .description('try Nixie with sample people and failures, on this computer only')
    .option('--reset', 'start again from fresh sample data')
    .option('--data-dir <folder>', 'where the demo keeps its data', '.nixie-demo')
    .addHelpText('after', '\nOf the settings in the environment, the demo reads only PORT.')
    .action(async ({ dataDir, reset = false }: { dataDir: string; reset?: boolean }) => {
      const settings = readDemoSettings(process.env, dataDir);
      const prepare = (): Promise<void> => prepareDemoFolder(settings.dataDir, { reset });
      await serve(settings, { dev, demo: true, prepare });
    });

  return program;
}

export async function runProgram(options: ProgramOptions): Promise<void> {
  try {
    await createProgram(options).parseAsync();
  } catch (error) {
    const expected = error instanceof StartError || error instanceof StoreError;
    const text = expected ? error.message.replace(/\s*\n\s*/g, ' ') : describeFault(error).stack;
    console.error(`nixie: ${text}`);
    process.exit(1);
  }
}
