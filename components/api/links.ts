import { withQuery } from './client';
import { writeIds } from './id-list';

/** The list, filtered by `q`. */
export function deadLettersHref(q: string): string {
  return withQuery('/dead-letters', { q });
}

export function deadLetterHref(id: string): string {
  return `/dead-letters/${id}`;
}

/** The screen that corrects all that match, or the ticked items. */
export function correctManyHref(selection: { q: string } | { ids: string[] }): string {
  return withQuery('/correct', 'q' in selection ? selection : { ids: writeIds(selection.ids) });
}

export function correctHref(id: string): string {
  return `${deadLetterHref(id)}/correct`;
}
