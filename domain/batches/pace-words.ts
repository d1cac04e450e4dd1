import { formatDuration, formatNumber } from '../common/format';
import { lowestRate } from './pace';
import type { Batch, BatchDetail } from './replies';

/** What a batch that counts as running is in fact waiting for. */
export function waitOf(
  { status, pace, awaitingRecovery }: Pick<Batch, 'status' | 'pace' | 'awaitingRecovery'>,
  now: number,
): 'start' | 'recovery' | null {
  if (status !== 'running') return null;
  if (pace.startAt !== null && Date.parse(pace.startAt) > now) return 'start';
  return awaitingRecovery ? 'recovery' : null;
}

export function formatRate(ratePerSecond: number | null): string {
  return ratePerSecond === null ? 'no limit' : `${formatNumber(ratePerSecond)}/s`;
}

export function topRateOf({ pace, target }: BatchDetail): number | null {
  return lowestRate(pace.ratePerSecond, target.maxRatePerSecond);
}

/** `about 50 s`. */
export function formatEstimate(durationMs: number): string {
  if (durationMs < 1000) return 'under a second';
  return `about ${formatDuration(Math.round(durationMs / 1000) * 1000)}`;
}

/** A canary is one only if something waits behind it. */
export function hasCanary({
  pace,
  counts,
  total,
}: Pick<Batch, 'pace' | 'counts' | 'total'>): boolean {
  return pace.canary > 0 && pace.canary < total - counts.skipped;
}

const FAILING_SECONDS = 5;

/** What a replay that is sending does now, and how long it has left: `Steady, 25/s · about 4 s left`. */
export function describeSending(batch: BatchDetail): string {
  const { stage, estimatedDurationMs: leftMs, currentRatePerSecond, throughput } = batch;
  const rate = formatRate(currentRatePerSecond);
  const isFailing = throughput.slice(-FAILING_SECONDS).some(({ failed }) => failed > 0);
  function describeStage(): string {
    if (batch.rateLimited) return `Slowed by rate limiting, now ${rate}`;
    if (stage === 'canary' && hasCanary(batch))
      return `Canary: the first ${batch.pace.canary === 1 ? 'goes' : `${formatNumber(batch.pace.canary)} go`} alone`;
    if (stage === 'canary') return batch.total === 1 ? 'Sending' : `Sending, ${rate}`;
    if (stage !== 'ramp') return `Steady, ${rate}`;
    return isFailing ? `Holding at ${rate} while sends fail` : `Ramping up, now ${rate}`;
  }
  if (leftMs !== null) return `${describeStage()} · ${formatEstimate(leftMs)} left`;
  return topRateOf(batch) === null ? describeStage() : `${describeStage()} · time left unknown`;
}

/** `Up to 25/s, a canary of 20, ramping up; pauses above 50% failures`. */
export function describePace(batch: BatchDetail): string {
  const { canary, ramp, pauseAboveFailureRate: brake } = batch.pace;
  const top = topRateOf(batch);
  const rate = top === null ? 'No rate limit' : `Up to ${formatRate(top)}`;
  if (batch.action === 'give_back') return `${rate}, one at a time; pauses if the broker fails`;
  const parts = [
    rate,
    hasCanary(batch) && `a canary of ${formatNumber(canary)}`,
    batch.pace.waitForRecovery && 'waiting for the receiver to recover',
    ramp && batch.total > 1 && 'ramping up',
  ];
  const pace = parts.filter(Boolean).join(', ');
  if (batch.total === 1) return pace;
  return `${pace}; ${brake < 1 ? `pauses above ${formatNumber(brake * 100)}% failures` : 'never pauses itself'}`;
}
