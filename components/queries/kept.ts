import { useQueryClient } from '@tanstack/react-query';

export const KEPT_KEY = ['kept'];
/** As long as a draft lasts. */
const KEPT_MS = 3_600_000;

interface Kept<Value> {
  read: () => Value | undefined;
  keep: (value: Value) => void;
}

/**
 * Typed work that must outlast its component, until a batch is submitted. It stays in this tab's memory,
 * since it may hold revealed values.
 */
export function useKept<Value>(...name: unknown[]): Kept<Value> {
  const queryClient = useQueryClient();
  const key = [...KEPT_KEY, ...name];
  return {
    read: () => queryClient.getQueryData<Value>(key),
    keep(value) {
      queryClient.setQueryDefaults(KEPT_KEY, { gcTime: KEPT_MS });
      queryClient.setQueryData(key, value);
    },
  };
}
