import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { useEffect, type ReactNode } from 'react';

let isPageWriting = false;

/** Called in the same turn as the write that it announces. */
function noteWrite(query: URLSearchParams): URLSearchParams {
  isPageWriting = true;
  queueMicrotask(() => (isPageWriting = false));
  return query;
}

/**
 * Next.js writes each address again once it has drawn it. On a busy machine the page has changed its
 * query again by then, and that change would be lost.
 */
function ignoreLateWrites(): void {
  const replaceState = history.replaceState.bind(history);
  history.replaceState = (state, unused, url) => {
    const isSamePage = new URL(url ?? '', location.href).pathname === location.pathname;
    replaceState(state, unused, isSamePage && !isPageWriting ? location.href : url);
  };
}

/** Lets pages keep their filters and open items in the query. Only they may replace it. */
export function QueryState({ children }: { children: ReactNode }): ReactNode {
  useEffect(ignoreLateWrites, []);
  return <NuqsAdapter processUrlSearchParams={noteWrite}>{children}</NuqsAdapter>;
}
