import { setTimeout as delay } from 'node:timers/promises';
import type { Context } from '@/server/services/context';
import { startLoop, type Loop } from './loop';

/** Work made by another process is noticed within this time; this process's own is signalled. */
const LOOK_EVERY_MS = 250;

/** A busy endpoint signals with every commit, far more often than it is worth looking. */
const LEAST_GAP_MS = 25;

/** One destination's share of some work. */
export interface Runner {
  wake?(): void;
  /** Ends when the destination has none left, or soon after its signal. Never rejects. */
  done: Promise<void>;
}

/** Keeps one runner going for each destination with work, so that a slow one delays no other. */
export function startDispatch(
  ctx: Context,
  name: string,
  findDestinations: (ctx: Context) => Promise<string[]>,
  startRunner: (ctx: Context, slug: string, signal: AbortSignal) => Runner,
): Loop {
  const runners = new Map<string, Runner>();
  const stopping = new AbortController();

  const loop = startLoop(ctx, name, LOOK_EVERY_MS, async () => {
    for (const slug of await findDestinations(ctx)) {
      if (runners.has(slug)) continue;
      const runner = startRunner(ctx, slug, stopping.signal);
      runners.set(slug, runner);
      void runner.done.then(() => runners.delete(slug));
    }
    await delay(LEAST_GAP_MS);
  });

  function wake(): void {
    loop.wake();
    for (const runner of runners.values()) runner.wake?.();
  }

  return {
    wake,
    async stop() {
      stopping.abort();
      await loop.stop();
      wake();
      await Promise.all([...runners.values()].map(({ done }) => done));
    },
  };
}
