import { useQuery, type UseInfiniteQueryResult, type UseQueryResult } from '@tanstack/react-query';
import { api } from '@/components/api/client';
import { usePaged } from '@/components/api/use-paged';
import { MAX_PAGE_SIZE } from '@/domain/common/limits';
import type { PathUse } from '@/domain/masking/path-matches';
import type { PathMatches } from '@/domain/masking/replies';
import type { Approvers, Destination, DestinationDetail } from '@/domain/setup/destination-replies';

const REFRESH_MS = 10_000;

export function useDestinations(
  options: { staleTime?: number } = {},
): UseInfiniteQueryResult<Destination[]> {
  const query = { limit: MAX_PAGE_SIZE };
  return usePaged(['destinations'], '/destinations', query, {
    refetchInterval: REFRESH_MS,
    ...options,
  });
}

export function useDestination(slug: string): UseQueryResult<DestinationDetail> {
  return useQuery({
    queryKey: ['destinations', slug],
    queryFn: ({ signal }) => api.get<DestinationDetail>(`/destinations/${slug}`, {}, signal),
    refetchInterval: REFRESH_MS,
  });
}

export function useApprovers(team: string): UseQueryResult<Approvers> {
  return useQuery({
    queryKey: ['approvers', team],
    queryFn: ({ signal }) => api.get<Approvers>('/approvers', { team }, signal),
  });
}

export function usePathMatches(
  slug: string,
  path: string,
  as: PathUse,
): UseQueryResult<PathMatches> {
  return useQuery({
    queryKey: ['path-matches', slug, path, as],
    queryFn: ({ signal }) =>
      api.get<PathMatches>(`/destinations/${slug}/path-matches`, { path, as }, signal),
  });
}
