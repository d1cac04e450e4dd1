import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { isRefusal, problemOf } from './client';
import { forgetPageData, isFirstData, startFromPageData } from './page-data';
import { isMeQuery } from './use-me';

/** For this long, what came with the page is not read again. */
const FIRST_DATA_FRESH_MS = 2000;

export function createQueryClient(): QueryClient {
  const client: QueryClient = new QueryClient({
    queryCache: new QueryCache({
      // A failed read keeps its last answer, which is right for a fault and wrong for a refusal.
      onError(error, query) {
        if (isRefusal(error) && !isMeQuery(query)) query.setState({ data: undefined });
      },
    }),
    mutationCache: new MutationCache({
      onSettled: forgetPageData,
      onError(error) {
        if (problemOf(error)?.changedFields) void client.invalidateQueries();
      },
    }),
    defaultOptions: {
      // The server is often on this machine or network, so the browser's "offline" means nothing.
      queries: {
        networkMode: 'always',
        staleTime: (query) => (isFirstData(query) ? FIRST_DATA_FRESH_MS : 0),
        retry: (failures, error) => failures < 1 && (problemOf(error)?.status ?? 500) >= 500,
      },
      mutations: { networkMode: 'always' },
    },
  });
  startFromPageData(client.getQueryCache());
  return client;
}
