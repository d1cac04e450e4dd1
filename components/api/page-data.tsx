/*
 * What the server read for a page travels in that page, as JSON. A query takes it up as it is made,
 * rather than all of it entering the cache at once, so that each query's own `gcTime` still decides
 * how long its data stays in memory.
 */
import type { Query, QueryCache } from '@tanstack/react-query';
import type { ReactNode } from 'react';

/** How long what was fetched for a link is kept for its click. */
const PREFETCH_KEPT_MS = 10_000;

/** By the query's hash. Only what was prefetched has an end. */
let waiting = new Map<string, { data: unknown; endsAt?: number }>();
let prefetching: { href: string; at: number; stop: AbortController } | undefined;
const started = new WeakSet<object>();

export function PageDataScript({
  queryHash,
  data,
}: {
  queryHash: string;
  data: unknown;
}): ReactNode {
  // Nothing in a payload can end the script.
  const __html = JSON.stringify(data).replaceAll('<', '\\u003c');
  return (
    <script type="application/json" data-query={queryHash} dangerouslySetInnerHTML={{ __html }} />
  );
}

function takeFrom(page: Document, endsAt?: number): void {
  for (const script of page.querySelectorAll<HTMLElement>('script[data-query]')) {
    waiting.set(String(script.dataset.query), { data: JSON.parse(script.textContent), endsAt });
    script.remove();
  }
}

export function startFromPageData(cache: QueryCache): void {
  cache.subscribe(({ type, query }) => {
    // Not sooner: React may drop a render, and with it a query that nothing observes yet.
    if (type === 'observerAdded') waiting.delete(query.queryHash);
    if (type !== 'added') return;
    takeFrom(document);
    const found = waiting.get(query.queryHash);
    if (!found || (found.endsAt ?? Infinity) < Date.now()) return;
    query.setData(found.data, { manual: true });
    // What was prefetched is shown at once, but read again in case it has changed since.
    if (found.endsAt) query.invalidate();
    else started.add(query);
  });
}

/** Whether a query still holds what came with the page. */
export function isFirstData(query: Pick<Query, 'state'>): boolean {
  return started.has(query) && query.state.dataUpdateCount === 1;
}

/** Has the server draw a page, only for the data in it. A failure is left for the click to meet. */
export async function prefetchPageData(href: string): Promise<void> {
  const at = Date.now();
  if (prefetching?.href === href && at < prefetching.at + PREFETCH_KEPT_MS / 2) return;
  prefetching?.stop.abort();
  const stop = new AbortController();
  prefetching = { href, at, stop };
  const html = await fetch(href, { signal: stop.signal, priority: 'low' })
    .then((reply) => reply.text())
    .catch(() => '');
  if (stop.signal.aborted) return;
  waiting = new Map([...waiting].filter(([, { endsAt = Infinity }]) => endsAt > at));
  takeFrom(new DOMParser().parseFromString(html, 'text/html'), at + PREFETCH_KEPT_MS);
}

/** For when it may be out of date, or may no longer be shown. */
export function forgetPageData(): void {
  prefetching?.stop.abort();
  prefetching = undefined;
  waiting.clear();
}
