import { useMutation, useQueryClient, type UseMutationResult } from '@tanstack/react-query';

/**
 * A write that answers with the changed destination or collector, which is cached under
 * `[list, slug]`. Any view may depend on it, so all are read again.
 */
export function useSettingsWrite<Input, Stored extends { slug: string }>(
  list: 'destinations' | 'collectors',
  write: (input: Input) => Promise<Stored>,
): UseMutationResult<Stored, Error, Input> {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: write,
    // The input may hold secrets, which should not linger in the cache.
    gcTime: 0,
    onSuccess: (stored) => {
      queryClient.setQueryData([list, stored.slug], stored);
      void queryClient.invalidateQueries();
    },
  });
}
