import type { Findings } from '../history';
import { CAPPED } from '../plan';

const LATE_AFTER_MS = 1000;

function countBusiestSecond(times: number[]): number {
  const sorted = times.toSorted((a, b) => a - b);
  let first = 0;
  let most = 0;
  for (const [last, at] of sorted.entries()) {
    while (sorted[first] <= at - 1000) first += 1;
    most = Math.max(most, last - first + 1);
  }
  return most;
}

export interface PaceSeen {
  /** The most in any one second. */
  claimed: number;
  arrived: number;
  /** Requests that arrived over a second after their claim. */
  late: number;
}

export function measurePace({ attempts, arrivals, attemptOf }: Findings): PaceSeen {
  const claims = attempts.filter(({ destination }) => destination === CAPPED);
  const requests = arrivals.filter(({ destination }) => destination === CAPPED);
  const delays = requests.map((request) => request.at - (attemptOf.get(request)?.claimedAt ?? NaN));
  return {
    claimed: countBusiestSecond(claims.map(({ claimedAt }) => claimedAt)),
    arrived: countBusiestSecond(requests.map(({ at }) => at)),
    late: delays.filter((delayMs) => delayMs > LATE_AFTER_MS).length,
  };
}

/**
 * The promise is made at the claim: a process that freezes after claiming sends late, and nothing can
 * stop it. Other checks tie each request to a claim of its own, made before it arrived.
 */
export function* checkCap(findings: Findings): Iterable<string> {
  const { claimed } = measurePace(findings);
  if (claimed > findings.cap * 1.06 + 1) {
    yield `${claimed} were claimed in one second, under a cap of ${findings.cap}`;
  }
}
