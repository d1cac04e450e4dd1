import { and, eq } from 'drizzle-orm';
import { batches, deliveries, lanes, type DeliveryRow } from '@/db/schema';
import { SYSTEM } from '@/domain/access';
import { markPaused } from '../batches/pause';
import { isAnyOf } from '../bulk';
import { after, later } from '../clock';
import type { Context } from '../context';
import { hasFailed } from '../dead-letters/history';
import { lockDestination, type Locked } from '../destinations/lock';
import { applyJudgements, loadHolders } from './apply';
import { judgeAttempt, type Judgement } from './judge';
import type { ClaimOutcome } from './perform';

/** A longer `Retry-After` also pauses the destination's batches, so that a person sees it. */
const LONG_HOLD_MS = 15 * 60_000;
const MAX_HOLD_MS = 30 * 24 * 3_600_000;

/** `Retry-After` holds the whole destination, which also makes it the floor of every retry's wait. */
async function updateLane(
  { tx, lane, now }: Locked,
  judgements: Judgement[],
  holdMs: number,
): Promise<void> {
  const sent = judgements.map(({ attempt }) => attempt).filter(({ count }) => count > 0);
  if (sent.length === 0) return;
  await tx
    .update(lanes)
    .set({
      ...(sent.some((attempt) => !hasFailed(attempt)) && { lastSuccessAt: now }),
      ...(sent.some(hasFailed) && { lastFailureAt: now }),
      ...(holdMs > 0 && { holdUntil: later(after(now, holdMs), lane.holdUntil ?? now) }),
    })
    .where(eq(lanes.destination, lane.destination));
}

async function pauseForHold(locked: Locked, until: Date): Promise<void> {
  const running = await locked.tx
    .select()
    .from(batches)
    .where(
      and(
        eq(batches.status, 'running'),
        eq(batches.action, 'replay'),
        eq(batches.destination, locked.destination.slug),
      ),
    );
  const reason = `The receiver’s Retry-After asked for a wait until ${until.toISOString()}.`;
  for (const batch of running) await markPaused(locked, batch, SYSTEM, reason);
}

function askedWaitMs(result: ClaimOutcome): number {
  const isRefusal = result.kind === 'replied' && result.status >= 300;
  return isRefusal ? Math.min(MAX_HOLD_MS, result.retryAfterMs ?? 0) : 0;
}

/** Writes the results of deliveries whose claims were checked under this lock. */
export async function settleUnderLock(
  ctx: Context,
  locked: Locked,
  results: { delivery: DeliveryRow; result: ClaimOutcome }[],
): Promise<void> {
  if (results.length === 0) return;
  const { destination, now } = locked;
  const holders = await loadHolders(locked, results);
  const judgements = results.map(({ delivery, result }) => {
    const batch = holders.find(({ id }) => id === delivery.batchId);
    return judgeAttempt(delivery, result, { destination, batch, now, random: ctx.random });
  });
  const holdMs = Math.max(...results.map(({ result }) => askedWaitMs(result)));

  await updateLane(locked, judgements, holdMs);
  await applyJudgements(locked, judgements, holders);
  if (holdMs > LONG_HOLD_MS) await pauseForHold(locked, after(now, holdMs));
}

export interface Sent {
  id: number;
  token: string;
  result: ClaimOutcome;
}

/** A result whose claim has since been rescued matches no token, and is dropped. Safe to repeat. */
export async function settleDeliveries(ctx: Context, slug: string, sent: Sent[]): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    const locked = await lockDestination(tx, slug);
    const rows = await tx
      .select()
      .from(deliveries)
      .where(
        isAnyOf(
          deliveries.id,
          sent.map(({ id }) => id),
        ),
      );
    const claimed = new Map(rows.map((delivery) => [delivery.claimToken, delivery]));
    const results = sent.flatMap(({ token, result }) => {
      const delivery = claimed.get(token);
      return delivery ? { delivery, result } : [];
    });
    await settleUnderLock(ctx, locked, results);
  });
}
