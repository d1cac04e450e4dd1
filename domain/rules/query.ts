import { invalidField } from '../common/problem';
import { mistake } from '../queries/pieces';
import { formatQuery, parseQuery } from '../queries/query';
import type { Term } from '../queries/term';
import type { RuleAction } from './rule';

interface Scope {
  action: RuleAction;
  destination: string;
  owner: string;
}

const SCOPING: Term['qualifier'][] = ['destination', 'owner', 'state'];
const OF_FAILURE: Term['qualifier'][] = ['group', 'category', 'status'];

/** A rule's query must mean the same tomorrow, and be about the failure. */
function findFault({ qualifier, values, negated }: Term, scope: Scope): string | null {
  const admits = (value: string): boolean => values.includes(value) !== negated;
  switch (qualifier) {
    case 'after':
    case 'before':
    case 'first_after':
    case 'first_before':
      return 'A rule’s query cannot name a time. Its delay says when it acts.';
    case 'item':
    case 'batch':
    case 'outcome':
    case 'correction':
    case 'resolution':
      return `${qualifier}: is about items that are already here, and a rule is for those to come.`;
    case 'assignee':
      return 'A rule’s query cannot depend on who is assigned.';
    case 'is':
      return values.join() === 'untyped'
        ? null
        : 'A rule’s query cannot depend on what changes with time.';
    case 'state':
      return admits('open') ? null : 'A rule takes only open items.';
    case 'destination':
    case 'owner':
      return admits(scope[qualifier])
        ? null
        : `This leaves out the rule’s own ${qualifier}, ${scope[qualifier]}.`;
    default:
      return null;
  }
}

/** Only exact, positive terms are left, and a slip in one of those makes it match less. */
function findDiscardFault({ qualifier, negated, prefixes }: Term): string | null {
  if (negated)
    return 'A rule that discards cannot negate a term, since a slip there would discard everything. Name what it should discard.';
  if (qualifier === null)
    return 'A rule that discards cannot search for text, which also matches longer words. Use a group, a type, a status or a field.';
  return prefixes ? 'A rule that discards needs whole event types, with no *.' : null;
}

export function checkRuleQuery(q: string, scope: Scope): void {
  const terms = parseQuery(q);
  const discards = scope.action === 'discard';
  for (const term of terms) {
    const fault = findFault(term, scope) ?? (discards ? findDiscardFault(term) : null);
    if (fault) throw mistake(fault, term);
  }
  if (discards && terms.every(({ qualifier }) => SCOPING.includes(qualifier)))
    throw invalidField(
      'q',
      'This would discard every failure. Add a group, a type, a status or a field.',
    );
}

export function listNamedGroups(q: string): number[] {
  return parseQuery(q).flatMap(({ qualifier, values }) =>
    qualifier === 'group' ? values.map(Number) : [],
  );
}

/** A query for the failures like those of a replay: the lasting terms of its own, and its items' groups unless those name a failure. */
export function suggestRuleQuery(
  batch: Omit<Scope, 'action'> & { q: string | null },
  groupIds: string[],
): string {
  const lasting = parseQuery(batch.q ?? '').filter(
    (term) =>
      !SCOPING.includes(term.qualifier) && findFault(term, { ...batch, action: 'replay' }) === null,
  );
  const groups = { qualifier: 'group' as const, values: [...new Set(groupIds)], negated: false };
  const namesFailure = lasting.some(
    ({ qualifier, negated }) => !negated && OF_FAILURE.includes(qualifier),
  );
  const needsGroups = groupIds.length > 0 && !namesFailure;
  return formatQuery(needsGroups ? [groups, ...lasting] : lasting);
}
