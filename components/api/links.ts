import { withQuery } from './client';

/** The list, filtered by `q`. */
export function deadLettersHref(q: string): string {
  return withQuery('/dead-letters', { q });
}
