import type { BatchRow, DeliveryRow, DestinationRow } from '@/db/schema';
import { LIVE_STATUSES } from '@/domain/batches/batch';
import { RECOVERY_POLICY } from '@/domain/batches/rules';
import { describeFailure, type Category, type StopReason } from '@/domain/causes/category';
import { toStorable } from '@/domain/common/input';
import { MAX_MESSAGE_LENGTH } from '@/domain/common/limits';
import { classifyStatus } from '@/domain/destinations/classify';
import type { RetryPolicy } from '@/domain/destinations/replies';
import { decideRetry, DEFAULT_RETRY } from '@/domain/destinations/retry-policy';
import { isAwaitingRecovery } from '../../lifecycle/holders/batch-row';
import { OVERTAKEN, type Verdict } from '../../lifecycle/items/ending';
import { noteFinding, toNote, VERDICT_OF_FINDING } from '../../lifecycle/items/finding';
import type { NewAttempt } from '../../lifecycle/items/history';
import type { ClaimOutcome } from './perform';

export interface Judgement {
  delivery: DeliveryRow;
  attempt: NewAttempt;
  /** Nixie lost the result or the claim, or held the send back, which says nothing of the receiver's health. */
  isLost?: boolean;
  next:
    | { kind: 'end'; verdict: Verdict }
    | { kind: 'retry'; waitMs: number; isUntried?: true }
    | { kind: 'await_confirmation' };
}

export interface Circumstances {
  destination: DestinationRow;
  /** Left out for a live delivery. */
  batch?: BatchRow;
  now: Date;
  random: () => number;
}

const ALREADY_PROCESSED: Verdict = { outcome: 'confirmed', resolution: 'already_processed' };

const NOT_SENT = {
  already_received: 'Not sent: the receiver is already processing it.',
  stalled: 'Not sent: Nixie stalled after it had claimed this event.',
};

function end(verdict: Verdict): Judgement['next'] {
  return { kind: 'end', verdict };
}

function readResult(
  outcome: Exclude<
    ClaimOutcome,
    { kind: 'already_processed' | 'already_received' | 'stalled' | 'blocked' }
  >,
  destination: DestinationRow,
): Pick<NewAttempt, 'status' | 'category' | 'message'> {
  if (outcome.kind === 'accepted') return { status: null, category: null, message: null };
  const replied = outcome.kind === 'replied';
  const meaning = replied ? classifyStatus(outcome.status, destination) : outcome.category;
  return {
    status: replied ? outcome.status : null,
    category: meaning === 'success' || meaning === 'already_processed' ? null : meaning,
    message: toStorable(replied ? outcome.excerpt : outcome.message, MAX_MESSAGE_LENGTH) || null,
  };
}

function toAttempt(
  delivery: DeliveryRow,
  outcome: ClaimOutcome,
  { destination, now }: Circumstances,
): NewAttempt {
  const at = delivery.sentAt ?? now;
  if (outcome.kind === 'already_processed') return noteFinding(delivery, at, outcome.finding);
  const { eventKey, batchId, revision } = delivery;
  const origin = batchId === null ? 'live' : 'replay';
  if (outcome.kind === 'blocked')
    return {
      ...toNote(delivery, at, { category: null, message: `Not sent. ${outcome.message}.` }),
      origin,
    };
  if (outcome.kind === 'already_received' || outcome.kind === 'stalled')
    return { ...toNote(delivery, at, { category: null, message: NOT_SENT[outcome.kind] }), origin };

  return {
    eventKey,
    batchId,
    revision,
    origin,
    at,
    durationMs: Math.round(outcome.durationMs),
    ...readResult(outcome, destination),
    count: outcome.kind === 'unsent' ? 0 : 1,
    firstAt: null,
  };
}

