import {
  useMutation,
  useQuery,
  useQueryClient,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { api } from '@/components/api/client';
import { usePaged } from '@/components/api/use-paged';
import type { Approvers, Destination, DestinationDetail } from '@/domain/destination';
import { MAX_PAGE_SIZE } from '@/domain/limits';

const REFRESH_MS = 10_000;

export function useDestinations(): UseInfiniteQueryResult<Destination[]> {
  const query = { limit: MAX_PAGE_SIZE };
  return usePaged(['destinations'], '/destinations', query, { refetchInterval: REFRESH_MS });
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

/** A write that answers with the destination. Any view may depend on it, so all are read again. */
export function useDestinationWrite<Input>(
  write: (input: Input) => Promise<DestinationDetail>,
): UseMutationResult<DestinationDetail, Error, Input> {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: write,
    // The input may hold secrets, which should not linger in the cache.
    gcTime: 0,
    onSuccess: (destination) => {
      queryClient.setQueryData(['destinations', destination.slug], destination);
      void queryClient.invalidateQueries();
    },
  });
}
