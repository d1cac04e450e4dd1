import type { Reader } from '@/server/connectors/broker';
import { StoreFailed } from '@/server/services/ingest/collectors/in-store';
import type { QueuePass } from '@/server/services/ingest/queues/sessions';
import { FAULT_WAIT_MS } from './loop';
import { createWakeup } from './wakeup';

const FIRST_REST_MS = 1000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 15_000;
/** A failure after this long without one is tried once more before it is told. */
const CALM_MS = 60_000;

export interface QueueWork {
  open(): Promise<{ reader: Reader; pass: QueuePass }>;
  longestRestMs(): number;
  /** `isFirst` where it may be no more than a queue that has gone, or a neighbour's doing. */
  onError(error: unknown, isFirst: boolean): void;
}

export interface QueueLoop {
  /** Ends it after the pass that is under way. */
  stop(): void;
  /** Ends that pass too. */
  abort(): Promise<void>;
  done: Promise<void>;
}

/** Reads one of a collector's queues. It rests for longer while the queue is idle, and outlasts any failure. */
export function startQueueLoop(work: QueueWork): QueueLoop {
  const wakeup = createWakeup();
  let isStopped = false;
  let current: Reader | undefined;
  let failures = 0;
  let failedAt = -Infinity;

  async function drain(): Promise<void> {
    const { reader, pass } = await work.open();
    current = reader;
    let restMs = 0;
    while (!isStopped) {
      try {
        const found = await pass(() => isStopped);
        failures = 0;
        const longer = Math.min(Math.max(restMs * 2, FIRST_REST_MS), work.longestRestMs());
        restMs = { more: 0, some: FIRST_REST_MS, none: longer }[found];
      } catch (error) {
        if (!(error instanceof StoreFailed)) throw error;
        work.onError(error, false);
        restMs = FAULT_WAIT_MS;
      }
      if (restMs > 0) await wakeup.wait(restMs);
    }
  }

  async function run(): Promise<void> {
    while (!isStopped) {
      await drain().catch((error: unknown) => {
        if (!isStopped) work.onError(error, performance.now() - failedAt > CALM_MS);
        failedAt = performance.now();
      });
      await current?.close();
      current = undefined;
      const longestMs = Math.max(LONGEST_RETRY_MS, work.longestRestMs());
      if (!isStopped) await wakeup.wait(Math.min(FIRST_RETRY_MS * 2 ** failures++, longestMs));
    }
  }

  return {
    stop() {
      isStopped = true;
      wakeup.signal();
    },
    abort: async () => current?.close(),
    done: run(),
  };
}
