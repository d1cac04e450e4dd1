import { setImmediate as nextTurn } from 'node:timers/promises';

interface Waiting<Job, Result> {
  job: Job;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

export interface GroupCommit<Job> {
  /** Jobs with one key are committed together, one group at a time. */
  keyOf: (job: Job) => string;
  /** The share of a full group that a job takes up. */
  shareOf: (job: Job) => number;
}

/**
 * Lets requests that arrive during one commit share the next. `commit` stores all of its jobs or
 * none, and gives their results in order. Each caller hears only after the commit.
 */
export function createGroupCommit<Job, Result>(
  commit: (jobs: Job[]) => Promise<Result[]>,
  { keyOf, shareOf }: GroupCommit<Job>,
): (job: Job) => Promise<Result> {
  const queues = new Map<string, Waiting<Job, Result>[]>();

  async function commitGroup(group: Waiting<Job, Result>[]): Promise<void> {
    try {
      const results = await commit(group.map(({ job }) => job));
      results.forEach((result, index) => group[index]?.resolve(result));
    } catch (error) {
      if (group.length === 1) return group[0]?.reject(error);
      // One bad job must fail alone.
      await Promise.all(group.map((waiting) => commitGroup([waiting])));
    }
  }

  async function drain(key: string, queue: Waiting<Job, Result>[]): Promise<void> {
    while (queue.length > 0) {
      // Requests that are read in this turn of the event loop join the group too.
      await nextTurn();
      let taken = 0;
      const overflow = queue.findIndex(({ job }) => (taken += shareOf(job)) > 1);
      await commitGroup(queue.splice(0, overflow === -1 ? queue.length : Math.max(overflow, 1)));
    }
    queues.delete(key);
  }

  return (job) =>
    new Promise((resolve, reject) => {
      const key = keyOf(job);
      const waiting = { job, resolve, reject };
      const queue = queues.get(key);
      if (queue) return void queue.push(waiting);
      const started = [waiting];
      queues.set(key, started);
      void drain(key, started);
    });
}
