import { withQuery } from '@/components/api/client';
import { writeIds } from '@/components/api/id-list';

/** The list as it opens, on unfinished work. */
export const DEAD_LETTERS_HREF = '/dead-letters';

/** The list, filtered by `q`. An empty one shows everything. */
export function deadLettersHref(q: string): string {
  return withQuery(DEAD_LETTERS_HREF, { q });
}

export function deadLetterHref(id: string): string {
  return `/dead-letters/${id}`;
}

/** The screen that corrects all that match, or the ticked items, perhaps starting from a batch's steps. */
export function correctManyHref(
  selection: { q: string } | { ids: string[] },
  from?: string,
): string {
  const chosen = 'q' in selection ? selection : { ids: writeIds(selection.ids) };
  return withQuery('/correct', { ...chosen, from });
}

export function correctHref(id: string): string {
  return `${deadLetterHref(id)}/correct`;
}

export function groupHref(id: string): string {
  return `/groups/${id}`;
}
