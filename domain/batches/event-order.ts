import type { State } from '../events/dead-letter';
import type { ItemOutcome } from './batch';

/** A dead letter with one of a replay's ordering keys. */
export interface KeyedItem {
  /** Its event's time. Only ever compared for equality. */
  at: string;
  state: State;
  /** Null unless it is in the replay. */
  outcome: ItemOutcome | null;
  /** Another batch that is replaying any event with its key, earlier or later. */
  otherReplay: number | null;
}

/** What a key's earlier events mean for its later ones. */
export interface KeyProgress {
  at: string | null;
  /** Why no later event may be sent. */
  barrier: string | null;
  /** The time of the first unfinished event that will not be sent. */
  unsentAt: string | null;
  /** Events to be sent that no resolved one has followed yet: earlier than `at`, and at it. */
  sentBefore: number;
  sentAtOnce: number;
}

export function startOfKey(): KeyProgress {
  return { at: null, barrier: null, unsentAt: null, sentBefore: 0, sentAtOnce: 0 };
}

/**
 * Takes a key's next event, and adds to the counts of those that are sent after a later event, or before
 * an earlier one. Gives the reason if the replay must skip it.
 */
export function judgeOrder(
  progress: KeyProgress,
  { at, state, outcome, otherReplay }: KeyedItem,
  counts: { newer_event?: number; earlier_event?: number },
): string | null {
  if (at !== progress.at) {
    progress.sentBefore += progress.sentAtOnce;
    Object.assign(progress, { at, sentAtOnce: 0 });
  }
  if (otherReplay)
    progress.barrier ??= `another event with its ordering key is in batch ${otherReplay}`;
  if (outcome === 'waiting') {
    if (progress.barrier) return `Held back: ${progress.barrier}`;
    progress.sentAtOnce += 1;
    if ((progress.unsentAt ?? at) !== at) counts.earlier_event = (counts.earlier_event ?? 0) + 1;
  } else if (state === 'resolved') {
    counts.newer_event = (counts.newer_event ?? 0) + progress.sentBefore;
    progress.sentBefore = 0;
  } else if (state !== 'discarded') {
    progress.unsentAt ??= at;
    if (outcome === 'skipped')
      progress.barrier ??= 'an earlier event with its ordering key was skipped';
  }
  return null;
}
