import { refuseKeeping } from '@/domain/brokers/effect';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { isKeeping } from '@/domain/brokers/removal';
import type { BlindSpot } from '@/domain/brokers/unseen';
import { formatNumber } from '@/domain/common/format';
import type { Json } from '@/domain/common/json-value';
import {
  BrokerError,
  type Collected,
  type CollectedPage,
  type Reader,
} from '@/server/connectors/broker';
import { findLeavingRisk } from '../../destinations/brokers/risk';
import type { Context } from '../../platform/context';
import { inStore } from './in-store';
import type { Lease } from './lease';
import { digestContent, dropMarks, markGone, readPresence, type NewMark } from './marks';
import { sortMarked, type Sorted } from './sort-marked';
import { isOverLimit } from './to-report';

/*
 * A queue shows its next message only to whoever holds those before it. So where some must stay, it is
 * read in passes: each holds what stays until the queue's end, and then puts it all back.
 */

/** SQS lets 120,000 be held, and RabbitMQ lets one be held for half an hour. */
const MAX_LEFT = 100_000;
const LONGEST_PASS_MS = 600_000;
/** A rest is this many times as long as its pass, and ends only once the queue has grown. */
const REST_FACTOR = 4;
/** A queue that loses a message for each that it gains never grows. */
const LONGEST_REST_MS = 600_000;
/** Where a broker gives no count, the rest doubles after each pass that finds nothing new. */
const BLIND_REST_MS = { first: 1000, most: 60_000 };

export interface MarkedPage extends CollectedPage {
  /** Stored in the same commit as their messages. */
  marks?: Map<Collected, NewMark>;
}

interface Pass {
  startedAt: number;
  lastMessageAt: number;
  /** The marks that have found their message. */
  met: Set<string>;
  leftCount: number;
  hasMarks: boolean;
  /** The broker has said that the queue loses nothing by it. */
  isSafe: boolean;
  end: 'whole' | 'cut' | null;
}

function beginPass(): Pass {
  const startedAt = performance.now();
  const found = { met: new Set<string>(), leftCount: 0, hasMarks: false, isSafe: false };
  return { startedAt, lastMessageAt: startedAt, end: null, ...found };
}

function describeStop(risk: string, isCounted: boolean): BlindSpot {
  const when = isCounted ? 'once the queue is empty, or when' : 'when';
  const text = `Messages were given back to the queue, and Nixie cannot read past them. ${risk} Collecting goes on ${when} an admin has them collected again.`;
  return { text, count: null };
}

function describeCut({ leftCount }: Pass): BlindSpot {
  const text = `Nixie has read only the queue’s first ${formatNumber(leftCount)} messages, which is as many as it can hold without removing them.`;
  return { text, count: null };
}

/**
 * Makes a reader give only messages that are not stored yet, and remove only those that it should: none
 * where `options.remove` is false, and never one that was given back.
 */
