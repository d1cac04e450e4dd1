import { InvalidArgumentError, type Command } from 'commander';
import {
  DEFAULT_PACE,
  isPaced,
  NOTHING_CAN_TAKE_IT,
  type BatchAction,
  type Pace,
} from '@/domain/batches/batch';
import { MAX_BULK_PATCH_BYTES } from '@/domain/batches/bulk-correction';
import { GIVE_BACK_PACE } from '@/domain/batches/give-back';
import type { BatchDetail } from '@/domain/batches/replies';
import { WARNING_KINDS, type WarningKind } from '@/domain/batches/warnings';
import { formatNumber } from '@/domain/common/format';
import { ApiError, type Api } from '../client/api';
import { requireConsent } from '../client/ask';
import { clientCommand, parseCount, parseId, parseRate, QUERY_HELP } from '../client/command';
import { connect } from '../client/connect';
import { CommandError } from '../client/exit';
import { print, printJson, say } from '../client/output';
import { readText } from '../client/read-text';
import { describeAction, describeGiveBacks, formatGiveBacks } from '../views/batch';
import {
  awaitStatus,
  describeNextStep,
  report,
  setExitStatus,
  showPreview,
  type FollowOptions,
} from './follow-batch';

const MAX_PREVIEWS = 3;

interface ActOptions extends FollowOptions {
  reason: string;
  id?: string[];
  yes?: boolean;
  dryRun?: boolean;
  allowEmpty?: boolean;
  patch?: string;
  to?: string;
  first?: number;
  leaveOut?: WarningKind[];
  rate?: Pick<Pace, 'ratePerSecond'>;
  canary?: number;
  ramp?: boolean;
  pauseAbove?: number;
  startAt?: string;
  waitForRecovery?: boolean;
}

function parsePercent(text: string): number {
  if (/^\d{1,3}%?$/.test(text) && parseInt(text) <= 100) return parseInt(text) / 100;
  throw new InvalidArgumentError('It must be a whole percentage, from 0 to 100.');
}

function addWarnings(text: string, kinds: WarningKind[] = []): WarningKind[] {
  const named = text.split(',').map((name) => WARNING_KINDS.find((kind) => kind === name.trim()));
  if (named.every((kind) => kind !== undefined)) return [...new Set([...kinds, ...named])];
  throw new InvalidArgumentError(`Use any of: ${WARNING_KINDS.join(', ')}.`);
}

function readPace(options: ActOptions): Partial<Pace> {
  const { rate, canary, ramp, pauseAbove, startAt, waitForRecovery } = options;
  return { ...rate, canary, ramp, pauseAboveFailureRate: pauseAbove, startAt, waitForRecovery };
}

/** The steps go as they were written, so that a number in them keeps its digits. */
export async function readSteps(file: string): Promise<string> {
  const steps = await readText(file, MAX_BULK_PATCH_BYTES);
  try {
    JSON.parse(steps);
  } catch (error) {
    throw new CommandError('invalid', `${file} is not JSON: ${(error as Error).message}`);
  }
  return steps;
}

/** One draft for each destination and owner in the selection. */
async function draft(
  api: Api,
  request: object,
  { steps, leaveOut }: { steps?: string; leaveOut?: WarningKind[] },
): Promise<BatchDetail[]> {
  const post = async (fields: object): Promise<BatchDetail> => {
    const body = JSON.stringify(fields);
    const batch = await awaitStatus(
      api,
      await api.post('/batches', steps ? `{"patch":${steps},${body.slice(1)}` : body),
    );
    if (!batch.warnings.some(({ kind }) => leaveOut?.includes(kind))) return batch;
    return awaitStatus(api, await api.patch(`/batches/${batch.id}`, { leaveOut }));
  };
  try {
    return [await post(request)];
  } catch (error) {
    if (!(error instanceof ApiError && error.problem.destinations)) throw error;
    for (const { count, destination, reason } of error.problem.leftOut ?? [])
      say(
        `Left out of the selection: ${formatNumber(count)}${destination ? ` at ${destination}` : ''}. ${reason}.`,
      );
    const drafts = [];
    for (const { q } of error.problem.destinations) drafts.push(await post({ ...request, q }));
    return drafts;
  }
}

/** Of all the refusals of a draft, only that of a selection with nothing to act on has this shape. */
function isEmptySelection(error: unknown): error is ApiError {
  return error instanceof ApiError && !!error.problem.leftOut && !error.problem.destinations;
}

/** As `draft`, less the batches that would do nothing. */
async function draftUnlessEmpty(...args: Parameters<typeof draft>): Promise<BatchDetail[]> {
  try {
    return (await draft(...args)).filter(
      ({ total, counts, correction }) =>
        total > counts.skipped && correction?.dryRun?.notMatching !== total,
    );
  } catch (error) {
    if (!isEmptySelection(error)) throw error;
    say(`${error.problem.errors?.[0]?.message}.`);
    return [];
  }
}

