/** Moves focus to the next or previous row's `data-row-link`, and returns that link. */
export function moveRowFocus(
  step: 1 | -1,
  from: Element | null = document.activeElement,
): HTMLElement | undefined {
  const links = [...document.querySelectorAll<HTMLElement>('[data-row-link]')];
  const at = links.findIndex((link) => link.closest('tr, li')?.contains(from));
  const next = links[at === -1 ? 0 : at + step];
  next?.focus({ preventScroll: true });
  next?.closest('tr, li')?.scrollIntoView({ block: 'nearest' });
  return next;
}
