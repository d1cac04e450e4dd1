import { Command } from 'commander';
import { StoreError } from '@/db/store-error';
import { version } from '@/package.json';
import { CommandError, EXIT } from './client/exit';
import { say } from './client/output';
import { addActCommands } from './commands/act';
import { addAdminCommands } from './commands/admin';
import { addApplyCommand } from './commands/apply';
import { addAuditCommands } from './commands/audit';
import { addBackupCommands } from './commands/backup';
import { addBatchCommands } from './commands/batch';
import { addDecideCommands } from './commands/decide';
import { addDiscoverCommand } from './commands/discover';
import { addFileCommands } from './commands/files';
import { addInspectCommands } from './commands/inspect';
import { addLoginCommands } from './commands/login';
import { addOpenApiCommand } from './commands/openapi';
import { addRuleCommands } from './commands/rules';
import { addSendCommand } from './commands/send';
import { addServeCommands } from './commands/serve';
import { addTokenCommands } from './commands/token';
import { StartError } from './start-error';

/** As a shell reports a program that SIGPIPE has ended. */
const CLOSED_PIPE = 141;

interface ProgramOptions {
  /** Whether Next.js compiles pages on demand. */
  dev: boolean;
}

/** Each command imports what is slow to load, such as the server, only when it runs. */
function createProgram(options: ProgramOptions): Command {
  const program = new Command('nixie')
    .description('An operator console for dead letter queues.')
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError('Run with --help to see what is possible.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.invalid));

  addServeCommands(program, options);
  addBackupCommands(program);
  addAdminCommands(program);
  addLoginCommands(program);
  addTokenCommands(program);
  addInspectCommands(program);
  addSendCommand(program);
  addDiscoverCommand(program);
  addActCommands(program);
  addDecideCommands(program);
  addBatchCommands(program);
  addRuleCommands(program);
  addApplyCommand(program);
  addAuditCommands(program);
  addFileCommands(program);
  addOpenApiCommand(program);
  return program;
}

async function describeError(error: unknown): Promise<string> {
  if (error instanceof CommandError) return error.message;
  if (error instanceof StartError || error instanceof StoreError) {
    return error.message.replace(/\s*\n\s*/g, ' ');
  }
  const { describeFault, unwrapFault } = await import('@/server/services/platform/fault');
  const fault = unwrapFault(error);
  return fault instanceof StoreError ? fault.message : String(describeFault(error).stack);
}

export async function runProgram(options: ProgramOptions): Promise<void> {
  // A reader such as `head` closes the pipe when it has enough. That needs no message, but the
  // command may have had more to do, so it is no success either.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    process.exit(error.code === 'EPIPE' ? CLOSED_PIPE : EXIT.failed);
  });
  try {
    await createProgram(options).parseAsync();
  } catch (error) {
    say(`nixie: ${await describeError(error)}`);
    process.exit(error instanceof CommandError ? EXIT[error.reason] : EXIT.failed);
  }
}
