import { ITEM_OUTCOMES } from '@/domain/batches/batch';
import { CATEGORIES, CATEGORY_TEXT, STOP_REASONS } from '@/domain/causes/category';
import { ATTEMPT_ORIGINS, RESOLUTIONS, STATES } from '@/domain/events/dead-letter';
import type { DeadLetterSummary } from '@/domain/events/replies';
import { FLAGS, QUALIFIERS, type Qualifier } from '@/domain/queries/qualifiers';
import type { SuggestedField } from '@/domain/queries/replies';
import { listFieldNames, listFieldStarts, listFieldValues, type Choice } from './suggest-fields';

export interface Suggestion extends Choice {
  /** The whole text before the caret, once this is taken. */
  completed: string;
}

const MEANINGS: Record<Qualifier, string> = {
  state: 'Open, held, resolved…',
  category: 'The kind of failure',
  destination: 'Where it was going',
  owner: 'The team that owns it',
  assignee: 'Who has its group: an email, me or none',
  is: 'Overdue, snoozed, came back…',
  source: 'Who sent the event',
  id: 'The event’s id',
  type: 'The event’s type, or its start: order.*',
  has: 'A field that it has, whatever the value',
  status: 'The receiver’s status, such as 503',
  item: 'A dead letter’s number, or a range',
  group: 'A group’s number',
  batch: 'A batch’s number',
  outcome: 'What a batch made of it',
  correction: 'Corrected by a batch, and not undone',
  attempts: 'How many times it was tried',
  origin: 'Reported, live or replayed',
  stop: 'Why delivery stopped',
  resolution: 'How it was resolved',
  after: 'Latest attempt since a time, a date or 2h ago',
  before: 'Latest attempt before a time, a date or 2h ago',
  first_after: 'First failed since a time, a date or 2h ago',
  first_before: 'First failed before a time, a date or 2h ago',
};

/** What the store holds, as far as it has been loaded. */
interface Known {
  facets?: DeadLetterSummary['facets'];
  fields?: SuggestedField[];
}

const MAX_CHOICES = 12;

function valuesFor(qualifier: string, { facets, fields = [] }: Known): Choice[] {
  switch (qualifier) {
    case 'state':
      return STATES.map((label) => ({ label }));
    case 'is':
      return FLAGS.map((label) => ({ label }));
    case 'assignee':
      return [{ label: 'me' }, { label: 'none' }];
    case 'outcome':
      return ITEM_OUTCOMES.map((label) => ({ label }));
    case 'origin':
      return ATTEMPT_ORIGINS.map((label) => ({ label }));
    case 'stop':
      return STOP_REASONS.map((label) => ({ label }));
    case 'resolution':
      return RESOLUTIONS.map((label) => ({ label }));
    case 'category':
      return CATEGORIES.map((label) => ({ label, hint: CATEGORY_TEXT[label].label }));
    case 'destination':
    case 'owner':
      return facets?.[qualifier].map(({ value }) => ({ label: value })) ?? [];
    case 'after':
    case 'before':
    case 'first_after':
    case 'first_before':
      return ['15m', '1h', '24h', '7d'].map((label) => ({ label, hint: `${label} ago` }));
    case 'has':
      return listFieldNames(fields);
    default:
      return listFieldValues(qualifier, fields);
  }
}

/** The last term of what has been typed, in which a quote may still be open, and what comes before it. */
export function splitTyped(typed: string): { before: string; word: string } {
  const last =
    [...typed.matchAll(/(?:"(?:[^"\\]|\\.?)*"?|[^\s"])+|\s/gs)].at(-1)?.[0].trimStart() ?? '';
  return { before: typed.slice(0, typed.length - last.length), word: last };
}

/** What could finish the word that `typed` ends in. */
export function suggestFor(typed: string, known: Known): Suggestion[] {
  const word = splitTyped(typed).word.replace(/^-/, '');
  const [name = '', values] = word.split(/:(.*)/s);
  const typedPart = values?.split(',').at(-1) ?? name;
  const before = typed.slice(0, typed.length - typedPart.length);
  const part = typedPart.toLowerCase();
  if (values === undefined) {
    const qualifiers = QUALIFIERS.filter((one) => one.startsWith(part)).map((one) => ({
      label: `${one}:`,
      hint: MEANINGS[one],
    }));
    const fields = listFieldStarts(part, known.fields ?? []).slice(0, MAX_CHOICES);
    const all = part === '' ? [...fields, ...qualifiers] : [...qualifiers, ...fields];
    return all.map((one) => ({ ...one, completed: before + one.label }));
  }
  return valuesFor(name.toLowerCase(), known)
    .filter(({ label }) => label !== typedPart && label.toLowerCase().includes(part))
    .slice(0, MAX_CHOICES)
    .map((value) => ({ ...value, completed: `${before}${value.label} ` }));
}
