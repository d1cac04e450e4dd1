import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import { batches, NOW, type BatchRow } from '@/db/schema';
import { SYSTEM } from '@/domain/access/abilities';
import { giveBackToBroker, loadBrokerOf } from '../../destinations/brokers/send';
import { underLock } from '../../destinations/lock';
import { countLeft, digestWithId, isReading } from '../../ingest/collectors/marks';
import { loadBatch } from '../../lifecycle/holders/batch-row';
import { finishIfDone } from '../../lifecycle/holders/end';
import type { Pass } from '../../lifecycle/holders/job';
import { markPaused } from '../../lifecycle/holders/pause';
import { readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { claimReturns, type Return } from './claim';
import { settleReturns, type Returned } from './settle';

/*
 * These are no deliveries: they go to no destination, are no attempt to process an event, and must
 * leave a placeholder as well. One message goes at a time, so that a queue gets its order back.
 */

const LOOK_AHEAD_MS = 500;
/** No message of a claim leaves later than this, so that with its timeout it ends before the claim is taken for lost. */
const LEAVE_WITHIN_MS = 3000;
const TIMEOUT_MS = 10_000;

/** The condition that a batch's rate lets it give back now, or nearly. */
export const MAY_GIVE_BACK = sql`${batches.nextSendMs} <= date_part('epoch', ${NOW}) * 1000 + ${LOOK_AHEAD_MS}`;

interface Sent {
  results: Returned[];
  /** A failure that the next message would meet too. */
  fault: string | null;
}

async function sendInTurn(ctx: Context, batch: BatchRow, returns: Return[]): Promise<Sent> {
  const leftIn = new Map<string, number>();
  const leaveByMs = performance.now() + LEAVE_WITHIN_MS;
  const sent: Sent = { results: [], fault: null };
  for (const { id, markId, digest, url, event, queue, headers, body, ...from } of returns) {
    const mayGo = (): boolean => sent.fault === null && performance.now() < leaveByMs;
    const collector = mayGo() ? await loadBrokerOf(ctx.db, from) : null;
    if (collector?.url !== url || !mayGo()) {
      sent.results.push({ id, markId, outcome: 'waiting' });
      continue;
    }
    const place = JSON.stringify([collector.slug, queue]);
    const own = returns.map((one) => one.markId);
    const leftCount = leftIn.get(place) ?? (await countLeft(ctx.db, collector.slug, queue, own));
    leftIn.set(place, leftCount + 1);
    const standing = { leftCount, isBeingRead: await isReading(ctx.db, collector.slug) };
    const message = { queue, headers, body, ...standing, key: markId, timeoutMs: TIMEOUT_MS };
    const item = { destination: { slug: batch.destination }, event };
    const result = await giveBackToBroker(ctx, collector, item, message);
    if (result.kind === 'failed') {
      const outcome = result.category === 'outcome_unknown' ? 'unknown' : 'failed';
      sent.results.push({ id, markId, outcome, detail: result.message });
      if (result.category !== 'invalid_contract') sent.fault = result.message;
      continue;
    }
    const newId = result.kind === 'accepted' ? result.unstampedId : undefined;
    const known = newId === undefined ? undefined : digestWithId(digest, newId);
    sent.results.push({ id, markId, outcome: 'applied', digest: known });
  }
  return sent;
}

async function giveBackSome(ctx: Context, batch: BatchRow): Promise<void> {
  const waitMs = batch.nextSendMs - (await readClock(ctx.db)).getTime();
  if (waitMs > 0) await sleep(Math.min(Math.ceil(waitMs), LOOK_AHEAD_MS));
  const returns = await underLock(ctx, batch.destination, (locked) =>
    claimReturns(locked, batch.id),
  );
  if (returns === null) return sleep(LOOK_AHEAD_MS);
  if (returns.length === 0) return;

  const { results, fault } = await sendInTurn(ctx, batch, returns);
  // A crash before this leaves their marks unsent, and their outcomes are then unknown.
  await underLock(ctx, batch.destination, async (locked) => {
    await settleReturns(locked, batch.id, results);
    const current = await loadBatch(locked.tx, batch.id);
    if ((await finishIfDone(locked, current)) || current.status !== 'running') return;
    if (fault !== null) await markPaused(locked, current, SYSTEM, `Giving back failed: ${fault}`);
  });
}

export const GIVE_BACK: Pass = {
  name: 'give back',
  appliesTo: ({ batch }) => batch.action === 'give_back' && batch.waiting > 0,
  async prepare(ctx, { batch }) {
    await giveBackSome(ctx, batch);
    return async (_locked, run) => run.batch.waiting === 0;
  },
};
