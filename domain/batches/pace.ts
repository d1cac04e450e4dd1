import type { Pace } from './batch';
import type { Stage } from './replies';

/**
 * A sender that runs this late may still make up the sends that it missed. It bounds any second at
 * 6% over the rate, plus one event.
 */
const CATCH_UP_MS = 60;
/** Later than this, the sender was idle or held, and has nothing to make up. */
const IDLE_MS = 300;

/** A limit on sending: its rate (null for none), and when it next allows a send, in epoch ms. */
export interface Limiter {
  rate: number | null;
  nextSendMs: number;
}

function firstSlotMs({ nextSendMs }: Limiter, nowMs: number): number {
  return nowMs - nextSendMs > IDLE_MS ? nowMs : Math.max(nextSendMs, nowMs - CATCH_UP_MS);
}

/** How many may leave at once. */
export function allowance(limiter: Limiter, nowMs: number): number {
  if (limiter.rate === null) return Infinity;
  if (nowMs < limiter.nextSendMs) return 0;
  return Math.floor(((nowMs - firstSlotMs(limiter, nowMs)) * limiter.rate) / 1000) + 1;
}

/** The limiter's `nextSendMs` once `count` have left. */
export function spend(limiter: Limiter, nowMs: number, count: number): number {
  if (limiter.rate === null) return nowMs;
  return firstSlotMs(limiter, nowMs) + (count * 1000) / limiter.rate;
}

/** After a change of rate, so that a wait set by the old one does not outlast the new one's. */
export function rebase({ rate, nextSendMs }: Limiter, nowMs: number): number {
  return Math.min(nextSendMs, nowMs + (rate === null ? 0 : 1000 / rate));
}

/** The tightest of some rates, where null is no limit. */
export function lowestRate(...rates: (number | null)[]): number | null {
  const limits = rates.filter((rate) => rate !== null);
  return limits.length > 0 ? Math.min(...limits) : null;
}

export function isFaster(rate: number | null, than: number | null): boolean {
  return (rate ?? Infinity) > (than ?? Infinity);
}

const RAMP_STEP_MS = 2000;
const LOWEST_START_RATE = 5;
/** Stands in for the top rate of a batch that has none. */
const UNLIMITED_RAMP_TOP = 3200;

export interface Ramp {
  stage: Stage;
  /** Null at the top rate. */
  rampRate: number | null;
}

function rampAt(rate: number, top: number | null): Ramp {
  return rate >= (top ?? UNLIMITED_RAMP_TOP)
    ? { stage: 'steady', rampRate: null }
    : { stage: 'ramp', rampRate: rate };
}

/** A ramp starts at an eighth of the top rate, and at no less than 5 a second. */
export function startRamp(pace: Pace, top: number | null): Ramp {
  if (!pace.ramp) return { stage: 'steady', rampRate: null };
  return rampAt(Math.max(LOWEST_START_RATE, (top ?? UNLIMITED_RAMP_TOP) / 8), top);
}

/** The next step of a ramp, or null to stay: it doubles after a clean step, and halves on a 429. */
export function stepRamp(
  rampRate: number | null,
  top: number | null,
  seen: { sinceStepMs: number; rateLimited: boolean; failed: boolean },
): Ramp | null {
  if (seen.rateLimited) {
    // Replies to sends that left before the last step say nothing about the new rate.
    if (seen.sinceStepMs < RAMP_STEP_MS / 2) return null;
    return rampAt(Math.max(1, (lowestRate(rampRate, top) ?? UNLIMITED_RAMP_TOP) / 2), top);
  }
  if (rampRate === null || seen.failed || seen.sinceStepMs < RAMP_STEP_MS) return null;
  return rampAt(rampRate * 2, top);
}

/** Assumes that every send succeeds at once. Null when no rate limits the batch. */
export function estimateDurationMs(
  left: { canary: number; total: number },
  rampRate: number | null,
  top: number | null,
): number | null {
  if (top === null) return null;
  let rate = Math.min(rampRate ?? top, top);
  let count = left.total - left.canary;
  let durationMs = (left.canary * 1000) / rate;
  while (rate < top && count > (rate * RAMP_STEP_MS) / 1000) {
    count -= (rate * RAMP_STEP_MS) / 1000;
    durationMs += RAMP_STEP_MS;
    rate = Math.min(rate * 2, top);
  }
  return Math.round(durationMs + (count * 1000) / rate);
}

/** A 429 counts as lately, and sends as the latest, for this long. */
const LATELY_MS = 20_000;

/** When a batch was last slowed by a 429. That ends with a success, once none has come lately. */
export function trackRateLimit(
  limitedAt: Date | null,
  now: Date,
  seen: { rateLimited: boolean; succeeded: boolean },
): Date | null {
  const sinceMs = limitedAt ? now.getTime() - limitedAt.getTime() : Infinity;
  // To the second, so that a run of them does not write the batch at each reply.
  if (seen.rateLimited) return sinceMs < 1000 ? limitedAt : now;
  return seen.succeeded && sinceMs >= LATELY_MS ? null : limitedAt;
}

/**
 * Corrects a planned duration by the latest `seconds` of sending, where those show trouble or a slow
 * receiver. Null while sends fail and none gets through.
 */
export function estimateFromSends(
  plannedMs: number,
  batch: { waiting: number; isFailing: boolean; steadyForMs: number },
  seconds: { sent: number; failed: number }[],
): number | null {
  const latest = seconds.slice(-LATELY_MS / 1000);
  const succeeded = latest.reduce((sum, { sent, failed }) => sum + sent - failed, 0);
  if (succeeded === 0) return batch.isFailing ? null : plannedMs;
  if (!batch.isFailing && batch.steadyForMs < LATELY_MS) return plannedMs;
  return Math.max(plannedMs, Math.round((batch.waiting * latest.length * 1000) / succeeded));
}

const FAILURES_TO_PAUSE = 5;

/** Enough attempts for `FAILURES_TO_PAUSE` failures to sit at the threshold. */
function brakeWindow(threshold: number): number {
  return Math.min(200, Math.max(10, Math.ceil(FAILURES_TO_PAUSE / threshold)));
}

/** Adds attempts to a batch's recent ones, and says whether they are failing too often. */
export function judgeAttempts(
  recent: string,
  failures: boolean[],
  threshold: number,
): { recent: string; failed: number; tripped: boolean } {
  const size = brakeWindow(threshold);
  const window = (recent + failures.map((failed) => (failed ? 'x' : '.')).join('')).slice(-size);
  const failed = window.replaceAll('.', '').length;
  const enough = failed >= Math.min(FAILURES_TO_PAUSE, Math.floor(threshold * size) + 1);
  return { recent: window, failed, tripped: enough && failed / window.length > threshold };
}
