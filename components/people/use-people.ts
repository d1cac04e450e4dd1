import {
  useMutation,
  useQueryClient,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { useWholeList } from '@/components/api/use-whole-list';
import type { CreateUserInput, UpdateUserInput, User } from '@/domain/user';

export function usePeople(): UseQueryResult<User[]> {
  return useWholeList<User>(['users'], '/users');
}

/** Changes the person with this id, or adds one when there is none. */
export function useSavePerson(
  id: string | undefined,
  announce: (user: User) => string,
  onDone: () => void,
): UseMutationResult<User, Error, CreateUserInput | UpdateUserInput> {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (input) =>
      id ? api.patch<User>(`/users/${id}`, input) : api.post<User>('/users', input),
    onSuccess: async (user) => {
      await Promise.all(
        ['users', 'me'].map((key) => queries.invalidateQueries({ queryKey: [key] })),
      );
      toast.success(announce(user));
      onDone();
    },
  });
}
