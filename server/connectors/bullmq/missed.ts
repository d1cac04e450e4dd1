import { z } from 'zod';
import type { Missed } from '@/domain/brokers/unseen';
import { runAll } from '../redis/connection';
import { isBefore, isRetry, readEvents, WATCH_EVENT, type QueueEvent } from './events';
import { parseJson, readCopyId, readJobs } from './jobs';
import type { RedisQueue } from './redis';

const MAX_READS = 100;
const DEFAULT_MAX_EVENTS = 10_000;

/** Some of the event stream. A null `after` is its start. */
export interface Span {
  after: string | null;
  through: string;
}

/** The creation times of jobs by their ids, as a page read them. Null for one that was not there. */
export type CreationTimes = Map<string, number | null>;

async function* walk(queue: RedisQueue, after: string | null): AsyncGenerator<QueueEvent> {
  let lastId = after;
  for (let reads = 0; reads < MAX_READS; reads += 1) {
    const { events, more } = await readEvents(queue, lastId);
    yield* events;
    if (!more) return;
    lastId = events.at(-1)?.id ?? lastId;
  }
}

async function addUnread(
  { redis, key }: RedisQueue,
  ids: string[],
  times: CreationTimes,
): Promise<void> {
  const unread = ids.filter((id) => !times.has(id));
  if (unread.length === 0) return;
  const found = await runAll(redis.pipeline(unread.map((id) => ['hget', key(id), 'timestamp'])));
  for (const [index, id] of unread.entries())
    times.set(id, found[index] === null ? null : Number(found[index]));
}

/**
 * The events name each job that failed, and outlast it. A failure was missed if its job is gone, or
 * another has its id, with no retry in between. One that follows a replay already has its item.
 */
export async function countMissed(
  queue: RedisQueue,
  span: Span,
  times: CreationTimes,
): Promise<number> {
  const failedAtMs = new Map<string, number>();
  const replayed = new Set<string>();
  let count = 0;
  function settle(entry: QueueEvent): void {
    const { event, jobId = '' } = entry;
    if (event === 'added') replayed.delete(jobId);
    if (event === 'added' && failedAtMs.delete(jobId)) count += 1;
    if (isRetry(entry)) failedAtMs.delete(jobId);
  }

  let reached = span.after;
  for await (const entry of walk(queue, span.after)) {
    const { id, event, jobId = '' } = entry;
    if (isBefore(span.through, id)) break;
    reached = id;
    settle(entry);
    if (event === WATCH_EVENT) replayed.add(jobId);
    if (event === 'failed' && !replayed.has(jobId) && !readCopyId(jobId))
      failedAtMs.set(jobId, parseInt(id));
  }

  await addUnread(queue, [...failedAtMs.keys()], times);
  for (const [id, atMs] of failedAtMs)
    if ((times.get(id) ?? Infinity) <= atMs) failedAtMs.delete(id);
  if (failedAtMs.size > 0) for await (const entry of walk(queue, reached)) settle(entry);
  return count + [...failedAtMs.keys()].filter((id) => times.get(id) === null).length;
}

const keepSchema = z.object({
  removeOnFail: z.union([
    z.number().transform((count) => ({ count, age: undefined })),
    z.object({ count: z.number().optional(), age: z.number().optional() }),
  ]),
});

/** Whether the oldest failed job's own options would have removed some that failed after that time. */
async function mayHaveRemovedSince(queue: RedisQueue, sinceMs: number): Promise<boolean> {
  const { redis, key } = queue;
  const [oldest] = await readJobs(queue, await redis.zrange(key('failed'), '0', '0'));
  if (!oldest || oldest.finishedAtMs <= sinceMs) return false;
  const { count = Infinity, age = Infinity } =
    parseJson(keepSchema, oldest.options)?.removeOnFail ?? {};
  return (await redis.zcard(key('failed'))) >= count || Date.now() - sinceMs > age * 1000;
}

/** For a scan, which follows no events: at first, or after some were trimmed behind `lastReadId`. */
export async function countMissedBeforeScan(
  queue: RedisQueue,
  { lastReadId, through }: { lastReadId: string | null; through: string },
  times: CreationTimes,
): Promise<Missed> {
  const { redis, key } = queue;
  const count = await countMissed(queue, { after: null, through }, times);
  if (lastReadId !== null)
    return {
      count,
      isExact: count === 0 && !(await mayHaveRemovedSince(queue, parseInt(lastReadId))),
    };
  const maxEvents = Number(
    (await redis.hget(key('meta'), 'opts.maxLenEvents')) ?? DEFAULT_MAX_EVENTS,
  );
  const isWhole = (await redis.xlen(key('events'))) < Math.min(maxEvents, DEFAULT_MAX_EVENTS);
  return { count, isExact: count === 0 || isWhole };
}