/** What a success means is the destination's `completion`. */
function afterSuccess(outcome: ClaimOutcome, destination: DestinationRow): Judgement['next'] {
  const { completion } = destination;
  if (outcome.kind === 'already_processed') return end(ALREADY_PROCESSED);
  if (outcome.kind === 'accepted' && completion === 'handoff')
    return end({ outcome: 'accepted', resolution: 'accepted' });
  if (outcome.kind !== 'replied') return { kind: 'await_confirmation' };
  if (classifyStatus(outcome.status, destination) === 'already_processed')
    return end(ALREADY_PROCESSED);
  if (completion === 'callback' || completion === 'probe') return { kind: 'await_confirmation' };
  const resolution = completion === 'response' && outcome.status !== 202 ? 'confirmed' : 'accepted';
  return end({ outcome: resolution, resolution });
}

export function askedWaitMs(result: ClaimOutcome): number {
  const isRefusal = result.kind === 'unsent' || (result.kind === 'replied' && result.status >= 300);
  return isRefusal ? (result.retryAfterMs ?? 0) : 0;
}

function stop(category: Category, status: number | null, stopReason: StopReason): Verdict {
  return {
    outcome: category === 'outcome_unknown' ? 'unknown' : 'failed',
    stopReason,
    detail: describeFailure(category, status),
  };
}

function policyFor({ destination, batch }: Circumstances): RetryPolicy {
  const policy = { ...DEFAULT_RETRY[batch ? 'replay' : 'live'], ...destination.retry };
  return batch && isAwaitingRecovery(batch) ? { ...policy, ...RECOVERY_POLICY } : policy;
}

function afterFailure(
  delivery: DeliveryRow,
  attempt: NewAttempt,
  category: Category,
  circumstances: Circumstances,
): Judgement['next'] {
  const { destination, batch, random } = circumstances;
  const decision = decideRetry({
    category,
    idempotent: destination.idempotent,
    attemptCount: delivery.attemptCount + 1,
    elapsedMs: delivery.elapsedMs + (attempt.durationMs ?? 0),
    policy: policyFor(circumstances),
    random,
  });
  if (!decision.retry) return end(stop(category, attempt.status, decision.stopReason));
  if (batch && !LIVE_STATUSES.includes(batch.status))
    return end(stop(category, attempt.status, 'batch_stopped'));
  return { kind: 'retry', waitMs: decision.waitMs };
}

/** Nothing was tried, so nothing is used up. */
function afterStall({ attemptCount }: DeliveryRow, { batch }: Circumstances): Judgement['next'] {
  if (!batch || LIVE_STATUSES.includes(batch.status))
    return { kind: 'retry', waitMs: 0, isUntried: true };
  const detail = `The batch was ${batch.status === 'stopping' ? 'stopped' : batch.status}`;
  return end(
    attemptCount === 0
      ? { outcome: 'skipped', detail }
      : { outcome: 'failed', stopReason: 'batch_stopped', detail },
  );
}

/** Decides what one attempt means for its delivery. */
export function judgeAttempt(
  delivery: DeliveryRow,
  outcome: ClaimOutcome,
  circumstances: Circumstances,
): Judgement {
  const attempt = toAttempt(delivery, outcome, circumstances);
  const { overtakenBy } = delivery;
  const then = (next: Judgement['next']): Judgement => ({
    delivery,
    attempt,
    next,
    isLost: ['lost', 'stalled', 'blocked'].includes(outcome.kind),
  });
  // The receiver's own word, given before its reply, settles the matter whatever the reply was.
  if (overtakenBy === 'processed' || overtakenBy === 'failed')
    return then(end(VERDICT_OF_FINDING[overtakenBy]));
  if (outcome.kind === 'stalled') return then(afterStall(delivery, circumstances));
  if (outcome.kind === 'blocked') return then(end({ outcome: 'skipped', detail: outcome.message }));
  if (attempt.category)
    return then(afterFailure(delivery, attempt, attempt.category, circumstances));
  return then(overtakenBy ? end(OVERTAKEN) : afterSuccess(outcome, circumstances.destination));
}
