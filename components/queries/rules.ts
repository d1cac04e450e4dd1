import {
  keepPreviousData,
  useMutation,
  useQuery,
  useQueryClient,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { api } from '@/components/api/client';
import { usePaged } from '@/components/api/use-paged';
import { MAX_PAGE_SIZE } from '@/domain/common/limits';
import type { LookBack, Rule, RuleSwitch } from '@/domain/rules/replies';

const REFRESH_MS = 5000;

export function useRules(enabled = true): UseInfiniteQueryResult<Rule[]> {
  return usePaged(
    ['rules'],
    '/rules',
    { limit: MAX_PAGE_SIZE },
    { refetchInterval: 2 * REFRESH_MS, enabled },
  );
}

export function useRuleSwitch(): UseQueryResult<RuleSwitch> {
  return useQuery({
    queryKey: ['rule-switch'],
    queryFn: ({ signal }) => api.get<RuleSwitch>('/rules', { limit: 1 }, signal),
    refetchInterval: REFRESH_MS,
  });
}

export function useRule(slug: string): UseQueryResult<Rule> {
  return useQuery({
    queryKey: ['rule', slug],
    queryFn: ({ signal }) => api.get<Rule>(`/rules/${slug}`, {}, signal),
    refetchInterval: REFRESH_MS,
  });
}

/** `terms` is the request as JSON, or empty while there is nothing to ask. It is asked anew when `version` changes. */
export function useLookBack(terms: string, version = ''): UseQueryResult<LookBack> {
  return useQuery({
    queryKey: ['look-back', terms, version],
    queryFn: () => api.post<LookBack>('/rules/preview', JSON.parse(terms)),
    enabled: terms !== '',
    placeholderData: keepPreviousData,
    retry: false,
  });
}

/** Any view may depend on a rule, and a refusal usually means that somebody else has acted. */
export function useRuleWrite<Input, Reply>(
  write: (input: Input) => Promise<Reply>,
): UseMutationResult<Reply, Error, Input> {
  const queryClient = useQueryClient();
  return useMutation({ mutationFn: write, onSettled: () => void queryClient.invalidateQueries() });
}
