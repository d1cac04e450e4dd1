import { InvalidArgumentError, Option, type Command } from 'commander';
import type { LookBack, Rule, RuleList } from '@/domain/rules/replies';
import { RULE_ACTIONS, type RuleAction } from '@/domain/rules/rule';
import { APPROVAL_DAYS } from '@/domain/rules/timing';
import { requireConsent } from '../client/ask';
import { clientCommand, parseCount, parseId, parseRate, QUERY_HELP } from '../client/command';
import { connect } from '../client/connect';
import { CommandError, EXIT } from '../client/exit';
import { oneLine, print, printJson, say } from '../client/output';
import { printList, readList } from '../client/read-list';
import { formatLookBack, formatRule, RULE_LIST } from '../views/rules';
import { readSteps } from './act';

interface Options {
  json?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  reason?: string;
}

interface TermOptions extends Options {
  destination?: string;
  owner?: string;
  action?: RuleAction;
  after?: number;
  maxPerItem?: number;
  maxPerDay?: number;
  rate?: object;
  /** False for --no-patch. */
  patch?: string | false;
  patchFrom?: string;
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function parseSpan(text: string): number {
  const [, count, unit = ''] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  if (count === undefined)
    throw new InvalidArgumentError('It must be a span, such as 30s, 5m or 2h.');
  return Number(count) * (UNIT_MS[unit] ?? 0);
}

function pathOf(slug: string): string {
  return `/rules/${encodeURIComponent(slug)}`;
}

function show(rule: Rule, { json }: Options): void {
  if (json) printJson(rule);
  else print(formatRule(rule));
}

/** Shows the look back, asks, and then saves those very terms. */
async function save(
  slug: string,
  words: string[],
  options: TermOptions,
  isNew: boolean,
): Promise<void> {
  const api = connect();
  const { destination, owner, reason, maxPerItem, maxPerDay, patch, patchFrom } = options;
  const action = options.action ?? (isNew ? 'replay' : (await api.get<Rule>(pathOf(slug))).action);
  const q = words.join(' ').trim() || undefined;
  const terms = {
    destination,
    owner,
    q,
    action,
    reason,
    maxPerItem,
    maxPerDay,
    patchFrom,
    afterMs: options.after,
    pace: options.rate,
  };
  // The steps go as they were written, so that a number in them keeps its digits.
  const steps =
    patch === undefined ? '' : `"patch":${patch === false ? 'null' : await readSteps(patch)},`;
  const toBody = (named?: string): string =>
    `{${steps}${JSON.stringify({ ...terms, slug: named }).slice(1)}`;

  const past = await api.post<LookBack>('/rules/preview', toBody(isNew ? undefined : slug));
  (options.dryRun && !options.json ? print : say)(formatLookBack(past, action));
  if (past.needsApproval) say('It will do nothing until another owner has approved these terms.');
  if (options.dryRun)
    return options.json ? printJson(past) : say('This was a dry run. Nothing was changed.');
  await requireConsent(`Save the rule ${slug}?`, options);
  const rule = await (isNew
    ? api.post<Rule>('/rules', toBody(slug))
    : api.patch<Rule>(pathOf(slug), toBody(slug)));
  show(rule, options);
  if (rule.status === 'awaiting_approval') process.exitCode = EXIT.waiting;
}

function withTerms(command: Command): Command {
  return command
    .addOption(new Option('--action <action>', 'what it does (replay)').choices(RULE_ACTIONS))
    .option('--owner <team>', 'whose items it takes (the destination’s team)')
    .option('--after <span>', 'the wait before the first try (5m)', parseSpan)
    .option('--max-per-item <count>', 'tries for each item (3)', parseCount)
    .option('--max-per-day <count>', 'items in any 24 hours (1000)', parseCount)
    .option('--rate <count>', 'most a second, or “max” for the cap (25)', parseRate)
    .option('--patch <file>', 'a JSON array of steps to apply first')
    .option('--patch-from <batch>', 'copy the steps of this correct batch', parseId)
    .option('--dry-run', 'show what it would have done in the last 7 days, and stop')
    .option('-y, --yes', 'do not ask before saving')
    .addHelpText('after', QUERY_HELP);
}

async function list(options: Options): Promise<void> {
  const api = connect();
  const all: Partial<RuleList> = {};
  const page = await readList<Rule, RuleList>(api, '/rules', {}, Infinity, (one) =>
    Object.assign(all, one),
  );
  if (options.json) return printJson({ ...all, ...page });
  printList(page, RULE_LIST, options);
  if (!all.stopped) return;
  const why = all.stopped.reason ? ` (${oneLine(all.stopped.reason)})` : '';
  say(`${all.stopped.by.name} has stopped all rules${why}. “nixie rules start” lets them run.`);
}

async function approve(
  slug: string,
  options: Options & { days?: number; termsHash?: string },
): Promise<void> {
  const api = connect();
  const rule = await api.get<Rule>(pathOf(slug));
  say(formatRule(rule));
  // With --yes the server gives the refusal, and records it.
  if (!rule.can.approve.allowed && !options.yes)
    throw new CommandError('refused', rule.can.approve.reason);
  if (rule.can.change.allowed)
    say(formatLookBack(await api.post('/rules/preview', { slug }), rule.action));
  await requireConsent(`Do you approve the rule ${slug}?`, options);
  const { days, reason, termsHash = rule.termsHash } = options;
  show(await api.post(`${pathOf(slug)}/approve`, { termsHash, days, reason }), options);
}

export function addRuleCommands(program: Command): void {
  const rules = clientCommand(program, 'rules', 'list standing rules, or manage them', [
    'nixie rules',
    'nixie rules show nightly-429',
  ]).action(list);
  const add = (name: string, description: string, example: string): Command =>
    clientCommand(rules, name, description, [`nixie rules ${example}`]);

  add('show <rule>', 'show a rule’s terms and status', 'show nightly-429').action(
    async (slug: string, options: Options) => show(await connect().get(pathOf(slug)), options),
  );
  withTerms(
    add(
      'add <rule> <query...>',
      'add a rule, after a look back',
      'add nightly-429 status:429 --destination billing --reason "The nightly close"',
    ),
  )
    .requiredOption('--destination <slug>', 'where it acts')
    .requiredOption('--reason <text>', 'why; the reason of each of its batches')
    .action((slug: string, words: string[], options: TermOptions) =>
      save(slug, words, options, true),
    );
  withTerms(
    add(
      'change <rule> [query...]',
      'change a rule, which voids its approval',
      'change nightly-429 --max-per-day 2000',
    ),
  )
    .option('--reason <text>', 'the reason of each of its batches')
    .option('--no-patch', 'apply no correction')
    .action((slug: string, words: string[], options: TermOptions) =>
      save(slug, words, options, false),
    );

  for (const [name, verb] of [
    ['on', 'enable'],
    ['off', 'disable'],
    ['reject', 'reject'],
  ]) {
    const isRejection = name === 'reject';
    add(
      `${name} <rule>`,
      isRejection ? 'turn down a rule, or revoke its approval' : `turn a rule ${name}`,
      `${name} nightly-429 --reason "Billing has moved"`,
    )
      .addOption(
        new Option('--reason <text>', 'why; it goes into the audit record').makeOptionMandatory(
          isRejection,
        ),
      )
      .action(async (slug: string, options: Options) =>
        show(await connect().post(`${pathOf(slug)}/${verb}`, { reason: options.reason }), options),
      );
  }
  add('approve <rule>', 'approve a rule’s present terms', 'approve nightly-429 --days 7')
    .option('--days <count>', `how long the approval lasts (${APPROVAL_DAYS.usual})`, parseCount)
    .option('--terms-hash <hash>', 'approve only if these are its terms')
    .option('--reason <text>', 'a remark for the audit record')
    .option('-y, --yes', 'do not ask before acting')
    .action(approve);
  add('remove <rule>', 'remove a rule', 'remove nightly-429')
    .option('-y, --yes', 'do not ask before acting')
    .action(async (slug: string, options: Options) => {
      await requireConsent(`Remove the rule ${slug}?`, options);
      await connect().request('DELETE', pathOf(slug));
      say(`${slug} is removed.`);
    });
  for (const [name, description, done] of [
    ['stop', 'stop all rules', 'All rules are stopped.'],
    ['start', 'let rules run again', 'Rules run again.'],
  ] as const) {
    add(name, description, name)
      .option('--reason <text>', 'why; it goes into the audit record')
      .action(async ({ reason, json }: Options) => {
        const reply = await connect().post(`/rules/${name}`, { reason });
        return json ? printJson(reply) : say(done);
      });
  }
}