export function leaveMessages(ctx: Context, lease: Lease, reader: Reader): Reader {
  const { collector } = lease;
  if (!BROKER_KINDS[collector.kind].removes) return reader;
  const keeps = isKeeping(collector);
  const store = <Value>(work: () => Promise<Value>): Promise<Value> => inStore(ctx, lease, work);

  let pass = beginPass();
  let rest: { since: number; shortestMs: number } | null = null;
  let blindRestMs = BLIND_REST_MS.first;
  let isCounted = true;
  /** How many the last pass left, less any that have gone since. */
  let knownCount = 0;
  let risk: string | null = null;
  let cut: BlindSpot | null = null;
  /** Kept through a fault of the store, as the session keeps its page. */
  let unsorted: CollectedPage | null = null;
  let inHand: (Sorted & { count: number }) | null = null;
  /** The session counts each of these once. */
  const tooLarge = new Set<string>();

  async function endPass(): Promise<void> {
    const { met, leftCount, startedAt, lastMessageAt } = pass;
    if (leftCount > 0) await reader.putBack?.();
    const now = performance.now();
    if (pass.hasMarks && pass.end === 'whole')
      await store(() => markGone(ctx.db, collector, { met, durationMs: now - startedAt }));
    const shortestMs = Math.min(REST_FACTOR * (lastMessageAt - startedAt), LONGEST_REST_MS);
    rest = keeps || leftCount > 0 ? { since: now, shortestMs } : null;
    cut = pass.end === 'cut' && (keeps || leftCount >= MAX_LEFT) ? describeCut(pass) : null;
    knownCount = leftCount;
    pass = beginPass();
  }

  async function isResting(cursor: Json): Promise<boolean> {
    if (rest === null) return false;
    const restedMs = performance.now() - rest.since;
    if (restedMs < rest.shortestMs) return true;
    const depth = await reader.backlog(cursor);
    if (
      depth === null ? restedMs < blindRestMs : depth <= knownCount && restedMs < LONGEST_REST_MS
    ) {
      knownCount = depth ?? knownCount;
      return true;
    }
    blindRestMs = Math.min(2 * blindRestMs, BLIND_REST_MS.most);
    [rest, pass] = [null, beginPass()];
    return false;
  }

  /** A queue may be made anew as another type, so each pass asks again before it takes a message. */
  async function isStopped(cursor: Json): Promise<boolean> {
    const { hasMarks, hasGivenBack } = await store(() => readPresence(ctx.db, collector));
    pass.hasMarks ||= hasMarks;
    if (!keeps && !hasGivenBack) risk = null;
    else if (!pass.isSafe) {
      risk ??= await findLeavingRisk(reader);
      pass.isSafe = risk === null;
    }
    if (risk === null) return false;
    if (keeps) throw new BrokerError('configuration', refuseKeeping(collector.kind, risk));

    if (pass.leftCount > 0) await reader.putBack?.();
    pass = beginPass();
    const depth = await reader.backlog(cursor);
    isCounted = depth !== null;
    if (depth === 0)
      await store(() => markGone(ctx.db, collector, { met: new Set(), durationMs: 0 }));
    return true;
  }

  function isNews(message: Collected): boolean {
    if (!isOverLimit(message)) return true;
    const digest = digestContent(collector.kind, message).toString('hex');
    const isRepeat = pass.isSafe && tooLarge.has(digest);
    tooLarge.add(digest);
    return !isRepeat;
  }

  async function acknowledge(stored: Collected[]): Promise<void> {
    if (inHand === null) return;
    const { removable, staying, count } = inHand;
    inHand = null;
    const removed = keeps ? [] : [...stored, ...removable.keys()];
    // In a queue that may count returns, one over the limit is held and never put back.
    pass.leftCount += pass.isSafe ? count - removed.length : staying.length;
    const isLong = performance.now() - pass.startedAt >= LONGEST_PASS_MS;
    if (pass.leftCount >= MAX_LEFT || (pass.leftCount > 0 && isLong)) pass.end ??= 'cut';
    await reader.acknowledge(removed);
    await store(() => dropMarks(ctx.db, [...removable.values()]));
  }

  async function read(cursor: Json, limit: number): Promise<MarkedPage> {
    if (unsorted === null) {
      if (pass.end) await endPass();
      if ((await isResting(cursor)) || (await isStopped(cursor)))
        return { messages: [], cursor, more: false };
      unsorted = await reader.read(cursor, limit);
    }
    const page = unsorted;
    const sorted = await store(() => sortMarked(ctx, lease, page.messages, pass.met));
    unsorted = null;

    const { staying, newMarks: marks } = sorted;
    for (const id of [...staying, ...[...marks.values()].map(({ id }) => id)]) pass.met.add(id);
    if (!page.more) pass.end = 'whole';
    const messages = sorted.fresh.filter(isNews);
    if (messages.length > 0) blindRestMs = BLIND_REST_MS.first;
    if (page.messages.length > 0) {
      pass.lastMessageAt = performance.now();
      inHand = { ...sorted, count: page.messages.length };
      if (messages.length === 0) await acknowledge([]);
    }
    // What is held goes back at the next read.
    const isHolding = pass.met.size > 0 || pass.leftCount > 0;
    return { ...page, messages, marks, more: page.more || isHolding };
  }

  return {
    ...reader,
    read,
    acknowledge,
    async backlog(cursor) {
      const depth = await reader.backlog(cursor);
      if (depth === null || risk !== null) return null;
      return Math.max(0, depth - Math.max(knownCount, pass.leftCount));
    },
    findBlindSpot: async () =>
      risk === null
        ? (cut ?? (await reader.findBlindSpot?.()) ?? null)
        : describeStop(risk, isCounted),
  };
}
