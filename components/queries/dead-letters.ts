import {
  keepPreviousData,
  replaceEqualDeep,
  useInfiniteQuery,
  useQuery,
  useQueryClient,
  type InfiniteData,
  type QueryKey,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { api } from '@/components/api/client';
import { writeIds } from '@/components/api/id-list';
import type { Unsearched } from '@/domain/events/dead-letter';
import type { DeadLetter, DeadLetterPage, DeadLetterSummary } from '@/domain/events/replies';
import type { SuggestedFields } from '@/domain/queries/replies';

export const SORTS = ['newest', 'oldest'] as const;
export type Sort = (typeof SORTS)[number];

const REFRESH_MS = 5000;
/** The first page fills a window and no more, since it travels with the page. */
const PAGE_SIZES = { first: 50, later: 250 };
/** So many ids fit in one query. */
const MAX_REFRESHED_ROWS = 150;

export function useSummary(
  q: string,
  { afterId, enabled }: { afterId?: string; enabled?: boolean } = {},
): UseQueryResult<DeadLetterSummary> {
  return useQuery({
    queryKey: ['summary', q, afterId],
    queryFn: ({ signal }) =>
      api.get<DeadLetterSummary>('/dead-letters/summary', { q, afterId }, signal),
    refetchInterval: REFRESH_MS,
    gcTime: 0,
    enabled,
  });
}

/** The fields of some of the items that match. */
export function useFields(q: string, enabled: boolean): UseQueryResult<SuggestedFields> {
  return useQuery({
    queryKey: ['fields', q],
    queryFn: ({ signal }) => api.get<SuggestedFields>('/dead-letters/fields', { q }, signal),
    staleTime: REFRESH_MS,
    enabled,
  });
}

export interface Rows {
  items: DeadLetter[];
  /** What is stored after this is an arrival. */
  newestId: string | undefined;
  unsearched: Unsearched[];
}

export type RowPages = InfiniteData<DeadLetterPage>;

export function rowsKey(q: string, sort: Sort): QueryKey {
  return ['dead-letters', q, sort];
}

/** Never reloads by itself, so that no row moves under the pointer. */
export function useRows(q: string, sort: Sort): UseInfiniteQueryResult<Rows> {
  return useInfiniteQuery({
    queryKey: rowsKey(q, sort),
    queryFn: ({ pageParam: cursor, signal }) => {
      const limit = cursor ? PAGE_SIZES.later : PAGE_SIZES.first;
      return api.get<DeadLetterPage>('/dead-letters', { q, sort, limit, cursor }, signal);
    },
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.nextCursor,
    select: toRows,
    // The button that changes the order is in the table, and keeps the focus.
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
}

/** Undefined when no row differs. */
function replaceRows(loaded: RowPages | undefined, items: DeadLetter[]): RowPages | undefined {
  const fresh = new Map(items.map((item) => [item.id, item]));
  const differs = (row: DeadLetter): boolean =>
    fresh.has(row.id) && replaceEqualDeep(row, fresh.get(row.id)) !== row;
  if (!loaded?.pages.some((page) => page.items.some(differs))) return undefined;
  const pages = loaded.pages.map((page) => ({
    ...page,
    items: page.items.map((row) => fresh.get(row.id) ?? row),
  }));
  return { ...loaded, pages };
}

/** Keeps these rows up to date where they stand, even when they no longer match `q`. */
export function useFreshRows(q: string, sort: Sort, ids: string[]): void {
  const client = useQueryClient();
  const query = {
    q: `item:${writeIds(ids.slice(0, MAX_REFRESHED_ROWS))}`,
    limit: MAX_REFRESHED_ROWS,
  };
  useQuery({
    queryKey: ['fresh-rows', q, sort, query],
    queryFn: async ({ signal }) => {
      const { items } = await api.get<DeadLetterPage>('/dead-letters', query, signal);
      client.setQueryData<RowPages>(rowsKey(q, sort), (loaded) => replaceRows(loaded, items));
      return null;
    },
    enabled: ids.length > 0,
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
}

/** Whether any item that the reader may view matches. */
export function useHasMatch(q: string): UseQueryResult<boolean> {
  return useQuery({
    queryKey: ['has-match', q],
    queryFn: async ({ signal }) =>
      (await api.get<DeadLetterPage>('/dead-letters', { q, limit: 1 }, signal)).items.length > 0,
    gcTime: 0,
  });
}

/** An item that fails again between two pages can be on both. */
function toRows({ pages }: { pages: DeadLetterPage[] }): Rows {
  const byId = new Map(pages.flatMap(({ items }) => items).map((item) => [item.id, item]));
  return {
    items: [...byId.values()],
    newestId: pages[0]?.newestId,
    unsearched: pages[0]?.unsearched ?? [],
  };
}
