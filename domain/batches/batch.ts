import type { State } from '../events/dead-letter';

export const BATCH_ACTIONS = [
  'replay',
  'discard',
  'restore',
  'resolve',
  'correct',
  'move',
  'give_back',
] as const;
export type BatchAction = (typeof BATCH_ACTIONS)[number];

/** These only close or reopen items. The decision that starts one is its whole record, and its reply waits for the end. */
export const CLOSING_ACTIONS = ['discard', 'restore', 'resolve'] as const;

export function isClosing(action: BatchAction): action is (typeof CLOSING_ACTIONS)[number] {
  return (CLOSING_ACTIONS as readonly BatchAction[]).includes(action);
}

/** These send something, at a rate. */
export function isPaced(action: BatchAction): boolean {
  return action === 'replay' || action === 'give_back';
}

/** `give back`. */
export function nameAction(action: BatchAction): string {
  return action.replace('_', ' ');
}

export const BATCH_STATUSES = [
  'preparing',
  'draft',
  'holding',
  'awaiting_approval',
  'running',
  'paused',
  'stopping',
  'finished',
  'cancelled',
  'rejected',
  'voided',
  'expired',
] as const;
export type BatchStatus = (typeof BATCH_STATUSES)[number];

/** Such a batch holds its items, or is taking hold of them. */
export const LIVE_STATUSES: readonly BatchStatus[] = [
  'holding',
  'awaiting_approval',
  'running',
  'paused',
];

/** A large batch is in one of these while it works through its items, on its way to the next status. */
export const PASSING_STATUSES: readonly BatchStatus[] = ['preparing', 'holding', 'stopping'];

export const UNSUBMITTED_STATUSES: readonly BatchStatus[] = ['preparing', 'draft', 'holding'];

export const ITEM_OUTCOMES = [
  'waiting',
  'unconfirmed',
  'confirmed',
  'accepted',
  'applied',
  'failed',
  'unknown',
  'skipped',
] as const;
export type ItemOutcome = (typeof ITEM_OUTCOMES)[number];

export function stateTakenBy(action: BatchAction): State {
  return action === 'restore' ? 'discarded' : 'open';
}

export const RATE_BOUNDS = { min: 0.01, max: 1_000_000 };

/** `paceSchema` describes each part. */
export type Pace = {
  ratePerSecond: number | null;
  canary: number;
  ramp: boolean;
  pauseAboveFailureRate: number;
  startAt: string | null;
  waitForRecovery: boolean;
};

export const DEFAULT_PACE: Pace = {
  ratePerSecond: 25,
  canary: 20,
  ramp: true,
  pauseAboveFailureRate: 0.5,
  startAt: null,
  waitForRecovery: false,
};

export const NO_HEADERS = { kept: [], dropped: [], sampled: 0 };

/** Said of a draft from which every selected item was left out. */
export const NOTHING_CAN_TAKE_IT = 'No item in this selection can take this action.';
