import { and, eq } from 'drizzle-orm';
import {
  batches,
  deadLetters,
  deliveries,
  lanes,
  type DeadLetterRow,
  type DeliveryRow,
} from '@/db/schema';
import { SYSTEM } from '@/domain/access';
import { LIVE_STATUSES } from '@/domain/batch';
import type { SendResult } from '@/server/connectors/connector';
import { markPaused } from '../batches/pause';
import { steerBatch } from '../batches/steer';
import { isAnyOf, updateRows } from '../bulk';
import { after, later } from '../clock';
import type { Context } from '../context';
import {
  adoptCauses,
  countAttempt,
  hasFailed,
  insertAttempts,
  saveItems,
  type FailedAttempt,
} from '../dead-letters/history';
import { lockDestination, type Locked } from '../destinations/lock';
import { concludeDeliveries } from './conclude';
import { judgeAttempt, type Judgement } from './judge';

/** A longer `Retry-After` also pauses the destination's batches, so that a person sees it. */
const LONG_HOLD_MS = 15 * 60_000;
const MAX_HOLD_MS = 30 * 24 * 3_600_000;

async function addToItems(locked: Locked, judgements: Judgement[]): Promise<void> {
  const attemptOf = new Map(
    judgements.map(({ delivery, attempt }) => [delivery.deadLetterId, attempt]),
  );
  const ids = [...attemptOf.keys()].filter((id) => id !== null);
  if (ids.length === 0) return;
  const items = await locked.tx.select().from(deadLetters).where(isAnyOf(deadLetters.id, ids));
  const failures = new Map<DeadLetterRow, FailedAttempt>();
  for (const item of items) {
    const attempt = attemptOf.get(item.id);
    if (!attempt) continue;
    countAttempt(item, attempt, 1);
    item.lastSendAt = attempt.at;
    if (hasFailed(attempt)) failures.set(item, attempt);
  }
  await adoptCauses(locked, failures);
  await saveItems(locked, items);
}

async function scheduleRetries({ tx, now }: Locked, judgements: Judgement[]): Promise<void> {
  const retries = judgements.flatMap(({ delivery, attempt, next }) => {
    if (next.kind !== 'retry') return [];
    return {
      id: delivery.id,
      state: 'retrying',
      claimToken: null,
      dueAt: after(now, next.waitMs),
      attemptCount: delivery.attemptCount + 1,
      elapsedMs: delivery.elapsedMs + (attempt.durationMs ?? 0) + next.waitMs,
    };
  });
  await updateRows(tx, deliveries, retries, {
    state: 'text',
    claimToken: 'uuid',
    dueAt: 'timestamptz',
    attemptCount: 'int',
    elapsedMs: 'int',
  });
}

/** `Retry-After` holds the whole destination, which also makes it the floor of every retry's wait. */
async function updateLane(
  { tx, lane, now }: Locked,
  judgements: Judgement[],
): Promise<Date | null> {
  const holdMs = Math.min(
    MAX_HOLD_MS,
    Math.max(...judgements.map((judgement) => judgement.holdMs)),
  );
  const holdUntil = holdMs > 0 ? later(after(now, holdMs), lane.holdUntil ?? now) : null;
  await tx
    .update(lanes)
    .set({
      ...(judgements.some(({ attempt }) => !hasFailed(attempt)) && { lastSuccessAt: now }),
      ...(judgements.some(({ attempt }) => hasFailed(attempt)) && { lastFailureAt: now }),
      ...(holdUntil && { holdUntil }),
    })
    .where(eq(lanes.destination, lane.destination));
  return holdMs > LONG_HOLD_MS ? holdUntil : null;
}

async function pauseForHold(locked: Locked, until: Date): Promise<void> {
  const running = await locked.tx
    .select()
    .from(batches)
    .where(and(eq(batches.status, 'running'), eq(batches.destination, locked.destination.slug)));
  const reason = `The receiver’s Retry-After asked for a wait until ${until.toISOString()}.`;
  for (const batch of running) await markPaused(locked, batch, SYSTEM, reason);
}

/** Writes the results of deliveries whose claims were checked under this lock. */
export async function settleUnderLock(
  ctx: Context,
  locked: Locked,
  results: { delivery: DeliveryRow; result: SendResult }[],
): Promise<void> {
  if (results.length === 0) return;
  const { tx, destination, now } = locked;
  const batchIds = results.map(({ delivery }) => delivery.batchId).filter((id) => id !== null);
  const holders = await tx.select().from(batches).where(isAnyOf(batches.id, batchIds));
  const stopped = holders.filter(({ status }) => !LIVE_STATUSES.includes(status));
  const judgements = results.map(({ delivery, result }) => {
    const mayRetry = !stopped.some(({ id }) => id === delivery.batchId);
    return judgeAttempt(delivery, result, {
      destination,
      mayRetry,
      sentAt: delivery.sentAt ?? now,
      random: ctx.random,
    });
  });

  await insertAttempts(
    locked,
    judgements.map(({ attempt }) => attempt),
  );
  await addToItems(locked, judgements);
  await scheduleRetries(locked, judgements);
  const longHold = await updateLane(locked, judgements);
  for (const batch of holders) {
    const own = judgements.filter(({ delivery }) => delivery.batchId === batch.id);
    await steerBatch(
      locked,
      batch,
      own.map(({ attempt }) => attempt.category),
    );
  }
  await concludeDeliveries(
    locked,
    judgements.flatMap(({ delivery, next }) =>
      next.kind === 'end' ? { delivery, ...next.verdict } : [],
    ),
  );
  if (longHold) await pauseForHold(locked, longHold);
}

export interface Sent {
  id: number;
  token: string;
  result: SendResult;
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
