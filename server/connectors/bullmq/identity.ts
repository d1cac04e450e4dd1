import { laterJobSuffix } from '@/domain/brokers/bullmq';
import { CREATED_AT_HEADER, findJobFact, READ_AT_HEADER } from '@/domain/brokers/job-facts';
import type { Outgoing } from '../connector';
import { readJobs, toCopyId, type StoredJob } from './jobs';
import type { JobIdentity } from './outcomes';
import type { RedisQueue } from './redis';

export type Subject = Pick<Outgoing, 'event' | 'headers'>;

/** The ids that a job may have had, by its event's. A job's own id may end as a later job's event does. */
export function listJobIds(eventId: string, createdAtMs: number | null): string[] {
  const suffix = createdAtMs === null ? null : laterJobSuffix(createdAtMs);
  if (suffix === null || !eventId.endsWith(suffix)) return [eventId];
  return [eventId.slice(0, -suffix.length), eventId];
}

/** The jobs that may stand for an event in this queue, the newer first. */
function listIdentities({ source }: RedisQueue, subject: Subject): JobIdentity[] {
  const { event } = subject;
  const copy = { id: toCopyId(event), createdAtMs: null, readAtEvent: null };
  if (event.source !== source) return [copy];
  const createdAt = findJobFact(subject.headers, CREATED_AT_HEADER);
  const createdAtMs = createdAt === null ? null : Number(createdAt);
  const readAtEvent = findJobFact(subject.headers, READ_AT_HEADER);
  return [
    copy,
    ...listJobIds(event.id, createdAtMs).map((id) => ({ id, createdAtMs, readAtEvent })),
  ];
}

/** Each with the job, if Redis still has it. Another job that has taken its id is never given. */
export async function findJobs(
  queue: RedisQueue,
  subject: Subject,
): Promise<{ identity: JobIdentity; job: StoredJob | null }[]> {
  const identities = listIdentities(queue, subject);
  const jobs = await readJobs(
    queue,
    identities.map(({ id }) => id),
  );
  return identities.map((identity, index) => {
    const job = jobs[index] ?? null;
    const isIt = identity.createdAtMs === null || Object.is(identity.createdAtMs, job?.createdAtMs);
    return { identity, job: isIt ? job : null };
  });
}
