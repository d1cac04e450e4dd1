import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { OPTIONS_HEADER } from '@/domain/brokers/bullmq';
import { CHILDREN_HEADER, CREATED_AT_HEADER, READ_AT_HEADER } from '@/domain/brokers/job-facts';
import type { Missed } from '@/domain/brokers/unseen';
import type { Json } from '@/domain/common/json-value';
import { MAX_BODY_BYTES } from '@/domain/common/limits';
import type { Header } from '@/domain/payloads/header';
import type { Collected, CollectedPage, Connection, Reader } from '../broker';
import { connectRedis, explainRefusal, runAll } from '../redis/connection';
import { readEvents } from './events';
import { parseJson, readCopyId, readJobs, type StoredJob } from './jobs';
import { countMissed, countMissedBeforeScan, type CreationTimes } from './missed';
import { checkNeeds } from './needs';
import { requireQueue, toRedisQueue, type RedisQueue } from './redis';

/** How far a worker's clock may be behind Redis's, when the events have a gap. */
const CLOCK_SLACK_MS = 15 * 60_000;
const BEFORE_ANY_MS = -1;
const STALLED = /^job (stalled|started) more than allowable limit/;

/**
 * The failed set is ordered by the workers' clocks, so a new failure can land anywhere in it. It is
 * therefore scanned only at first and after a gap. Otherwise the events, which Redis orders, lead.
 */
const cursorSchema = z.object({
  /** The last event that is accounted for. During a scan, the last one before it began. */
  eventId: z.string().nullable(),
  /** Set during a scan. */
  scannedToMs: z.number().nullable(),
});
type Cursor = z.infer<typeof cursorSchema>;

/** Rises when a failed job that was already read may be another item, so that all are read once more. */
const READER_VERSION = 2;

function readCursor(stored: Json): Cursor | undefined {
  const { data } = cursorSchema.extend({ version: z.number().optional() }).safeParse(stored);
  if (!data) return undefined;
  const { eventId, scannedToMs, version } = data;
  return { eventId, scannedToMs: version === READER_VERSION ? scannedToMs : BEFORE_ANY_MS };
}

interface Stretch {
  /** With the cursor that follows each. Jobs with an equal one cannot be parted. */
  jobs: { id: string; cursor: Cursor }[];
  cursor: Cursor;
  more: boolean;
  beginsScan?: boolean;
}

async function scanFailed(
  { redis, key }: RedisQueue,
  { underWay, afterMs }: { underWay?: Cursor; afterMs: number },
  limit: number,
): Promise<Stretch> {
  const [set, after] = [key('failed'), `(${afterMs}`];
  const [, lastMs] = await redis.zrangebyscore(
    set,
    after,
    '+inf',
    'WITHSCORES',
    'LIMIT',
    limit - 1,
    1,
  );
  // A page ends with a whole millisecond. The last one is bounded too, for what has failed since.
  const bound = lastMs === undefined ? limit : -1;
  const page = redis
    .multi()
    .zrangebyscore(set, after, lastMs ?? '+inf', 'WITHSCORES', 'LIMIT', 0, bound);
  const replies = await runAll(page.xrevrange(key('events'), '+', '-', 'COUNT', 1));
  const [flat, [lastEvent]] = replies as [string[], [string][]];
  const eventId = underWay ? underWay.eventId : (lastEvent?.[0] ?? null);
  const jobs = flat.flatMap((id, at) =>
    at % 2 === 0 ? { id, cursor: { eventId, scannedToMs: Number(flat[at + 1]) } } : [],
  );
  const scannedToMs = lastMs === undefined ? null : Number(lastMs);
  return { jobs, cursor: { eventId, scannedToMs }, more: scannedToMs !== null };
}

async function findFailures(
  queue: RedisQueue,
  from: Cursor | undefined,
  limit: number,
): Promise<Stretch> {
  async function startScan(afterMs: number): Promise<Stretch> {
    return { ...(await scanFailed(queue, { afterMs }, limit)), beginsScan: true };
  }
  if (!from) return startScan(BEFORE_ANY_MS);
  const { eventId, scannedToMs } = from;
  if (scannedToMs !== null)
    return scanFailed(queue, { underWay: from, afterMs: scannedToMs }, limit);

  const { events, hasGap, more } = await readEvents(queue, eventId);
  if (hasGap) return startScan(eventId ? parseInt(eventId) - CLOCK_SLACK_MS : BEFORE_ANY_MS);
  const jobs = events.flatMap(({ id, event, jobId }) =>
    event === 'failed' && jobId ? { id: jobId, cursor: { eventId: id, scannedToMs } } : [],
  );
  return { jobs, cursor: { eventId: events.at(-1)?.id ?? eventId, scannedToMs }, more };
}

