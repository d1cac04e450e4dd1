import { useQuery, type QueryKey, type UseQueryResult } from '@tanstack/react-query';
import type { Page } from '@/domain/common/input';
import { MAX_PAGE_SIZE } from '@/domain/common/limits';
import { api } from './client';

/** Every page of a list that stays small, for a choice or a search that must miss nothing. */
export function useWholeList<Item>(
  queryKey: QueryKey,
  path: string,
  enabled = true,
): UseQueryResult<Item[]> {
  return useQuery({
    queryKey: [...queryKey, 'whole'],
    queryFn: async ({ signal }) => {
      const items: Item[] = [];
      let cursor: string | null = null;
      do {
        const page: Page<Item> = await api.get(path, { limit: MAX_PAGE_SIZE, cursor }, signal);
        items.push(...page.items);
        cursor = page.nextCursor;
      } while (cursor);
      return items;
    },
    enabled,
  });
}
