import type { WarningKind } from './warnings';

export const WARNING_TEXT: Record<WarningKind, string> = {
  unchanged_contract_fault:
    'broke the contract and have not been corrected, so they will fail again unless the receiver has changed',
  still_breaks_contract: 'were corrected, but still break the destination’s contract',
  unknown_outcome:
    'had an attempt with an unknown outcome, so the receiver may already have processed them',
  corrected_after_unknown:
    'were corrected after an unknown outcome and go with a new Idempotency-Key, so the receiver cannot tell a repeat by it',
  unknown_under_other_key:
    'go with the same Idempotency-Key as their last send, but an earlier revision had an unknown outcome under another key',
  own_webhook_id:
    'were corrected after the receiver had accepted them, and go with a webhook-id of their own, so that it does not drop them as repeats',
  newer_event: 'have a newer event with the same ordering key that is already resolved',
  earlier_event:
    'have an earlier event with the same ordering key that is unresolved and not in this batch',
  follows_children:
    'are parents in a flow: each goes after its children, and is skipped if one that it needs fails again',
  every_group:
    'will be seen by every consumer group of this topic, including those that have already processed them',
  empty_body: 'have no body, and will be sent without one',
  comes_into_view:
    'have every value hidden in this placeholder. Moved by an admin, they show whatever the new destination does not mask',
  stays_hidden:
    'will keep every value hidden, as in this placeholder. If an admin moves them, they show what the new destination shows',
  left_in_queue:
    'were collected without being removed. The replay is a copy, and they stay in the dead letter queue, from which they could be sent a second time',
  maybe_in_queue:
    'were given back before with an unknown outcome, so this may put them in the queue twice',
  correction_stays: 'were corrected, and go back without their corrections',
  conflict: 'were also reported with a different body',
};

/** `WARNING_TEXT`, said of one item. */
const WARNING_OF_ONE: Record<WarningKind, string> = {
  unchanged_contract_fault:
    'broke the contract and has not been corrected, so it will fail again unless the receiver has changed',
  still_breaks_contract: 'was corrected, but still breaks the destination’s contract',
  unknown_outcome:
    'had an attempt with an unknown outcome, so the receiver may already have processed it',
  corrected_after_unknown:
    'was corrected after an unknown outcome and goes with a new Idempotency-Key, so the receiver cannot tell a repeat by it',
  unknown_under_other_key:
    'goes with the same Idempotency-Key as its last send, but an earlier revision had an unknown outcome under another key',
  own_webhook_id:
    'was corrected after the receiver had accepted it, and goes with a webhook-id of its own, so that it is not dropped as a repeat',
  newer_event: 'has a newer event with the same ordering key that is already resolved',
  earlier_event:
    'has an earlier event with the same ordering key that is unresolved and not in this batch',
  follows_children:
    'is a parent in a flow: it goes after its children, and is skipped if one that it needs fails again',
  every_group:
    'will be seen by every consumer group of this topic, including those that have already processed it',
  empty_body: 'has no body, and will be sent without one',
  comes_into_view:
    'has every value hidden in this placeholder. Moved by an admin, it shows whatever the new destination does not mask',
  stays_hidden:
    'will keep every value hidden, as in this placeholder. If an admin moves it, it shows what the new destination shows',
  left_in_queue:
    'was collected without being removed. The replay is a copy, and it stays in the dead letter queue, from which it could be sent a second time',
  maybe_in_queue:
    'was given back before with an unknown outcome, so this may put it in the queue twice',
  correction_stays: 'was corrected, and goes back without its correction',
  conflict: 'was also reported with a different body',
};

/** What follows “3 items” or “1 item”. */
export function describeWarning({ kind, count }: { kind: WarningKind; count: number }): string {
  return (count === 1 ? WARNING_OF_ONE : WARNING_TEXT)[kind];
}
