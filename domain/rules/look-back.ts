import { groupBy } from '../common/group-by';
import type { State } from '../events/dead-letter';
import type { LookBack } from './replies';
import { DAY_MS, REACH_DAYS } from './timing';

/** An item that matches, as it is now. */
export interface PastItem {
  failedMs: number;
  closedMs: number | null;
  state: State;
  /** Why a rule leaves it to people, if it does. */
  left: string | null;
}

const CLOSED_SOONER = 'It was closed before the rule’s delay had passed';
const PAST_BOUND = 'The rule would have turned itself off by then';

/** Plays a week's failures through a rule, as though each first try succeeded. */
export function playBack(
  items: PastItem[],
  { afterMs, maxPerDay, takenToday }: Record<'afterMs' | 'maxPerDay' | 'takenToday', number>,
  nowMs: number,
): Omit<LookBack, 'capped' | 'untried' | 'needsApproval' | 'asks'> {
  const fromMs = nowMs - REACH_DAYS * DAY_MS;
  const days = Array.from({ length: REACH_DAYS }, (_, n) => ({
    from: new Date(fromMs + n * DAY_MS).toISOString(),
    matched: 0,
    taken: 0,
  }));
  const taken: PastItem[] = [];
  const reasons: string[] = [];
  let offMs: number | null = null;
  for (const item of items.toSorted((a, b) => a.failedMs - b.failedMs)) {
    const dueMs = item.failedMs + afterMs;
    const day =
      days[Math.min(REACH_DAYS - 1, Math.max(0, Math.floor((item.failedMs - fromMs) / DAY_MS)))];
    const isSooner = item.closedMs !== null && item.closedMs < dueMs;
    const left = item.left ?? (isSooner ? CLOSED_SOONER : offMs === null ? null : PAST_BOUND);
    if (day) day.matched += 1;
    if (left !== null) {
      reasons.push(left);
      continue;
    }
    if (day) day.taken += 1;
    taken.push(item);
    const first = taken.at(-maxPerDay);
    if (first && item.failedMs - first.failedMs < DAY_MS) offMs = dueMs;
  }
  const countIn = (state: State): number => taken.filter((item) => item.state === state).length;
  const openNow = items.filter(({ state, left }) => state === 'open' && left === null).length;
  const allowance = Math.max(0, maxPerDay - takenToday);
  if (openNow >= allowance) offMs ??= nowMs;
  return {
    matched: items.length,
    taken: taken.length,
    since: { resolved: countIn('resolved'), discarded: countIn('discarded') },
    openNow,
    allowance,
    left: [...groupBy(reasons, (reason) => reason)]
      .map(([reason, alike]) => ({ reason, count: alike.length }))
      .sort((a, b) => b.count - a.count),
    days,
    turnsOffAt: offMs === null ? null : new Date(offMs).toISOString(),
  };
}
