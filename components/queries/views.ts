import type { UseQueryResult } from '@tanstack/react-query';
import { isServer } from '@/components/api/page-read';
import { useWholeList } from '@/components/api/use-whole-list';
import type { SavedView } from '@/domain/queries/replies';

export const VIEWS_KEY = ['views'];

/** Only menus show them, so no page waits for them. */
export function useViews(): UseQueryResult<SavedView[]> {
  return useWholeList<SavedView>(VIEWS_KEY, '/views', !isServer);
}
