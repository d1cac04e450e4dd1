import { sendNextAlert } from '@/server/services/alerts/send';
import type { Context } from '@/server/services/context';
import { describeFault } from '@/server/services/fault';
import type { Runner } from './dispatch';

/** Sends one channel's alerts until none is due. */
export function startAlerter(ctx: Context, channelId: string, signal: AbortSignal): Runner {
  async function run(): Promise<void> {
    let more = true;
    while (more && !signal.aborted) more = await sendNextAlert(ctx, Number(channelId));
  }
  return {
    done: run().catch((error: unknown) =>
      ctx.log.error({ channelId, fault: describeFault(error) }, 'Alerting failed'),
    ),
  };
}
