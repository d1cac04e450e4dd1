import type { UserActor } from '@/domain/access/abilities';
import type { DraftBatchInput } from '@/domain/batches/requests';
import type { BatchDetail } from '@/domain/batches/replies';
import { MAX_REPORTS_PER_CALL } from '@/domain/common/limits';
import { approveBatch } from '@/server/services/batches/commands/approve';
import { draftBatch } from '@/server/services/batches/commands/draft';
import { submitBatch } from '@/server/services/batches/commands/submit';
import { correctDeadLetter } from '@/server/services/batches/corrections/correct';
import { reportDeadLetters } from '@/server/services/ingest/reports/report';
import type { Context } from '@/server/services/platform/context';
import { createSampleChannel } from './alerts';
import { createConfirmToken } from './confirmer';
import { stageConsumerErrors } from './incidents/consumer';
import { stageContractChange } from './incidents/contract-change';
import { stageEmailFaults, stageOddItems, stageRateLimits } from './incidents/everyday';
import { SIGN_IN_CODE, stageExpiredCredential } from './incidents/expired-credential';
import { stageOutage } from './incidents/outage';
import { CORRECTED_REFUND, stageRefunds } from './incidents/refund';
import { toInstant } from './incidents/report';
import { stageKnowledge } from './knowledge';
import { playLiveHistory } from './live-history';
import { createOrganisation, type People } from './organisation';
import { stageRule } from './rule';
import { createSampler, HOUR } from './sampler';
import { CLOSED_COST_CENTRE, OPEN_COST_CENTRE } from './services';
import { createSampleEndpoint } from './webhooks';

const STAGINGS = [
  stageOutage,
  stageContractChange,
  stageRefunds,
  stageExpiredCredential,
  stageEmailFaults,
  stageRateLimits,
  stageOddItems,
  stageConsumerErrors,
];

function toRequest(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

/** Returns the dead letters' ids by event id. */
async function reportFailures(
  ctx: Context,
  reporter: UserActor,
  nowMs: number,
): Promise<Map<string, string>> {
  const sample = createSampler('nixie', nowMs);
  const reports = STAGINGS.flatMap((stage) => stage(sample));
  reports.sort((a, b) => Date.parse(a.failure.lastAttemptAt) - Date.parse(b.failure.lastAttemptAt));

  const ids = new Map<string, string>();
  for (let start = 0; start < reports.length; start += MAX_REPORTS_PER_CALL) {
    const call = reports.slice(start, start + MAX_REPORTS_PER_CALL);
    const { items } = await reportDeadLetters(ctx, reporter, toRequest(call));
    call.forEach(({ event }, index) => ids.set(event.id, items[index]?.id ?? ''));
  }
  return ids;
}

async function request(ctx: Context, by: UserActor, input: DraftBatchInput): Promise<BatchDetail> {
  const draft = await draftBatch(ctx, by, input);
  return submitBatch(ctx, by, draft.id, {});
}

/** What the team had done before the visitor came. The worker sends the replays for real. */
async function makeHistory(ctx: Context, people: People, nowMs: number): Promise<void> {
  const { operator, owner } = people;
  const before = (hoursAgo: number): string => `before:${toInstant(nowMs - hoursAgo * HOUR)}`;

  await request(ctx, operator, {
    action: 'replay',
    q: 'state:open destination:search-index category:rate_limited',
    reason: 'The indexing quota has reset. Sending this week’s product updates again.',
    pace: { ratePerSecond: 40, ramp: false },
  });
  await request(ctx, operator, {
    action: 'discard',
    q: `state:open destination:partner-api type:${SIGN_IN_CODE} ${before(48)}`,
    reason: 'Sign-in codes last ten minutes, so these are of no use to anyone.',
  });
  const emails = await request(ctx, operator, {
    action: 'replay',
    q: 'state:open destination:customer-email type:email.dispatched',
    reason: 'The footer template is back. Customers are still waiting for their tracking links.',
    pace: { ratePerSecond: 15, canary: 5, ramp: false },
  });
  await approveBatch(ctx, owner, emails.id, { planHash: emails.planHash });
}

async function requestRefund(ctx: Context, operator: UserActor, id: string): Promise<void> {
  const correction = {
    baseRevision: 0,
    reason: `${CLOSED_COST_CENTRE} was closed at the end of the quarter; ${OPEN_COST_CENTRE} replaces it.`,
    patch: [{ op: 'replace', path: '/cost_centre', value: OPEN_COST_CENTRE }],
  };
  await correctDeadLetter(ctx, operator, id, toRequest(correction));
  await request(ctx, operator, {
    action: 'replay',
    ids: [id],
    reason: `The customer is waiting for refund ${CORRECTED_REFUND}. The ledger has no posting from the attempt that timed out.`,
  });
}

/** Fills an empty store, through the same services that the API calls. */
export async function seed(ctx: Context, receiverUrl: string): Promise<void> {
  const nowMs = Date.now();
  const people = await createOrganisation(ctx, receiverUrl);
  await createSampleEndpoint(ctx, people.admin);
  await createConfirmToken(ctx, people.admin);
  await playLiveHistory(ctx, receiverUrl);
  await createSampleChannel(ctx, people.admin, receiverUrl);
  const ids = await reportFailures(ctx, people.admin, nowMs);
  await makeHistory(ctx, people, nowMs);
  await stageKnowledge(ctx, people, nowMs);
  await stageRule(ctx, people.operator, nowMs);
  await requestRefund(ctx, people.operator, ids.get(CORRECTED_REFUND) ?? '');
}
