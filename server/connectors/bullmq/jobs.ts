import { z } from 'zod';
import { runAll } from '../redis/connection';
import type { RedisQueue } from './redis';

const FIELDS = [
  'data',
  'name',
  'opts',
  'timestamp',
  'finishedOn',
  'failedReason',
  'stacktrace',
  'atm',
  'attemptsMade',
] as const;
const COPY_PREFIX = 'nixie-';

/** A job as Redis holds it. BullMQ's own reader would parse the data, and so change or refuse it. */
export interface StoredJob {
  id: string;
  state: 'failed' | 'completed' | 'unfinished';
  data: Buffer | null;
  name: string | null;
  /** As JSON. */
  options: string | null;
  /** As Redis holds it. With the id, this is what tells one job from another. */
  timestamp: string;
  createdAtMs: number;
  finishedAtMs: number;
  attempts: number;
  /** The reason for its last failure, with the stack trace. */
  error: string | null;
  childCount: number;
  /** The last entry of the queue's events at the instant of reading. */
  readAtEvent: string | null;
}

export function parseJson<Value>(schema: z.ZodType<Value>, text: string | null): Value | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

/** A job that stalled has a reason but no trace, and the last trace is then of an earlier failure. */
function describeError(reason: string | null, traces: string | null): string | null {
  const trace = parseJson(z.array(z.string()), traces)?.at(-1);
  return trace?.includes(reason ?? '') ? trace : reason;
}

/** Each job with its state at one instant. Null for one that is not there. */
export async function readJobs(
  { redis, key }: RedisQueue,
  ids: string[],
): Promise<(StoredJob | null)[]> {
  if (ids.length === 0) return [];
  const commands = redis.multi();
  for (const id of ids) {
    commands.zscore(key('failed'), id).zscore(key('completed'), id);
    commands.hmgetBuffer(key(id), ...FIELDS);
    commands.scard(key(`${id}:dependencies`)).zcard(key(`${id}:unsuccessful`));
    commands.hlen(key(`${id}:processed`)).hlen(key(`${id}:failed`));
  }
  const replies = await runAll(commands.xrevrange(key('events'), '+', '-', 'COUNT', 1));
  const [lastEvent] = replies.pop() as [string][];
  const each = replies.length / ids.length;

  return ids.map((id, index) => {
    const [failedAt, completedAt, found, ...children] = replies.slice(
      index * each,
      (index + 1) * each,
    );
    const values = found as (Buffer | null)[];
    if (values.every((value) => value === null)) return null;
    const text = (field: (typeof FIELDS)[number]): string | null =>
      values[FIELDS.indexOf(field)]?.toString() ?? null;
    const otherwise = completedAt === null ? 'unfinished' : 'completed';
    return {
      id,
      state: failedAt === null ? otherwise : 'failed',
      data: values[0] ?? null,
      name: text('name'),
      options: text('opts'),
      timestamp: text('timestamp') ?? '',
      createdAtMs: Number(text('timestamp')),
      finishedAtMs: Number(text('finishedOn') ?? failedAt),
      attempts: Number(text('atm') ?? text('attemptsMade')),
      error: describeError(text('failedReason'), text('stacktrace')),
      childCount: children.reduce((sum: number, count) => sum + Number(count), 0),
      readAtEvent: lastEvent?.[0] ?? null,
    };
  });
}

/**
 * The id of the job that Nixie adds for an event which has none to retry. A job has no headers, so
 * this is its stamp; and since BullMQ ignores an id that it has, the event cannot be added twice.
 */
export function toCopyId({ source, id }: { source: string; id: string }): string {
  return COPY_PREFIX + Buffer.from(JSON.stringify([source, id])).toString('base64url');
}

export function readCopyId(jobId: string): { source: string; id: string } | null {
  if (!jobId.startsWith(COPY_PREFIX)) return null;
  const written = Buffer.from(jobId.slice(COPY_PREFIX.length), 'base64url').toString();
  const reference = parseJson(z.tuple([z.string(), z.string()]), written);
  return reference ? { source: reference[0], id: reference[1] } : null;
}
