import {
  useMutation,
  useQuery,
  useQueryClient,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { api, type QueryParams } from '@/components/api/client';
import { usePaged } from '@/components/api/use-paged';
import type { Pace } from '@/domain/batches/batch';
import type { Batch, BatchCommand, BatchDetail, BatchItem } from '@/domain/batches/replies';
import type { WarningKind } from '@/domain/batches/warnings';
import { KEPT_KEY } from './kept';

const MOVING_MS = 1000;
const RESTING_MS = 5000;

/** A batch that was paused or cancelled can still have sends under way. */
function pollingMs(batch: Batch | undefined): number | false {
  if (!batch) return false;
  if (batch.progress) return MOVING_MS / 2;
  if (batch.status === 'draft' || batch.status === 'awaiting_approval') return RESTING_MS;
  if (batch.counts.waiting + batch.counts.unconfirmed > 0) return MOVING_MS;
  // Someone may undo it.
  return batch.action === 'correct' && RESTING_MS;
}

export function useBatch(id: string): UseQueryResult<BatchDetail> {
  return useQuery({
    queryKey: ['batch', id],
    queryFn: ({ signal }) => api.get<BatchDetail>(`/batches/${id}`, {}, signal),
    refetchInterval: ({ state }) => pollingMs(state.data),
  });
}

export function useBatches(query: QueryParams): UseInfiniteQueryResult<Batch[]> {
  return usePaged<Batch>(['batches'], '/batches', query, { refetchInterval: 2000 });
}

export function useBatchItems(
  batch: Batch,
  query: QueryParams,
): UseInfiniteQueryResult<BatchItem[]> {
  const isMoving = pollingMs(batch) === MOVING_MS;
  // The key changes when the last item settles, so that the final outcomes are always read.
  return usePaged<BatchItem>(
    ['batch-items', batch.status, isMoving, batch.status === 'draft' && batch.counts.waiting],
    `/batches/${batch.id}/items`,
    query,
    { refetchInterval: isMoving && RESTING_MS },
  );
}

export interface BatchCall {
  command: BatchCommand;
  reason?: string;
  planHash?: string;
  pace?: Partial<Pace>;
  leaveOut?: WarningKind[];
}

/** Calls on one batch run in the order in which they were made. */
export function useBatchCall(id: string): UseMutationResult<BatchDetail, Error, BatchCall> {
  const queryClient = useQueryClient();
  return useMutation({
    scope: { id: `batch-${id}` },
    mutationFn: ({ command, ...body }: BatchCall) =>
      command === 'changeRate'
        ? api.patch<BatchDetail>(`/batches/${id}`, body)
        : api.post<BatchDetail>(`/batches/${id}/${command}`, body),
    onSuccess: async (batch, { command }) => {
      if (command === 'submit') queryClient.removeQueries({ queryKey: KEPT_KEY });
      // A poll that set out before the call would put the old state back.
      await queryClient.cancelQueries({ queryKey: ['batch', id] });
      queryClient.setQueryData(['batch', id], batch);
      if (batch.status !== 'draft') void queryClient.invalidateQueries();
    },
    // A refusal usually means that somebody else has acted.
    onError: () => void queryClient.invalidateQueries({ queryKey: ['batch', id] }),
  });
}
