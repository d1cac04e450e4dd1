import { pollDestination } from '@/server/services/confirmations/poll';
import type { Context } from '@/server/services/context';
import { describeFault } from '@/server/services/fault';
import type { Runner } from './dispatch';

/** Makes one destination's status probes until none is due. */
export function startPoller(ctx: Context, slug: string, signal: AbortSignal): Runner {
  async function run(): Promise<void> {
    let more = true;
    while (more && !signal.aborted) more = await pollDestination(ctx, slug);
  }
  return {
    done: run().catch((error: unknown) =>
      ctx.log.error({ destination: slug, fault: describeFault(error) }, 'Probing failed'),
    ),
  };
}
