import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { Connection } from '@/server/connectors/broker';
import { describeBrokerFailure, withinMs } from '@/server/connectors/broker-failure';
import { openShared } from '@/server/services/destinations/brokers/shared-connection';
import { inStore, StoreFailed } from '@/server/services/ingest/collectors/in-store';
import { LeaseLost, type Lease } from '@/server/services/ingest/collectors/lease';
import { createBoard } from '@/server/services/ingest/queues/board';
import { followPattern } from '@/server/services/ingest/queues/follow-pattern';
import { readQueueRows } from '@/server/services/ingest/queues/match';
import { createSessions, QueueInUse } from '@/server/services/ingest/queues/sessions';
import type { Context } from '@/server/services/platform/context';
import { startQueueLoop, type QueueLoop } from './collect-queue';
import { FAULT_WAIT_MS } from './loop';
import { createWakeup } from './wakeup';

/** So that all of a collector's idle queues together are read about as often as one alone. */
const REST_MS_PER_QUEUE = 1000;
const LEAST_FLUSH_GAP_MS = 500;
const LEAST_LIST_GAP_MS = 5000;

/** What a worker has open for a collector. */
export interface Source {
  /** True when there may be more to do at once. */
  pass(): Promise<boolean>;
  close(): Promise<void>;
}

/** Keeps a loop going for each of a collector's queues, over one connection. Its pass stores their health. */
export async function openMany(
  ctx: Context,
  lease: Lease,
  { credentials }: Connection,
  lastPassMs: number,
): Promise<Source> {
  const { collector } = lease;
  const longestRestMs = BROKER_KINDS[collector.kind].discovery?.longestRestMs ?? REST_MS_PER_QUEUE;
  const shared = await openShared(ctx, collector);
  const board = createBoard(ctx, lease);
  const startPass = createSessions(ctx, lease, board);
  const follow = collector.pattern === null ? null : followPattern(ctx, lease, shared);
  const loops = new Map<string, QueueLoop>();
  const relist = createWakeup();
  let closing: Promise<void> | undefined;
  let isOver = false;
  let lost: LeaseLost | undefined;
  let flushedAt = -Infinity;

  function explain(error: unknown): string {
    if (error instanceof LeaseLost) lost = error;
    if (error instanceof StoreFailed) return error.message;
    return describeBrokerFailure(error, { credentials }).message;
  }

  function startLoop(queue: string): QueueLoop {
    const loop = startQueueLoop({
      async open() {
        const reader = await shared.openReader(queue);
        const pass = await startPass(queue, reader).catch(async (error: unknown) => {
          await reader.close();
          throw error;
        });
        return { reader, pass };
      },
      longestRestMs: () => Math.min(longestRestMs, Math.max(1, loops.size) * REST_MS_PER_QUEUE),
      onError(error, isFirst) {
        const message = explain(error);
        if (error instanceof QueueInUse || error instanceof LeaseLost) loop.stop();
        else if (!isFirst) return board.noteError(queue, message);
        if (!collector.queues.includes(queue)) relist.signal();
      },
    });
    void loop.done.then(() => loops.delete(queue));
    return loop;
  }

  /** A pattern's queues are started only once it has been tried, since one may have come into use. */
  async function reconcile({ namedOnly = false } = {}): Promise<void> {
    const rows = await inStore(ctx, lease, () => readQueueRows(ctx.db, collector.slug));
    board.setRows(rows);
    const read = new Set(rows.flatMap(({ name, passedOver }) => (passedOver ? [] : name)));
    for (const [queue, loop] of loops) if (!read.has(queue)) loop.stop();
    for (const queue of namedOnly ? collector.queues : read)
      if (!isOver && !loops.has(queue)) loops.set(queue, startLoop(queue));
  }

  async function keepFollowing(pass: () => Promise<number>): Promise<void> {
    while (!isOver) {
      let error: string | null = null;
      let restMs = 0;
      try {
        restMs = await pass();
      } catch (thrown) {
        error = `The pattern cannot be followed: ${explain(thrown).replace(/\.$/, '')}.`;
      }
      if (isOver) return;
      const isSettled = await reconcile().then(
        () => true,
        () => false,
      );
      board.notePattern(error);
      const gapMs = Math.max(LEAST_LIST_GAP_MS, longestRestMs, restMs);
      await relist.wait(isSettled ? gapMs : FAULT_WAIT_MS);
    }
  }

  await reconcile({ namedOnly: true }).catch(async (error: unknown) => {
    await shared.close();
    throw error;
  });
  const following = follow && keepFollowing(follow);

  async function close(): Promise<void> {
    isOver = true;
    relist.signal();
    const running = [...loops.values()];
    for (const loop of running) loop.stop();
    const done = Promise.all([following, ...running.map((loop) => loop.done)]);
    await withinMs(lastPassMs, done).catch(() => Promise.all(running.map((loop) => loop.abort())));
    await shared.close();
    await withinMs(lastPassMs, done).catch(() => undefined);
  }

  return {
    async pass() {
      const fault = lost ?? shared.findFault?.();
      if (fault) throw fault;
      if (performance.now() - flushedAt < LEAST_FLUSH_GAP_MS) return false;
      flushedAt = performance.now();
      await inStore(ctx, lease, board.flush);
      return false;
    },
    close: () => (closing ??= close()),
  };
}
