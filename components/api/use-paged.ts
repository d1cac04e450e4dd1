import {
  useInfiniteQuery,
  type QueryKey,
  type UseInfiniteQueryResult,
} from '@tanstack/react-query';
import type { Page } from '@/domain/common/input';
import { api, type QueryParams } from './client';

/** A keyset list whose `data` is every item loaded so far; give the result to `<LoadMore>`. */
export function usePaged<Item>(
  queryKey: QueryKey,
  path: string,
  query: QueryParams = {},
  options: {
    refetchInterval?: number | false;
    enabled?: boolean;
    gcTime?: number;
    staleTime?: number;
  } = {},
): UseInfiniteQueryResult<Item[]> {
  return useInfiniteQuery({
    queryKey: [...queryKey, path, query],
    queryFn: ({ pageParam, signal }) =>
      api.get<Page<Item>>(path, { ...query, cursor: pageParam }, signal),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    ...options,
  });
}
