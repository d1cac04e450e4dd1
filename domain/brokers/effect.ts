import type { BrokerAddress } from './kind';
import { nameQueues, readsMany, type QueueChoice } from './queue-choice';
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
  const had = wasRemoving && before.url === after.url ? before : null;
  const added = after.queues.filter((name) => !had?.queues.includes(name));
  const collecting = describeCollecting(after);
  const sentences = [
    readsMany(after) ? collecting.replace('from this ', 'from each ') : collecting,
    added.length > 0 && `That holds for ${nameQueues(added)}.`,
    !(had && isSamePattern(had, after)) &&
      after.pattern &&
      `That holds for every queue that ${after.pattern} takes up, now or later.`,
    before !== null && !wasRemoving && 'The messages that it has read and left are removed too.',
  ];
  return sentences.filter(Boolean).join(' ');
}

function isSamePattern(before: Source, after: Source): boolean {
  return (
    after.pattern === before.pattern &&
    before.exceptQueues.every((name) => after.exceptQueues.includes(name))
  );
}

/** Whether `after` reads no queue that `before` did not. */
function isSameQueues(before: Source, after: Source): boolean {
  return (
    before.url === after.url &&
    before.queue === after.queue &&
    after.queues.every((name) => before.queues.includes(name)) &&
    (after.pattern === null || isSamePattern(before, after))
  );
}

/** For a queue that shows this sign of use. One slip in a name would drain it. */
export function warnOfUse(collector: Settings, sign: string): string {
  const harm = removesMessages(collector)
    ? 'remove its messages before its consumer gets them'
    : 'hold its messages back from its consumer';
  return `This looks like a live work queue. ${sign} Check the name, since collecting would ${harm}.`;
}

/** Why a collector cannot leave the messages of a queue with this risk, and what to do instead. */
export function refuseKeeping(kind: CollectorKind, risk: string): string {
  const instead = BROKER_KINDS[kind].keeping?.instead ?? '';
  return `Nixie cannot read this queue without removing its messages. ${risk} ${instead}`.trim();
}
