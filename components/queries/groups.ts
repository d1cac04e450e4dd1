import { useQuery, type UseInfiniteQueryResult, type UseQueryResult } from '@tanstack/react-query';
import { api } from '@/components/api/client';
import { usePaged } from '@/components/api/use-paged';
import { UNFINISHED } from '@/domain/events/dead-letter';
import type { Qualifier } from '@/domain/queries/qualifiers';
import { formatQuery } from '@/domain/queries/query';
import type { GroupSplit } from '@/domain/triage/group';
import type { Group, GroupSummary } from '@/domain/triage/group-replies';

export const REFRESH_MS = 5000;

/** The groups with unfinished items, narrowed by `scope`. */
export function useGroups(scope = '', splitBy?: GroupSplit): UseInfiniteQueryResult<Group[]> {
  const query = { q: `${UNFINISHED} ${scope}`.trim(), splitBy, limit: 100 };
  // Triage keeps the order that it first sees, which must not be that of an earlier visit.
  return usePaged(['groups'], '/groups', query, { refetchInterval: REFRESH_MS, gcTime: 0 });
}

export function useGroupSummary(q = ''): UseQueryResult<GroupSummary> {
  return useQuery({
    queryKey: ['groups', 'summary', q],
    queryFn: ({ signal }) => api.get<GroupSummary>('/groups/summary', { q }, signal),
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
}

export function term(qualifier: Qualifier, value: string): string {
  return formatQuery([{ qualifier, values: [value], negated: false }]);
}

export function typeTerm(type: string | null): string {
  return type === null ? 'is:untyped' : term('type', type);
}

/** The items that a row stands for: its group's, or those of one part of it. */
export function groupScope({ id, part }: Group): string {
  if (!part) return `group:${id}`;
  return `group:${id} ${part.by === 'type' ? typeTerm(part.value) : term('owner', part.value ?? '')}`;
}

export function heldQuery(group: Group): string {
  return `${groupScope(group)} state:held,unconfirmed`;
}

/** The group's open items, or those in batches when none is open. */
export function groupQuery(group: Group): string {
  return group.openCount > 0 ? `${groupScope(group)} state:open` : heldQuery(group);
}
