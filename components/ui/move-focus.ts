const ROW = 'tr, li, [role="article"]';
const FILTER = 'main [role="search"] input, main input[type="search"]';

/** Moves focus to the next or previous row's `data-row-link`, and returns that link. */
export function moveRowFocus(
  step: 1 | -1,
  from: Element | null = document.activeElement,
): HTMLElement | undefined {
  const links = [...document.querySelectorAll<HTMLElement>('[data-row-link]')];
  const at = links.findIndex((link) => link.closest(ROW)?.contains(from));
  const next = links[at === -1 ? 0 : at + step];
  next?.focus({ preventScroll: true });
  next?.closest(ROW)?.scrollIntoView({ block: 'nearest' });
  return next;
}

/** Moves focus to the page's first filter, and says whether there is one on show. */
export function focusFilter(): boolean {
  const filter = document.querySelector<HTMLElement>(FILTER);
  filter?.focus();
  return filter !== null && filter === document.activeElement;
}
