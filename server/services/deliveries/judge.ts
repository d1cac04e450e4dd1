import type { DeliveryRow, DestinationRow } from '@/db/schema';
import { CATEGORY_TEXT, type Category, type StopReason } from '@/domain/category';
import { classifyStatus } from '@/domain/classify';
import { DEFAULT_RETRY } from '@/domain/delivery-policy';
import { toStorable } from '@/domain/input';
import { MAX_MESSAGE_LENGTH } from '@/domain/limits';
import { decideRetry } from '@/domain/retry-policy';
import type { SendResult } from '@/server/connectors/connector';
import type { NewAttempt } from '../dead-letters/history';
import { OVERTAKEN, type Verdict } from './conclude';

export interface Judgement {
  delivery: DeliveryRow;
  attempt: NewAttempt;
  next: { kind: 'end'; verdict: Verdict } | { kind: 'retry'; waitMs: number };
  /** How long the receiver asked everyone to wait. */
  holdMs: number;
}

function meaningOf(
  result: SendResult,
  destination: DestinationRow,
): Category | 'success' | 'already_processed' {
  return result.kind === 'replied' ? classifyStatus(result.status, destination) : result.category;
}

function resolve(
  meaning: 'success' | 'already_processed',
  status: number | null,
  { completion }: DestinationRow,
): Verdict {
  if (meaning === 'already_processed') return { outcome: 'confirmed', resolution: meaning };
  const resolution = completion === 'response' && status !== 202 ? 'confirmed' : 'accepted';
  return { outcome: resolution, resolution };
}

function stop(category: Category, status: number | null, stopReason: StopReason): Verdict {
  const { label } = CATEGORY_TEXT[category];
  return {
    outcome: category === 'outcome_unknown' ? 'unknown' : 'failed',
    stopReason,
    detail: status === null ? label : `${label} (${status})`,
  };
}

export interface Circumstances {
  destination: DestinationRow;
  /** False once the delivery's batch has been stopped. */
  mayRetry: boolean;
  sentAt: Date;
  random: () => number;
}

/** Decides what one attempt means for its delivery. */
export function judgeAttempt(
  delivery: DeliveryRow,
  result: SendResult,
  { destination, mayRetry, sentAt, random }: Circumstances,
): Judgement {
  const meaning = meaningOf(result, destination);
  const succeeded = meaning === 'success' || meaning === 'already_processed';
  const status = result.kind === 'replied' ? result.status : null;
  const message = toStorable(
    result.kind === 'replied' ? result.excerpt : result.message,
    MAX_MESSAGE_LENGTH,
  );
  const durationMs = Math.round(result.durationMs);
  const { eventKey, batchId, revision } = delivery;
  const origin = batchId === null ? 'live' : 'replay';
  const attempt: NewAttempt = {
    eventKey,
    batchId,
    revision,
    origin,
    at: sentAt,
    durationMs,
    status,
    category: succeeded ? null : meaning,
    message: message || null,
    count: 1,
    firstAt: null,
  };
  if (succeeded) {
    const verdict = delivery.overtakenBy ? OVERTAKEN : resolve(meaning, status, destination);
    return { delivery, attempt, next: { kind: 'end', verdict }, holdMs: 0 };
  }

  const decision = decideRetry({
    category: meaning,
    idempotent: destination.idempotent,
    attemptCount: delivery.attemptCount + 1,
    elapsedMs: delivery.elapsedMs + durationMs,
    policy: { ...DEFAULT_RETRY[origin], ...destination.retry },
    random,
  });
  const holdMs = (result.kind === 'replied' && result.retryAfterMs) || 0;
  if (decision.retry && mayRetry)
    return { delivery, attempt, next: { kind: 'retry', waitMs: decision.waitMs }, holdMs };
  const verdict = stop(meaning, status, decision.retry ? 'batch_stopped' : decision.stopReason);
  return { delivery, attempt, next: { kind: 'end', verdict }, holdMs };
}
