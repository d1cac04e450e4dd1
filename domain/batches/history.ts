import { formatRate } from './pace-words';
import type { BatchDetail, HistoryEntry } from './replies';
import { nameRequester } from './requester';

export interface HistoryLine {
  what: string;
  at: string;
  why?: string | null;
}

const DONE: Record<HistoryEntry['kind'], string> = {
  paused: 'Paused',
  resumed: 'Resumed',
  rate_changed: 'Top rate changed',
  rejected: 'Rejected',
  cancelled: 'Cancelled',
  voided: 'Voided',
};

function toLine({ kind, at, by, reason, rate }: HistoryEntry): HistoryLine {
  const change = rate ? ` from ${formatRate(rate.from)} to ${formatRate(rate.to)}` : '';
  return { what: `${DONE[kind]}${change} ${by ? `by ${by}` : 'automatically'}`, at, why: reason };
}

/** The person or token that ended a batch early, if any did. */
export function findEnder({ history, status }: BatchDetail): string | null {
  return history.findLast(({ kind }) => kind === status && kind !== 'paused')?.by ?? null;
}

/** All that has happened to a batch, oldest first. */
export function listHistory(batch: BatchDetail): HistoryLine[] {
  const { submittedAt, approval, startedAt, finishedAt, status, history } = batch;
  const lines: HistoryLine[] = [
    {
      what: `${submittedAt ? 'Requested' : 'Drafted'} by ${nameRequester(batch)}`,
      at: submittedAt ?? batch.createdAt,
    },
    ...approval.lapsed.map(({ reason, at }) => ({ what: `Approval not counted: ${reason}`, at })),
    ...approval.given.map(({ by, at }) => ({ what: `Approved by ${by.name}`, at })),
  ];
  if (startedAt && (batch.action === 'replay' || batch.action === 'give_back'))
    lines.push({ what: batch.pace.startAt ? 'Scheduled' : 'Started', at: startedAt });
  lines.push(...history.map(toLine));
  const isEndTold = history.some(({ kind }) => ['rejected', 'cancelled', 'voided'].includes(kind));
  if (finishedAt && !isEndTold && status !== 'stopping')
    lines.push({ what: status.charAt(0).toUpperCase() + status.slice(1), at: finishedAt });
  return lines.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** What has happened to a batch since it was `seen`, a sentence each. */
export function tellSince(seen: BatchDetail, batch: BatchDetail): string[] {
  const known = new Set(listHistory(seen).map(({ what, at }) => what + at));
  return listHistory(batch)
    .filter(({ what, at }) => !known.has(what + at) && !['Started', 'Scheduled'].includes(what))
    .map(({ what, why }) => (why ? `${what}: ${why}` : `${what}.`));
}
