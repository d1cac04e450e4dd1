import type { Category } from '@/domain/causes/category';
import type { Group } from '@/domain/triage/group-replies';

export const KINDS = {
  temporary: { title: 'Temporary', advice: 'The same event can succeed later.' },
  contract: { title: 'Contract faults', advice: 'An unchanged replay will fail again.' },
  repair: { title: 'Needs repair', advice: 'Mend the cause, then replay.' },
  repaired: { title: 'Ready to replay', advice: 'The destination has changed since these failed.' },
  check: { title: 'Check first', advice: 'What happened is not known.' },
};
export type Kind = keyof typeof KINDS;

/** Categories sorted by what a person has to do about them. */
const KIND_OF: Record<Category, Kind> = {
  downstream_unavailable: 'temporary',
  rate_limited: 'temporary',
  expired: 'temporary',
  invalid_contract: 'contract',
  authentication: 'repair',
  configuration: 'repair',
  processing_error: 'repair',
  outcome_unknown: 'check',
  unclassified: 'check',
};

export function kindOf({ category, repairedAt }: Group): Kind {
  return repairedAt ? 'repaired' : KIND_OF[category];
}
