import { and, asc, eq, gt } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { approvals, batchItems, destinations, revisions, users, type BatchRow } from '@/db/schema';
import type { Actor, Person } from '@/domain/access';
import type { Batch } from '@/domain/batch';
import { permitCommands, type BatchFacts } from '@/domain/batch-rules';
import { lowestRate } from '@/domain/pace';
import { isAnyOf } from '../bulk';
import { toIso } from '../clock';
import { personColumns } from '../person';
import { countsOf, isAwaitingRecovery } from './row';

export interface BatchPeople extends BatchFacts {
  given: { by: Person; at: string }[];
}

/** Who has a part in each of these batches. Authors matter, and are read, only until approval. */
export async function loadPeople(
  db: Queryable,
  rows: BatchRow[],
): Promise<(batch: BatchRow) => BatchPeople> {
  const needing = rows.filter(({ approvalsRequired }) => approvalsRequired > 0);
  const undecided = needing
    .filter(({ status }) => status === 'draft' || status === 'awaiting_approval')
    .map(({ id }) => id);
  const given =
    needing.length === 0
      ? []
      : await db
          .select({ batchId: approvals.batchId, at: approvals.createdAt, by: personColumns })
          .from(approvals)
          .innerJoin(users, eq(users.id, approvals.userId))
          .where(
            isAnyOf(
              approvals.batchId,
              needing.map(({ id }) => id),
            ),
          )
          .orderBy(asc(approvals.createdAt));
  const authors =
    undecided.length === 0
      ? []
      : await db
          .selectDistinct({ batchId: batchItems.batchId, id: revisions.authorId })
          .from(batchItems)
          .innerJoin(revisions, eq(revisions.deadLetterId, batchItems.deadLetterId))
          .where(
            and(
              isAnyOf(batchItems.batchId, undecided),
              eq(batchItems.outcome, 'waiting'),
              gt(batchItems.revision, 0),
            ),
          );

  return ({ id, action, status, owner, requestedBy }) => {
    const own = given.filter(({ batchId }) => batchId === id);
    return {
      action,
      status,
      owner,
      requestedBy,
      authors: authors.filter(({ batchId }) => batchId === id).map((author) => author.id),
      approvedBy: own.map(({ by }) => by.id),
      given: own.map(({ by, at }) => ({ by, at: at.toISOString() })),
    };
  };
}

export interface BatchListing {
  batch: BatchRow;
  requester: Person;
  cap: number | null;
}

/** Selects a `BatchListing`'s other parts, once `users` and `destinations` are joined. */
export const listingColumns = { requester: personColumns, cap: destinations.maxRatePerSecond };

export function toBatch(
  actor: Actor,
  { batch, requester, cap }: BatchListing,
  people: BatchPeople,
): Batch {
  const {
    action,
    status,
    statusReason,
    destination,
    owner,
    sensitivity,
    reason,
    q,
    planHash,
    total,
    pace,
    stage,
  } = batch;
  return {
    id: String(batch.id),
    action,
    status,
    statusReason,
    destination,
    owner,
    sensitivity,
    reason,
    q,
    requestedBy: requester,
    planHash,
    total,
    counts: countsOf(batch),
    pace,
    stage,
    awaitingRecovery: isAwaitingRecovery(batch),
    currentRatePerSecond: stage && lowestRate(batch.rampRate, pace.ratePerSecond, cap),
    plannedRatePerSecond: batch.plannedRate,
    approval: { required: batch.approvalsRequired, given: people.given },
    createdAt: batch.createdAt.toISOString(),
    submittedAt: toIso(batch.submittedAt),
    startedAt: toIso(batch.startedAt),
    finishedAt: toIso(batch.finishedAt),
    expiresAt: toIso(batch.expiresAt),
    can: permitCommands(actor, people),
  };
}
