import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProblemBody } from '@/domain/common/replies';
import { findProxy } from '@/domain/destinations/proxy';
import { CommandError, type ExitReason } from './exit';

export type Query = Record<string, string | number | undefined>;

export interface RequestOptions {
  query?: Query;
  /** Sent as JSON, unless it is text or bytes already. */
  body?: unknown;
  headers?: Record<string, string>;
}

export interface Api {
  /** The server's address, with no trailing slash. */
  url: string;
  /** Paths are under /api/v1. A refusal is thrown as an `ApiError`. */
  request(method: string, path: string, options?: RequestOptions): Promise<Response>;
  get<Reply>(path: string, query?: Query): Promise<Reply>;
  post<Reply>(path: string, body?: unknown): Promise<Reply>;
  patch<Reply>(path: string, body: unknown): Promise<Reply>;
}

/** Together long enough for a node to restart. */
const RETRY_WAITS_MS = [250, 750, 2000, 4000];
const PASSING_STATUSES = [502, 503, 504];

const REASON_BY_STATUS: Record<number, ExitReason> = {
  400: 'invalid',
  401: 'refused',
  403: 'refused',
  404: 'notFound',
  409: 'conflict',
  410: 'conflict',
  413: 'invalid',
  415: 'invalid',
  422: 'invalid',
  429: 'refused',
  503: 'unreachable',
};

export class ApiError extends CommandError {
  constructor(readonly problem: ProblemBody) {
    super(REASON_BY_STATUS[problem.status] ?? 'failed', problem.detail);
  }
}

async function toError(url: string, reply: Response): Promise<CommandError> {
  if (reply.headers.get('content-type')?.startsWith('application/problem+json')) {
    return new ApiError((await reply.json()) as ProblemBody);
  }
  await reply.body?.cancel();
  const location = reply.headers.get('location');
  const answer = location ? `a redirect to ${location}` : `the status ${reply.status}`;
  return new CommandError('unreachable', `${url} answered with ${answer}, and not as Nixie does.`);
}

/** A 409 that names a wait is an earlier try with the same key, which is still running. */
function isPassing({ status, headers }: Response): boolean {
  return PASSING_STATUSES.includes(status) || (status === 409 && headers.has('retry-after'));
}

function describeFailure(error: unknown): string {
  const cause = (error as { cause?: NodeJS.ErrnoException }).cause;
  return cause?.code ?? cause?.message ?? 'the request could not be made';
}

/** undici is slow to load, so only a command that needs a proxy does. */
async function chooseRoute(url: string): Promise<{ dispatcher?: object }> {
  try {
    if (!findProxy(process.env, new URL(url))) return {};
  } catch (error) {
    throw new CommandError('invalid', (error as Error).message);
  }
  const { createDispatcher } = await import('@/server/connectors/http/agents');
  return { dispatcher: createDispatcher({}) };
}

export function createApi(url: string, token?: string): Api {
  let wasReached = false;
  let route: ReturnType<typeof chooseRoute> | undefined;

  async function request(
    method: string,
    path: string,
    { query = {}, body, headers }: RequestOptions = {},
  ): Promise<Response> {
    const address = new URL(`/api/v1${path}`, url);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) address.searchParams.set(name, String(value));
    }
    const asIs = typeof body === 'string' || body instanceof Uint8Array;
    const init: RequestInit = {
      ...(await (route ??= chooseRoute(url))),
      method,
      redirect: 'manual',
      body: asIs ? (body as BodyInit) : JSON.stringify(body),
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { 'content-type': 'application/json', prefer: 'respond-async' }),
        // The same key goes with every try, so a write whose reply was lost is not done twice.
        ...(method !== 'GET' && token && { 'idempotency-key': randomUUID() }),
        ...headers,
      },
    };

    // A server that has never answered is more likely misnamed than restarting.
    const waits = wasReached ? [...RETRY_WAITS_MS] : [];
    for (;;) {
      const reply = await fetch(address, init).catch(describeFailure);
      const failed = typeof reply === 'string';
      const wait = failed || isPassing(reply) ? waits.shift() : undefined;
      if (wait !== undefined) {
        if (!failed) await reply.body?.cancel();
        await sleep(wait);
        continue;
      }
      if (failed) throw new CommandError('unreachable', `Cannot reach ${url} (${reply}).`);
      if (!reply.ok) throw await toError(url, reply);
      wasReached = true;
      return reply;
    }
  }

  async function json<Reply>(...args: Parameters<typeof request>): Promise<Reply> {
    const reply = await request(...args);
    return (await reply.json().catch(() => {
      throw new CommandError('unreachable', `The answer of ${url} was cut off, or is not Nixie’s.`);
    })) as Reply;
  }

  return {
    url,
    request,
    get: (path, query) => json('GET', path, { query }),
    post: (path, body = {}) => json('POST', path, { body }),
    patch: (path, body) => json('PATCH', path, { body }),
  };
}
