import { withQuery } from './client';

/** The list, filtered by `q`. */
export function deadLettersHref(q: string): string {
  return withQuery('/dead-letters', { q });
}

export function deadLetterHref(id: string): string {
  return `/dead-letters/${id}`;
}

export function correctHref(id: string): string {
  return `${deadLetterHref(id)}/correct`;
}
