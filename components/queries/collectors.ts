import {
  keepPreviousData,
  useQuery,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { api } from '@/components/api/client';
import { usePaged } from '@/components/api/use-paged';
import type {
  Collector,
  CollectorStatus,
  DestinationRoute,
  MappingPreview,
} from '@/domain/brokers/replies';
import { MAX_PAGE_SIZE } from '@/domain/common/limits';

const REFRESH = { refetchInterval: 2000 };
const ALL = { limit: MAX_PAGE_SIZE };

export function useCollectors(): UseInfiniteQueryResult<Collector[]> {
  return usePaged(['collectors'], '/collectors', ALL, REFRESH);
}

/** Open to everyone in a collector's team. */
export function useCollectorStatuses(enabled = true): UseInfiniteQueryResult<CollectorStatus[]> {
  return usePaged(['collector-statuses'], '/collector-statuses', ALL, {
    refetchInterval: 5000,
    enabled,
  });
}

export function useCollector(slug: string): UseQueryResult<Collector> {
  return useQuery({
    queryKey: ['collectors', slug],
    queryFn: ({ signal }) => api.get<Collector>(`/collectors/${slug}`, {}, signal),
    ...REFRESH,
  });
}

/** `mapping` is a change to the collector's own, as JSON. */
export function useMappingPreview(
  { slug, collectedCount }: Collector,
  mapping: string,
): UseQueryResult<MappingPreview> {
  return useQuery({
    queryKey: ['mapping-preview', slug, mapping, collectedCount > 0],
    queryFn: () =>
      api.post<MappingPreview>(`/collectors/${slug}/mapping-preview`, {
        mapping: JSON.parse(mapping) as unknown,
      }),
    placeholderData: keepPreviousData,
    retry: false,
  });
}

export function useDestinationRoute(
  slug: string,
  enabled: boolean,
): UseQueryResult<DestinationRoute> {
  return useQuery({
    queryKey: ['destination-route', slug],
    queryFn: ({ signal }) => api.get<DestinationRoute>(`/destinations/${slug}/route`, {}, signal),
    enabled,
  });
}
