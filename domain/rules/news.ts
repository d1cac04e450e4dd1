import type { Rule } from './replies';

/** What has happened to a rule since it was `seen`, a sentence each. */
export function tellRuleSince(seen: Rule, rule: Rule): string[] {
  const { given } = rule.approval;
  return [
    rule.termsHash !== seen.termsHash && 'Its terms, or its destination’s settings, have changed.',
    given && given.at !== seen.approval.given?.at && `Approved by ${given.by.name}.`,
    rule.enabled && !seen.enabled && 'It was turned on.',
    !rule.enabled && seen.enabled && (rule.statusReason ?? 'It was turned off.'),
  ].filter((line) => typeof line === 'string');
}
