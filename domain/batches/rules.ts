import { ALLOWED, permit, refused, type Actor, type ServiceActor } from '../access/abilities';
import { accessOf } from '../access/limits';
import type { Permission } from '../access/replies';
import { invalidField } from '../common/problem';
import type { Sensitivity } from '../destinations/delivery-policy';
import { DEFAULT_PACE, isPaced, type BatchAction, type BatchStatus, type Pace } from './batch';
import { GIVE_BACK_PACE, requireGiveBackPace } from './give-back';
import type { Batch, BatchCommand } from './replies';
import { isForeignTo, NOT_ITS_BATCH } from './requester';

const HOUR_MS = 3_600_000;

/** How long a batch may wait in a status before it expires. */
export const LIFETIME_MS = {
  draft: HOUR_MS,
  awaiting_approval: 3 * 24 * HOUR_MS,
  paused: 7 * 24 * HOUR_MS,
} as const;

/** Laid over the retry policy of a canary that waits for its destination to recover. */
export const RECOVERY_POLICY = { maxAttempts: Infinity, maxElapsedMs: 24 * HOUR_MS };

const FURTHEST_START_MS = 7 * 24 * HOUR_MS;

/** Lays a change over a pace, and refuses one that could not run. */
export function changePace(
  { action, pace }: { action: BatchAction; pace?: Pace },
  change: Partial<Pace> | undefined,
  now: Date,
): Pace {
  const givesBack = action === 'give_back';
  const changed = { ...(pace ?? (givesBack ? GIVE_BACK_PACE : DEFAULT_PACE)), ...change };
  if (givesBack) requireGiveBackPace(changed);
  const untilStartMs = change?.startAt ? Date.parse(change.startAt) - now.getTime() : 0;
  if (Math.abs(untilStartMs) > FURTHEST_START_MS)
    throw invalidField('pace.startAt', 'Must be within 7 days of now');
  if (changed.waitForRecovery && changed.canary === 0)
    throw invalidField('pace.waitForRecovery', 'This needs a canary to retry');
  return changed;
}

/** The destination's cap, where it binds the batch. What is given back never reaches the destination. */
export function capOf(action: BatchAction, cap: number | null): number | null {
  return action === 'give_back' ? null : cap;
}

/** How many owners must approve a batch. */
export function countApprovalsNeeded(
  batch: { action: BatchAction; sensitivity: Sensitivity; size: number },
  destination: { approvalThreshold: number | null; approvalsRequired: number },
): number {
  // Neither sends nor closes anything. A correction is approved with the replay that sends it.
  if (batch.action === 'restore' || batch.action === 'correct' || batch.size === 0) return 0;
  if (batch.sensitivity === 'financial') return destination.approvalsRequired;
  if (batch.sensitivity === 'customer_facing') return 1;
  return batch.size > (destination.approvalThreshold ?? Infinity) ? 1 : 0;
}

/** `to billing` for a replay, `from billing` for a move or a give-back, and otherwise `at billing`. */
export function sayWhere({ action, destination }: Pick<Batch, 'action' | 'destination'>): string {
  const leaves = action === 'move' || action === 'give_back';
  return `${action === 'replay' ? 'to' : leaves ? 'from' : 'at'} ${destination}`;
}

export interface BatchFacts {
  action: BatchAction;
  status: BatchStatus;
  owner: string;
  requestedBy: string;
  via: Batch['via'];
  /** Who wrote the revisions of its items. */
  authors: string[];
  approvedBy: string[];
}

/** It cannot resume or speed up a batch, so it never overrules a person or a brake that stopped one. */
function permitToken(actor: ServiceActor, command: BatchCommand, batch: BatchFacts): Permission {
  if (!actor.maker || !['submit', 'pause', 'cancel'].includes(command))
    return refused('Only a person can do this.');
  return isForeignTo(actor, batch)
    ? refused(NOT_ITS_BATCH)
    : permit(actor.maker, 'operate', batch.owner);
}

/** Whether a command is this actor's to give, whatever state the batch is in. */
export function permitActor(actor: Actor, command: BatchCommand, batch: BatchFacts): Permission {
  if (actor.kind === 'service') return permitToken(actor, command, batch);
  if (accessOf(actor) !== 'full') return refused('This token can decide nothing about a batch.');
  const decides = command === 'approve' || command === 'reject';
  const byRole = permit(actor, decides ? 'approve' : 'operate', batch.owner);
  if (!byRole.allowed || actor.kind !== 'user') return byRole;

  const isRequester = actor.id === batch.requestedBy;
  if (command === 'submit' && !isRequester)
    return refused('Only the person who drafted a batch can submit it.');
  if (command === 'approve' && isRequester && batch.via?.kind === 'token')
    return refused(
      'You made the token that requested this batch, so another owner must approve it.',
    );
  if (command === 'approve' && isRequester)
    return refused('You requested this batch, so another owner must approve it.');
  if (command === 'approve' && batch.authors.includes(actor.id)) {
    return refused('You corrected an item in this batch, so another owner must approve it.');
  }
  return ALLOWED;
}

export const STATUSES_TAKING: Record<BatchCommand, BatchStatus[]> = {
  submit: ['draft'],
  approve: ['awaiting_approval'],
  reject: ['awaiting_approval'],
  pause: ['running'],
  resume: ['paused'],
  cancel: ['preparing', 'draft', 'holding', 'awaiting_approval', 'running', 'paused'],
  changeRate: ['draft', 'awaiting_approval', 'running', 'paused'],
};

const STATUS_PHRASE: Record<BatchStatus, string> = {
  preparing: 'is still being prepared',
  draft: 'is still a draft',
  holding: 'is still taking hold of its items',
  stopping: 'is stopping',
  awaiting_approval: 'is waiting for approval',
  running: 'is running',
  paused: 'is paused',
  finished: 'has finished',
  cancelled: 'was cancelled',
  rejected: 'was rejected',
  voided: 'was voided',
  expired: 'has expired',
};

/** Whether the batch can take a command now. */
export function permitInState(actor: Actor, command: BatchCommand, batch: BatchFacts): Permission {
  if (!STATUSES_TAKING[command].includes(batch.status))
    return refused(`This batch ${STATUS_PHRASE[batch.status]}.`);
  if (command === 'approve' && actor.kind === 'user' && batch.approvedBy.includes(actor.id)) {
    return refused('You have already approved this batch. It needs another owner.');
  }
  if (command === 'changeRate' && !isPaced(batch.action) && batch.status !== 'draft') {
    return refused('Only a replay or a give-back has a rate.');
  }
  return ALLOWED;
}

export function permitCommands(actor: Actor, batch: BatchFacts): Record<BatchCommand, Permission> {
  const commands = Object.keys(STATUSES_TAKING) as BatchCommand[];
  const entries = commands.map((command) => {
    const byActor = permitActor(actor, command, batch);
    return [command, byActor.allowed ? permitInState(actor, command, batch) : byActor];
  });
  return Object.fromEntries(entries) as Record<BatchCommand, Permission>;
}

/** Why the owners who are left cannot give the approvals that a batch still needs. Null when they can. */
export function explainShortage(team: string, needed: number, available: number): string | null {
  if (available >= needed) return null;
  const owners = needed === 1 ? 'an owner' : `${needed} owners`;
  const left = available === 0 ? 'there is none' : 'there is only one';
  return `It needs ${owners} of team ${team} who did not request it, correct its items or approve it already, and ${left}. An admin can give someone the owner role in that team.`;
}
