import { ALLOWED, canAnywhere, permit, refused, type Actor } from '../access/abilities';
import type { Permission } from '../access/replies';
import { countApprovalsNeeded } from '../batches/rules';
import type { Sensitivity } from '../destinations/delivery-policy';
import type { RuleAction } from './rule';

/** A rule is judged as one batch of all that it may take in a day, so that small batches dodge no threshold. */
export function needsApproval(
  { action, maxPerDay }: { action: RuleAction; maxPerDay: number },
  destination: {
    sensitivity: Sensitivity;
    approvalThreshold: number | null;
    approvalsRequired: number;
  },
): boolean {
  return (
    countApprovalsNeeded(
      { action, sensitivity: destination.sensitivity, size: maxPerDay },
      destination,
    ) > 0
  );
}

interface Written {
  owner: string;
  authorId: string;
  /** Who wrote the steps of its correction. */
  patchBy: string | null;
}

export function permitApprover(actor: Actor, rule: Written): Permission {
  const byRole = permit(actor, 'approve', rule.owner);
  if (!byRole.allowed || actor.kind !== 'user') return byRole;
  if (actor.id === rule.authorId)
    return refused('You wrote this rule, so another owner must approve it.');
  return actor.id === rule.patchBy
    ? refused('You wrote this rule’s correction, so another owner must approve it.')
    : ALLOWED;
}

/** One of a rule's batches. `healed` is of those that it sent and that stayed resolved. */
export interface RunCounts {
  sent: number;
  healed: number;
}

export function hasFailed({ sent, healed }: RunCounts): boolean {
  return healed * 2 < sent;
}

/** One bad item uses up its tries without reaching both. */
export const TO_TURN_OFF = { batches: 3, failures: 5 };

/** Given the latest batches that sent anything, newest first: the run of failures, if it is too long. */
export function findFailingStreak(runs: RunCounts[]): { batches: number; failures: number } | null {
  const end = runs.findIndex((run) => !hasFailed(run));
  const streak = end === -1 ? runs : runs.slice(0, end);
  const failures = streak.reduce((sum, { sent, healed }) => sum + sent - healed, 0);
  return streak.length >= TO_TURN_OFF.batches && failures >= TO_TURN_OFF.failures
    ? { batches: streak.length, failures }
    : null;
}

/**
 * A message may die again with a new id and new bytes. All that shows it is a new item that follows
 * each replay within `withinMs`, for longer than a passing fault would.
 */
export const ECHO = { withinMs: 60_000, batches: 5, forMs: 2 * 3_600_000 };

export function permitWritingRules(holder: Parameters<typeof canAnywhere>[0]): Permission {
  return canAnywhere(holder, 'operate')
    ? ALLOWED
    : refused('This needs the operator role in some team.');
}
