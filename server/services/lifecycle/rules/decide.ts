import { randomUUID } from 'node:crypto';
import { eq } from 'drizzle-orm';
import { ruleItems, rules, type DestinationRow, type RuleRow } from '@/db/schema';
import { SYSTEM, type Actor } from '@/domain/access/abilities';
import { isFaster, lowestRate } from '@/domain/batches/pace';
import { STATUSES_TAKING } from '@/domain/batches/rules';
import { higherSensitivity } from '@/domain/destinations/delivery-policy';
import { recordAudit } from '../../audit/record';
import type { Locked } from '../../destinations/lock';
import { loadBatch, nameRule, type Decision } from '../holders/batch-row';
import { stopBatch } from '../holders/end';
import { raiseAlerts } from '../raise-alerts';
import { bindDestination, findStanding, loadStandings, type Standing } from './standing';

export const NO_APPROVAL = {
  approvedBy: null,
  approvedHash: null,
  approvedAt: null,
  approvalExpiresAt: null,
};

export async function setRule(
  { tx }: Locked,
  { slug }: RuleRow,
  change: Partial<RuleRow>,
): Promise<void> {
  await tx.update(rules).set(change).where(eq(rules.slug, slug));
}

export function auditRule(
  { tx, destination }: Locked,
  { rule, author, approver }: Standing,
  { actor, action, reason, details }: Decision,
): Promise<void> {
  return recordAudit(tx, actor, {
    action,
    reason,
    team: rule.owner,
    destination: destination.slug,
    sensitivity: destination.sensitivity,
    details: { rule: nameRule({ slug: rule.slug, author, approver }), ...details },
  });
}

/** Ends the rule's unfinished batch. It is voided, since one that is cancelled is a person's word on its items. */
export async function voidRuleBatch(
  locked: Locked,
  rule: RuleRow,
  actor: Actor,
  reason: string,
): Promise<void> {
  if (rule.batchId === null) return;
  const batch = await loadBatch(locked.tx, rule.batchId);
  if (STATUSES_TAKING.cancel.includes(batch.status))
    await stopBatch(locked, batch, { status: 'voided', actor, reason });
}

/** Has the rule look at every item again. */
export async function forgetItems(locked: Locked, rule: RuleRow): Promise<void> {
  await locked.tx.delete(ruleItems).where(eq(ruleItems.rule, rule.slug));
  await setRule(locked, rule, { seenThrough: 0, isFull: false });
}

function alertOf(
  { tx }: Locked,
  kind: 'rule.stopped' | 'rule.requested',
  rule: RuleRow,
): Promise<void> {
  return raiseAlerts(tx, kind, [{ team: rule.owner, topic: rule.destination, subject: rule.slug }]);
}

/** Tells the team's owners, if the rule now waits for one of them. */
export async function askForApproval(locked: Locked, rule: RuleRow): Promise<void> {
  const standing = await findStanding(locked.tx, rule.slug);
  if (standing?.status === 'awaiting_approval') await alertOf(locked, 'rule.requested', rule);
}

export async function turnOff(
  locked: Locked,
  standing: Standing,
  decision: Decision,
  statusReason: string,
): Promise<void> {
  const { rule } = standing;
  await setRule(locked, rule, { enabled: false, statusReason });
  await forgetItems(locked, rule);
  await voidRuleBatch(locked, rule, decision.actor, 'Its rule was turned off.');
  await auditRule(locked, standing, decision);
}

export async function turnItselfOff(
  locked: Locked,
  standing: Standing,
  reason: string,
): Promise<void> {
  await alertOf(locked, 'rule.stopped', standing.rule);
  await turnOff(locked, standing, { actor: SYSTEM, action: 'rule.disabled', reason }, reason);
}

/** Voids the rule's approval, if it has one, and any that is being given to the terms as they were. */
export async function endApproval(
  locked: Locked,
  standing: Standing,
  actor: Actor,
  reason: string,
): Promise<void> {
  const { rule, approver } = standing;
  const told = approver && rule.enabled && { statusReason: reason };
  await setRule(locked, rule, { ...NO_APPROVAL, version: randomUUID(), ...told });
  await voidRuleBatch(locked, rule, actor, approver ? 'The approval of its rule ended.' : reason);
  if (approver) await auditRule(locked, standing, { actor, action: 'rule.approval_ended', reason });
}

/** Carries a change of settings, from `before` to `locked.destination`, to the destination's rules. */
export async function applyChangeToRules(
  locked: Locked,
  actor: Actor,
  before: DestinationRow,
): Promise<void> {
  const { tx, destination } = locked;
  const isRebound = bindDestination(before) !== bindDestination(destination);
  if (!isRebound && before.maxRatePerSecond === destination.maxRatePerSecond) return;
  for (const standing of await loadStandings(tx, eq(rules.destination, destination.slug))) {
    const { rule, approver } = standing;
    const topAt = (place: DestinationRow): number | null =>
      lowestRate(rule.pace.ratePerSecond, place.maxRatePerSecond);
    const isOutrun =
      approver && rule.action === 'replay' && isFaster(topAt(destination), topAt(before));
    if (!isRebound && !isOutrun) continue;
    await setRule(locked, rule, {
      patchSensitivity: higherSensitivity(rule.patchSensitivity, destination.sensitivity),
    });
    await forgetItems(locked, rule);
    const what = before.url === destination.url ? 'settings' : 'address';
    await endApproval(locked, standing, actor, `The destination’s ${what} changed.`);
    await askForApproval(locked, rule);
  }
}
