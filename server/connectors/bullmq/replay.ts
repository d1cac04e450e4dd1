import { isUtf8 } from 'node:buffer';
import { ErrorCode, Job, type JobJson, type Queue } from 'bullmq';
import { z } from 'zod';
import type { Finding } from '@/domain/batches/confirmation';
import { OPTIONS_HEADER } from '@/domain/brokers/bullmq';
import { explainChildren } from '@/domain/brokers/bullmq/flow';
import type { DataDecision } from '@/domain/brokers/bullmq/job-data';
import { CHILDREN_HEADER, findJobFact } from '@/domain/brokers/job-facts';
import type { Attempt } from '../attempt';
import { BrokerError } from '../broker';
import type { Outgoing } from '../connector';
import { WATCH_EVENT } from './events';
import { readChildren } from './flows';
import { findJobs, type Subject } from './identity';
import { parseJson, toCopyId, type StoredJob } from './jobs';
import type { FindOutcome } from './outcomes';
import { requireQueue, type RedisQueue } from './redis';

export interface Target extends RedisQueue {
  bull: Queue;
  readOutcomes(): Promise<FindOutcome>;
  addsRemovedJobs: boolean;
}

type Answer =
  | { kind: 'finding'; finding: Finding }
  | { kind: 'pending' | 'absent' }
  | { kind: 'blocked'; message: string };

/**
 * Marks the job in the event stream, and writes any correction, unless another job has taken its id.
 * BullMQ's `updateData` would write the data anew, and to a job that may be running by now.
 */
const WATCH_AND_CORRECT = `
  local job, failed, events = KEYS[1], KEYS[2], KEYS[3]
  local id, timestamp, state, data = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
  if redis.call('EXISTS', job) == 0 or (redis.call('HGET', job, 'timestamp') or '') ~= timestamp then return 0 end
  local isFailed = redis.call('ZSCORE', failed, id) ~= false
  if isFailed ~= (state == 'failed') then return 0 end
  if data then redis.call('HSET', job, 'data', data) end
  redis.call('XADD', events, '*', 'event', '${WATCH_EVENT}', 'jobId', id, 'createdAt', timestamp)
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

/** False when the job is no longer as it was read. */
async function watch({ redis, key }: Target, job: StoredJob, ...data: string[]): Promise<boolean> {
  const keys = [key(job.id), key('failed'), key('events')];
  const given = [job.id, job.timestamp, job.state, ...data];
  return (await redis.eval(WATCH_AND_CORRECT, keys.length, ...keys, ...given)) === 1;
}

function report(job: Pick<StoredJob, 'id'>, finding: Finding): Answer {
  return { kind: 'finding', finding: { ...finding, reference: `job ${job.id}`.slice(0, 500) } };
}

type Judged = Subject & Pick<Outgoing, 'revision' | 'judgeData'>;

/** A job keeps the progress that its worker has saved, and never runs data that Nixie has not seen. */
async function judge(target: Target, subject: Judged, job?: StoredJob): Promise<DataDecision> {
  const { event, revision, judgeData } = subject;
  if (!judgeData || job?.data === null) return revision > 0 ? 'write' : 'keep';
  return judgeData(job?.data ?? null, event.source === target.source);
}

async function judgeSend(target: Target, subject: Judged, job?: StoredJob): Promise<Answer> {
  const decision = await judge(target, subject, job);
  return typeof decision === 'object'
    ? { kind: 'blocked', message: decision.refusal }
    : { kind: 'absent' };
}

/** Before a send, only a job that failed or is gone is `absent`, and so is sent. */
export async function inquire(target: Target, subject: Judged, isSent: boolean): Promise<Answer> {
  const found = await findJobs(target, subject);
  const findOutcome = await target.readOutcomes();

  for (const { identity, job } of found) {
    if (job?.state === 'unfinished') {
      const isWatched = isSent || (await watch(target, job));
      return isWatched ? { kind: 'pending' } : inquire(target, subject, isSent);
    }
    if (job?.state === 'completed') return report(job, { outcome: 'processed' });
    if (job && isSent) return report(job, { outcome: 'failed', message: job.error });
    if (job) {
      const message = job.childCount > 0 && explainChildren(await readChildren(target, job.id));
      return message ? { kind: 'blocked', message } : judgeSend(target, subject, job);
    }
    const finding = findOutcome(identity);
    if (finding && (isSent || finding.outcome === 'processed')) return report(identity, finding);
  }
  return !isSent && mayAddCopy(target, subject) ? judgeSend(target, subject) : { kind: 'absent' };
}

function mayAddCopy({ source, addsRemovedJobs }: Target, { event }: Subject): boolean {
  return event.source !== source || addsRemovedJobs;
}

function toJsonText(body: Uint8Array): string {
  const text = isUtf8(body) ? Buffer.from(body).toString() : null;
  if (text !== null && parseJson(z.unknown(), text) !== undefined) return text;
  throw new BrokerError('invalid_contract', 'A job’s data must be JSON, and this body is not.');
}

/** The next attempt asks about the job first, and so follows the other retry to its end. */
function changedByOthers(): BrokerError {
  const message = 'Someone else retried, changed or removed the job just before this replay.';
  return new BrokerError('downstream_unavailable', message);
}

async function retryJob(
  target: Target,
  job: StoredJob,
  outgoing: Outgoing,
  attempt: Attempt,
): Promise<void> {
  if (job.state !== 'failed') throw changedByOthers();
  const decision = await judge(target, outgoing, job);
  if (typeof decision === 'object') throw changedByOthers();
  const correction = decision === 'write' ? [toJsonText(outgoing.body)] : [];
  if (correction.length === 0 && job.data?.length) toJsonText(job.data);
  attempt.signal.throwIfAborted();
  if (!(await watch(target, job, ...correction))) throw changedByOthers();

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
  const options = parseJson(copiedOptionsSchema, findJobFact(outgoing.headers, OPTIONS_HEADER));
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
  const job = (await findJobs(target, outgoing)).find((found) => found.job)?.job;
  if (job) return retryJob(target, job, outgoing, attempt);
  const isOwnJob = outgoing.event.source === target.source;
  if (isOwnJob && findJobFact(outgoing.headers, CHILDREN_HEADER) !== null) {
    throw new BrokerError(
      'configuration',
      'The job has been removed from Redis. It was a flow’s parent, and a copy would run without its children.',
    );
  }
  if (mayAddCopy(target, outgoing)) return addCopy(target, outgoing, attempt);
  throw new BrokerError(
    'configuration',
    'The job has been removed from Redis, and may have run since it failed.\nHint: To add such jobs again, set the collector’s “Removed jobs” (whenRemoved) to add.',
  );
}
