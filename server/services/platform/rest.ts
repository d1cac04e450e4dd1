import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from './context';

const QUIET_MS = 5;
const LONGEST_REST_MS = 80;

/**
 * The embedded database has one connection, and a request needs it several times. So that it waits for
 * one step in all, the next begins only once this thread, on which the database runs, is mostly idle.
 */
export async function restAfterStep({ engine }: Context): Promise<void> {
  if (engine !== 'embedded') return;
  const until = performance.now() + LONGEST_REST_MS;
  while (performance.now() < until) {
    const before = performance.eventLoopUtilization();
    await sleep(QUIET_MS);
    if (performance.eventLoopUtilization(before).utilization < 0.5) return;
  }
}
