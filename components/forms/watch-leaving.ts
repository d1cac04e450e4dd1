import type { AppRouterInstance } from 'next/dist/shared/lib/app-router-context.shared-runtime';
import { askToLeave, findLoss, noteTyping } from '@/components/ui/unsaved-work';

/** A change of the query alone leaves the page's forms where they are. */
function isOtherPage(href: string): boolean {
  const { origin, pathname } = new URL(href, location.href);
  return origin === location.origin && pathname !== location.pathname;
}

function onClick(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest('a[href]') : null;
  if (!(link instanceof HTMLAnchorElement) || !isOtherPage(link.href)) return;
  const isModified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (isModified || link.target === '_blank' || link.hasAttribute('download')) return;
  const loss = findLoss({ withDialog: true });
  if (!loss) return;
  event.preventDefault();
  event.stopPropagation();
  askToLeave(loss, () => link.click());
}

/** Back and Forward. A browser lets a page stop one of them for each click or key press. */
function onNavigate(event: NavigateEvent): void {
  const { url, key } = event.destination;
  if (event.navigationType !== 'traverse' || !event.cancelable || !isOtherPage(url)) return;
  const loss = findLoss({ withDialog: true });
  if (!loss) return;
  event.preventDefault();
  askToLeave(loss, () => navigation.traverseTo(key));
}

/** A reload, a closed tab or another site, for which the browser asks in its own words. */
function onUnload(event: Event): void {
  if (findLoss({ withDialog: true })) event.preventDefault();
}

export function watchLeaving(signal: AbortSignal): void {
  window.addEventListener('input', noteTyping, { capture: true, signal });
  window.addEventListener('click', onClick, { capture: true, signal });
  window.addEventListener('beforeunload', onUnload, { signal });
  if ('navigation' in window) navigation.addEventListener('navigate', onNavigate, { signal });
}

/** For the palette, hotkeys and menus. With a dialog open, a move is that dialog's own outcome. */
export function guardRouter(router: AppRouterInstance): AppRouterInstance {
  const guard =
    (move: AppRouterInstance['push']): AppRouterInstance['push'] =>
    (href, options) => {
      const loss = isOtherPage(href) && findLoss({ withDialog: false });
      if (loss) askToLeave(loss, () => move(href, options));
      else move(href, options);
    };
  return { ...router, push: guard(router.push), replace: guard(router.replace) };
}
