import { formatDuration, formatInstant, formatNumber, plural } from '../common/format';
import type { LookBack, Rule, RulePromise } from './replies';
import type { RuleStatus } from './rule';
import { REACH_DAYS, waitBeforeTry } from './timing';

export const DOES_NOT_FIT = 'The correction does not fit it';

export const RULE_STATUS_LABEL: Record<RuleStatus, string> = {
  active: 'Active',
  awaiting_approval: 'Awaiting approval',
  off: 'Off',
};

/** As against one that a person turned off, rejected, or added as off. */
export function hasTurnedItselfOff({
  status,
  statusReason,
}: Pick<Rule, 'status' | 'statusReason'>): boolean {
  return (
    status === 'off' && statusReason !== null && !/^(Turned off|Rejected) by /.test(statusReason)
  );
}

export function sayBoundReached(maxPerDay: number): string {
  return `It reached its bound of ${plural(maxPerDay, 'item')} in a day.`;
}

type Timing = Pick<Rule, 'action' | 'afterMs' | 'maxPerItem'>;

/** `After 5 min, and again after 10 min and 20 min`. */
export function describeWaits({ action, afterMs, maxPerItem }: Timing): string {
  const first = afterMs === 0 ? 'At once' : `After ${formatDuration(afterMs)}`;
  if (action === 'discard' || maxPerItem === 1) return first;
  const later = Array.from({ length: maxPerItem - 1 }, (_, n) =>
    formatDuration(waitBeforeTry(afterMs, n + 1)),
  );
  return `${first}, and again after ${new Intl.ListFormat('en-GB').format(later)}`;
}

/** `A rule will replay these in 4 minutes`. */
export function describePromise(
  { action, asks, count, at }: RulePromise,
  openCount: number,
  nowMs: number,
): string {
  const minutes = Math.round((Date.parse(at) - nowMs) / 60_000);
  const span = minutes < 90 ? plural(minutes, 'minute') : plural(Math.round(minutes / 60), 'hour');
  const which =
    count < openCount ? `${formatNumber(count)} of these` : count === 1 ? 'this' : 'these';
  return `A rule will ${asks ? 'ask to ' : ''}${action} ${which} in ${minutes < 1 ? 'a moment' : span}`;
}

export function summariseLookBack(past: LookBack, action: Rule['action']): string {
  const lead = `In the last ${REACH_DAYS} days`;
  if (past.matched === 0) return `${lead} no failure matched.`;
  const verb = past.asks ? `asked to ${action}` : `${action}ed`;
  const matches = past.capped
    ? `the latest ${formatNumber(past.matched)}`
    : `the ${formatNumber(past.matched)}`;
  return `${lead} it would have ${verb} ${formatNumber(past.taken)} of ${matches} that matched.`;
}

function warnOfBound({ openNow, allowance, turnsOffAt }: LookBack): string[] {
  if (allowance === 0) return ['Its day’s bound is used up, so it will turn itself off at once.'];
  if (openNow >= allowance) {
    const open = `${plural(openNow, 'item is', 'items are')} open now, ${openNow > allowance ? 'more than' : 'as many as'} its day’s bound allows.`;
    return [`${open} It will take ${formatNumber(allowance)} and turn itself off at once.`];
  }
  return [
    turnsOffAt &&
      `It would have reached its day’s bound at ${formatInstant(turnsOffAt, 'utc')}, and turned itself off.`,
    openNow > 0 &&
      `Once active, it takes ${plural(openNow, 'item that is', 'items that are')} open now.`,
  ].flatMap((warning) => warning || []);
}

/** What someone who saves or approves a rule should weigh. */
export function listLookBackWarnings(past: LookBack, action: Rule['action']): string[] {
  const { resolved, discarded } = past.since;
  return [
    action === 'discard' &&
      resolved > 0 &&
      `It would have discarded ${plural(resolved, 'item')} that went on to be resolved.`,
    action === 'replay' &&
      discarded > 0 &&
      `It would have replayed ${plural(discarded, 'item')} that went on to be discarded.`,
    past.untried > 0 &&
      past.left.some(({ reason }) => reason === DOES_NOT_FIT) &&
      `Its correction was not tried on ${plural(past.untried, 'other item')}, and may not fit there either.`,
    ...warnOfBound(past),
  ].flatMap((warning) => warning || []);
}

/** `Corrects, then asks to replay`. */
export function sayDeed({ action, asks, steps }: Rule): string {
  const deed = asks ? `asks to ${action}` : `${action}s`;
  return steps ? `Corrects, then ${deed}` : deed.replace(/^./, (first) => first.toUpperCase());
}

export function describeBounds({ action, maxPerItem, maxPerDay }: Rule): string {
  const daily = `${plural(maxPerDay, 'item')} a day`;
  return action === 'discard'
    ? `At most ${daily}`
    : `At most ${plural(maxPerItem, 'try', 'tries')} for each item, and ${daily}`;
}

export function describeRulePace({ pace }: Rule): string {
  const { ratePerSecond, canary, ramp, pauseAboveFailureRate: brake } = pace;
  return [
    ratePerSecond === null
      ? 'Up to the destination’s cap'
      : `Up to ${formatNumber(ratePerSecond)}/s`,
    canary > 0 && `a canary of ${formatNumber(canary)}`,
    ramp && 'ramping up',
    brake < 1 ? `stopping above ${formatNumber(brake * 100)}% failures` : 'with no brake',
  ]
    .filter(Boolean)
    .join(', ');
}
