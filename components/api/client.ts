import type { ProblemBody } from '@/domain/common/replies';
import { describeProblem, fieldErrorsOf } from './field-errors';
import { isServer, readForPage } from './page-read';

/** What every failed call throws, a lost connection included. */
export class ApiError extends Error {
  constructor(readonly problem: ProblemBody) {
    // A fault's cause is only in the log, where the id finds it.
    const id = problem.code === 'internal' && problem.requestId;
    super(
      id ? `${problem.detail} Look for ${id}.` : describeProblem(problem.detail, problem.errors),
    );
    this.name = 'ApiError';
  }
}

/** The problem inside a query's or mutation's `error`, if it holds one. */
export function problemOf(error: unknown): ProblemBody | undefined {
  return error instanceof ApiError ? error.problem : undefined;
}

/** The server answered that the caller cannot have this, which is more than failing to answer. */
export function isRefusal(error: unknown): boolean {
  return [401, 403, 404, 410].includes(problemOf(error)?.status ?? 0);
}

/** A sentence to show for any error. */
export function errorMessage(error: unknown): string {
  return error instanceof Error
    ? describeProblem(error.message, fieldErrorsOf(error))
    : 'Something went wrong.';
}

/** Null and undefined values are left out. */
export type QueryParams = Record<string, string | number | boolean | null | undefined>;

export function withQuery(path: string, query: QueryParams = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${path}?${search}` : path;
}

export function apiUrl(path: string, query?: QueryParams): string {
  return withQuery(`/api/v1${path}`, query);
}

function unavailable(detail: string): ApiError {
  return new ApiError({
    type: 'about:blank',
    title: 'Service Unavailable',
    status: 503,
    code: 'unavailable',
    detail,
  });
}

export function signInHref(callbackUrl: string): string {
  return withQuery('/sign-in', { callbackUrl });
}

function goToSignIn(): void {
  const { pathname, search, hash } = window.location;
  if (pathname === '/sign-in' || pathname === '/setup') return;
  window.location.assign(signInHref(pathname + search + hash));
}

interface RequestOptions {
  query?: QueryParams;
  /** JSON text, sent as it is. */
  json?: string;
  signal?: AbortSignal;
}

/** The successful reply itself, for bytes and headers. `path` is under /api/v1. */
export async function request(
  method: string,
  path: string,
  { query, json, signal }: RequestOptions = {},
): Promise<Response> {
  if (isServer) throw unavailable('This is left to the browser.');
  const response = await fetch(apiUrl(path, query), {
    method,
    signal,
    body: json,
    headers:
      json === undefined ? {} : { 'content-type': 'application/json', prefer: 'respond-async' },
  }).catch((error: unknown) => {
    throw signal?.aborted ? error : unavailable('Nixie could not be reached.');
  });
  if (response.ok) return response;
  if (response.status === 401) goToSignIn();
  if (!response.headers.get('content-type')?.includes('problem+json')) {
    throw unavailable(`The server answered with status ${response.status}.`);
  }
  throw new ApiError((await response.json()) as ProblemBody);
}

async function call<Reply>(method: string, path: string, options: RequestOptions): Promise<Reply> {
  const response = await request(method, path, options);
  return (response.status === 204 ? undefined : await response.json()) as Reply;
}

/** JSON calls under /api/v1: `api.get<Page<Batch>>('/batches', { cursor })`. */
export const api = {
  get: <Reply>(path: string, query?: QueryParams, signal?: AbortSignal): Promise<Reply> =>
    isServer ? readForPage(apiUrl(path, query)) : call('GET', path, { query, signal }),
  post: <Reply>(path: string, body: unknown = {}): Promise<Reply> =>
    call('POST', path, { json: JSON.stringify(body) }),
  patch: <Reply>(path: string, body: unknown): Promise<Reply> =>
    call('PATCH', path, { json: JSON.stringify(body) }),
  put: <Reply>(path: string, body: unknown): Promise<Reply> =>
    call('PUT', path, { json: JSON.stringify(body) }),
  delete: <Reply = void>(path: string): Promise<Reply> => call('DELETE', path, { json: '{}' }),
};
