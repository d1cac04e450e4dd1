import type { Finding } from '@/domain/batches/confirmation';
import type { Category } from '@/domain/causes/category';
import { sensitivityOfType } from '@/domain/destinations/sensitivity-rules';
import { findPayload } from '@/domain/frameworks/payload';
import type { Outgoing, SendResult } from '@/server/connectors/connector';
import { createDataJudge } from '../../destinations/brokers/data-history';
import { sendToBroker } from '../../destinations/brokers/send';
import { describeViolations } from '../../destinations/contracts/check';
import { listLiveViolations } from '../../destinations/contracts/tasks';
import { bodyAt } from '../../destinations/payloads/packed';
import { maskPolicyAt } from '../../lifecycle/masks/payload';
import type { Context } from '../../platform/context';
import { describeFault } from '../../platform/fault';
import type { Claim } from './claimed';
import { probe } from './probe';

/** What came of a claim: a send, or a reason not to send. */
export type ClaimOutcome =
  | SendResult
  | ({ durationMs: number } & (
      | { kind: 'unsent'; category: Category; message: string; retryAfterMs?: number | null }
      | { kind: 'stalled' }
      | { kind: 'blocked'; message: string }
      | { kind: 'lost'; category: 'outcome_unknown'; message: string }
      | { kind: 'already_processed'; finding: Finding }
      | { kind: 'already_received' }
    ));

/** A replay is a person's decision, made with the violations in view, so only live events are stopped. */
async function checkLiveEvent({
  destination,
  outgoing,
  leaveByMs,
}: Claim): Promise<ClaimOutcome | null> {
  const { event } = outgoing;
  const body = bodyAt(destination, event.type, outgoing);
  const mask = maskPolicyAt(destination, sensitivityOfType(destination, event.type));
  const withinMs = (leaveByMs - performance.now()) / 2;
  const violations = await listLiveViolations(withinMs, destination, body, mask);
  if (violations.length === 0) return null;
  return {
    kind: 'unsent',
    category: 'invalid_contract',
    message: describeViolations(violations),
    durationMs: 0,
  };
}

/** Where the receiver can be asked, nothing is sent again unless it says that it does not have it. */
async function askFirst(
  ctx: Context,
  { destination, broker }: Claim,
  outgoing: Outgoing,
): Promise<ClaimOutcome | null> {
  const answer = await probe(ctx, { destination, broker, sentAt: null }, outgoing);
  if (answer?.kind === 'unanswered') return { ...answer, kind: 'unsent' };
  if (answer?.kind === 'blocked') return answer;
  if (answer?.kind === 'pending') return { ...answer, kind: 'already_received' };
  const isProcessed = answer?.kind === 'finding' && answer.finding.outcome === 'processed';
  return isProcessed ? { ...answer, kind: 'already_processed' } : null;
}

/** The steps between a claim and its settle, outside any transaction. Never throws. */
export async function performClaim(ctx: Context, claim: Claim): Promise<ClaimOutcome> {
  if (claim.unusable) {
    return { kind: 'unsent', category: 'authentication', message: claim.unusable, durationMs: 0 };
  }
  const { broker } = claim;
  const outgoing = {
    ...claim.outgoing,
    body: findPayload(claim.outgoing.headers, claim.outgoing.body),
  };
  if (broker) outgoing.judgeData = createDataJudge(ctx, outgoing);
  try {
    const instead = await (claim.isFirstLive
      ? checkLiveEvent(claim)
      : askFirst(ctx, claim, outgoing));
    if (instead) return instead;
  } catch (error) {
    ctx.log.error(
      { destination: claim.destination.slug, fault: describeFault(error) },
      'A check before a send failed',
    );
    return {
      kind: 'unsent',
      category: 'unclassified',
      message: 'Nixie could not check this event before sending it.',
      durationMs: 0,
    };
  }
  // By now another process may hold the delivery, or will before this send could end.
  if (performance.now() > claim.leaveByMs) return { kind: 'stalled', durationMs: 0 };
  return broker ? sendToBroker(ctx, broker, outgoing) : ctx.http.send(outgoing);
}
