import type { Context } from '@/server/services/context';
import { findActiveDestinations } from '@/server/services/deliveries/claim';
import { startLoop, type Loop } from './loop';
import { startSender, type Sender } from './send';

/** Work made by another process is noticed within this time; this process's own is signalled. */
const LOOK_EVERY_MS = 250;

/** Keeps one sender going for each destination with work, so that a slow one delays no other. */
export function startDispatch(ctx: Context): Loop {
  const senders = new Map<string, Sender>();
  const stopping = new AbortController();

  const loop = startLoop(ctx, 'dispatch', LOOK_EVERY_MS, async () => {
    for (const slug of await findActiveDestinations(ctx)) {
      if (senders.has(slug)) continue;
      const sender = startSender(ctx, slug, stopping.signal);
      senders.set(slug, sender);
      void sender.done.then(() => senders.delete(slug));
    }
  });

  function wake(): void {
    loop.wake();
    for (const sender of senders.values()) sender.wake();
  }
  ctx.signals.addEventListener('work', wake, { signal: stopping.signal });

  return {
    wake,
    async stop() {
      stopping.abort();
      await loop.stop();
      wake();
      await Promise.all([...senders.values()].map(({ done }) => done));
    },
  };
}
