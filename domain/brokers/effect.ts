import type { BrokerAddress } from './kind';
import { BROKER_KINDS, type CollectorKind } from './registry';
import { isKeeping } from './removal';

type Settings = Pick<BrokerAddress, 'options'> & { kind: CollectorKind };

export function removesMessages(collector: Settings): boolean {
  return BROKER_KINDS[collector.kind].removes && !isKeeping(collector);
}

/** What collecting does to the source with these settings. */
export function describeCollecting(collector: Settings): string {
  const { collecting, keeping } = BROKER_KINDS[collector.kind];
  return (isKeeping(collector) && keeping?.text) || collecting;
}

/** What to say before a collector starts to remove messages. Null where it does not, or did so there already. */
export function warnOfRemoval(before: Source | null, after: Source): string | null {
  if (!removesMessages(after)) return null;
  if (before === null) return describeCollecting(after);
  if (!removesMessages(before))
    return `${describeCollecting(after)} Those that it has read and left there are removed too.`;
  return isSameQueues(before, after) ? null : describeCollecting(after);
}

type Source = Settings & BrokerAddress;

function isSameQueues(a: Source, b: Source): boolean {
  return a.url === b.url && a.queue === b.queue;
}

/** Why a collector cannot leave the messages of a queue with this risk, and what to do instead. */
export function refuseKeeping(kind: CollectorKind, risk: string): string {
  const instead = BROKER_KINDS[kind].keeping?.instead ?? '';
  return `Nixie cannot read this queue without removing its messages. ${risk} ${instead}`.trim();
}
