import { queryOptions, useQuery, type QueryKey } from '@tanstack/react-query';
import type { Me } from '@/domain/access/replies';
import { api } from './client';

export const ME_KEY = ['me'];
const TIMEOUT_MS = 30_000;

export function isMeQuery({ queryKey }: { queryKey: QueryKey }): boolean {
  return queryKey[0] === ME_KEY[0];
}

export const ME_QUERY = queryOptions({
  queryKey: ME_KEY,
  queryFn: () => api.get<Me>('/me', {}, AbortSignal.timeout(TIMEOUT_MS)),
  staleTime: 30_000,
});

/** Who is signed in. Only for use inside the console's shell, which starts with the answer. */
export function useMe(): Me {
  const { data } = useQuery(ME_QUERY);
  if (!data) throw new Error('useMe was called outside the console shell.');
  return data;
}

/** Whether the person has a reveal of this dead letter that has not ended. */
export function useIsRevealed(id: string | null): boolean {
  return useMe().reveals.some((reveal) => reveal.of === 'dead_letter' && reveal.id === id);
}
