import type { Dispatcher } from 'undici';
import { findProxy } from '@/domain/destinations/proxy';

/** More than an excerpt shows, so that a secret which straddles its end is still recognised. */
const MAX_REPLY_BYTES = 16_384;
/** The status has decided the outcome, so a slow body is not worth a sender's time. */
const REPLY_BODY_WAIT_MS = 1000;

/** Made once, since every reply ends by it and an error's stack is costly. */
const NO_STATUS = new Error('The reply ended without a status');

export type Exchange =
  | { kind: 'replied'; status: number; retryAfter: string | undefined; body: Buffer }
  /** `left` is true once any byte of the request may have been written. */
  | { kind: 'failed'; left: boolean; error: Error };

const EXCERPT_LIMITS = { maxBytes: MAX_REPLY_BYTES, bodyWaitMs: REPLY_BODY_WAIT_MS };

function describeNoConnection({ origin }: Dispatcher.DispatchOptions): string {
  const proxy = origin && findProxy(process.env, new URL(origin));
  return proxy ? `No connection through the proxy in ${proxy.setting}` : 'No connection';
}

/** One request and the start of its reply, within `timeoutMs` from now. Never rejects. */
export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  timeoutMs: number,
  { maxBytes, bodyWaitMs } = EXCERPT_LIMITS,
): Promise<Exchange> {
  return new Promise((resolve) => {
    let underWay: Dispatcher.DispatchController | undefined;
    let reply: { status: number; retryAfter: string | undefined } | undefined;
    let ended: Error | undefined;
    let bodyTimer: NodeJS.Timeout | undefined;
    const chunks: Buffer[] = [];
    let size = 0;

    function end(error: Error): void {
      if (ended) return;
      ended = error;
      clearTimeout(timer);
      clearTimeout(bodyTimer);
      // A status that has arrived stands, whatever became of the body.
      if (!reply) return resolve({ kind: 'failed', left: underWay !== undefined, error });
      resolve({
        kind: 'replied',
        ...reply,
        body: Buffer.concat(chunks, Math.min(size, maxBytes)),
      });
    }

    function giveUp(message: string): void {
      const error = new Error(message);
      end(error);
      underWay?.abort(error);
    }

    const timer = setTimeout(() => {
      giveUp(`${underWay ? 'No reply' : describeNoConnection(request)} within ${timeoutMs}ms`);
    }, timeoutMs);

    // Whatever goes wrong inside `dispatch` is handed to `onResponseError`.
    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        // It has been reported as never sent, so a connection that comes late must not send it.
        if (ended) controller.abort(ended);
        else underWay = controller;
      },
      onResponseStart(_, status, headers) {
        if (status < 200) return;
        const given = headers['retry-after'];
        reply = { status, retryAfter: Array.isArray(given) ? given[0] : given };
        bodyTimer = setTimeout(giveUp, bodyWaitMs, 'The reply is too slow');
      },
      onResponseData(_, chunk) {
        chunks.push(chunk);
        size += chunk.length;
        if (size > maxBytes) giveUp('The reply is too long');
      },
      onResponseEnd: () => end(NO_STATUS),
      onResponseError: (_, error) => end(error),
    });
  });
}
