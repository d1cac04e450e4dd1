import { isDeepStrictEqual } from 'node:util';
import { NOW } from '@/db/schema';
import { readsMany } from '@/domain/brokers/queue-choice';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { BlindSpot } from '@/domain/brokers/unseen';
import type { CollectedPage, Reader } from '@/server/connectors/broker';
import { withinMs } from '@/server/connectors/broker-failure';
import { survey } from '../../destinations/brokers/connection';
import type { Context } from '../../platform/context';
import { claimIdentity } from './claim-identity';
import { identifyMessages, type Identified } from './identify';
import { inStore as guardStore } from './in-store';
import { renewLease, type Lease } from './lease';
import { leaveMessages } from './leave';
import { createOriginMap, type Origin } from './origins';
import { createDelayCheck } from './rabbitmq/leave-delay-queues';
import { readAhead } from './read-ahead';
import { dropReceipts } from './receipts';
import { storePage } from './store-page';
import { isOverLimit } from './to-report';

const PAGE_SIZE = 500;
export const CALL_TIMEOUT_MS = 45_000;
const COUNT_EVERY_MS = 3000;

/** What a pass that worked has to say of its queue. */
export interface Contact {
  /** Undefined where it was not counted. */
  backlog: number | null | undefined;
  unseen: BlindSpot | null;
  hadMessages: boolean;
  more: boolean;
}

/** What a session has in common with those of its collector's other queues. */
export interface Sharing {
  findDestination(origin: Origin): Promise<string>;
  /** Pages are identified and stored one at a time, or two could each miss the other's ids. */
  inTurn<Value>(work: () => Promise<Value>): Promise<Value>;
  countEmptyEveryMs: number;
  tell(contact: Contact): Promise<void>;
}

function shareNothing(ctx: Context, lease: Lease): Sharing {
  return {
    findDestination: createOriginMap(ctx, lease),
    inTurn: (work) => work(),
    countEmptyEveryMs: COUNT_EVERY_MS,
    tell: ({ backlog, unseen, more }) =>
      renewLease(ctx.db, lease, {
        lastContactAt: NOW,
        lastError: null,
        failureCount: 0,
        backlog,
        notice: unseen?.text ?? null,
        noticeCount: unseen?.count ?? null,
        // A cause that has ended is news if it returns.
        ...(!unseen && !more && { acknowledgedNotice: null }),
      }),
  };
}

/** A page on its way from the broker to its acknowledgement. */
interface InHand {
  page: CollectedPage;
  /** Kept, so that a commit whose reply was lost is repeated with the same references. */
  identified?: Identified[];
}

function describeLeft(count: number): BlindSpot | null {
  if (count === 0) return null;
  const subject = count === 1 ? '1 message is' : `${count.toLocaleString('en')} messages are`;
  return { count, text: `${subject} over the limit of 25 MiB, and left in the queue.` };
}

/**
 * Gives the single pass of one collector over one open reader: read a page, commit it, and only then
 * acknowledge it. The pass gives true when there may be more to read at once.
 */
export function startSession(
  ctx: Context,
  lease: Lease,
  source: Reader,
  sharing = shareNothing(ctx, lease),
): () => Promise<boolean> {
  const { collector } = lease;
  const { removes } = BROKER_KINDS[collector.kind];
  // Each of many queues would hold a page while it waited for its turn.
  const reader = leaveMessages(ctx, lease, readsMany(collector) ? source : readAhead(source));
  const { findDestination } = sharing;
  const checkDelays = createDelayCheck(ctx, lease, reader.findOrigin, findDestination);
  let { cursor } = collector;
  let inHand: InHand | null = null;
  let leftCount = 0;
  let countedAt = -Infinity;
  let wasEmpty = false;
  let blindSpot: BlindSpot | null = null;

  const inStore = <Value>(work: () => Promise<Value>): Promise<Value> =>
    guardStore(ctx, lease, work);

  async function commit(held: InHand): Promise<{ stored: Identified[]; receiptIds: number[] }> {
    const { messages, cursor: next } = held.page;
    // A message that would be removed is taken whole or not at all.
    const taken = messages.filter((message) => !(removes && isOverLimit(message)));
    held.identified ??= await identifyMessages(ctx, collector, taken, findDestination);
    const isNews = taken.length > 0 || !isDeepStrictEqual(next, cursor);
    const receiptIds = isNews ? await storePage(ctx, lease, held.identified, held.page) : [];
    return { stored: held.identified, receiptIds };
  }

  async function noteContact({ messages, more }: CollectedPage): Promise<void> {
    const hasDrained = messages.length > 0 && !more;
    const everyMs = wasEmpty && messages.length === 0 ? sharing.countEmptyEveryMs : COUNT_EVERY_MS;
    const counts = hasDrained || performance.now() - countedAt >= everyMs;
    let backlog: number | null | undefined;
    if (counts) {
      ({ backlog, blindSpot } = await withinMs(CALL_TIMEOUT_MS, survey(reader, cursor)));
      countedAt = performance.now();
      wasEmpty = backlog === 0;
    }
    const unseen = blindSpot ?? describeLeft(leftCount);
    await inStore(() => sharing.tell({ backlog, unseen, hadMessages: messages.length > 0, more }));
  }

  return async () => {
    // A page is never given back for a fault of ours: a quorum queue drops what is returned too often.
    const held = inHand ?? {
      page: await withinMs(CALL_TIMEOUT_MS, reader.read(cursor, PAGE_SIZE)),
    };
    if (!inHand) await claimIdentity(ctx, lease, { stored: cursor, next: held.page.cursor });
    inHand = held;
    // A crash before this commit leaves the messages with the broker, which hands them out again.
    const { stored, receiptIds } = await inStore(() => sharing.inTurn(() => commit(held)));
    const { page } = held;
    inHand = null;
    cursor = page.cursor;
    leftCount += page.messages.length - stored.length;

    // A crash before this leaves them there too, and their receipts keep them from being stored twice.
    if (page.messages.length > 0) {
      await withinMs(CALL_TIMEOUT_MS, reader.acknowledge(stored.map(({ message }) => message)));
    }
    await inStore(() => dropReceipts(ctx, receiptIds));
    await noteContact(page);
    return (await inStore(checkDelays)) || page.more;
  };
}
