export const WARNING_KINDS = [
  'unchanged_contract_fault',
  'still_breaks_contract',
  'unknown_outcome',
  'corrected_after_unknown',
  'unknown_under_other_key',
  'own_webhook_id',
  'newer_event',
  'earlier_event',
  'follows_children',
  'every_group',
  'empty_body',
  'comes_into_view',
  'stays_hidden',
  'left_in_queue',
  'maybe_in_queue',
  'correction_stays',
  'conflict',
] as const;
export type WarningKind = (typeof WARNING_KINDS)[number];

/** These come from the destination, and so mean every item alike. */
export function isAboutAll(kind: string): boolean {
  return ['every_group', 'comes_into_view', 'stays_hidden'].includes(kind);
}
