import { InvalidArgumentError, type Command } from 'commander';
import { CONNECTION_HELP } from './connect';
import { EXIT_HELP } from './exit';

/** They would be dropped, and an export that lost its filters would hold everything. */
function refuseEarlyOptions(command: Command, subcommand: Command): void {
  const isGiven = (name: string): boolean => command.getOptionValueSource(name) === 'cli';
  if (Object.keys(command.opts()).some(isGiven)) {
    command.error(`error: put the options after “${subcommand.name()}”`);
  }
}

/** A command that talks to a running server. Its `--help` ends with the examples. */
export function clientCommand(
  parent: Command,
  nameAndArguments: string,
  description: string,
  examples: string[],
): Command {
  const shown = examples.map((example) => `  ${example}`).join('\n');
  return parent
    .command(nameAndArguments)
    .description(description)
    .helpGroup('Work with a running server:')
    .option('--json', 'print the result as JSON')
    .hook('preSubcommand', refuseEarlyOptions)
    .addHelpText('after', `\nExamples:\n${shown}\n${CONNECTION_HELP}\n${EXIT_HELP}`);
}

export function parseCount(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

export function parseLimit(text: string): number {
  if (text === 'all') return Infinity;
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0, or “all”.');
}

/** As the console shows it, with “#”, or without. */
export function parseId(text: string): string {
  if (/^#?\d+$/.test(text)) return text.replace('#', '');
  throw new InvalidArgumentError('An id is a number, such as 12.');
}

export const QUERY_HELP = `
A query is the console's: words, and qualifiers such as state:, category:,
destination:, owner:, group:, batch:, type:, status:, id:, after: and before:.
Commas mean "any of", and "-" negates. Put -- before a query that starts with "-".`;

/** Null stands for no limit but the destination's cap. */
export function parseRate(text: string): { ratePerSecond: number | null } {
  if (text === 'max') return { ratePerSecond: null };
  if (/^\d+(\.\d+)?$/.test(text)) return { ratePerSecond: Number(text) };
  throw new InvalidArgumentError('It must be a number of items a second, or “max”.');
}
