import { expireBatches } from '@/server/services/batches/expire';
import type { Context } from '@/server/services/context';
import { reindexDestinations } from '@/server/services/dead-letters/reindex';
import { rescueClaims } from '@/server/services/deliveries/rescue';
import { tidyEmbeddedStore } from '@/server/services/tidy';
import { startDispatch } from './dispatch';
import { startLoop } from './loop';

export interface Worker {
  /** Claims nothing more, and ends when the sends in flight have their results stored. */
  stop(): Promise<void>;
}

/** Any number of workers may share a database: each pass is safe beside the same pass elsewhere. */
export function startWorker(ctx: Context): Worker {
  const loops = [
    startDispatch(ctx),
    startLoop(ctx, 'rescue', 1000, () => rescueClaims(ctx)),
    startLoop(ctx, 'expire', 1000, () => expireBatches(ctx)),
    startLoop(ctx, 'reindex', 1000, () => reindexDestinations(ctx)),
  ];
  if (ctx.engine === 'embedded')
    loops.push(startLoop(ctx, 'tidy', 10_000, () => tidyEmbeddedStore(ctx)));
  return {
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
    },
  };
}
