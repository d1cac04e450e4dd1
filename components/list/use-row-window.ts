import { useLayoutEffect, useState, type RefObject } from 'react';

/** The window moves by this many rows at a time, and has at least as many to spare at each end. */
const STEP = 8;
/** What the server draws, not knowing the size of the screen. */
const FIRST_WINDOW = { start: 0, end: 32 };

/**
 * The rows worth drawing in a scrolled table, from `start` up to `end`. All rows have one height, which
 * the stylesheet sets, so nothing is measured or kept for each of them.
 */
export function useRowWindow(scroller: RefObject<HTMLElement | null>): typeof FIRST_WINDOW {
  const [drawn, setDrawn] = useState(FIRST_WINDOW);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const follow = (): void => {
      const rowPx = element.querySelector('[data-index]')?.getBoundingClientRect().height;
      // On a narrow screen, the list is hidden while an item is open.
      if (!rowPx) return;
      const stepsTo = (px: number): number => px / rowPx / STEP;
      const start = Math.max(0, Math.floor(stepsTo(element.scrollTop)) - 1) * STEP;
      const end = (Math.ceil(stepsTo(element.scrollTop + element.clientHeight)) + 1) * STEP;
      setDrawn((old) => (old.start === start && old.end === end ? old : { start, end }));
    };
    const resizing = new ResizeObserver(follow);
    resizing.observe(element);
    element.addEventListener('scroll', follow, { passive: true });
    return () => {
      resizing.disconnect();
      element.removeEventListener('scroll', follow);
    };
  }, [scroller]);
  return drawn;
}