async function act(action: BatchAction, words: string[], options: ActOptions): Promise<void> {
  const { reason, id: ids, to, json, leaveOut } = options;
  const q = words.join(' ').trim() || undefined;
  if (!q && !ids) throw new CommandError('invalid', 'Give a query, such as group:7, or --id.');
  const api = connect();
  const pace = isPaced(action) ? readPace(options) : undefined;
  const steps = options.patch === undefined ? undefined : await readSteps(options.patch);
  const request = { action, reason, q, ids, limit: options.first, pace, to };
  const drafts = await (options.allowEmpty ? draftUnlessEmpty : draft)(api, request, {
    steps,
    leaveOut,
  });
  if (drafts.length === 0)
    return json ? printJson({ items: [] }) : print('There is nothing to do.');
  const isSummed = action === 'give_back' && drafts.length > MAX_PREVIEWS;
  if (isSummed) (json ? say : print)(`${formatGiveBacks(drafts)}\n`);
  else for (const batch of drafts) await showPreview(api, batch, options);

  if (options.dryRun) {
    if (isSummed) say('To run exactly one of these previews: nixie batch submit ID');
    else for (const batch of drafts) say(describeNextStep(api, batch));
    return json ? printJson({ items: drafts }) : say('This was a dry run. Nothing was changed.');
  }
  if (drafts.every(({ total }) => total === 0))
    throw new CommandError('invalid', NOTHING_CAN_TAKE_IT);
  for (const { can, status } of drafts) {
    if (!can.submit.allowed)
      throw new CommandError(status === 'draft' ? 'refused' : 'conflict', can.submit.reason);
  }
  const what = isSummed ? describeGiveBacks(drafts) : drafts.map(describeAction).join(', and ');
  await requireConsent(`Go ahead and ${what}?`, options);

  const submitted = [];
  for (const { id, planHash } of drafts) {
    submitted.push(await api.post<BatchDetail>(`/batches/${id}/submit`, { planHash }));
    if (drafts.length > 1) say(`Batch ${id} is submitted.`);
  }
  const items = [];
  for (const batch of submitted) items.push(await report(api, batch, options));
  if (json) printJson({ items });
  setExitStatus(items);
}

function addAction(
  program: Command,
  action: BatchAction,
  description: string,
  examples: string[],
): Command {
  const addIds = (text: string, ids: string[] = []): string[] => [
    ...ids,
    ...text.split(',').map((id) => parseId(id.trim())),
  ];
  return clientCommand(program, `${action.replace('_', '-')} [query...]`, description, examples)
    .requiredOption('--reason <text>', 'why; it goes into the audit record')
    .option('--id <ids>', 'dead letters by the ids that “nixie list” shows, with commas', addIds)
    .option(
      '--leave-out <warnings>',
      'skip the items with these warnings, with commas',
      addWarnings,
    )
    .option('--dry-run', 'show the preview, and change nothing')
    .option('--allow-empty', 'exit with 0 when there is nothing to do')
    .option('-y, --yes', 'do not ask before acting')
    .option('--no-wait', 'do not stay to watch it run')
    .addHelpText('after', QUERY_HELP)
    .action((words: string[], options: ActOptions) => act(action, words, options));
}

export function addActCommands(program: Command): void {
  const { ratePerSecond, canary, pauseAboveFailureRate } = DEFAULT_PACE;
  addAction(program, 'replay', 'send dead letters again, as a paced batch', [
    'nixie replay group:7 --reason "Fulfilment is back" --rate 50',
    'nixie replay --id 412,413 --reason "Corrected" --dry-run',
  ])
    .option('--first <count>', 'take only this many, the oldest first', parseCount)
    .option('--rate <count>', `most a second, or “max” for the cap (${ratePerSecond})`, parseRate)
    .option('--canary <count>', `how many go first, alone; 0 for none (${canary})`, parseCount)
    .option('--no-ramp', 'start at the top rate')
    .option(
      '--pause-above <percent>',
      `pause when more than this fails; 100 for never (${pauseAboveFailureRate * 100})`,
      parsePercent,
    )
    .option('--start-at <time>', 'send nothing before this, such as 2026-03-01T06:00:00Z')
    .option('--wait-for-recovery', 'retry the canary until the receiver takes it');

  addAction(program, 'correct', 'change the bodies of dead letters by a JSON Patch', [
    'nixie correct group:9 --patch steps.json --reason "Amounts are now in cents"',
  ]).requiredOption('--patch <file>', 'a JSON array of steps');

  addAction(program, 'move', 'give dead letters to another destination', [
    'nixie move destination:shop.unrouted type:invoice.created --to shop.billing --reason "Billing’s"',
  ]).requiredOption('--to <destination>', 'where their replays will go');

  addAction(program, 'give_back', 'return dead letters to the queue that they came from', [
    'nixie give-back source:shop --reason "The trial is over"',
  ]).option(
    '--rate <count>',
    `most a second, or “max” for no limit (${GIVE_BACK_PACE.ratePerSecond})`,
    parseRate,
  );

  addAction(program, 'discard', 'close dead letters without sending them', [
    'nixie discard type:sign_in.code before:2026-03-01T00:00:00Z --reason "Too old"',
  ]);
  addAction(program, 'restore', 'reopen dead letters that were discarded or given back', [
    'nixie restore batch:12 --reason "Discarded by mistake"',
  ]);
  addAction(program, 'resolve', 'mark dead letters as dealt with outside Nixie', [
    'nixie resolve --id 412 --reason "Entered by hand in the ledger"',
  ]);
}
