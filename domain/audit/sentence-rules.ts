import { fieldsOf, nameAuditField } from './fields';
import type { AuditAction } from './record';
import type { AuditRecord } from './replies';

type Described = Pick<AuditRecord, 'details' | 'destination'>;

function rule({ details, destination }: Described): string {
  const { slug } = fieldsOf(details.rule);
  return `${typeof slug === 'string' ? `the rule ${slug}` : 'a rule'} at ${destination ?? 'a destination'}`;
}

function until({ details: { expiresAt } }: Described): string {
  return typeof expiresAt === 'string' ? ` until ${expiresAt.slice(0, 10)}` : '';
}

/** Ends a sentence about a rule's batch. Empty for any other. */
export function sayForRule({ details }: Described): string {
  const { slug, author, approver } = fieldsOf(details.rule);
  if (typeof slug !== 'string') return '';
  const approved = typeof approver === 'string' ? `, approved by ${approver}` : '';
  return ` for the rule ${slug} (written by ${String(author)}${approved})`;
}

export const RULE_SENTENCES = {
  'rule.created': (record) => `added ${rule(record)}`,
  'rule.updated': (record) => {
    const fields = Object.keys(fieldsOf(record.details.changes)).map(nameAuditField);
    return `changed the ${new Intl.ListFormat('en-GB').format(fields) || 'terms'} of ${rule(record)}`;
  },
  'rule.enabled': (record) => `turned on ${rule(record)}`,
  'rule.disabled': (record) => `turned off ${rule(record)}`,
  'rule.removed': (record) => `removed ${rule(record)}`,
  'rule.approved': (record) => `approved ${rule(record)}${until(record)}`,
  'rule.rejected': (record) => `rejected ${rule(record)}`,
  'rule.approval_ended': (record) => `ended the approval of ${rule(record)}`,
  'rule.all_stopped': () => 'stopped all rules',
  'rule.all_started': () => 'let rules run again',
} satisfies Partial<Record<AuditAction, (record: Described) => string>>;
