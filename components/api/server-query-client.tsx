import { QueryCache, QueryClient, type Query } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { PageDataScript } from './page-data';

export interface ServerQueries {
  client: QueryClient;
  /** What has been read since the last call, for the browser to start from. */
  takeScripts(): ReactNode;
}

/**
 * For drawing one page on the server, where every query that is enabled waits for its answer. So a
 * page's first data is whatever its components ask for, and is listed nowhere else. A query that
 * fails is drawn as loading, and the browser asks again and shows the outcome.
 */
export function createServerQueries(): ServerQueries {
  const failed = new Set<string>();
  const unsent: { queryHash: string; data: unknown }[] = [];
  const queryCache: QueryCache = new QueryCache({
    onSuccess: (data, { queryHash }) => void unsent.push({ queryHash, data }),
    onError(_error, query) {
      failed.add(query.queryHash);
      queryCache.remove(query as Query);
    },
  });
  const client = new QueryClient({
    queryCache,
    defaultOptions: { queries: { staleTime: Infinity, networkMode: 'always' } },
  });

  const withDefaults = client.defaultQueryOptions.bind(client);
  client.defaultQueryOptions = (given) => {
    const options = withDefaults(given);
    const suspense = options.enabled !== false && !failed.has(options.queryHash);
    // With no timers of its own, the cache goes when the request does.
    return { ...options, suspense, retry: false, gcTime: Infinity };
  };

  const takeScripts = (): ReactNode =>
    unsent.splice(0).map((read) => <PageDataScript key={read.queryHash} {...read} />);
  return { client, takeScripts };
}
