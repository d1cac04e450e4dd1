import { setTimeout as sleep } from 'node:timers/promises';
import { describePassing } from '@/domain/batches/progress';
import type { BatchDetail } from '@/domain/batches/replies';
import { LEFT_OUT_BY_CHOICE } from '@/domain/batches/subsets';
import type { Api } from '../client/api';
import { EXIT, type ExitReason } from '../client/exit';
import { oneLine, print, say } from '../client/output';
import { startProgress } from '../client/progress';
import { describeCounts, describeStage, formatBatch } from '../views/batch';
import { formatChanges } from '../views/changes';
import { paragraphs } from '../views/text';

const POLL_MS = 400;

export interface FollowOptions {
  json?: boolean;
  /** Whether to stay while it runs. */
  wait: boolean;
}

/** With `json` it goes to stderr, since a question may follow. */
export async function showPreview(
  api: Api,
  batch: BatchDetail,
  { json }: { json?: boolean },
): Promise<void> {
  (json ? say : print)(`${paragraphs(formatBatch(batch), await formatChanges(api, batch))}\n`);
}

/** Draws the progress of a large batch on its way to its next status, and gives it in that. */
export async function awaitStatus(api: Api, acted: BatchDetail): Promise<BatchDetail> {
  let batch = acted;
  if (!batch.progress) return batch;
  const progress = startProgress(batch.progress.total);
  try {
    while (batch.progress) {
      progress.update(batch.progress.done, batch.stalledBecause ?? describePassing(batch));
      await sleep(POLL_MS);
      batch = await api.get<BatchDetail>(`/batches/${batch.id}`);
    }
    return batch;
  } finally {
    progress.stop();
  }
}

/** Draws its progress from stored counts, until it stops running. */
export async function follow(api: Api, started: BatchDetail): Promise<BatchDetail> {
  let batch = await awaitStatus(api, started);
  if (batch.status !== 'running') return batch;
  say(`Batch ${batch.id} runs on the server. Ctrl-C only stops watching it.`);
  const progress = startProgress(batch.total);
  try {
    for (;;) {
      const { total, counts, status } = batch;
      const note = [describeCounts(batch), status === 'running' && describeStage(batch)];
      progress.update(
        total - counts.waiting - counts.unconfirmed,
        note.filter(Boolean).join(' · '),
      );
      if (status !== 'running') break;
      await sleep(POLL_MS);
      batch = await api.get<BatchDetail>(`/batches/${batch.id}`);
    }
  } finally {
    progress.stop();
  }
  return awaitStatus(api, batch);
}

/** A correction passes over what its steps do not match, and any batch what it was told to leave out. */
function countUndone({ action, counts, skips = [] }: BatchDetail): number {
  const unwanted = skips.filter(({ reason }) => reason.startsWith(LEFT_OUT_BY_CHOICE));
  const skipped = unwanted.reduce((left, { count }) => left - count, counts.skipped);
  return counts.failed + counts.unknown + (action === 'correct' ? 0 : skipped);
}

function judge(batch: BatchDetail): ExitReason | null {
  const { status, total } = batch;
  if (status === 'draft' || status === 'running' || batch.progress) return null;
  if (status === 'awaiting_approval' || status === 'paused') return 'waiting';
  return status === 'finished' && total > 0 && countUndone(batch) === 0 ? null : 'incomplete';
}

export function setExitStatus(batches: BatchDetail[]): void {
  const reasons = batches.map(judge);
  const reason = reasons.find((one) => one === 'waiting') ?? reasons.find(Boolean);
  if (reason) process.exitCode = EXIT[reason];
}

export function describeNextStep(api: Api, batch: BatchDetail): string {
  const { id, status } = batch;
  if (status === 'draft') return `To run exactly this preview: nixie batch submit ${id}`;
  if (status === 'running' || batch.progress) return `To watch it: nixie batch ${id}`;
  if (status === 'paused') return `To go on: nixie batch resume ${id}`;
  if (status === 'awaiting_approval') {
    const how = `An owner decides with “nixie approve ${id}”, or at ${api.url}/batches/${id}`;
    return batch.approval.blocked ?? how;
  }
  return countUndone(batch) > 0 ? `To see each item’s outcome: nixie batch items ${id}` : '';
}

/** Follows a batch that has just been acted on, and says in a line how it stands. */
export async function report(
  api: Api,
  acted: BatchDetail,
  { json, wait }: FollowOptions,
): Promise<BatchDetail> {
  const batch = await (wait ? follow : awaitStatus)(api, acted);
  if (json) return batch;
  const { id, status, statusReason } = batch;
  const why = statusReason ? ` (${oneLine(statusReason)})` : '';
  print(
    `Batch ${id} is ${status.replace('_', ' ')}${why}: ${describeCounts(batch) || 'no items'}.`,
  );
  const next = describeNextStep(api, batch);
  if (next) say(next);
  return batch;
}
