import { and, eq, inArray, isNull, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { approvals, batches, deliveries, impacts, users, type BatchRow } from '@/db/schema';
import { can, SYSTEM } from '@/domain/access/abilities';
import { LIVE_STATUSES } from '@/domain/batches/batch';
import { LIFETIME_MS } from '@/domain/batches/rules';
import { underLock, type Locked } from '../../destinations/lock';
import { selectUsers, type UserRow } from '../../identity/people/select';
import { auditBatch, loadBatch, updateBatch } from '../../lifecycle/holders/batch-row';
import { stopBatch } from '../../lifecycle/holders/end';
import { dropJob } from '../../lifecycle/holders/job';
import { isAnyOf } from '../../platform/bulk';
import { after } from '../../platform/clock';
import type { Context } from '../../platform/context';

/* A request and its approvals stand only while their people could give them again, until the first send. */

/** It waits for approval, or is a replay that has sent nothing: a scheduled one, say. */
const HAS_NOT_BEGUN = sql`${inArray(batches.status, LIVE_STATUSES)} and (${batches.status} = 'awaiting_approval'
  or (${batches.action} = 'replay' and ${batches.waiting} + ${batches.skipped} = ${batches.total} and (
    select id from deliveries where state in ('sending', 'retrying') and destination = batches.destination
      and batch_id = batches.id and due_at is not null order by state, due_at limit 1) is null))`;

interface Lapse {
  batch: Pick<BatchRow, 'id' | 'destination'>;
  user: UserRow;
  isRequester: boolean;
  /** What follows the person's name. */
  cause: string;
}

async function findLapses(db: Queryable, batchId?: number): Promise<Lapse[]> {
  const { id, destination, owner, requestedBy } = batches;
  const waiting = await db
    .select({ id, destination, owner, requestedBy })
    .from(batches)
    .where(and(HAS_NOT_BEGUN, batchId === undefined ? undefined : eq(id, batchId)));
  if (waiting.length === 0) return [];
  const ids = waiting.map((batch) => batch.id);
  const given = await db
    .select()
    .from(approvals)
    .where(and(isAnyOf(approvals.batchId, ids), isNull(approvals.lapsedBecause)));
  const userIds = new Set([
    ...waiting.map((batch) => batch.requestedBy),
    ...given.map(({ userId }) => userId),
  ]);
  const people = await selectUsers(db, inArray(users.id, [...userIds]));

  return waiting.flatMap((batch) => {
    const approvers = given.filter((one) => one.batchId === batch.id).map(({ userId }) => userId);
    return people.flatMap((user) => {
      const isRequester = user.id === batch.requestedBy;
      if (!isRequester && !approvers.includes(user.id)) return [];
      if (!user.disabledAt && can(user, isRequester ? 'operate' : 'approve', batch.owner))
        return [];
      const lost = `lost the ${isRequester ? 'operator' : 'owner'} role in team ${batch.owner}`;
      return { batch, user, isRequester, cause: user.disabledAt ? 'was disabled' : lost };
    });
  });
}

/** Takes back the start of a replay that has sent nothing. Its items stay held. */
async function askAgain(locked: Locked, { id, destination }: BatchRow): Promise<BatchRow> {
  const { tx, now } = locked;
  await dropJob(locked, id);
  await tx
    .delete(deliveries)
    .where(and(eq(deliveries.destination, destination), eq(deliveries.batchId, id)));
  await tx.update(impacts).set({ final: false }).where(eq(impacts.batchId, id));
  return updateBatch(tx, id, {
    status: 'awaiting_approval',
    statusReason: null,
    startedAt: null,
    stage: null,
    rampRate: null,
    expiresAt: after(now, LIFETIME_MS.awaiting_approval),
  });
}

/** Voids a batch whose requester has gone, and ends the approvals of owners who have. Gives the batch. */
export async function applyLapses(locked: Locked, batchId: number): Promise<BatchRow> {
  const { tx } = locked;
  const lapses = await findLapses(tx, batchId);
  let batch = await loadBatch(tx, batchId);
  const requester = lapses.find(({ isRequester }) => isRequester);
  if (requester) {
    const reason = `${requester.user.name}, who requested it, ${requester.cause} before it started.`;
    await stopBatch(locked, batch, { status: 'voided', actor: SYSTEM, reason });
    return loadBatch(tx, batchId);
  }
  for (const { user, cause } of lapses) {
    const reason = `${user.name} ${cause} before it started.`;
    await tx
      .update(approvals)
      .set({ lapsedBecause: reason })
      .where(and(eq(approvals.batchId, batchId), eq(approvals.userId, user.id)));
    if (batch.status !== 'awaiting_approval') batch = await askAgain(locked, batch);
    const details = { userId: user.id, email: user.email };
    await auditBatch(locked, batch, {
      actor: SYSTEM,
      action: 'batch.approval_lapsed',
      reason,
      details,
    });
  }
  return batch;
}

/** For after a change to people, whose own transaction must not wait for a destination's lock. */
export async function reviewRequests(ctx: Context): Promise<void> {
  for (const { id, destination } of new Set((await findLapses(ctx.db)).map(({ batch }) => batch)))
    await underLock(ctx, destination, (locked) => applyLapses(locked, id));
}
