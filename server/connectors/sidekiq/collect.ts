import { createHash } from 'node:crypto';
import { inflateSync } from 'node:zlib';
import { z } from 'zod';
import {
  CREATED_AT_HEADER,
  JID_HEADER,
  JOB_HEADER,
  SCORE_HEADER,
} from '@/domain/brokers/job-facts';
import { UNTOLD_FAILURE, type Failure } from '@/domain/frameworks/read-message';
import { readSidekiq } from '@/domain/frameworks/readers/sidekiq';
import { toQueue, type Reading } from '@/domain/frameworks/reading';
import { MessageView } from '@/domain/frameworks/view';
import { STAMP_HEADER, type Header } from '@/domain/payloads/header';
import type { Collected } from '../broker';
import { readStamp } from '../stamp';
import type { Member } from './dead-set';
import { parseField, readCreatedAtMs, readJob, readText, toField, writeJob, type Job } from './job';

const MAX_BACKTRACE_BYTES = 1024 * 1024;
/** Where Sidekiq puts a job that names no queue. */
const DEFAULT_QUEUE = 'default';
const KILLED = 'Moved to the dead set without an error, as when someone kills a job';
const NO_JOB = 'This member of the dead set is not a job that Sidekiq can run';

const framesSchema = z.array(z.string());

/** Since Sidekiq 6 it is compressed. One that cannot be read costs only the backtrace. */
function readFrames(job: Job): string[] {
  const written = parseField(job, 'error_backtrace');
  if (typeof written !== 'string') return framesSchema.safeParse(written).data ?? [];
  try {
    const packed = Buffer.from(written, 'base64');
    const text = inflateSync(packed, { maxOutputLength: MAX_BACKTRACE_BYTES }).toString();
    return framesSchema.parse(JSON.parse(text));
  } catch {
    return [];
  }
}

function readFacts(job: Job): Reading | undefined {
  const facts = writeJob(job, { args: null, error_backtrace: toField(readFrames(job)) });
  // Through text, since a byte that is not UTF-8 would hide all the rest from the reader.
  return readSidekiq(new MessageView([], Buffer.from(facts.toString())));
}

function readFailure({ error, attempts, firstAttemptAt }: Reading, diedAt: Date): Failure {
  return {
    status: null,
    message: error ?? KILLED,
    category: error ? null : 'unclassified',
    attempts: attempts ?? (error ? 1 : 0),
    // Sidekiq keeps both when a retried job dies again, so the replay is not counted twice.
    firstAttemptAt: firstAttemptAt ?? null,
    lastAttemptAt: diedAt,
  };
}

function listHeaders(job: Job, jid: string, score: number): Header[] {
  // The error may quote a hidden value, and only the failure's own text is cleaned of those.
  const rest = writeJob(job, { args: null, error_message: null, error_backtrace: null });
  const headers: Header[] = [
    [JID_HEADER, jid],
    [SCORE_HEADER, { type: 'number', value: String(score) }],
    [JOB_HEADER, { type: 'json', value: rest.toString() }],
  ];
  const createdAtMs = readCreatedAtMs(job);
  if (createdAtMs === null) return headers;
  return [...headers, [CREATED_AT_HEADER, { type: 'number', value: String(createdAtMs) }]];
}

/** The event that a job was made for, if Nixie made it. */
function readEvent(job: Job): Partial<Collected> | null {
  const stamp = readStamp([[STAMP_HEADER, readText(job, STAMP_HEADER)]]);
  const args =
    stamp && z.tuple([z.string(), z.string().nullable()]).safeParse(parseField(job, 'args'));
  if (!args?.success) return null;
  const [body, type] = args.data;
  return { ...stamp, type, body: Buffer.from(body), headers: [], isIdReusable: false };
}

/** The body is the job's arguments, which are all that stays the same from one death to the next. */
export function toCollected(source: string, { bytes, score }: Member): Collected {
  const job = readJob(bytes);
  const facts = job && readFacts(job);
  const args = job?.get('args');
  const jid = job && readText(job, 'jid');
  const diedAt = new Date(score * 1000);
  const common = { source, orderingKey: null, redelivered: true };
  if (!job || !facts || !args || !jid) {
    return {
      ...common,
      id: `member-${createHash('sha256').update(bytes).digest('hex').slice(0, 24)}`,
      origin: toQueue((job && readText(job, 'queue')) ?? undefined) ?? null,
      type: null,
      time: null,
      headers: [],
      body: bytes,
      failure: {
        ...UNTOLD_FAILURE,
        message: NO_JOB,
        category: 'invalid_contract',
        lastAttemptAt: diedAt,
      },
    };
  }
  const createdAtMs = readCreatedAtMs(job);
  return {
    ...common,
    id: jid,
    isIdReusable: true,
    origin: facts.origin ?? { queue: DEFAULT_QUEUE },
    type: facts.type ?? null,
    time: createdAtMs === null ? null : new Date(createdAtMs),
    headers: listHeaders(job, jid, score),
    body: args,
    failure: readFailure(facts, diedAt),
    ...readEvent(job),
  };
}
