import { setTimeout as delay } from 'node:timers/promises';

/** Enough for the several reads with which a page opens. */
const MOST_SAVED_MS = 250;
/** Work earns the time to wait, so readers who never let up get a quarter of it all. */
const WORK_PER_WAIT = 3;

interface Clock {
  now(): number;
  tick(): Promise<void>;
}

const REAL_CLOCK: Clock = { now: () => performance.now(), tick: () => delay(1) };

/**
 * A replay with no rate fills the processors, and the console is needed most while one runs. This gives a
 * function that waits while `isWanted`, within bounds.
 */
export function createGiveWay(isWanted: () => boolean, clock = REAL_CLOCK): () => Promise<void> {
  let waiting: Promise<void> | undefined;
  /** From when work has been earning time that is not yet spent. */
  let earningFrom = -Infinity;

  function savedMs(): number {
    return Math.min(MOST_SAVED_MS, (clock.now() - earningFrom) / WORK_PER_WAIT);
  }

  async function wait(): Promise<void> {
    const until = clock.now() + savedMs();
    do await clock.tick();
    while (isWanted() && clock.now() < until);
    earningFrom = clock.now() - WORK_PER_WAIT * Math.max(until - clock.now(), -MOST_SAVED_MS);
    waiting = undefined;
  }

  return async () => {
    if (isWanted() && savedMs() >= 1) waiting ??= wait();
    await waiting;
  };
}
