import { withQuery } from '@/components/api/client';
import { slugToPath } from './destinations';

export const RULES_HREF = '/rules';

export function ruleHref(slug: string): string {
  return `${RULES_HREF}/${slugToPath(slug)}`;
}

/** With `from`, the form starts as a rule that does what that replay did. */
export function newRuleHref(from?: string): string {
  return withQuery(`${RULES_HREF}/new`, { from });
}
