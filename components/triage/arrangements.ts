import { kindOf, KINDS } from '@/components/group/kinds';
import { term, typeTerm } from '@/components/queries/groups';
import { CATEGORY_TEXT } from '@/domain/causes/category';
import type { GroupSplit } from '@/domain/triage/group';
import type { Group } from '@/domain/triage/group-replies';

export interface Heading {
  title: string;
  advice?: string;
  /** The `q` for the items under it. */
  q?: string;
}

interface Arrangement {
  label: string;
  /** Set where one group can belong under several headings. */
  splitBy?: GroupSplit;
  headingOf: (group: Group) => Heading;
}

export const ARRANGE_BY = ['step', 'destination', 'category', 'type', 'owner'] as const;
export type ArrangeBy = (typeof ARRANGE_BY)[number];

export const ARRANGEMENTS: Record<ArrangeBy, Arrangement> = {
  step: { label: 'Next step', headingOf: (group) => KINDS[kindOf(group)] },
  destination: {
    label: 'Destination',
    headingOf: ({ destination }) => ({ title: destination, q: term('destination', destination) }),
  },
  category: {
    label: 'Category',
    headingOf: ({ category }) => ({
      title: CATEGORY_TEXT[category].label,
      q: term('category', category),
    }),
  },
  type: {
    label: 'Event type',
    splitBy: 'type',
    headingOf: ({ part }) => ({
      title: part?.value ?? 'No event type',
      q: typeTerm(part?.value ?? null),
    }),
  },
  owner: {
    label: 'Owner',
    splitBy: 'owner',
    headingOf: ({ owner }) => ({ title: owner, q: term('owner', owner) }),
  },
};

export const SCOPE_NAMES = ['active', 'arriving', 'mine', 'unassigned', 'snoozed'] as const;
export type Scope = (typeof SCOPE_NAMES)[number];

/** `q` chooses the rows. `whole` chooses what the headline adds up, which a snooze does not narrow. */
export const SCOPES: Record<Scope, { label: string; q: string; whole: string; empty: string }> = {
  active: {
    label: 'Active',
    q: '-is:snoozed',
    whole: '',
    empty: 'Everything unfinished is snoozed',
  },
  arriving: {
    label: 'Arriving',
    q: 'is:arriving',
    whole: 'is:arriving',
    empty: 'No group is still arriving',
  },
  mine: {
    label: 'Mine',
    q: 'assignee:me -is:snoozed',
    whole: 'assignee:me',
    empty: 'No active group is assigned to you',
  },
  unassigned: {
    label: 'Unassigned',
    q: 'assignee:none -is:snoozed',
    whole: 'assignee:none',
    empty: 'No active group is unassigned',
  },
  snoozed: { label: 'Snoozed', q: 'is:snoozed', whole: 'is:snoozed', empty: 'No group is snoozed' },
};

/** Rows under their headings, which come in the order of their first rows. */
export function arrange<Row extends Group>(
  rows: Row[],
  by: ArrangeBy,
): [string, Heading & { rows: Row[] }][] {
  const sections = new Map<string, Heading & { rows: Row[] }>();
  for (const row of rows) {
    const heading = ARRANGEMENTS[by].headingOf(row);
    const key = heading.q ?? heading.title;
    const section = sections.get(key) ?? { ...heading, rows: [] };
    section.rows.push(row);
    sections.set(key, section);
  }
  return [...sections];
}
