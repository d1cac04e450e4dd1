import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Missed } from '@/domain/brokers/unseen';
import type { Json } from '@/domain/common/json-value';
import type { CollectedPage, Connection, Reader } from '../broker';
import { connectRedis, explainRefusal, runAll } from '../redis/connection';
import { checkNeeds } from './checks';
import { toCollected } from './collect';
import {
  after,
  LAST_SCORE,
  readMembers,
  requireSidekiq,
  toSidekiq,
  type Member,
  type Sidekiq,
} from './dead-set';

/*
 * Scores come from the workers' clocks, so a job can land behind the last one that was read. The recent
 * part of the set is therefore swept again: soon after its count rises, and each minute besides, since a
 * job that leaves can hide one that arrives. If the older part grows, the whole set is read again.
 */

/** How far a worker's clock may be behind Redis's for its jobs to count as recent. */
const RECENT_SECONDS = 15 * 60;
const SWEEP_EVERY_MS = 60_000;
const LEAST_SWEEP_GAP_MS = 3000;
const DEFAULT_MAX_JOBS = 10_000;

const cursorSchema = z.object({
  /** The highest score that has been read. */
  through: z.number().nullable(),
  /** The score at which the recent part begins. */
  floor: z.number(),
  /** How many members were below it. */
  olderCount: z.number(),
});
type Cursor = z.infer<typeof cursorSchema>;
type Floor = Omit<Cursor, 'through'>;

interface Stretch {
  members: Member[];
  cursor: Cursor;
  more: boolean;
  missed?: Missed;
}

function readCursor(stored: Json): Cursor | undefined {
  return cursorSchema.safeParse(stored).data;
}

async function markFloor({ redis, key }: Sidekiq): Promise<Floor> {
  const [seconds] = await redis.time();
  const floor = Number(seconds) - RECENT_SECONDS;
  return { floor, olderCount: await redis.zcount(key('dead'), after(null), `(${floor}`) };
}

async function countParts(
  { redis, key }: Sidekiq,
  { floor, through }: Cursor,
): Promise<Record<'older' | 'recent' | 'read' | 'all', number>> {
  const [dead, last] = [key('dead'), through ?? '-inf'];
  const commands = redis
    .multi()
    .zcount(dead, after(null), `(${floor}`)
    .zcount(dead, floor, last)
    .zcount(dead, after(null), last)
    .zcard(dead);
  const [older = 0, recent = 0, read = 0, all = 0] = (await runAll(commands)) as number[];
  return { older, recent, read, all };
}

function followDeadSet(
  sidekiq: Sidekiq,
  maxJobs: number,
): (from: Cursor | undefined, limit: number) => Promise<Stretch> {
  /** The scores of the recent members that this reader has given, by their digests. */
  const given = new Map<string, number>();
  let sweep: { from: string; next: Floor } | null = null;
  let sweptAt = -Infinity;
  let recentCount = Infinity;
  let hasGrown = false;

  /** Gives those that it had not noted before. */
  function note(members: Member[], { floor }: Cursor): Member[] {
    return members.filter(({ bytes, score }) => {
      if (score < floor) return false;
      const digest = createHash('sha256').update(`${score} `).update(bytes).digest('base64');
      const isNew = !given.has(digest);
      given.set(digest, score);
      return isNew;
    });
  }

  async function sweepOn(
    cursor: Cursor,
    { from, next }: NonNullable<typeof sweep>,
    limit: number,
  ): Promise<Stretch> {
    const { members, more } = await readMembers(
      sidekiq,
      [from, `${cursor.through ?? '-inf'}`],
      limit,
    );
    const late = note(members, cursor);
    sweep = more ? { from: after(members.at(-1)?.score ?? cursor.floor), next } : null;
    if (more) return { members: late, cursor, more };
    sweptAt = performance.now();
    for (const [digest, score] of given) if (score < next.floor) given.delete(digest);
    // What passes below the new floor leaves the count.
    recentCount -= next.olderCount - cursor.olderCount;
    return { members: late, cursor: { ...cursor, ...next }, more: true };
  }

  async function startOver(limit: number): Promise<Stretch> {
    sweptAt = performance.now();
    recentCount = Infinity;
    const stretch = await readOn({ through: null, ...(await markFloor(sidekiq)) }, limit);
    return { ...stretch, missed: undefined };
  }

  async function readOn(from: Cursor, limit: number): Promise<Stretch> {
    const counts = await countParts(sidekiq, from);
    if (counts.older > from.olderCount) return startOver(limit);
    hasGrown ||= counts.recent > recentCount;
    const { members, more } = await readMembers(sidekiq, [after(from.through), LAST_SCORE], limit);
    note(members, from);
    recentCount = counts.recent + members.filter(({ score }) => score >= from.floor).length;

    // Sidekiq trims from the oldest, and keeps one job fewer than its limit.
    const isOvertaken = counts.all >= maxJobs - 1 && counts.read === 0;
    const missed = isOvertaken ? { count: 0, isExact: false } : undefined;
    const through = members.at(-1)?.score ?? from.through;
    const cursor = { ...from, through, olderCount: counts.older };
    const sinceMs = performance.now() - sweptAt;
    if (more || sinceMs < (hasGrown ? LEAST_SWEEP_GAP_MS : SWEEP_EVERY_MS))
      return { members, cursor, more, missed };
    hasGrown = false;
    sweep = { from: String(from.floor), next: await markFloor(sidekiq) };
    return { members, cursor, more: true, missed };
  }

  return async (from, limit) => {
    if (!from) return startOver(limit);
    return sweep ? sweepOn(from, sweep, limit) : readOn(from, limit);
  };
}

export async function openReader(connection: Connection): Promise<Reader> {
  const redis = await connectRedis(connection);
  const sidekiq = toSidekiq(redis, connection);
  try {
    await requireSidekiq(sidekiq);
  } catch (error) {
    redis.disconnect();
    throw error;
  }
  const follow = followDeadSet(sidekiq, Number(connection.options.maxJobs ?? DEFAULT_MAX_JOBS));

  async function read(cursor: Json, limit: number): Promise<CollectedPage> {
    const { members, ...page } = await follow(readCursor(cursor), limit).catch(explainRefusal);
    return { ...page, messages: members.map((member) => toCollected(sidekiq.source, member)) };
  }

  return {
    read,
    acknowledge: async () => {},
    mayReadAhead: () => true,
    backlog: (cursor) =>
      redis
        .zcount(sidekiq.key('dead'), after(readCursor(cursor)?.through ?? null), LAST_SCORE)
        .catch(explainRefusal),
    checkNeeds: () => checkNeeds(sidekiq),
    close: async () => redis.disconnect(),
  };
}
