import type { Command } from 'commander';
import { formatNumber, plural } from '@/domain/common/format';
import type { Json } from '@/domain/common/json-value';
import type { AppliedConfiguration, ConfigurationChange } from '@/domain/setup/replies';
import { ApiError } from '../client/api';
import { requireConsent } from '../client/ask';
import { clientCommand } from '../client/command';
import { connect } from '../client/connect';
import { CommandError } from '../client/exit';
import { oneLine, print, printJson, say } from '../client/output';
import { formatSample } from '../views/sample';
import { indent } from '../views/text';

interface ApplyOptions {
  json?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  sample?: boolean;
  reason?: string;
}

function isEmpty(value: Json): boolean {
  return value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

function formatChange(change: ConfigurationChange, { samples = [] }: AppliedConfiguration): string {
  const { section, slug, action, fields, secretsReplaced, consequences, removal } = change;
  const isNew = action === 'create';
  const lines = [
    ...fields
      .filter(({ to }) => !isNew || !isEmpty(to))
      .map(({ name, from, to }) => {
        const before = isNew ? '' : `${JSON.stringify(from)} → `;
        return `${name}: ${before}${JSON.stringify(to)}`;
      }),
    ...secretsReplaced.map((name) => `${name}: a new secret value`),
    ...consequences.map((sentence) => `! You will have ${oneLine(sentence)}`),
    ...(removal ? [`! ${oneLine(removal)}`] : []),
    ...samples.filter((one) => section === 'collectors' && one.slug === slug).map(formatSample),
  ];
  return `${isNew ? '+' : '~'} ${section.slice(0, -1)} ${slug}\n${indent(indent(lines.join('\n')))}`;
}

async function apply(file: string, options: ApplyOptions): Promise<void> {
  const { readConfigurationFile } = await import('../client/configuration-file');
  const { sections, placeOf } = await readConfigurationFile(file, process.env);
  const api = connect();
  const send = (rest: object): Promise<AppliedConfiguration> =>
    api
      .post<AppliedConfiguration>('/configuration', {
        ...sections,
        reason: options.reason,
        ...rest,
      })
      .catch((error: unknown) => {
        if (!(error instanceof ApiError && error.problem.errors)) throw error;
        const lines = error.problem.errors.map(
          ({ field, message }) => `${placeOf(field)}: ${field}: ${message}`,
        );
        throw new CommandError(error.reason, lines.join('\n'));
      });

  const show = options.json ? say : print;
  let result = await send({
    dryRun: true,
    ...(options.dryRun && options.sample && { sample: true }),
  });
  const count = plural(result.changes.length, 'change');
  for (const change of result.changes) show(formatChange(change, result));
  if (result.changes.length === 0) {
    show(`Nothing to change: all ${formatNumber(result.unchanged)} are as the file has them.`);
  } else if (options.dryRun) {
    show(`\nThis was a dry run: ${count} would be made.`);
  } else {
    await requireConsent(`Make ${count} at ${api.url}?`, options);
    result = await send({ planHash: result.planHash });
    show(`\nMade ${count}.`);
  }
  if (options.json) printJson(result);
}

export function addApplyCommand(program: Command): void {
  clientCommand(program, 'apply', 'set teams, destinations, endpoints and collectors from YAML', [
    'nixie apply nixie.yaml --dry-run',
    'BILLING_TOKEN=… nixie apply nixie.yaml --yes --reason "Commit 4f2a"',
  ])
    .argument('<file>', 'the file; ${NAME} in a value is read from the environment')
    .option('--reason <text>', 'why; it goes into the audit records of what is changed')
    .option('--dry-run', 'show the difference and a sample of messages, and change nothing')
    .option('--no-sample', 'in a dry run, read no message')
    .option('-y, --yes', 'do not ask before acting')
    .action(apply);
}
