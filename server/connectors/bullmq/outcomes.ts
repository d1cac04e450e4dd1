import type { Finding } from '@/domain/confirmation';
import { readEvents, type QueueEvent } from './events';
import { readCopyId } from './jobs';
import type { RedisQueue } from './redis';

const MAX_REMEMBERED = 100_000;

/** What became of the jobs that were retried, by id. Null while that is not known. */
export type Outcomes = ReadonlyMap<string, Finding | null>;

/**
 * A job with `removeOnComplete` is gone the moment that it succeeds, and only the queue's events
 * tell that from a job that someone removed. This reads each event once for all who ask.
 */
export function followOutcomes(queue: RedisQueue): () => Promise<Outcomes> {
  const outcomes = new Map<string, Finding | null>();
  let lastId: string | null = null;
  let turn: Promise<unknown> = Promise.resolve();

  function note({ event, jobId = '', prev, failedReason }: QueueEvent): void {
    const isRetry = event === 'waiting' && prev === 'failed';
    if (isRetry || (event === 'added' && readCopyId(jobId))) {
      outcomes.delete(jobId);
      outcomes.set(jobId, null);
      const [oldest = ''] = outcomes.keys();
      if (outcomes.size > MAX_REMEMBERED) outcomes.delete(oldest);
    } else if (outcomes.get(jobId) === null) {
      if (event === 'completed') outcomes.set(jobId, { outcome: 'processed' });
      if (event === 'failed') outcomes.set(jobId, { outcome: 'failed', message: failedReason });
      // Another job has taken its id.
      if (event === 'added') outcomes.delete(jobId);
    } else if (event === 'failed' && outcomes.get(jobId)?.outcome === 'processed') {
      // A later job with its id has failed, and the earlier success must not answer for that one.
      outcomes.delete(jobId);
    }
  }

  async function catchUp(): Promise<Outcomes> {
    for (;;) {
      const { events, hasGap, more } = await readEvents(queue, lastId);
      if (hasGap) outcomes.clear();
      events.forEach(note);
      lastId = events.at(-1)?.id ?? lastId;
      if (!more) return outcomes;
    }
  }

  return () => {
    const caughtUp = turn.then(catchUp, catchUp);
    turn = caughtUp;
    return caughtUp;
  };
}
