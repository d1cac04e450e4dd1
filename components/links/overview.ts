import { deadLettersHref } from './dead-letters';

/** The open dead letters that match `terms`, at the chosen destination if there is one. */
export function openItemsHref(destination: string | null, terms: string): string {
  return deadLettersHref(`state:open ${terms}${destination ? ` destination:${destination}` : ''}`);
}
