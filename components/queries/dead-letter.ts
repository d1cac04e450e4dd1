import { useQuery, type UseQueryOptions, type UseQueryResult } from '@tanstack/react-query';
import { api, request, type QueryParams } from '@/components/api/client';
import { readBodyReply, type Body } from '@/domain/payloads/body-reply';
import type { DeadLetterDetail } from '@/domain/triage/replies';

/** The most that is drawn on a page; a longer body is shown as a preview. */
export const PREVIEW_BYTES = 64 * 1024;
/** The most that is edited or compared in the browser. */
export const EDITABLE_BYTES = 1024 * 1024;

/** For this long, an item that was read ahead is not read again when it opens. */
const READ_AHEAD_FRESH_MS = 2000;

export function detailKey(id: string): string[] {
  return ['dead-letter', id];
}

export function deadLetterQuery(id: string): UseQueryOptions<DeadLetterDetail> {
  return {
    queryKey: detailKey(id),
    queryFn: ({ signal }) =>
      api.get<DeadLetterDetail>(`/dead-letters/${encodeURIComponent(id)}`, {}, signal),
    staleTime: READ_AHEAD_FRESH_MS,
    gcTime: 0,
  };
}

/** Polling also ends a reveal on screen when it ends on the server. */
export function useDeadLetter(id: string): UseQueryResult<DeadLetterDetail> {
  return useQuery({
    ...deadLetterQuery(id),
    refetchInterval: ({ state }) => state.data !== undefined && 5000,
  });
}

export type BodyVersion = { revision: number } | { conflict: string };

export type { Body };

export function bodyPath(id: string): string {
  return `/dead-letters/${id}/body`;
}

export function fetchBody(id: string, version: BodyVersion, maxBytes?: number): Promise<Body> {
  return fetchBodyAt(bodyPath(id), { ...version, maxBytes });
}

export async function fetchBodyAt(path: string, query: QueryParams): Promise<Body> {
  return readBodyReply(await request('GET', path, { query: { ...query, decoded: 'true' } }));
}

/** A dead letter or a received event, as far as showing its body goes. */
export interface BodyHolder {
  /** Under /api/v1; it has `/body` and `/reveal` beneath it. */
  path: string;
  queryKey: string[];
  revision?: number;
  payload: DeadLetterDetail['payload'];
  can: Pick<DeadLetterDetail['can'], 'reveal'>;
}

export function toBodyHolder({ id, revision, payload, can }: DeadLetterDetail): BodyHolder {
  return { path: `/dead-letters/${id}`, queryKey: detailKey(id), revision, payload, can };
}

/** A body is forgotten as soon as it leaves the screen, since it may have been revealed. */
export function useBodyOf({ path, payload }: BodyHolder, query: QueryParams): UseQueryResult<Body> {
  return useQuery({
    queryKey: ['body', path, query, payload.access],
    queryFn: () => fetchBodyAt(`${path}/body`, query),
    staleTime: Infinity,
    gcTime: 0,
  });
}

export function useBody(
  item: DeadLetterDetail,
  version: BodyVersion,
  maxBytes: number,
): UseQueryResult<Body> {
  return useBodyOf(toBodyHolder(item), { ...version, maxBytes });
}
