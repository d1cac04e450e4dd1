import type { BrokerAddress } from './kind';
import type { QueueChoice } from './queue-choice';
import { BROKER_KINDS, type CollectorKind } from './registry';
import { isKeeping } from './removal';

type Settings = Pick<BrokerAddress, 'options'> & { kind: CollectorKind };
type Source = Settings & BrokerAddress & QueueChoice;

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
  const wasRemoving = before !== null && removesMessages(before);
  if (wasRemoving && isSameQueues(before, after)) return null;
  const sentences = [
    describeCollecting(after),
    after.queues.length > 1 && `That holds for each of its ${after.queues.length} queues.`,
    after.pattern && `That holds for every queue that ${after.pattern} takes up, now or later.`,
    before !== null && !wasRemoving && 'The messages that it has read and left are removed too.',
  ];
  return sentences.filter(Boolean).join(' ');
}

/** Whether `after` reads no queue that `before` did not. */
function isSameQueues(before: Source, after: Source): boolean {
  return (
    before.url === after.url &&
    before.queue === after.queue &&
    after.queues.every((name) => before.queues.includes(name)) &&
    (after.pattern === null ||
      (after.pattern === before.pattern &&
        before.exceptQueues.every((name) => after.exceptQueues.includes(name))))
  );
}

/** Why a collector cannot leave the messages of a queue with this risk, and what to do instead. */
export function refuseKeeping(kind: CollectorKind, risk: string): string {
  const instead = BROKER_KINDS[kind].keeping?.instead ?? '';
  return `Nixie cannot read this queue without removing its messages. ${risk} ${instead}`.trim();
}
