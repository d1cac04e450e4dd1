import { formatNumber, plural } from '@/domain/common/format';
import { writePatch } from '@/domain/payloads/patch-text';
import type { LookBack, Rule } from '@/domain/rules/replies';
import {
  describeBounds,
  describeRulePace,
  describeWaits,
  listLookBackWarnings,
  RULE_STATUS_LABEL,
  sayDeed,
  summariseLookBack,
} from '@/domain/rules/words';
import { oneLine } from '../client/output';
import type { ListLayout } from '../client/read-list';
import { ago, formatFacts, instant, section } from './text';

export const RULE_LIST: ListLayout<Rule> = {
  empty: 'There are no rules.',
  columns: {
    RULE: ({ slug }) => slug,
    STATUS: ({ status, waitsBecause }) => (waitsBecause ? 'waiting' : status),
    DESTINATION: ({ destination }) => destination,
    ACTION: ({ action }) => action,
    TODAY: ({ takenToday }) => takenToday,
    BOUND: ({ maxPerDay }) => maxPerDay,
    NEXT: ({ next }) => next && `${formatNumber(next.count)} ${ago(next.at)}`,
    QUERY: ({ q }) => oneLine(q, 56),
  },
};

export function formatRule(rule: Rule): string {
  const { approval, next } = rule;
  const { given } = approval;
  const approver = approval.required
    ? (approval.blocked ?? `An owner of team ${rule.owner} must give it`)
    : 'None is needed';
  return formatFacts([
    ['Rule', rule.slug],
    [
      'Status',
      `${RULE_STATUS_LABEL[rule.status]}. ${rule.statusReason ?? rule.waitsBecause ?? ''}`,
    ],
    ['Destination', `${rule.destination}, team ${rule.owner}`],
    ['Takes', rule.q],
    ['Does', sayDeed(rule)],
    ['Correction', rule.steps && writePatch(rule.steps)],
    ['When', describeWaits(rule)],
    ['Bounds', `${describeBounds(rule)}; ${formatNumber(rule.takenToday)} taken in 24 hours`],
    ['Pace', rule.action === 'replay' && describeRulePace(rule)],
    ['Reason', rule.reason],
    ['Author', rule.author.name],
    ['Approval', given ? `By ${given.by.name}, until ${instant(given.expiresAt)}` : approver],
    ['Next', next && `${plural(next.count, 'item')}, from ${instant(next.at)}`],
  ]);
}

export function formatLookBack(past: LookBack, action: Rule['action']): string {
  const summary = summariseLookBack(past, action);
  const lines = [
    ...past.left.map(({ reason, count }) => `${formatNumber(count)} left: ${reason}.`),
    ...listLookBackWarnings(past, action),
  ];
  return section(summary, lines) || summary;
}
