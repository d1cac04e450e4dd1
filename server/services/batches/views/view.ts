import { and, asc, eq, inArray, isNull, or, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { approvals, destinations, grants, users, type BatchRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import type { Person } from '@/domain/access/replies';
import { lowestRate } from '@/domain/batches/pace';
import type { Batch } from '@/domain/batches/replies';
import { explainShortage, permitCommands, type BatchFacts } from '@/domain/batches/rules';
import { countsOf, isAwaitingRecovery, isUndecided } from '../../lifecycle/holders/batch-row';
import { isAnyOf } from '../../platform/bulk';
import { toIso } from '../../platform/clock';
import { personColumns } from '../../platform/person';

const UNREAD_REASON = 'Only its writer reads the reason until it is submitted.';

export interface BatchPeople extends BatchFacts {
  given: Batch['approval']['given'];
  lapsed: Batch['approval']['lapsed'];
  /** Who could still approve it; null when it waits for no approval. */
  approvers: Person[] | null;
}

/** Read afresh each time, since an owner may leave or lose the role while a request waits. */
export async function loadOwners(
  db: Queryable,
  teams: string[],
): Promise<{ person: Person; team: string | null }[]> {
  if (teams.length === 0) return [];
  return db
    .select({ person: personColumns, team: grants.team })
    .from(users)
    .innerJoin(grants, eq(grants.userId, users.id))
    .where(
      and(
        isNull(users.disabledAt),
        eq(grants.role, 'owner'),
        or(isNull(grants.team), inArray(grants.team, teams)),
      ),
    )
    .orderBy(asc(users.name));
}

/** Who has a part in each of these batches. */
export async function loadPeople(
  db: Queryable,
  rows: BatchRow[],
): Promise<(batch: BatchRow) => BatchPeople> {
  const needing = rows.filter(({ approvalsRequired }) => approvalsRequired > 0);
  const undecided = needing.filter(isUndecided).map(({ id }) => id);
  const owners = await loadOwners(
    db,
    needing.filter(isUndecided).map(({ owner }) => owner),
  );
  const given =
    needing.length === 0
      ? []
      : await db
          .select({
            batchId: approvals.batchId,
            at: approvals.createdAt,
            by: personColumns,
            reason: approvals.lapsedBecause,
          })
          .from(approvals)
          .innerJoin(users, eq(users.id, approvals.userId))
          .where(
            isAnyOf(
              approvals.batchId,
              needing.map(({ id }) => id),
            ),
          )
          .orderBy(asc(approvals.createdAt));
  return ({ id, action, status, owner, requestedBy, via, authors }) => {
    const all = given.filter(({ batchId }) => batchId === id);
    const own = all.filter(({ reason }) => reason === null);
    const approvedBy = own.map(({ by }) => by.id);
    const barred = [requestedBy, ...authors, ...approvedBy];
    const able = owners
      .filter(({ person, team }) => (team ?? owner) === owner && !barred.includes(person.id))
      .map(({ person }) => [person.id, person] as const);
    return {
      action,
      status,
      owner,
      requestedBy,
      via,
      authors,
      approvedBy,
      approvers: undecided.includes(id) ? [...new Map(able).values()] : null,
      given: own.map(({ by, at }) => ({ by, at: at.toISOString() })),
      lapsed: all.flatMap(({ by, at, reason }) =>
        reason ? { by, at: at.toISOString(), reason } : [],
      ),
    };
  };
}

export interface BatchListing {
  batch: BatchRow;
  requester: Person;
  cap: number | null;
  undoes: string | null;
  undoneCount: number;
  progress: Batch['progress'];
}

/** Selects a `BatchListing`'s other parts, once `users` and `destinations` are joined. */
export const listingColumns = {
  requester: personColumns,
  cap: destinations.maxRatePerSecond,
  undoes: sql<string | null>`(select undoes::text from corrections where batch_id = batches.id)`,
  undoneCount: sql<number>`coalesce((select own.undone_alone + (
      select coalesce(sum(b.applied), 0) from corrections c join batches b on b.id = c.batch_id where c.undoes = own.batch_id)
    from corrections own where own.batch_id = batches.id), 0)::int`,
  progress: sql<Batch['progress']>`(select json_build_object('done', done, 'total', total)
    from batch_jobs where batch_id = batches.id and kind <> 'run')`,
};

export function toBatch(
  actor: Actor,
  { batch, requester, cap, undoes, undoneCount, progress }: BatchListing,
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
  const { given, lapsed, approvers } = people;
  // They are checked against all of its items' hidden values only when it is submitted.
  const writers = [requester.id, batch.via?.id];
  const isRead = batch.submittedAt !== null || ('id' in actor && writers.includes(actor.id));
  const required = batch.approvalsRequired;
  const blocked = approvers && explainShortage(owner, required - given.length, approvers.length);
  return {
    id: String(batch.id),
    action,
    status,
    statusReason,
    destination,
    to: batch.moveTo,
    owner,
    sensitivity,
    ...(isRead ? { reason, q } : { reason: UNREAD_REASON, q: null }),
    requestedBy: requester,
    rule: batch.rule,
    via: batch.via,
    planHash,
    total,
    counts: countsOf(batch),
    progress,
    pace,
    stage,
    awaitingRecovery: isAwaitingRecovery(batch),
    rateLimited: stage !== null && batch.rateLimitedAt !== null,
    currentRatePerSecond: stage && lowestRate(batch.rampRate, pace.ratePerSecond, cap),
    plannedRatePerSecond: batch.plannedRate,
    approval: { required, given, lapsed, blocked },
    undoes,
    undoneCount,
    createdAt: batch.createdAt.toISOString(),
    submittedAt: toIso(batch.submittedAt),
    startedAt: toIso(batch.startedAt),
    finishedAt: toIso(batch.finishedAt),
    expiresAt: toIso(batch.expiresAt),
    can: permitCommands(actor, people),
  };
}
