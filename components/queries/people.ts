import {
  useMutation,
  useQueryClient,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { api } from '@/components/api/client';
import { useWholeList } from '@/components/api/use-whole-list';
import { toast } from '@/components/ui/toast';
import type { User } from '@/domain/access/replies';
import type { UpdateUserInput } from '@/domain/access/user';

export function usePeople(): UseQueryResult<User[]> {
  return useWholeList<User>(['users'], '/users');
}

/** Runs a change to people, whose result is the sentence that announces it. */
export function usePeopleAction<Input>(
  act: (input: Input) => Promise<string>,
  onDone: () => void,
): UseMutationResult<string, Error, Input> {
  const queries = useQueryClient();
  const refresh = (): Promise<unknown> =>
    Promise.all(['users', 'me'].map((key) => queries.invalidateQueries({ queryKey: [key] })));
  return useMutation({
    // An action of two calls may fail after the first has changed something.
    mutationFn: (input) => act(input).finally(refresh),
    onSuccess: (announcement) => {
      toast.success(announcement);
      onDone();
    },
  });
}

export function useSavePerson(
  id: string,
  announce: (user: User) => string,
  onDone: () => void,
): UseMutationResult<string, Error, UpdateUserInput> {
  return usePeopleAction((input) => api.patch<User>(`/users/${id}`, input).then(announce), onDone);
}
