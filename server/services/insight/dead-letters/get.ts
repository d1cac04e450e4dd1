import { and, asc, eq, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import {
  conflicts,
  deadLetters,
  deliveries,
  events,
  groups,
  revisions,
  users,
  type DeadLetterRow,
} from '@/db/schema';
import { permit, refused, type Actor } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { listExceptions } from '@/domain/causes/diagnose';
import { describeNextStep } from '@/domain/causes/next-step';
import { parseId } from '@/domain/common/input';
import { describeGone } from '@/domain/destinations/body-gone';
import type { State } from '@/domain/events/dead-letter';
import type { MaskPolicy } from '@/domain/masking/policy';
import { listCompressions } from '@/domain/payloads/packing';
import { whyNoReplay } from '@/domain/setup/destination';
import type { DeadLetterDetail, RevisionView } from '@/domain/triage/replies';
import { checkEdited, checkReceived } from '../../destinations/contracts/tasks';
import { permitInTeams, whyNotEraseItem } from '../../lifecycle/erasure/permit';
import { findSharedEvent } from '../../lifecycle/erasure/shared-event';
import { groupTitle } from '../../lifecycle/group-title';
import { whyNotGiveBack } from '../../lifecycle/items/returnable';
import { findUndo } from '../../lifecycle/lineage';
import { originalIsGone } from '../../lifecycle/masks/gone';
import { latestFailureText } from '../../lifecycle/masks/latest-failure';
import {
  accessItem,
  loadBody,
  loadHidden,
  permitReveal,
  type ItemAccess,
} from '../../lifecycle/masks/payload';
import {
  findHiddenChanges,
  maskError,
  maskHeaderLists,
  type Hidden,
} from '../../lifecycle/masks/tasks';
import { isCorrected } from '../../lifecycle/search/corrected';
import { toDeadLetter } from '../../lifecycle/search/listed';
import { isOverdue } from '../../lifecycle/search/overdue';
import { describeState } from '../../lifecycle/state';
import { toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { personColumns } from '../../platform/person';
import { loadRepairs } from '../groups/repairs';
import { loadTimeline } from './timeline';
import { loadTraceLinks } from './trace-links';

function permitActions(
  actor: Actor,
  { item, destination, mask }: ItemAccess,
  undoRefusal: string | null,
  returnRefusal: string | null,
): DeadLetterDetail['can'] {
  const byRole = permit(actor, 'operate', item.owner);
  const unless = (blocked: boolean, reason: string, otherwise: Permission = byRole): Permission =>
    otherwise.allowed && blocked ? refused(reason) : otherwise;
  const inState = (state: State): Permission => unless(item.state !== state, describeState(item));
  const noReplay = whyNoReplay(destination);
  const gone = item.bodyGone && describeGone(item.bodyGone);
  const withBody = (permission: Permission): Permission =>
    gone && byRole.allowed ? refused(gone) : permission;
  return {
    replay: withBody(unless(noReplay !== null, noReplay ?? '', inState('open'))),
    discard: inState('open'),
    resolve: inState('open'),
    restore: withBody(
      unless(
        item.state !== 'discarded' && item.resolution !== 'given_back',
        'Only a dead letter that was discarded or given back can be restored.',
      ),
    ),
    correct: withBody(inState('open')),
    move: withBody(inState('open')),
    giveBack: unless(returnRefusal !== null, `${returnRefusal}.`, inState('open')),
    undo: withBody(unless(undoRefusal !== null, undoRefusal ?? '', inState('open'))),
    erase: permitInTeams(actor, [item.owner], whyNotEraseItem(destination, item)),
    legalHold: permitInTeams(actor, [item.owner]),
    reveal: unless(mask === null, 'Nothing is hidden.', permitReveal(actor, item)),
  };
}

async function compareRevisions(
  db: Queryable,
  access: ItemAccess,
  mask: MaskPolicy,
  revision: number,
): Promise<string[]> {
  const before = await loadBody(db, access, revision - 1);
  const after = await loadBody(db, access, revision);
  return Buffer.compare(before.bytes, after.bytes) === 0
    ? []
    : findHiddenChanges(before, after, mask);
}

async function loadRevisions(
  db: Queryable,
  actor: Actor,
  access: ItemAccess,
  hidden: Hidden | undefined,
): Promise<RevisionView[]> {
  const { item, mask, mayReadPayload } = access;
  const originals = await db
    .select({
      createdAt: events.storedAt,
      headers: events.headers,
      sha256: events.sha256,
      sizeBytes: sql<number>`coalesce(${events.prunedBytes}, length(${events.body}))`,
      gone: originalIsGone,
    })
    .from(deadLetters)
    .innerJoin(events, eq(events.key, deadLetters.eventKey))
    .where(eq(deadLetters.id, item.id));
  const corrections = await db
    .select({
      revision: revisions.revision,
      author: personColumns,
      reason: revisions.reason,
      batchId: sql<string | null>`${revisions.batchId}::text`,
      restores: revisions.restores,
      undoneBy: revisions.undoneBy,
      createdAt: revisions.createdAt,
      headers: revisions.headers,
      sha256: revisions.sha256,
      sizeBytes: sql<number>`coalesce(${revisions.prunedBytes}, length(${revisions.body}))`,
      gone: sql<boolean>`${revisions.prunedBytes} is not null`,
    })
    .from(revisions)
    .innerJoin(users, eq(users.id, revisions.authorId))
    .where(eq(revisions.deadLetterId, item.id))
    .orderBy(asc(revisions.revision));

  const all = [
    ...originals.map((row) => ({
      revision: 0,
      author: null,
      reason: null,
      batchId: null,
      restores: null,
      undoneBy: null,
      ...row,
    })),
    ...corrections,
  ];
  const hiddenChanges = new Map<number, string[]>();
  for (const { revision, author } of corrections) {
    const isAuthor = actor.kind === 'user' && actor.id === author.id;
    const isComparable = !all[revision - 1]?.gone && !all[revision]?.gone;
    if (mask && mayReadPayload && !isAuthor && isComparable)
      hiddenChanges.set(revision, await compareRevisions(db, access, mask, revision));
  }
  const shownHeaders = await maskHeaderLists(
    hidden,
    all.map(({ headers }) => headers),
  );
  return all.map((row, index) => {
    const headers = shownHeaders[index] ?? null;
    // A guess that is written beside a hidden value compresses better when it is right.
    const sizeTells = mask && row.revision > 0 && listCompressions(row.headers).length > 0;
    return {
      ...row,
      sizeBytes: sizeTells ? null : row.sizeBytes,
      createdAt: row.createdAt.toISOString(),
      hiddenChanges: hiddenChanges.get(row.revision) ?? null,
      // A hash would let a short hidden value be guessed.
      sha256: mayReadPayload && !mask ? row.sha256.toString('hex') : null,
      headers: mayReadPayload && !row.gone ? headers : null,
    };
  });
}

async function loadConflicts(
  db: Queryable,
  item: DeadLetterRow,
): Promise<DeadLetterDetail['conflicts']> {
  if (!item.conflict) return [];
  const rows = await db
    .select({
      id: conflicts.id,
      createdAt: conflicts.createdAt,
      sizeBytes: sql<number>`coalesce(${conflicts.prunedBytes}, length(${conflicts.body}))`,
      gone: sql<boolean>`${conflicts.prunedBytes} is not null`,
    })
    .from(conflicts)
    .where(eq(conflicts.deadLetterId, item.id))
    .orderBy(asc(conflicts.id));
  return rows.map(({ id, createdAt, ...facts }) => ({
    id: String(id),
    reportedAt: createdAt.toISOString(),
    ...facts,
  }));
}

async function loadDelivery(
  db: Queryable,
  item: DeadLetterRow,
): Promise<DeadLetterDetail['delivery']> {
  const [delivery] = await db
    .select()
    .from(deliveries)
    .where(
      and(eq(deliveries.eventKey, item.eventKey), eq(deliveries.destination, item.destination)),
    );
  if (!delivery) return null;
  const { state, dueAt } = delivery;
  return {
    state,
    nextAttemptAt: state === 'retrying' ? toIso(dueAt) : null,
    confirmBy: state === 'unconfirmed' ? toIso(dueAt) : null,
  };
}

async function loadContractCheck(
  db: Queryable,
  { item, destination, mask, mayReadPayload }: ItemAccess,
): Promise<DeadLetterDetail['contract']> {
  if (!mayReadPayload || item.bodyGone) return null;
  if (destination.contractsHash === null) return { applies: false, violations: [] };
  const body = await loadBody(db, { item, destination }, item.revision);
  const check = item.revision === 0 ? checkReceived : checkEdited;
  return check(destination, body, mask);
}

async function describeItem(
  db: Queryable,
  actor: Actor,
  id: number,
  atHand?: Buffer[],
): Promise<DeadLetterDetail> {
  const access = await accessItem(db, actor, id);
  const { item, destination, mask, mayReadPayload } = access;
  const hidden = mask ? (await loadHidden(db, destination, [item], atHand)).get(id) : undefined;
  const [latest] = await db
    .select({
      cause: groupTitle,
      overdue: isOverdue(),
      corrected: isCorrected,
      message: latestFailureText,
      returnRefusal: whyNotGiveBack('dead_letters'),
    })
    .from(deadLetters)
    .innerJoin(groups, eq(groups.id, deadLetters.groupId))
    .where(eq(deadLetters.id, id));
  const { cause = '', overdue = false, corrected = false } = latest ?? {};
  const revisionViews = await loadRevisions(db, actor, access, hidden);
  const conflictViews = await loadConflicts(db, item);
  const undo = await findUndo(db, item);
  const message = await maskError(hidden, latest?.message || null);
  const headers = revisionViews.at(-1)?.headers ?? null;
  const failure = { ...item, lastFailureAt: item.lastAttemptAt };
  const repairOf = await loadRepairs(db, [failure]);
  const shown = mask ? 'masked' : 'shown';

  return {
    ...toDeadLetter({ item, cause, overdue, corrected }),
    stopReason: item.stopReason,
    movedFrom: item.movedFrom,
    message,
    exceptions: listExceptions(message ?? ''),
    nextStep: describeNextStep({ ...failure, repairedAt: repairOf(failure) }),
    destinationLegalHold: destination.legalHold,
    payload: {
      access: mayReadPayload ? shown : 'denied',
      revealedUntil: toIso(access.revealedUntil),
    },
    headers,
    traceLinks: await loadTraceLinks(db, access, headers),
    contract: await loadContractCheck(db, access),
    revisions: revisionViews,
    conflicts: conflictViews,
    sharedEventKey: await findSharedEvent(db, item),
    delivery: await loadDelivery(db, item),
    ...(await loadTimeline(db, item, conflictViews, hidden ? [hidden] : [])),
    can: permitActions(
      actor,
      access,
      'refusal' in undo ? undo.refusal : null,
      latest?.returnRefusal ?? null,
    ),
  };
}

/** `atHand` has any of its bodies that the caller has just read or written. */
export async function getDeadLetter(
  ctx: Context,
  actor: Actor,
  id: string,
  atHand?: Buffer[],
): Promise<DeadLetterDetail> {
  const itemId = parseId(id, 'dead letter');
  // One snapshot, so that no error text is read whose hidden values were not.
  return ctx.db.transaction((tx) => describeItem(tx, actor, itemId, atHand), {
    isolationLevel: 'repeatable read',
  });
}
