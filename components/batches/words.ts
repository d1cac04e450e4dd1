import { Archive, ArchiveRestore, CheckCheck, Pencil, Send, type LucideIcon } from 'lucide-react';
import { formatDuration, formatNumber, plural } from '@/components/ui/format';
import type { Batch, BatchAction, BatchDetail, ItemOutcome } from '@/domain/batch';
import { lowestRate } from '@/domain/pace';

interface ActionText {
  verb: string;
  /** As in "nothing is sent". */
  done: string;
  icon: LucideIcon;
  effect: string;
  sampleReason: string;
}

export const ACTION_TEXT: Record<BatchAction, ActionText> = {
  replay: {
    verb: 'Replay',
    done: 'sent',
    icon: Send,
    effect: 'Sends each item to its destination again, at a pace that you choose.',
    sampleReason: 'The receiver has recovered',
  },
  discard: {
    verb: 'Discard',
    done: 'discarded',
    icon: Archive,
    effect: 'Closes the items without sending them. They are kept, and can be restored.',
    sampleReason: 'Too old to be of use',
  },
  restore: {
    verb: 'Restore',
    done: 'restored',
    icon: ArchiveRestore,
    effect: 'Reopens discarded items. Nothing is sent.',
    sampleReason: 'Discarded by mistake',
  },
  resolve: {
    verb: 'Resolve',
    done: 'resolved',
    icon: CheckCheck,
    effect: 'Marks the items as dealt with outside Nixie. Nothing is sent.',
    sampleReason: 'Entered by hand in the receiver',
  },
  correct: {
    verb: 'Correct',
    done: 'corrected',
    icon: Pencil,
    effect: 'Applies the same steps to each item, as a new revision. Nothing is sent.',
    sampleReason: 'The receiver now needs amounts in cents',
  },
};

export const OUTCOME_WORDS: Record<ItemOutcome, { label: string; meaning: string }> = {
  waiting: { label: 'Waiting', meaning: 'Not sent yet, under way, or due a retry' },
  unconfirmed: { label: 'Unconfirmed', meaning: 'Accepted; the receiver has yet to confirm' },
  confirmed: { label: 'Confirmed', meaning: 'The receiver says it processed them' },
  accepted: { label: 'Accepted', meaning: 'The receiver took them; processing is its job' },
  applied: { label: 'Applied', meaning: 'The action was carried out' },
  failed: { label: 'Failed', meaning: 'Failed again, and open once more' },
  unknown: { label: 'Unknown', meaning: 'May have arrived; check the receiver first' },
  skipped: { label: 'Skipped', meaning: 'Left as they were, each with its reason' },
};

const CORRECTION_MEANINGS: Partial<Record<ItemOutcome, string>> = {
  waiting: 'Held until their turn comes',
  applied: 'Each got a new revision',
  failed: 'A step could not be carried out; unchanged',
};

export function describeOutcome(action: BatchAction, outcome: ItemOutcome): string {
  return (action === 'correct' && CORRECTION_MEANINGS[outcome]) || OUTCOME_WORDS[outcome].meaning;
}

/** `Replay 40 items`. */
export function describeBatch({
  action,
  total,
  correction,
}: Pick<Batch, 'action' | 'total'> & Partial<Pick<BatchDetail, 'correction'>>): string {
  if (correction?.undoes) return `Undo the correction of ${plural(total, 'item')}`;
  return `${ACTION_TEXT[action].verb} ${plural(total, 'item')}`;
}

/** What a batch that counts as running is in fact waiting for. */
export function waitOf(
  { status, pace, awaitingRecovery }: Pick<Batch, 'status' | 'pace' | 'awaitingRecovery'>,
  now: number,
): 'start' | 'recovery' | null {
  if (status !== 'running') return null;
  if (pace.startAt !== null && Date.parse(pace.startAt) > now) return 'start';
  return awaitingRecovery ? 'recovery' : null;
}

export function formatRate(ratePerSecond: number | null): string {
  return ratePerSecond === null ? 'no limit' : `${formatNumber(ratePerSecond)}/s`;
}

export function topRateOf({ pace, target }: BatchDetail): number | null {
  return lowestRate(pace.ratePerSecond, target.maxRatePerSecond);
}

/** `about 50 s`. */
export function formatEstimate(durationMs: number): string {
  if (durationMs < 1000) return 'under a second';
  return `about ${formatDuration(Math.round(durationMs / 1000) * 1000)}`;
}

/** `Up to 25/s, 20 go first, ramping up; pauses above 50% failures`. */
export function describePace(batch: BatchDetail): string {
  const { canary, ramp, pauseAboveFailureRate: brake } = batch.pace;
  const top = topRateOf(batch);
  const parts = [
    top === null ? 'No rate limit' : `Up to ${formatRate(top)}`,
    canary > 0 && canary < batch.total && `a canary of ${formatNumber(canary)}`,
    batch.pace.waitForRecovery && 'waiting for the receiver to recover',
    ramp && batch.total > 1 && 'ramping up',
  ];
  const pace = parts.filter(Boolean).join(', ');
  if (batch.total === 1) return pace;
  return `${pace}; ${brake < 1 ? `pauses above ${formatNumber(brake * 100)}% failures` : 'never pauses itself'}`;
}
