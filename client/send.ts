import { NixieError, type Problem } from './error.js';
import type { CallOptions, ClientOptions } from './types.js';

export type Send = <Reply>(path: string, json: string, options: CallOptions) => Promise<Reply>;

type Outcome = { reply: unknown } | { error: NixieError; retryAfterMs?: number };

const BASE_DELAY_MS = 250;
const MAX_DELAY_MS = 10_000;
const PASSING_STATUSES = [408, 425, 429, 500, 502, 503, 504];

function isPassing({ code, status }: NixieError): boolean {
  return status === undefined || PASSING_STATUSES.includes(status) || code === 'in_progress';
}

function readRetryAfterMs(header: string | null): number {
  if (header === null) return 0;
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}

/** A proxy or a sign-in page may answer in Nixie's place, and even a 200 from one stores nothing. */
function readOutcome({ ok, status, headers }: Response, text: string): Outcome {
  const type = headers.get('content-type') ?? '';
  if (ok && type.startsWith('application/json')) return { reply: JSON.parse(text) };
  const problem: Problem = type.startsWith('application/problem+json')
    ? JSON.parse(text)
    : { code: 'unexpected_reply', detail: `The reply, with status ${status}, is not Nixie’s.` };
  const retryAfterMs = readRetryAfterMs(headers.get('retry-after'));
  return { error: new NixieError({ ...problem, status }), retryAfterMs };
}

/** Ends early on the signal. */
function wait(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener('abort', end);
  });
}

function stopIfAborted(signal: AbortSignal | undefined): void {
  if (!signal?.aborted) return;
  const problem = { code: 'aborted', detail: 'The call was aborted.' };
  throw new NixieError(problem, { cause: signal.reason });
}

export function createSend(options: ClientOptions): Send {
  const { url, token, retryForMs = 60_000, timeoutMs = 30_000 } = options;
  if (!/^https?:\/\/[^/@]+\/?$/.test(url) || !URL.canParse(url)) {
    throw new TypeError('url must be Nixie’s address, such as https://nixie.example.com');
  }
  // Checked here, because the complaint of `fetch` would quote it.
  if (typeof token !== 'string' || !/^[!-~]+$/.test(token.trim())) {
    throw new TypeError('token must be a Nixie token');
  }

  async function tryOnce(path: string, init: RequestInit, signal?: AbortSignal): Promise<Outcome> {
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = setTimeout(end, timeoutMs);
    signal?.addEventListener('abort', end);
    try {
      const address = new URL(`/api/v1${path}`, url);
      const response = await (options.fetch ?? fetch)(address, { ...init, signal: ending.signal });
      return readOutcome(response, await response.text());
    } catch (cause) {
      const detail = `Nixie did not answer at ${url}.`;
      return { error: new NixieError({ code: 'unreachable', detail }, { cause }) };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
    }
  }

  return async <Reply>(path: string, json: string, { idempotencyKey, signal }: CallOptions) => {
    const headers = new Headers({
      authorization: `Bearer ${token.trim()}`,
      'content-type': 'application/json',
      'idempotency-key': idempotencyKey ?? crypto.randomUUID(),
    });
    // A redirect that was followed would turn the POST into a GET, which succeeds.
    const init: RequestInit = { method: 'POST', headers, body: json, redirect: 'manual' };
    const deadline = Date.now() + retryForMs;

    for (let tries = 0; ; tries += 1) {
      stopIfAborted(signal);
      const outcome = await tryOnce(path, init, signal);
      if ('reply' in outcome) return outcome.reply as Reply;
      stopIfAborted(signal);
      const { error, retryAfterMs = 0 } = outcome;
      const leftMs = deadline - Date.now();
      if (!isPassing(error) || retryAfterMs >= leftMs) throw error;
      const backoffMs = Math.random() * Math.min(MAX_DELAY_MS, BASE_DELAY_MS * 2 ** tries);
      await wait(Math.min(leftMs, Math.max(0, retryAfterMs) + backoffMs), signal);
    }
  };
}
