import { refuseUrl } from '@/domain/destinations/address';
import { parseRetryAfterMs } from '@/domain/destinations/retry-after';
import type { Connector, HttpResult, Outgoing } from '../connector';
import { createDispatcher } from './agents';
import { toAnswer, toExcerpt } from './excerpt';
import { exchange, type Exchange } from './exchange';
import { describeFailure } from './failure';
import { AddressRefusedError, createCheckedLookup } from './lookup';
import { buildHeaders } from './request-headers';

/** Posts over kept-alive connections. A redirect is a reply like any other, and is never followed. */
export function createHttpConnector({
  allowHosts,
}: {
  allowHosts: readonly string[] | null;
}): Connector<HttpResult> {
  // The destination's own timeout covers the whole reply, in place of undici's two.
  const agent = createDispatcher(
    { lookup: createCheckedLookup() },
    { headersTimeout: 0, bodyTimeout: 0 },
  );

  type Request = { method: 'GET' | 'POST'; headers: string[]; body?: Uint8Array };

  /** A claim's sends share one target, so its address is judged once for them all. */
  const places = new WeakMap<Outgoing['destination'], { origin: string; path: string }>();

  function placeOf(target: Outgoing['destination']): { origin: string; path: string } {
    const known = places.get(target);
    if (known) return known;
    const refusal = refuseUrl(target.url, allowHosts);
    if (refusal) throw new AddressRefusedError(`The address is refused: ${refusal}`);
    const { origin, pathname, search } = new URL(target.url);
    const place = { origin, path: pathname + search };
    places.set(target, place);
    return place;
  }

  function attempt(
    target: Outgoing['destination'],
    build: () => Request,
  ): Exchange | Promise<Exchange> {
    try {
      const { origin, path } = placeOf(target);
      const { method, headers, body } = build();
      return exchange(agent, { origin, path, method, headers, body }, target.timeoutMs);
    } catch (error) {
      return { kind: 'failed', left: false, error: error as Error };
    }
  }

  /** A request that cannot be built is a failure like any other. */
  async function call(
    destination: Outgoing['destination'],
    readReply: typeof toExcerpt,
    build: () => Request,
  ): Promise<HttpResult> {
    const startedAt = performance.now();
    const result = await attempt(destination, build);
    const durationMs = Math.round(performance.now() - startedAt);

    if (result.kind === 'failed') {
      const { category, message } = describeFailure(result.error, result.left);
      return { kind: 'failed', category, message: toExcerpt(message, destination), durationMs };
    }
    return {
      kind: 'replied',
      status: result.status,
      excerpt: readReply(result.body.toString(), destination),
      retryAfterMs: result.retryAfter ? parseRetryAfterMs(result.retryAfter, new Date()) : null,
      durationMs,
    };
  }

  return {
    send: (outgoing) =>
      call(outgoing.destination, toExcerpt, () => ({
        method: 'POST',
        // Several times faster than `flat`.
        headers: Array<string>().concat(...buildHeaders(outgoing, new Date())),
        body: outgoing.body,
      })),
    ask: (target) =>
      call(target, toAnswer, () => ({
        method: 'GET',
        headers: Object.entries({
          accept: 'application/json',
          'user-agent': 'Nixie',
          ...target.secrets.headers,
        }).flat(),
      })),
    close: () => agent.destroy(),
  };
}
