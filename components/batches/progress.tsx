import type { ReactNode } from 'react';
import { batchItemsHref } from '@/components/links/batches';
import { useNow } from '@/components/ui/clock';
import { Link } from '@/components/ui/link';
import { Card } from '@/components/ui/section';
import { describeSending, formatEstimate, waitOf } from '@/domain/batches/pace-words';
import type { BatchDetail } from '@/domain/batches/replies';
import { formatDuration, formatNumber } from '@/domain/common/format';
import { OutcomeBar, OutcomeDot, outcomesIn } from './outcome-bar';
import { ACTION_TEXT, describeOutcome, OUTCOME_WORDS } from './words';

function describeTiming(batch: BatchDetail, now: number): string | null {
  const { status, target, estimatedDurationMs, startedAt, finishedAt } = batch;
  if (batch.action !== 'replay' || !startedAt) return null;
  if (finishedAt)
    return `Ran for ${formatDuration(Date.parse(finishedAt) - Date.parse(startedAt))}`;
  if (batch.counts.waiting === 0) return 'Waiting for confirmations';

  const left = estimatedDurationMs === null ? null : formatEstimate(estimatedDurationMs);
  const isSending =
    status === 'running' &&
    !batch.stalledBecause &&
    !target.paused &&
    !target.holdUntil &&
    !waitOf(batch, now);
  if (!isSending) return left && `${left} of sending left`;
  return describeSending(batch);
}

/** Where a submitted batch stands. Each count opens its items. */
export function Progress({ batch }: { batch: BatchDetail }): ReactNode {
  const now = useNow();
  return (
    <Card role="region" aria-label="Progress" className="flex flex-col gap-3">
      <div className="flex flex-wrap items-baseline justify-between gap-x-4 gap-y-1">
        <p className="text-ink-faint">
          <span className="mr-1 text-2xl font-semibold tracking-tight text-ink">
            {formatNumber(
              batch.action === 'replay'
                ? batch.total - batch.counts.waiting - batch.counts.skipped
                : batch.counts.applied,
            )}
          </span>{' '}
          of {formatNumber(batch.total)}{' '}
          {batch.action === 'replay'
            ? 'tried'
            : batch.undoes
              ? 'undone'
              : ACTION_TEXT[batch.action].done}
        </p>
        <p className="text-ink-muted first-letter:uppercase">{describeTiming(batch, now)}</p>
      </div>
      <OutcomeBar batch={batch} thick />
      <ul className="-mx-2 -mb-1.5 grid grid-cols-[repeat(auto-fill,minmax(9.5rem,1fr))]">
        {outcomesIn(batch.counts).map((outcome) => (
          <li key={outcome}>
            <Link
              href={batchItemsHref(batch.id, outcome)}
              className="block h-full rounded-md px-2 py-1.5 hover:bg-hover"
            >
              <span className="flex items-center gap-1.5">
                <OutcomeDot outcome={outcome} />
                <span className="font-semibold">{formatNumber(batch.counts[outcome])}</span>{' '}
                {OUTCOME_WORDS[outcome].label}
              </span>{' '}
              <span className="block pl-3.5 text-xs text-ink-faint">
                {describeOutcome(batch.action, outcome)}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </Card>
  );
}
