import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { usePaged } from '@/components/api/use-paged';
import type { Group } from '@/domain/dead-letter';

export const UNFINISHED = 'state:open,held,unconfirmed';
export const REFRESH_MS = 5000;

export function useGroups(): UseInfiniteQueryResult<Group[]> {
  const query = { q: UNFINISHED, limit: 100 };
  return usePaged(['groups'], '/groups', query, { refetchInterval: REFRESH_MS });
}

export function heldQuery({ id }: Group): string {
  return `group:${id} state:held,unconfirmed`;
}

/** The group's open items, or those in batches when none is open. */
export function groupQuery(group: Group): string {
  return group.openCount > 0 ? `group:${group.id} state:open` : heldQuery(group);
}
