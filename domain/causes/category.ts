export const CATEGORIES = [
  'invalid_contract',
  'downstream_unavailable',
  'rate_limited',
  'outcome_unknown',
  'authentication',
  'configuration',
  'processing_error',
  'expired',
  'unclassified',
] as const;
export type Category = (typeof CATEGORIES)[number];

export const CATEGORY_TEXT: Record<Category, { label: string; nextStep: string }> = {
  invalid_contract: { label: 'Invalid contract', nextStep: 'Correct it, or fix the receiver' },
  downstream_unavailable: { label: 'Unavailable', nextStep: 'Replay when it recovers' },
  rate_limited: { label: 'Rate limited', nextStep: 'Replay more slowly' },
  outcome_unknown: { label: 'Outcome unknown', nextStep: 'Check the receiver first' },
  authentication: { label: 'Authentication', nextStep: 'Repair the credential' },
  configuration: { label: 'Configuration', nextStep: 'Repair the destination' },
  processing_error: { label: 'Processing error', nextStep: 'Fix the consumer, then replay' },
  expired: { label: 'Expired', nextStep: 'Replay if still relevant' },
  unclassified: { label: 'Unclassified', nextStep: 'Investigate' },
};

export const STOP_REASONS = [
  'reported',
  'not_retryable',
  'not_idempotent',
  'max_attempts',
  'max_elapsed',
  'not_confirmed',
  'processing_failed',
  'batch_stopped',
  'taken_over',
  'redelivery',
  'collected',
] as const;
/** The bound or response that ended delivery. */
export type StopReason = (typeof STOP_REASONS)[number];

export const STOP_REASON_TEXT: Record<StopReason, string> = {
  reported: 'The sender gave up and reported the failure.',
  not_retryable: 'Trying again would fail in the same way, so it was not retried.',
  not_idempotent: 'It may have arrived, and this destination cannot safely take a repeat.',
  max_attempts: 'The retry policy’s attempt limit was reached.',
  max_elapsed: 'The retry policy’s time limit was reached.',
  not_confirmed: 'The receiver accepted it, but sent no confirmation by the deadline.',
  processing_failed: 'The receiver accepted it, then reported that processing failed.',
  batch_stopped: 'Its batch was stopped before the next retry.',
  taken_over: 'An operator took it out of automatic delivery, to send it with an owner’s approval.',
  redelivery: 'It had been delivered, and an operator opened it to send it again.',
  collected: 'The system that held it gave up on it, and a collector brought it in.',
};

/** `Rate limited (429)`. */
export function describeFailure(category: Category, status: number | null): string {
  const { label } = CATEGORY_TEXT[category];
  return status === null ? label : `${label} (${status})`;
}
