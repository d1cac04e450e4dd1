import { and, eq, gt, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import {
  batchItems,
  deadLetters,
  destinations,
  type BatchRow,
  type DestinationRow,
} from '@/db/schema';
import { can, requireAbility, SYSTEM, type Actor } from '@/domain/access/abilities';
import { requireReach } from '@/domain/access/limits';
import { whyNoMove } from '@/domain/batches/move';
import { invalidField } from '@/domain/common/problem';
import type { Locked } from '../../destinations/lock';
import { loadUserActor } from '../../identity/people/load-actor';
import { updateBatch } from '../../lifecycle/holders/batch-row';
import { stopBatch } from '../../lifecycle/holders/end';
import { settleItems } from '../../lifecycle/holders/items';
import { lockEnds, moveItems, type Ends } from '../../lifecycle/items/move';
import { pickStep } from '../../lifecycle/items/reindex';
import { releaseItems } from '../../lifecycle/state';

/** A move puts events before another receiver, so it takes an operator of that team too. */
export async function loadTarget(db: Queryable, actor: Actor, to: string): Promise<DestinationRow> {
  requireReach(actor, to);
  const [target] = await db.select().from(destinations).where(eq(destinations.slug, to));
  if (!target) throw invalidField('to', `There is no destination ${to}`);
  requireAbility(actor, 'operate', target.team);
  return target;
}

/** Refuses a planned move that its two destinations rule out. Any other batch passes. */
export async function requireMovable(
  db: Queryable,
  actor: Actor,
  { moveTo, sensitivity }: BatchRow,
  source: DestinationRow,
): Promise<void> {
  if (moveTo === null) return;
  const refusal = whyNoMove(source, await loadTarget(db, actor, moveTo), sensitivity);
  if (refusal) throw invalidField('to', refusal);
}

/** Whether a move leaves whole bodies hidden, because no admin has said what they hold. */
export async function keepsBodiesHidden(
  db: Queryable,
  batch: BatchRow,
  source: DestinationRow,
): Promise<boolean> {
  if (batch.moveTo === null || source.url !== null) return false;
  const requester = await loadUserActor(db, batch.requestedBy);
  return !requester || !can(requester, 'configure', source.team);
}

async function skipUnheld({ from: { tx, now } }: Ends, batchId: number): Promise<void> {
  await tx
    .update(batchItems)
    .set({ outcome: 'skipped', detail: 'It was resolved before its turn came', settledAt: now })
    .where(and(eq(batchItems.batchId, batchId), eq(batchItems.outcome, 'waiting')));
}

/** Moves the next few items of a running move. Settings may have changed since it was approved. */
export async function stepMove({ tx }: Locked, { batch }: { batch: BatchRow }): Promise<boolean> {
  const ends = await lockEnds(tx, batch.destination, batch.moveTo ?? '');
  const [source, target] = [ends.from.destination, ends.to.destination];
  const actor = await loadUserActor(tx, batch.requestedBy);
  const refusal = whyNoMove(source, target, batch.sensitivity);
  if (refusal || !actor || !can(actor, 'operate', target.team)) {
    const reason = `${refusal ?? `Its requester is no longer an operator in team ${target.team}`}.`;
    await stopBatch(ends.from, batch, { status: 'voided', actor: SYSTEM, reason });
    return true;
  }

  const isNext = sql`${eq(deadLetters.batchId, batch.id)} and ${gt(deadLetters.id, batch.movedThrough ?? 0)}`;
  const ids = await pickStep(ends.from, isNext);
  if (ids.length === 0) await skipUnheld(ends, batch.id);
  await releaseItems(ends.from, ids, batch.id);
  const refusals = await moveItems(ends, ids, {
    actor,
    reason: batch.reason,
    batchId: batch.id,
    isByAdmin: !(await keepsBodiesHidden(tx, batch, source)),
  });
  await settleItems(
    ends.from,
    batch.id,
    [...refusals].map(([id, detail]) => ({ id, detail, outcome: detail ? 'skipped' : 'applied' })),
  );
  const movedThrough = ids.at(-1) ?? batch.movedThrough;
  return (await updateBatch(tx, batch.id, { movedThrough })).waiting === 0;
}
