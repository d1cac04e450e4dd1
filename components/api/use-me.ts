import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Me } from '@/domain/access';
import { api } from './client';

export function useMeQuery(): UseQueryResult<Me> {
  return useQuery({ queryKey: ['me'], queryFn: () => api.get<Me>('/me'), staleTime: 30_000 });
}

/** Who is signed in. Only for use inside the console's shell, which waits for the answer. */
export function useMe(): Me {
  const { data } = useMeQuery();
  if (!data) throw new Error('useMe was called outside the console shell.');
  return data;
}
