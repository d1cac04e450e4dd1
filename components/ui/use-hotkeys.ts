import { useEffectEvent, useLayoutEffect } from 'react';

const TYPING = 'input, textarea, select, [contenteditable="true"]';
const OVERLAY = '[role="dialog"], [role="menu"]';
const PRESSABLE = 'a, button:not([role="checkbox"]), summary';

/**
 * Binds keys for as long as the component is mounted: `{ j: next, Enter: open, 'mod+k': search }`.
 * Plain keys and `mod+a` are ignored while typing, and all keys inside a dialog or menu. A `fallback`
 * gets only the keys that nothing else on the page has taken.
 */
export function useHotkeys(
  bindings: Record<string, ((event: KeyboardEvent) => void) | undefined>,
  { fallback = false } = {},
): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.isComposing || !(event.target instanceof Element)) return;
    const modified = event.metaKey || event.ctrlKey;
    const handler = bindings[modified ? `mod+${event.key}` : event.key];
    if (!handler || event.altKey || event.target.closest(OVERLAY)) return;
    if ((!modified || event.key === 'a') && event.target.closest(TYPING)) return;
    if (!modified && event.key === 'Enter' && event.target.closest(PRESSABLE)) return;
    // On a link, `mod+Enter` opens a new tab.
    if (event.key === 'Enter' && event.target.closest('a')) return;
    event.preventDefault();
    // A chord that is held down must not go on to act on the next screen.
    if (!(modified && event.repeat)) handler(event);
  });

  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    // An event reaches the window after the document.
    const target: GlobalEventHandlers = fallback ? window : document;
    target.addEventListener('keydown', listener);
    return () => target.removeEventListener('keydown', listener);
  }, [fallback]);
}
