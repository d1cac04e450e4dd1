import {
  Archive,
  ArchiveRestore,
  CheckCheck,
  FolderInput,
  Pencil,
  Send,
  Undo2,
  type LucideIcon,
} from 'lucide-react';
import type { BatchAction, ItemOutcome } from '@/domain/batches/batch';
import type { Batch } from '@/domain/batches/replies';
import { plural } from '@/domain/common/format';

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
  move: {
    verb: 'Move',
    done: 'moved',
    icon: FolderInput,
    effect: 'Gives the items to another destination, where their replays will go. Nothing is sent.',
    sampleReason: 'These messages belong to Billing',
  },
  give_back: {
    verb: 'Give back',
    done: 'given back',
    icon: Undo2,
    effect:
      'Returns the items to the dead letter queue that they were collected from, as they came.',
    sampleReason: 'The trial is over',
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

const OWN_MEANINGS: Partial<Record<BatchAction, Partial<Record<ItemOutcome, string>>>> = {
  correct: {
    waiting: 'Held until their turn comes',
    applied: 'Each got a new revision',
    failed: 'A step could not be carried out; unchanged',
  },
  give_back: {
    waiting: 'Held until their turn comes',
    applied: 'Back in their dead letter queue',
    failed: 'Not given back, and open once more',
    unknown: 'Still open, and may be in the queue too',
  },
};

export function describeOutcome(action: BatchAction, outcome: ItemOutcome): string {
  return OWN_MEANINGS[action]?.[outcome] ?? OUTCOME_WORDS[outcome].meaning;
}

/** `Replay 40 items`. */
export function describeBatch({
  action,
  total,
  undoes,
  to,
}: Pick<Batch, 'action' | 'total' | 'undoes' | 'to'>): string {
  if (undoes) return `Undo the correction of ${plural(total, 'item')}`;
  return `${ACTION_TEXT[action].verb} ${plural(total, 'item')}${to ? ` to ${to}` : ''}`;
}
