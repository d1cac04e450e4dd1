import { setTimeout as delay } from 'node:timers/promises';

const LONGEST_WAIT_MS = 100;
/** So that readers who never let up take at most a quarter of the time. */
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
  let worksUntil = 0;

  async function wait(): Promise<void> {
    const from = clock.now();
    do await clock.tick();
    while (isWanted() && clock.now() - from < LONGEST_WAIT_MS);
    worksUntil = clock.now() + WORK_PER_WAIT * Math.min(clock.now() - from, LONGEST_WAIT_MS);
    waiting = undefined;
  }

  return async () => {
    if (isWanted() && clock.now() >= worksUntil) waiting ??= wait();
    await waiting;
  };
}
