import type { ReactNode } from 'react';
import { Button } from './button';

interface Pageable {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  isFetchNextPageError: boolean;
  fetchNextPage: () => unknown;
}

/** The foot of a paged list; give it the infinite query. Nothing is shown after the last page. */
export function LoadMore({ query }: { query: Pageable }): ReactNode {
  if (!query.hasNextPage) return null;
  return (
    <div className="flex items-center justify-center gap-3 p-3">
      {query.isFetchNextPageError && (
        <span role="alert" className="text-danger">
          The next page could not be loaded.
        </span>
      )}
      <Button size="sm" busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
        Load more
      </Button>
    </div>
  );
}
