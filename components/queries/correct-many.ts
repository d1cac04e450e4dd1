import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, request } from '@/components/api/client';
import type { Selection } from '@/components/api/selection';
import { useIsRevealed } from '@/components/api/use-me';
import type { DraftBatchInput } from '@/domain/batches/requests';
import type { CorrectionSample, SavedCorrection } from '@/domain/batches/correction-replies';
import type { BatchDetail } from '@/domain/batches/replies';
import type { Page } from '@/domain/common/input';
import type { DeadLetterPage, DeadLetterSummary } from '@/domain/events/replies';
import { writePatch } from '@/domain/payloads/patch-text';
import type { PatchOperation } from '@/domain/payloads/replies';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { EDITABLE_BYTES, fetchBody, type Body } from './dead-letter';

const MAX_EXAMPLES = 50;

export interface Subjects {
  exampleIds: string[];
  total: number;
  capped: boolean;
  /** The batch whose steps and reason the form starts with. */
  earlier: BatchDetail | null;
}

async function fetchSubjects(selection: Selection, from: string | null): Promise<Subjects> {
  const earlier = from ? await api.get<BatchDetail>(`/batches/${encodeURIComponent(from)}`) : null;
  if ('ids' in selection) {
    const { ids } = selection;
    return { exampleIds: ids.slice(0, MAX_EXAMPLES), total: ids.length, capped: false, earlier };
  }
  const q = `${selection.q} state:open`;
  const [{ items }, { total, capped }] = await Promise.all([
    api.get<DeadLetterPage>('/dead-letters', { q, limit: MAX_EXAMPLES }),
    api.get<DeadLetterSummary>('/dead-letters/summary', { q }),
  ]);
  return { exampleIds: items.map(({ id }) => id), total, capped, earlier };
}

/** These two are read once, so that nothing changes under an edit. */
const READ_ONCE = { staleTime: Infinity, gcTime: 0 };

export function useSubjects(selection: Selection, from: string | null): UseQueryResult<Subjects> {
  return useQuery({
    queryKey: ['subjects', selection, from],
    queryFn: () => fetchSubjects(selection, from),
    ...READ_ONCE,
  });
}

export interface Example {
  item: DeadLetterDetail;
  body: Body;
}

export function useExample(id: string): UseQueryResult<Example> {
  return useQuery({
    queryKey: ['example', id, useIsRevealed(id)],
    queryFn: async () => {
      const item = await api.get<DeadLetterDetail>(`/dead-letters/${id}`);
      return { item, body: await fetchBody(id, { revision: item.revision }, EDITABLE_BYTES) };
    },
    ...READ_ONCE,
  });
}

/** The patch is spliced in as text, since parsing it would round numbers. */
export async function postCorrection(
  input: DraftBatchInput,
  steps: PatchOperation[],
): Promise<BatchDetail> {
  const json = `{"patch":${writePatch(steps)},${JSON.stringify(input).slice(1)}`;
  return (await (await request('POST', '/batches', { json })).json()) as BatchDetail;
}

export function useSamples(batchId: string): UseQueryResult<Page<CorrectionSample>> {
  return useQuery({
    queryKey: ['samples', batchId],
    queryFn: ({ signal }) =>
      api.get<Page<CorrectionSample>>(`/batches/${batchId}/samples`, {}, signal),
  });
}

export function savedPath(groupId: string): string {
  return `/groups/${groupId}/correction`;
}

export function useSavedCorrection(
  groupId: string,
): UseQueryResult<{ correction: SavedCorrection | null }> {
  return useQuery({
    queryKey: ['saved-correction', groupId],
    queryFn: ({ signal }) =>
      api.get<{ correction: SavedCorrection | null }>(savedPath(groupId), {}, signal),
    refetchInterval: 15_000,
  });
}
