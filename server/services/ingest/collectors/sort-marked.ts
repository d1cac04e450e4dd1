import { randomUUID } from 'node:crypto';
import { and, desc, eq, inArray, sql } from 'drizzle-orm';
import { collectedFrom, deadLetters, leftMessages } from '@/db/schema';
import { isKeeping } from '@/domain/brokers/removal';
import { groupBy } from '@/domain/common/group-by';
import type { Collected } from '@/server/connectors/broker';
import { lockDestinations, type Locked } from '../../destinations/lock';
import { reopenItems } from '../../lifecycle/state';
import { idsOf, isAnyOf } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { underLease, type Lease } from './lease';
import {
  digestContent,
  digestWithId,
  hasAnyMark,
  IS_GIVEN_BACK,
  isInQueue,
  type NewMark,
} from './marks';

interface Mark {
  id: string;
  digest: Buffer;
  deadLetterId: number | null;
  isGivenBack: boolean;
  isRead: boolean;
  isGone: boolean;
  /** Set where its item is closed as given back. */
  closedIn: string | null;
}

/** A page, by what its messages' marks say. */
export interface Sorted {
  /** Those that are not stored yet. */
  fresh: Collected[];
  /** What each of them is to be marked with, where they are left in the queue. */
  newMarks: Map<Collected, NewMark>;
  /** Stored, and now to be removed, with their marks' ids. */
  removable: Map<Collected, string>;
  /** The marks of those that stay. */
  staying: string[];
}

/** A collector has read the messages of these items again, so any that were given back are Nixie's once more. */
export async function reopenGivenBack(locked: Locked, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  const { id, resolution, bodyGone } = deadLetters;
  const items = await locked.tx
    .select({ id })
    .from(deadLetters)
    .where(sql`${isAnyOf(id, ids)} and ${resolution} = 'given_back' and ${bodyGone} is null`);
  await reopenItems(locked, idsOf(items));
}

/**
 * Of the marks of identical messages, those that keep theirs in the queue come first, so that only a
 * surplus is removed. Those that were read come next, since a first delivery can take only the others.
 */
function loadMarks(ctx: Context, { collector }: Lease, digests: Buffer[]): Promise<Mark[]> {
  const { id, digest, deadLetterId, isRead, goneAt } = leftMessages;
  const isClosed = sql`${deadLetters.resolution} = 'given_back'`;
  // An item whose body was pruned after it was given back cannot stand for its message.
  const isUsable = sql`(${IS_GIVEN_BACK} or (${isClosed} and ${deadLetters.bodyGone} is not null) is not true)`;
  return ctx.db
    .select({
      ...{ id, digest, deadLetterId, isRead },
      isGivenBack: IS_GIVEN_BACK,
      isGone: sql<boolean>`${goneAt} is not null`,
      closedIn: sql<string | null>`case when ${isClosed} then ${deadLetters.destination} end`,
    })
    .from(leftMessages)
    .leftJoin(deadLetters, eq(deadLetters.id, deadLetterId))
    .where(and(inArray(digest, digests), isInQueue(collector), isUsable))
    .orderBy(desc(IS_GIVEN_BACK), sql`${goneAt} is not null`, desc(isRead), deadLetterId);
}

async function noteMet(ctx: Context, lease: Lease, marks: Mark[]): Promise<void> {
  const keeps = isKeeping(lease.collector);
  const changed = marks.filter(({ isRead, isGone }) => !isRead || isGone).map(({ id }) => id);
  const taken = marks.filter(({ isGivenBack, closedIn }) => !isGivenBack && (!keeps || closedIn));
  if (changed.length + taken.length === 0) return;
  const itemIds = (some: Mark[]): number[] =>
    some.flatMap(({ deadLetterId }) => deadLetterId ?? []);

  await underLease(ctx, lease, async (tx) => {
    const slugs = taken.flatMap(({ closedIn }) => closedIn ?? []);
    for (const locked of slugs.length > 0 ? await lockDestinations(tx, slugs) : []) {
      const own = taken.filter(({ closedIn }) => closedIn === locked.destination.slug);
      await reopenGivenBack(locked, itemIds(own));
    }
    await tx
      .update(collectedFrom)
      .set({ isRemoved: !keeps })
      .where(isAnyOf(collectedFrom.deadLetterId, itemIds(taken)));
    await tx
      .update(leftMessages)
      .set({ isRead: true, goneAt: null })
      .where(inArray(leftMessages.id, changed));
  });
}

/** Gives each mark that is not among those `met` to one message at most. Safe to repeat. */
export async function sortMarked(
  ctx: Context,
  lease: Lease,
  messages: Collected[],
  met: ReadonlySet<string>,
): Promise<Sorted> {
  const sorted: Sorted = { fresh: [], newMarks: new Map(), removable: new Map(), staying: [] };
  const keeps = isKeeping(lease.collector);
  if (messages.length === 0 || !(keeps || (await hasAnyMark(ctx.db, lease.collector))))
    return { ...sorted, fresh: messages };
  const digested = messages.map((message) => {
    const content = digestContent(lease.collector.kind, message);
    return { message, content, digest: digestWithId(content, message.id) };
  });
  const digests = digested.flatMap(({ content, digest }) => [digest, content]);
  const unmet = (await loadMarks(ctx, lease, digests)).filter(({ id }) => !met.has(id));
  const marksOf = groupBy(unmet, ({ digest }) => digest.toString('hex'));
  function take(digest: Buffer, { redelivered }: Collected): Mark | undefined {
    const marks: Mark[] = marksOf.get(digest.toString('hex')) ?? [];
    const index = marks.findIndex(({ isRead }) => redelivered || !isRead);
    return index === -1 ? undefined : marks.splice(index, 1)[0];
  }

  const matched: Mark[] = [];
  for (const { message, content, digest } of digested) {
    const mark = take(digest, message) ?? take(content, message);
    if (mark) matched.push(mark);
    else sorted.fresh.push(message);

    if (mark && (keeps || mark.isGivenBack)) sorted.staying.push(mark.id);
    else if (mark) sorted.removable.set(message, mark.id);
    else if (keeps) sorted.newMarks.set(message, { id: randomUUID(), digest });
  }
  await noteMet(ctx, lease, matched);
  return sorted;
}
