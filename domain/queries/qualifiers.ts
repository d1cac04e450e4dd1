import { ITEM_OUTCOMES } from '../batches/batch';
import { readSubset } from '../batches/subsets';
import { CATEGORIES, STOP_REASONS } from '../causes/category';
import { readIdRange } from '../common/id-range';
import { suggest, suggestWithin } from '../common/suggest';
import { ATTEMPT_ORIGINS, RESOLUTIONS, STATES } from '../events/dead-letter';
import { FIELD_ROOTS } from './field-name';
import { findTimeFault, isTimeQualifier } from './times';

export const QUALIFIERS = [
  'state',
  'category',
  'destination',
  'owner',
  'assignee',
  'is',
  'source',
  'id',
  'type',
  'has',
  'status',
  'item',
  'group',
  'batch',
  'outcome',
  'correction',
  'attempts',
  'origin',
  'stop',
  'resolution',
  'after',
  'before',
  'first_after',
  'first_before',
] as const;
export type Qualifier = (typeof QUALIFIERS)[number];

export const FLAGS = [
  'overdue',
  'snoozed',
  'arriving',
  'came_back',
  'untyped',
  'corrected',
] as const;
/** What `is:` takes. */
export type Flag = (typeof FLAGS)[number];

const CHOICES: Partial<Record<Qualifier, readonly string[]>> = {
  state: STATES,
  category: CATEGORIES,
  outcome: ITEM_OUTCOMES,
  origin: ATTEMPT_ORIGINS,
  stop: STOP_REASONS,
  resolution: RESOLUTIONS,
  is: FLAGS,
};

function describeUnknown(noun: string, word: string, choices: readonly string[]): string {
  const near = suggest(word, choices);
  const help = near ? `Did you mean "${near}"?` : `Use one of: ${choices.join(', ')}.`;
  return `Unknown ${noun} "${word.slice(0, 40)}". ${help}`;
}

/** What is wrong with a qualifier's value, if anything. */
export function findFault(qualifier: Qualifier, value: string): string | null {
  const choices = CHOICES[qualifier];
  if (choices && !choices.includes(value))
    return describeUnknown(qualifier === 'is' ? 'flag' : qualifier, value, choices);
  if (qualifier === 'assignee' && !/^(me|none|[^@]+@[^@]+)$/i.test(value))
    return 'An assignee is an email address, me or none';
  if (qualifier === 'status' && !/^[1-5]\d\d$/.test(value))
    return 'A status is a whole number from 100 to 599';
  if (qualifier === 'attempts' && !/^\d{1,9}$/.test(value))
    return 'A count of attempts is a whole number, as in attempts:1';
  if (qualifier === 'item' && !readIdRange(value))
    return 'An item is named by its number, or by a range, as in item:3,7-12';
  const [, batchId, subset] = (qualifier === 'batch' && /^(\d+)\/(.*)$/.exec(value)) || [];
  if (batchId && subset !== undefined) {
    if (readSubset(subset)) return findFault(qualifier, batchId);
    return 'After the slash comes a line of its preview, as in batch:12/unknown_outcome or batch:12/left-out-1';
  }
  if (
    ['group', 'batch', 'correction'].includes(qualifier) &&
    (value.includes('-') || !readIdRange(value))
  )
    return `A ${qualifier} is named by its number, as in ${qualifier}:12`;
  return isTimeQualifier(qualifier) ? findTimeFault(value) : null;
}

export function findQualifier(name: string): Qualifier | undefined {
  return QUALIFIERS.find((known) => known === name.toLowerCase());
}

/**
 * What the word before a colon was probably meant to be. In prose, where a space or `//` follows the
 * colon, it must come closer, or `Connection: close` would be taken for a correction.
 */
export function findNearMiss(name: string, isProse: boolean): string | undefined {
  const word = name.toLowerCase();
  if (isProse) {
    const alike = QUALIFIERS.filter((known) => known[0] === word[0]);
    return word.length > 3 ? suggestWithin(1, word, alike) : undefined;
  }
  const [head = '', path] = word.split(/[./[](.*)/s);
  const root = head === 'payload' ? 'body' : suggestWithin(1, head, FIELD_ROOTS);
  if (root) return `${root}.${path ? name.slice(-path.length).replaceAll('/', '.') : 'name'}`;
  const shortened = word.length > 2 && QUALIFIERS.find((known) => known.startsWith(word));
  return suggestWithin(word.length > 5 ? 2 : 1, word, QUALIFIERS) ?? (shortened || undefined);
}
