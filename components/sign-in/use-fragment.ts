import { useSyncExternalStore } from 'react';

function watchFragment(onChange: () => void): () => void {
  window.addEventListener('hashchange', onChange);
  return () => window.removeEventListener('hashchange', onChange);
}

/** Where a link keeps its secret, since browsers send it to no server. Null until the page has hydrated. */
export function useFragment(): string | null {
  return useSyncExternalStore(
    watchFragment,
    () => window.location.hash.slice(1),
    () => null,
  );
}
