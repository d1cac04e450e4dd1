import { isUtf8 } from 'node:buffer';
import { ErrorCode, Job, type JobJson, type Queue } from 'bullmq';
import { z } from 'zod';
import { CREATED_AT_HEADER, OPTIONS_HEADER } from '@/domain/brokers/bullmq';
import type { Finding } from '@/domain/confirmation';
import type { Attempt } from '../attempt';
import { BrokerError } from '../broker';
import type { Outgoing } from '../connector';
import { parseJson, readJobs, toCopyId, type StoredJob } from './jobs';
import type { Outcomes } from './outcomes';
import { requireQueue, type RedisQueue } from './redis';

export interface Target extends RedisQueue {
  bull: Queue;
  readOutcomes(): Promise<Outcomes>;
  addsRemovedJobs: boolean;
}

type Subject = Omit<Outgoing, 'body'>;
type Answer = { kind: 'finding'; finding: Finding } | { kind: 'pending' | 'absent' };

/** BullMQ's `updateData` would write the data anew, and to a job that may be running by now. */
const CORRECT_IF_FAILED = `
  if not redis.call('ZSCORE', KEYS[1], ARGV[1]) then return 0 end
  redis.call('HSET', KEYS[2], 'data', ARGV[2])
  return 1`;

const keepSchema = z.union([
  z.boolean(),
  z.number(),
  z.object({ age: z.number(), count: z.number().optional() }),
  z.object({ count: z.number() }),
]);
/** What a copy takes from the job that it stands for: not its delay, its parent or its schedule. */
const copiedOptionsSchema = z
  .object({
    attempts: z.number(),
    backoff: z.looseObject({ type: z.string(), delay: z.number().optional() }),
    priority: z.number(),
    removeOnComplete: keepSchema,
    removeOnFail: keepSchema,
  })
  .partial();

/** Its data is JSON text already, whose numbers must not be rounded by parsing it. */
class VerbatimJob extends Job<string> {
  override asJSON(): JobJson {
    return { ...super.asJSON(), data: this.data };
  }
}

function findHeader({ headers }: Subject, name: string): string | null {
  const value = headers.find(([stored]) => stored === name)?.[1] ?? null;
  return typeof value === 'object' && value !== null ? value.value : value;
}

/** An id is free again once its job is removed, and may then be given to other work. */
function isLaterJob(job: StoredJob, subject: Subject): boolean {
  const createdAt = findHeader(subject, CREATED_AT_HEADER);
  const isCopy = job.id !== subject.event.id;
  return !isCopy && createdAt !== null && Number(createdAt) !== job.createdAtMs;
}

/** The ids that the event may have in this queue, the newer first. */
function listJobIds({ source }: Target, { event }: Subject): string[] {
  return event.source === source ? [toCopyId(event), event.id] : [toCopyId(event)];
}

function report(job: Pick<StoredJob, 'id'>, finding: Finding): Answer {
  return { kind: 'finding', finding: { ...finding, reference: `job ${job.id}`.slice(0, 500) } };
}

/** Before a send, only a job that failed or is gone is `absent`, and so is sent. */
export async function inquire(target: Target, subject: Subject, isSent: boolean): Promise<Answer> {
  const ids = listJobIds(target, subject);
  const jobs = await readJobs(target, ids);
  const outcomes = await target.readOutcomes();

  for (const [index, id] of ids.entries()) {
    const job = jobs[index];
    // A later job speaks for a send only where the events do not: it may be the one that was retried.
    if (job && (!isLaterJob(job, subject) || (isSent && !outcomes.get(id)))) {
      if (job.state === 'unfinished') return { kind: 'pending' };
      if (job.state === 'completed') return report(job, { outcome: 'processed' });
      return isSent ? report(job, { outcome: 'failed', message: job.error }) : { kind: 'absent' };
    }
    const finding = job && !isSent ? null : outcomes.get(id);
    if (finding && (isSent || finding.outcome === 'processed')) return report({ id }, finding);
  }
  return { kind: 'absent' };
}

function toJsonText(body: Uint8Array): string {
  const text = isUtf8(body) ? Buffer.from(body).toString() : null;
  if (text !== null && parseJson(z.unknown(), text) !== undefined) return text;
  throw new BrokerError('invalid_contract', 'A job’s data must be JSON, and this body is not.');
}

/** The next attempt asks about the job first, and so follows the other retry to its end. */
function changedByOthers(): BrokerError {
  const message = 'Someone else retried or removed the job just before this replay.';
  return new BrokerError('downstream_unavailable', message);
}

async function retryJob(
  target: Target,
  job: StoredJob,
  outgoing: Outgoing,
  attempt: Attempt,
): Promise<void> {
  const { redis, key } = target;
  if (job.state !== 'failed') throw changedByOthers();
  // Uncorrected, the job keeps whatever progress its worker has saved in its data.
  if (outgoing.revision > 0) {
    const data = toJsonText(outgoing.body);
    attempt.signal.throwIfAborted();
    const isSet = await redis.eval(CORRECT_IF_FAILED, 2, key('failed'), key(job.id), job.id, data);
    if (!isSet) throw changedByOthers();
  } else if (job.data?.length) {
    toJsonText(job.data);
  }

  const lifo = parseJson(z.object({ lifo: z.boolean() }), job.options)?.lifo;
  const handle = new Job(target.bull, job.name ?? '', null, { lifo }, job.id);
  attempt.leave();
  await handle
    .retry('failed', { resetAttemptsMade: true, resetAttemptsStarted: true })
    .catch((error: { code?: number }) => {
      const isChanged =
        error.code === ErrorCode.JobNotExist || error.code === ErrorCode.JobNotInState;
      throw isChanged ? changedByOthers() : error;
    });
}

async function addCopy(target: Target, outgoing: Outgoing, attempt: Attempt): Promise<void> {
  const { event, body } = outgoing;
  const data = toJsonText(body);
  const options = parseJson(copiedOptionsSchema, findHeader(outgoing, OPTIONS_HEADER));
  await requireQueue(target);
  attempt.leave();
  const name = event.type ?? 'nixie-replay';
  await VerbatimJob.create(target.bull, name, data, { ...options, jobId: toCopyId(event) });
}

/** Before version 6, resuming a queue overwrites its waiting list, with any job put there meanwhile. */
async function refuseOldPausedQueue({ redis, key }: Target): Promise<void> {
  const [paused, version] = await redis.hmget(key('meta'), 'paused', 'version');
  const major = Number(/^bullmq:(\d+)/.exec(version ?? '')?.[1] ?? 0);
  if (paused === null || major >= 6) return;
  throw new BrokerError('downstream_unavailable', 'The queue is paused. Resume it, then replay.');
}

export async function replay(target: Target, outgoing: Outgoing, attempt: Attempt): Promise<void> {
  await refuseOldPausedQueue(target);
  const jobs = await readJobs(target, listJobIds(target, outgoing));
  // A later job with the same id and the same data is the same work.
  const job = jobs.find(
    (found) => found && (!isLaterJob(found, outgoing) || found.data?.equals(outgoing.body)),
  );
  if (job) return retryJob(target, job, outgoing, attempt);
  const isOwnJob = outgoing.event.source === target.source;
  if (!isOwnJob || target.addsRemovedJobs) return addCopy(target, outgoing, attempt);
  throw new BrokerError(
    'configuration',
    'The job has been removed from Redis, and may have run since it failed. To add such jobs again, set the collector’s “Removed jobs” (whenRemoved) to add.',
  );
}
