import { after, LAST_SCORE, listMembers, readMembers, type Sidekiq } from './dead-set';
import { nameOf, readJob, type Job } from './job';

const PAGE_SIZE = 500;
/** Within this time of reading the whole set, only what has been added at its end is read. */
const TRUST_INDEX_MS = 5000;

export interface DeadJob {
  member: Buffer;
  job: Job;
}

/** `name` is from `nameJob`, and `score` is where the job was once seen. */
export type FindDeadJob = (name: string, score: number | null) => Promise<DeadJob | null>;

/**
 * A job that has died again has another score, and Redis cannot look a member up by its `jid`. A scan for
 * each would cost a large batch the square of its size, so one pass over the set serves them all.
 */
export function createFinder(sidekiq: Sidekiq): FindDeadJob {
  let scores = new Map<string, number>();
  let through: number | null = null;
  let builtAt = -Infinity;
  let turn: Promise<unknown> = Promise.resolve();

  async function findAt(name: string, score: number | null | undefined): Promise<DeadJob | null> {
    if (typeof score !== 'number' || !Number.isFinite(score)) return null;
    for (const { bytes } of await listMembers(sidekiq, [`${score}`, `${score}`])) {
      const job = readJob(bytes);
      if (job && nameOf(job) === name) return { member: bytes, job };
    }
    return null;
  }

  async function refresh(): Promise<void> {
    const isWhole = performance.now() - builtAt > TRUST_INDEX_MS;
    const found = isWhole ? new Map<string, number>() : scores;
    let last = isWhole ? null : through;
    for (let more = true; more;) {
      const page = await readMembers(sidekiq, [after(last), LAST_SCORE], PAGE_SIZE);
      for (const { bytes, score } of page.members) {
        const job = readJob(bytes);
        if (job) found.set(nameOf(job), score);
        last = score;
      }
      ({ more } = page);
    }
    [scores, through] = [found, last];
    if (isWhole) builtAt = performance.now();
  }

  return async (name, score) => {
    const known = (await findAt(name, scores.get(name))) ?? (await findAt(name, score));
    if (known) return known;
    turn = turn.then(refresh, refresh);
    await turn;
    return findAt(name, scores.get(name));
  };
}
