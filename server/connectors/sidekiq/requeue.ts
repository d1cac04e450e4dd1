import { createHash, randomUUID } from 'node:crypto';
import {
  CREATED_AT_HEADER,
  findJobFact,
  JID_HEADER,
  JOB_HEADER,
  SCORE_HEADER,
} from '@/domain/brokers/job-facts';
import { scanJson } from '@/domain/json/scan';
import { decodeText } from '@/domain/payloads/body';
import type { Attempt } from '../attempt';
import { BrokerError, type Connection } from '../broker';
import type { Outgoing } from '../connector';
import { writeStamp } from '../stamp';
import { requireQueue, type Sidekiq } from './dead-set';
import type { FindDeadJob } from './find';
import { isMilliseconds, nameJob, parseField, readJob, toField, writeJob, type Job } from './job';

export interface Target extends Sidekiq {
  findDeadJob: FindDeadJob;
  options: Connection['options'];
}

const RECEIPT_SECONDS = 7 * 24 * 3600;

/**
 * The receipt names the delivery that last queued the job, so that a repeat of it queues nothing. A script
 * that fails is not undone, so each command that follows the push is first tried where it changes nothing.
 */
const REQUEUE = `
  local dead, queues, queue, receipt = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
  local name, member, job, delivery = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
  local isDead = member ~= '' and redis.call('ZSCORE', dead, member)
  local earlier = redis.call('GET', receipt) or ''
  if earlier == delivery then return isDead and 'diedAgain' or 'queued' end
  if job == '' or (member ~= '' and not isDead) then return earlier == '' and 'gone' or 'queuedEarlier' end
  redis.call('ZREM', dead, receipt)
  redis.call('SET', receipt, earlier, 'EX', ${RECEIPT_SECONDS})
  redis.call('SADD', queues, name)
  redis.call('LPUSH', queue, job)
  if isDead then redis.call('ZREM', dead, member) end
  redis.call('SET', receipt, delivery, 'EX', ${RECEIPT_SECONDS})
  return 'queued'`;

const TO_ADD = 'To queue such jobs again, set the collector’s “Removed jobs” (whenRemoved) to add.';
const REFUSALS: Record<string, ConstructorParameters<typeof BrokerError>> = {
  gone: [
    'configuration',
    `The job is no longer in the dead set, and may have run.\nHint: It was trimmed, deleted or retried in Sidekiq. ${TO_ADD}`,
  ],
  queuedEarlier: [
    'configuration',
    `The job is no longer in the dead set, and an earlier replay did queue it.\nHint: ${TO_ADD}`,
  ],
  diedAgain: [
    'processing_error',
    'An earlier try of this replay, whose reply was lost, queued the job. It has died again.',
  ],
};

/** How to find an event's job, and what to queue for it. */
interface Plan {
  name: string;
  score: number | null;
  changes: Record<string, Uint8Array>;
  /** The job to queue if none is in the dead set. */
  otherwise(): Promise<Job | null>;
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 24);
}

/** Sidekiq 8 tells seconds by their fraction. */
function writeNow(isInMs: boolean): Buffer {
  return Buffer.from(isInMs ? String(Date.now()) : (Date.now() / 1000).toFixed(3));
}

function planOwnJob({ options }: Target, { headers, body }: Outgoing): Plan {
  const jid = findJobFact(headers, JID_HEADER);
  if (jid === null)
    throw new BrokerError('invalid_contract', 'This is not a job that Sidekiq can run.');
  const args = scanJson(Buffer.from(body).toString('latin1'));
  if (args?.text[args.root.start] !== '[')
    throw new BrokerError('invalid_contract', 'A job’s arguments must be a JSON array.');
  const createdAt = findJobFact(headers, CREATED_AT_HEADER);
  const stored = options.whenRemoved === 'add' ? findJobFact(headers, JOB_HEADER) : null;
  return {
    name: nameJob(jid, createdAt === null ? null : Number(createdAt)),
    score: Number(findJobFact(headers, SCORE_HEADER) ?? NaN),
    changes: { args: body },
    otherwise: async () => (stored ? readJob(Buffer.from(stored)) : null),
  };
}

/** The class is the admin's choice: by an event's type, its sender could run any job in the application. */
function planOtherEvent(target: Target, outgoing: Outgoing): Plan {
  const { jobClass } = target.options;
  const { event, destination, body } = outgoing;
  if (jobClass === undefined) {
    throw new BrokerError(
      'configuration',
      'This event is not one of this Sidekiq’s jobs.\nHint: To send it, set the collector’s “Class for other events” (jobClass).',
    );
  }
  const text = decodeText(body);
  if (text === null)
    throw new BrokerError(
      'invalid_contract',
      'A job’s argument must be UTF-8 text, and this body is not.',
    );
  // The same each time, so that the job is found if it has died.
  const jid = digestOf(JSON.stringify([destination.slug, event.source, event.id]));
  const [stampName, stamp] = writeStamp(outgoing);
  return {
    name: nameJob(jid, null),
    score: null,
    changes: {
      class: toField(jobClass),
      args: toField([text, event.type]),
      [stampName]: toField(stamp),
    },
    async otherwise() {
      await requireQueue(target, destination.queue ?? '');
      // Without `retry`, Sidekiq drops a job whose class it cannot find.
      return new Map(
        Object.entries({ jid: toField(jid), retry: toField(true), created_at: writeNow(false) }),
      );
    },
  };
}

/** As Sidekiq's retry does: the count goes back by one, so that the job gets one more try. */
function prepare(job: Job, queue: string, changes: Plan['changes']): Buffer {
  const retries = parseField(job, 'retry_count');
  const isInMs = ['enqueued_at', 'created_at'].some((name) =>
    isMilliseconds(parseField(job, name)),
  );
  return writeJob(job, {
    ...changes,
    ...(typeof retries === 'number' && { retry_count: toField(retries - 1) }),
    queue: toField(queue),
    enqueued_at: writeNow(isInMs),
  });
}

export async function requeue(target: Target, outgoing: Outgoing, attempt: Attempt): Promise<void> {
  const { redis, key } = target;
  const { event, destination, deliveryId = randomUUID() } = outgoing;
  const { queue = '' } = destination;
  const plan = (event.source === target.source ? planOwnJob : planOtherEvent)(target, outgoing);
  const dead = await target.findDeadJob(plan.name, plan.score);
  const job = dead?.job ?? (await plan.otherwise());

  const keys = ['dead', 'queues', `queue:${queue}`, `nixie:${digestOf(plan.name)}`].map(key);
  const given = [
    queue,
    dead?.member ?? '',
    job ? prepare(job, queue, plan.changes) : '',
    deliveryId,
  ];
  attempt.leave();
  const answer = String(await redis.eval(REQUEUE, keys.length, ...keys, ...given));
  const refusal = REFUSALS[answer];
  if (refusal) throw new BrokerError(...refusal);
}