/** Cuts a stretch short where it has too many jobs, or too much data to hold at once. */
async function cutToPage(
  { redis, key }: RedisQueue,
  stretch: Stretch,
  limit: number,
): Promise<Stretch> {
  const { jobs } = stretch;
  if (jobs.length < 2) return stretch;
  const sizes = await runAll(redis.pipeline(jobs.map(({ id }) => ['hstrlen', key(id), 'data'])));
  let totalBytes = 0;
  for (const [index, { cursor }] of jobs.entries()) {
    totalBytes += Number(sizes[index]);
    const next = jobs[index + 1];
    const isFull = index + 1 >= limit || totalBytes >= MAX_BODY_BYTES;
    if (isFull && next && !isDeepStrictEqual(next.cursor, cursor)) {
      return { jobs: jobs.slice(0, index + 1), cursor, more: true };
    }
  }
  return stretch;
}

function toCollected({ source, name }: RedisQueue, job: StoredJob): Collected {
  const headers: Header[] = [[CREATED_AT_HEADER, { type: 'number', value: `${job.createdAtMs}` }]];
  if (job.options) headers.push([OPTIONS_HEADER, { type: 'json', value: job.options }]);
  if (job.readAtEvent) headers.push([READ_AT_HEADER, job.readAtEvent]);
  if (job.childCount > 0)
    headers.push([CHILDREN_HEADER, { type: 'number', value: `${job.childCount}` }]);
  const delayMs = parseJson(z.object({ delay: z.number() }), job.options)?.delay ?? 0;
  return {
    ...(readCopyId(job.id) ?? { source, id: job.id, isIdReusable: true }),
    origin: { queue: name },
    type: job.name,
    time: job.createdAtMs > 0 ? new Date(job.createdAtMs) : null,
    orderingKey: null,
    headers,
    body: job.data,
    failure: {
      status: null,
      message: job.error,
      // A job stalls when its worker dies, which may have been after the work was done.
      category: STALLED.test(job.error ?? '') ? 'outcome_unknown' : 'processing_error',
      attempts: job.attempts || null,
      // When it fell due. Being the same at each death, this keeps a try from being counted twice.
      firstAttemptAt: job.createdAtMs > 0 ? new Date(job.createdAtMs + delayMs) : null,
      lastAttemptAt: new Date(job.finishedAtMs),
    },
    redelivered: true,
  };
}

async function findMissed(
  queue: RedisQueue,
  from: Cursor | undefined,
  { cursor: { eventId: through }, beginsScan }: Stretch,
  times: CreationTimes,
): Promise<Missed | undefined> {
  if (through === null) return undefined;
  const after = from?.eventId ?? null;
  if (beginsScan) return countMissedBeforeScan(queue, { lastReadId: after, through }, times);
  if (times.size === 0 || through === after) return undefined;
  return { count: await countMissed(queue, { after, through }, times), isExact: true };
}

async function readPage(
  queue: RedisQueue,
  from: Cursor | undefined,
  limit: number,
): Promise<CollectedPage> {
  const stretch = await findFailures(queue, from, limit);
  const { jobs, cursor, more } = await cutToPage(queue, stretch, limit);
  const ids = [...new Set(jobs.map(({ id }) => id))];
  const found = await readJobs(queue, ids);
  const times = new Map(
    ids.map((id, index) => [id, found[index] ? found[index].createdAtMs || 0 : null]),
  );
  const missed = await findMissed(queue, from, { ...stretch, cursor }, times);
  // Someone may have retried or removed a job since it failed.
  const messages = found.flatMap((job) => (job?.state === 'failed' ? toCollected(queue, job) : []));
  return { messages, cursor: { ...cursor, version: READER_VERSION }, more, missed };
}

async function countBacklog(queue: RedisQueue, from: Cursor | undefined): Promise<number> {
  const afterMs = from ? from.scannedToMs : BEFORE_ANY_MS;
  if (afterMs !== null) return queue.redis.zcount(queue.key('failed'), `(${afterMs}`, '+inf');
  const { events } = await readEvents(queue, from?.eventId ?? null);
  return events.filter(({ event }) => event === 'failed').length;
}

/** Its closing leaves the connection open. */
export async function startReading(queue: RedisQueue): Promise<Reader> {
  await requireQueue(queue);
  return {
    read: (cursor, limit) => readPage(queue, readCursor(cursor), limit).catch(explainRefusal),
    acknowledge: async () => {},
    mayReadAhead: () => true,
    backlog: (cursor) => countBacklog(queue, readCursor(cursor)).catch(explainRefusal),
    checkNeeds: () => checkNeeds(queue).catch(explainRefusal),
    close: async () => {},
  };
}

export async function openReader(connection: Connection): Promise<Reader> {
  const redis = await connectRedis(connection);
  try {
    const reader = await startReading(toRedisQueue(redis, connection, connection.queue));
    return { ...reader, close: async () => redis.disconnect() };
  } catch (error) {
    redis.disconnect();
    throw error;
  }
}
