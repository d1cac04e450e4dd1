import {
  keepPreviousData,
  useMutation,
  useQuery,
  useQueryClient,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { api } from '@/components/api/client';
import type { GroupChange, SplitGroupInput } from '@/domain/triage/group-input';
import type { GroupDetail, GroupSample } from '@/domain/triage/group-replies';
import { REFRESH_MS } from './groups';

function groupPath(id: string): string {
  return `/groups/${encodeURIComponent(id)}`;
}

export function useGroup(id: string): UseQueryResult<GroupDetail> {
  return useQuery({
    queryKey: ['group', id],
    queryFn: ({ signal }) => api.get<GroupDetail>(groupPath(id), {}, signal),
    refetchInterval: ({ state }) => state.data !== undefined && REFRESH_MS,
    gcTime: 0,
  });
}

/** Read again when the group is regrouped or its size changes much, and not at every refresh. */
export function useGroupSample(group: GroupDetail): UseQueryResult<GroupSample> {
  const { id, openCount, heldCount, regrouping } = group;
  const magnitude = Math.ceil(Math.log2(openCount + heldCount + 1));
  return useQuery({
    queryKey: ['group-sample', id, magnitude, regrouping],
    queryFn: ({ signal }) => api.get<GroupSample>(`${groupPath(id)}/sample`, {}, signal),
    placeholderData: keepPreviousData,
    refetchOnMount: false,
    gcTime: 0,
  });
}

function useGroupWrite<Input>(
  id: string,
  write: (input: Input) => Promise<GroupDetail>,
  alsoStale: string[] = [],
): UseMutationResult<GroupDetail, Error, Input> {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: write,
    onSuccess: async (group) => {
      // A read that began before the write would put the old values back.
      await queryClient.cancelQueries({ queryKey: ['group', id] });
      queryClient.setQueryData(['group', id], group);
      for (const key of ['groups', ...alsoStale])
        void queryClient.invalidateQueries({ queryKey: [key] });
    },
  });
}

export function useGroupChange(id: string): UseMutationResult<GroupDetail, Error, GroupChange> {
  return useGroupWrite(id, (change) => api.patch(groupPath(id), change));
}

export function useGroupNote(id: string): UseMutationResult<GroupDetail, Error, string> {
  return useGroupWrite(id, (text) => api.post(`${groupPath(id)}/notes`, { text }));
}

const OF_ITS_ITEMS = ['group-sample', 'group-items'];

/** Takes the id of the group to merge this one into. */
export function useGroupMerge(id: string): UseMutationResult<GroupDetail, Error, string> {
  return useGroupWrite(
    id,
    (into) => api.post(`${groupPath(into)}/merges`, { groupId: id }),
    OF_ITS_ITEMS,
  );
}

export function useGroupUnmerge(id: string): UseMutationResult<GroupDetail, Error, string> {
  return useGroupWrite(
    id,
    (merged) => api.delete(`${groupPath(id)}/merges/${merged}`),
    OF_ITS_ITEMS,
  );
}

export function useGroupSplit(id: string): UseMutationResult<GroupDetail, Error, SplitGroupInput> {
  return useGroupWrite(id, (split) => api.post(`${groupPath(id)}/splits`, split), OF_ITS_ITEMS);
}
