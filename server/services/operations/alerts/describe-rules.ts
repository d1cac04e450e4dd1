import { inArray } from 'drizzle-orm';
import { rules } from '@/db/schema';
import { plural } from '@/domain/common/format';
import type { RuleStatus } from '@/domain/rules/rule';
import { hasTurnedItselfOff } from '@/domain/rules/words';
import { loadStandings, type Standing } from '../../lifecycle/rules/standing';
import { listRows, nameDestinations, oneLine, type Describe } from './words';

interface Wording {
  /** A rule that has since left this status is no longer news. */
  only: RuleStatus;
  one: string;
  several: string;
  path: string;
  detail: (standing: Standing) => string;
}

/** A rule's query and reason stay in Nixie, since either may quote a payload. */
function describeWith({ only, one, several, path, detail }: Wording): Describe {
  return async (tx, { subjects }) => {
    const found = (await loadStandings(tx, inArray(rules.slug, [...subjects.keys()])))
      .filter(({ status }) => status === only)
      .map((standing) => ({
        standing,
        subject: standing.rule.slug,
        destination: standing.rule.destination,
      }));
    const [first, second] = found;
    if (!first) return null;
    const where = `at ${nameDestinations(found)}`;
    return {
      title: second
        ? `${plural(found.length, 'rule')} ${where} ${several}`
        : `Rule ${first.subject} ${where} ${one}`,
      ...listRows(found, ({ standing, subject }) => `${subject}: ${oneLine(detail(standing))}`),
      path: second ? path : `/rules/${first.subject}`,
    };
  };
}

/** A person may have turned it on and off again since, with a reason of their own. */
function whyOff({ status, rule: { statusReason } }: Standing): string {
  return statusReason && hasTurnedItselfOff({ status, statusReason }) ? statusReason : 'It is off.';
}

export const describeRuleStopped = describeWith({
  only: 'off',
  one: 'turned itself off',
  several: 'turned themselves off',
  path: '/rules',
  detail: (standing) =>
    `${whyOff(standing)} Until it is on again, any failure that it would take is left to people.`,
});

export const describeRuleRequested = describeWith({
  only: 'awaiting_approval',
  one: 'waits for approval',
  several: 'wait for approval',
  path: '/approvals',
  detail: ({ rule, author }) =>
    `Written by ${author.name}, to ${rule.action} up to ${plural(rule.maxPerDay, 'dead letter')} a day. ${rule.statusReason ?? ''}`,
});
