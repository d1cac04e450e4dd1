import { Option, type Command } from 'commander';
import { plural } from '@/domain/common/format';
import type { Json } from '@/domain/common/json-value';
import { SECTION_NOUNS } from '@/domain/setup/configuration';
import type { AppliedConfiguration, ConfigurationChange, Unlisted } from '@/domain/setup/replies';
import { ApiError } from '../client/api';
import { requireConsent } from '../client/ask';
import { clientCommand } from '../client/command';
import { hidePaths } from '../client/configuration/hide-paths';
import type { ConfigurationFile } from '../client/configuration/read';
import { connect } from '../client/connect';
import { CommandError, EXIT } from '../client/exit';
import { oneLine, print, printJson, say } from '../client/output';
import { formatMatches } from '../views/matches';
import { formatSample } from '../views/sample';
import { indent } from '../views/text';

interface ApplyOptions {
  json?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  check?: boolean;
  sample?: boolean;
  reason?: string;
}

const NOT_SHOWN = 'a change in a part that is not shown';

function isEmpty(value: Json): boolean {
  return (
    value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0)
  );
}

/** A rule's steps, each on a line of its own. */
function formatSteps(from: Json, to: Json): string[] {
  const mark = (sign: string, steps: Json): string[] =>
    Array.isArray(steps) ? steps.map((step) => `  ${sign} ${oneLine(String(step))}`) : [];
  if (JSON.stringify(from) === JSON.stringify(to)) return [`patch: ${NOT_SHOWN}`];
  return ['patch:', ...mark('-', from), ...mark('+', to)];
}

function formatChange(
  change: ConfigurationChange,
  { samples = [], matches = [] }: AppliedConfiguration,
): string {
  const { section, slug, action, fields, secretsReplaced, consequences, removal } = change;
  const isNew = action === 'create';
  const isOwn = (one: { slug: string }): boolean => section === 'collectors' && one.slug === slug;
  const lines = [
    ...fields
      .filter(({ to }) => !isNew || !isEmpty(to))
      .flatMap(({ name, from, to }) => {
        if (typeof to === 'string' && from === to) return `${name}: ${NOT_SHOWN}`;
        if (section === 'rules' && name === 'patch') return formatSteps(from, to);
        const before = isNew ? '' : `${JSON.stringify(from)} → `;
        return `${name}: ${before}${JSON.stringify(to)}`;
      }),
    ...secretsReplaced.map((name) => `${name}: a new secret value`),
    ...consequences.map((sentence) => `! You will have ${oneLine(sentence)}`),
    ...(removal ? [`! ${oneLine(removal)}`] : []),
    ...matches.filter(isOwn).map(formatMatches),
    ...samples.filter(isOwn).map(formatSample),
  ];
  return `${isNew ? '+' : '~'} ${SECTION_NOUNS[section]} ${slug}\n${indent(indent(lines.join('\n')))}`;
}

function formatUnlisted({ section, slug, names }: Unlisted): string {
  const lines = names.map((name) => `${oneLine(name)}: on the server, and not in the file`);
  const advice = 'This stays as it is. Add it to the file, or set it to null there to remove it.';
  return `? ${SECTION_NOUNS[section]} ${slug}\n${indent(indent([...lines, advice].join('\n')))}`;
}

/** A refusal of a whole entry names no field, and begins with the entry's place. */
function withLines(error: unknown, { blame }: ConfigurationFile): unknown {
  if (!(error instanceof ApiError)) return error;
  const [entry] = /^\w+\[\d+]/.exec(error.message) ?? [];
  const lines = error.problem.errors?.map(({ field, message }) =>
    blame(field, `${field}: ${message}`),
  );
  const message = lines?.join('\n') ?? (entry && blame(entry, error.message));
  return message ? new CommandError(error.reason, message) : error;
}

async function apply(file: string, options: ApplyOptions): Promise<void> {
  const { readConfigurationFile } = await import('../client/configuration/read');
  const configuration = await readConfigurationFile(file, process.env);
  const api = connect();
  const send = (rest: object): Promise<AppliedConfiguration> =>
    api
      .post<AppliedConfiguration>('/configuration', {
        ...configuration.sections,
        reason: options.reason,
        ...rest,
      })
      .then((result) => hidePaths(result, configuration))
      .catch((error: unknown) => {
        throw withLines(error, configuration);
      });

  const show = options.json ? say : print;
  let result = await send({
    dryRun: true,
    ...(options.dryRun && options.sample && { sample: true }),
  });
  const count = plural(result.changes.length, 'change');
  for (const change of result.changes) show(formatChange(change, result));
  for (const entry of result.unlisted) show(formatUnlisted(entry));
  const differs = result.changes.length + result.unlisted.length > 0;
  if (!differs) {
    show(
      `Nothing to change: the server matches the file (${plural(result.unchanged, 'entry', 'entries')}).`,
    );
  } else if (result.changes.length === 0) {
    show('\nNothing to change, but the server has more than the file.');
  } else if (options.dryRun || options.check) {
    show(`\nThis was a dry run: ${count} would be made.`);
  } else {
    await requireConsent(`Make ${count} at ${api.url}?`, options);
    result = await send({ planHash: result.planHash });
    show(`\nMade ${count}.`);
    if (result.changes.some(({ section }) => section === 'collectors'))
      say('Collectors connect in the background. To see whether they could: nixie collectors');
  }
  if (options.json) printJson(result);
  // Unlike an error, this lets a pipe take all of the output first.
  if (options.check && differs) process.exitCode = EXIT.drift;
}

export function addApplyCommand(program: Command): void {
  clientCommand(program, 'apply', 'set destinations, alert channels and more from YAML', [
    'nixie apply nixie.yaml --dry-run',
    'nixie apply nixie.yaml --check',
    'BILLING_TOKEN=… nixie apply nixie.yaml --yes --reason "Commit 4f2a"',
  ])
    .argument('<file>', 'the file; ${NAME} in a value is read from the environment')
    .option('--reason <text>', 'why; it goes into the audit records of what is changed')
    .option('--dry-run', 'show the difference and a sample of messages, and change nothing')
    .option('--no-sample', 'in a dry run, read no message')
    .addOption(
      new Option('--check', 'as --dry-run, and exit with 9 if there is a difference').conflicts(
        'yes',
      ),
    )
    .option('-y, --yes', 'do not ask before acting')
    .action(apply);
}
