import { isDeepStrictEqual } from 'node:util';
import type { Json } from '@/domain/common/json-value';
import type { CollectedPage, Connection, Reader } from '../broker';
import type { KafkaRecord, Step } from './batches';
import type { Cluster } from './cluster';
import { toCollected } from './collect';
import { describeUnreadable, readCursor, type Cursor } from './cursor';
import { explainCode, NOT_AUTHORIZED } from './errors';
import { checkNeeds } from './needs';
import { countUnread } from './offsets';
import { fetchRound, type Round } from './round';

/** A page ends with the record that takes it past this. */
const MAX_PAGE_BYTES = 8 * 1024 * 1024;
/** After this a page asks for no more. */
const PAGE_MS = 1000;
/** What one page may add to a count that is stored in 32 bits. */
const MAX_MISSED = 100_000_000;

type Page = CollectedPage & { cursor: Cursor };

function sizeOf({ key, value, headers }: KafkaRecord): number {
  const own = (key?.length ?? 0) + (value?.length ?? 0);
  return headers.reduce((sum, [name, bytes]) => sum + name.length + (bytes?.length ?? 0) + 8, own);
}

function addMissed(page: Page, { missed }: Round): void {
  if (!missed || (missed.count === 0 && missed.isExact)) return;
  const { count = 0, isExact = true } = page.missed ?? {};
  page.missed = {
    count: Math.min(count + missed.count, MAX_MISSED),
    isExact: isExact && missed.isExact,
  };
}

/** Reads the topic `connection.queue`. Closing it leaves the cluster open. */
export async function openTopic(cluster: Cluster, connection: Connection): Promise<Reader> {
  const { queue } = connection;
  const { rights } = await cluster.findTopic(queue);
  if (rights?.read === false) throw explainCode(NOT_AUTHORIZED, queue);
  /** What was fetched beyond the last page, which holds only for that page's cursor. */
  let ahead: { round: Round; cursor: Cursor } | null = null;
  let latest = readCursor(null);
  let turn = 0;

  /** Gives the bytes that the step adds. */
  function takeStep({ cursor, messages }: Page, step: Step & { partition: number }): number {
    const { partition, next, record, unreadable } = step;
    const place = { partition, offset: next - 1 };
    cursor.offsets[partition] = next;
    if (unreadable) {
      const count = (cursor.unreadable?.count ?? 0) + unreadable.count;
      cursor.unreadable = { ...place, count, reason: unreadable.reason };
    }
    if (record) messages.push(toCollected(connection, place, record));
    return record ? sizeOf(record) : 0;
  }

  async function read(stored: Json, limit: number): Promise<CollectedPage> {
    const cursor = readCursor(stored);
    const page: Page = { messages: [], cursor, more: true };
    const endsAt = performance.now() + PAGE_MS;
    let held = isDeepStrictEqual(ahead?.cursor, cursor) ? ahead?.round : undefined;
    ahead = null;
    latest = cursor;
    let bytes = 0;
    let hasAdvanced = false;

    do {
      const round = held ?? (await fetchRound(cluster, queue, cursor, turn++));
      let isNews = held !== undefined || round.missed !== undefined;
      if (!held) addMissed(page, round);
      held = undefined;
      for (let step; !(step = await round.steps.next()).done;) {
        isNews = true;
        bytes += takeStep(page, step.value);
        const isLate = step.value.unreadable && performance.now() > endsAt;
        if (page.messages.length < limit && bytes < MAX_PAGE_BYTES && !isLate) continue;
        ahead = { round, cursor: structuredClone(cursor) };
        return page;
      }
      hasAdvanced ||= isNews;
      if (isNews) continue;
      // The other partitions are drained first, and then one that cannot be read is an error.
      if (round.fault && !hasAdvanced) throw round.fault;
      return { ...page, more: round.fault !== null };
    } while (performance.now() < endsAt);
    return page;
  }

  return {
    read,
    acknowledge: async () => {},
    async backlog(stored) {
      latest = readCursor(stored);
      const [count = null] = await countUnread(
        cluster,
        [await cluster.findTopic(queue)],
        latest.offsets,
      );
      return count;
    },
    checkNeeds: () => checkNeeds(cluster, connection, read),
    findBlindSpot: async () => describeUnreadable(latest),
    close: async () => void (ahead = null),
  };
}
