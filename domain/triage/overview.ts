import type { StopReason } from '../causes/category';

const MINUTE_MS = 60_000;

export const SPAN_NAMES = ['1h', '24h', '7d'] as const;
export type Span = (typeof SPAN_NAMES)[number];
export const DEFAULT_SPAN: Span = '24h';

/** Each span has counters of its own, so a read never adds up more than `buckets` of them. */
export const SPANS: Record<Span, { stepMs: number; buckets: number }> = {
  '1h': { stepMs: MINUTE_MS, buckets: 60 },
  '24h': { stepMs: 30 * MINUTE_MS, buckets: 48 },
  '7d': { stepMs: 180 * MINUTE_MS, buckets: 56 },
};

export const TRAFFICS = ['live', 'replay', 'reported'] as const;
/** Who made the attempts: Nixie for an endpoint, Nixie for a batch, or the sender. */
export type Traffic = (typeof TRAFFICS)[number];

export const EXHAUSTING_STOPS: readonly StopReason[] = ['max_attempts', 'max_elapsed'];

/** The first four follow the receiver's acceptance. `stopped` is any other failure. */
export type EndingKind =
  'confirmed' | 'accepted' | 'processing_failed' | 'not_confirmed' | 'exhausted' | 'stopped';
