const ROW = 'tr, li, [role="article"]';
const FILTER = 'main [role="search"] input, main input[type="search"]';

/** Focuses a row's `data-row-link`, and scrolls the whole row into view. */
export function focusRowLink(link: HTMLElement | null | undefined): void {
  link?.focus({ preventScroll: true });
  link?.closest(ROW)?.scrollIntoView({ block: 'nearest' });
}

/** Moves focus to the next or previous row. */
export function moveRowFocus(step: 1 | -1): void {
  const links = [...document.querySelectorAll<HTMLElement>('[data-row-link]')];
  const at = links.findIndex((link) => link.closest(ROW)?.contains(document.activeElement));
  focusRowLink(links[at === -1 ? 0 : at + step]);
}

/** Moves focus to the page's first filter, and says whether there is one on show. */
export function focusFilter(): boolean {
  const filter = document.querySelector<HTMLElement>(FILTER);
  filter?.focus();
  return filter !== null && filter === document.activeElement;
}
