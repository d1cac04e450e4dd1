import { setTimeout as delay } from 'node:timers/promises';
import type { Context } from '@/server/services/platform/context';
import { describeFault } from '@/server/services/platform/fault';
import { FAULT_WAIT_MS, startLoop, type Loop } from './loop';

/** Work made by another process is noticed within this time; this process's own is signalled. */
const LOOK_EVERY_MS = 250;

/** A busy endpoint signals with every commit, far more often than it is worth looking. */
const LEAST_GAP_MS = 25;

/** The share of some work that one destination, batch or channel has. */
export interface Runner {
  wake?(): void;
  /** Ends when it has none left, or soon after its signal. Never rejects. */
  done: Promise<void>;
}

/** Makes runners that repeat a step for as long as it gives true. */
export function repeating<Subject>(
  step: (ctx: Context, subject: Subject) => Promise<boolean>,
  failure: string,
): (ctx: Context, subject: Subject, signal: AbortSignal) => Runner {
  async function run(ctx: Context, subject: Subject, signal: AbortSignal): Promise<void> {
    try {
      while (!signal.aborted && (await step(ctx, subject)));
    } catch (error) {
      ctx.log.error({ subject, fault: describeFault(error) }, failure);
      await delay(FAULT_WAIT_MS);
    }
  }
  return (ctx, subject, signal) => ({ done: run(ctx, subject, signal) });
}

/** Keeps one runner going for each subject with work, so that a slow one delays no other. */
export function startDispatch<Subject>(
  ctx: Context,
  name: string,
  findSubjects: (ctx: Context) => Promise<Subject[]>,
  startRunner: (ctx: Context, subject: Subject, signal: AbortSignal) => Runner,
  everyMs = LOOK_EVERY_MS,
): Loop {
  const runners = new Map<Subject, Runner>();
  const stopping = new AbortController();

  const loop = startLoop(ctx, name, everyMs, async () => {
    for (const subject of await findSubjects(ctx)) {
      if (runners.has(subject)) continue;
      const runner = startRunner(ctx, subject, stopping.signal);
      runners.set(subject, runner);
      void runner.done.then(() => runners.delete(subject));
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
