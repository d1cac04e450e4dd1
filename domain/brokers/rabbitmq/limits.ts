import { formatDuration, plural } from '../../common/format';

export interface QueueSettings {
  arguments: Record<string, unknown>;
  /** What the policies that apply to it set. Null where that cannot be seen. */
  policy: Record<string, unknown> | null;
}

/** A longer one is the queue's way of keeping any dead letter. */
const SHORTEST_TTL_MS = 86_400_000;
const REJECT = 'have a policy set its overflow to reject-publish';

/** Of an argument and a policy, the lower holds. */
function findLimit(settings: QueueSettings, name: string): number {
  const both = [settings.arguments[`x-${name}`], settings.policy?.[name]];
  return Math.min(...both.filter((value) => typeof value === 'number'));
}

/**
 * Why one more message could cost one, in a queue that holds up to `count`. Null if nothing says so.
 * `hasUnstored` where its oldest message may be one of which Nixie has no copy.
 */
export function refuseOneMore(
  settings: QueueSettings,
  count: number,
  hasUnstored: boolean,
): string | null {
  const ttlMs = findLimit(settings, 'message-ttl');
  if (ttlMs < SHORTEST_TTL_MS)
    return `The queue drops each message after ${formatDuration(ttlMs)}, so nothing is given back to it.`;
  const overflows = [settings.arguments['x-overflow'], settings.policy?.overflow].filter(Boolean);
  if (overflows.length > 0 && !overflows.includes('drop-head')) return null;
  if (findLimit(settings, 'max-length-bytes') < Infinity)
    return `The queue drops its oldest messages at a limit in bytes, and RabbitMQ does not say how near that is. Lift the limit, or ${REJECT}.`;
  const most = findLimit(settings, 'max-length');
  if (most === Infinity && settings.policy === null && hasUnstored)
    return 'The queue holds messages that are not collected, and a policy that Nixie cannot see could push them out. Resume the collector, or give it the management port.';
  return count < most
    ? null
    : `The queue keeps only ${plural(most, 'message')}, and one more could push out the oldest. Pause the collector and make room, or ${REJECT}.`;
}
