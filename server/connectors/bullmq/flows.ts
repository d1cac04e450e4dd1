import { laterJobSuffix } from '@/domain/brokers/bullmq';
import type { Child } from '@/domain/brokers/bullmq/flow';
import type { JobEvent } from '../broker';
import { runAll } from '../redis/connection';
import { listJobIds } from './identity';
import type { RedisQueue } from './redis';

const CHILDREN_PER_READ = 1000;

async function describeChildren(
  { redis, key }: RedisQueue,
  parentId: string,
  named: Pick<Child, 'name' | 'isNeeded'>[],
): Promise<Child[]> {
  const fields = ['timestamp', 'parentKey', 'finishedOn'];
  const found = await runAll(redis.pipeline(named.map(({ name }) => ['hmget', name, ...fields])));
  return named.map((child, index) => {
    const [timestamp, parentKey, finishedOn] = found[index] as (string | null)[];
    const createdAtMs = Number(timestamp);
    // Another job may have taken its id.
    if (parentKey !== key(parentId))
      return { ...child, createdAtMs, state: 'removed', eventIds: [] };
    const id = child.name.startsWith(key('')) ? child.name.slice(key('').length) : null;
    const eventIds = id === null ? [] : [id, id + laterJobSuffix(createdAtMs)];
    return { ...child, createdAtMs, eventIds, state: finishedOn ? 'failed' : 'unfinished' };
  });
}

/** BullMQ retries a parent whatever became of its children, and refuses its result only after it has run. */
export async function readChildren(queue: RedisQueue, id: string): Promise<Child[]> {
  const { redis, key } = queue;
  const lists = redis
    .multi()
    .zrange(key(`${id}:unsuccessful`), '0', '-1')
    .smembers(key(`${id}:dependencies`))
    .hkeys(key(`${id}:failed`));
  const [failed, pending, ignored] = (await runAll(lists)) as [string[], string[], string[]];
  const named = [
    ...[...failed, ...pending].map((name) => ({ name, isNeeded: true })),
    ...ignored.map((name) => ({ name, isNeeded: false })),
  ];
  const children: Child[] = [];
  for (let start = 0; start < named.length; start += CHILDREN_PER_READ)
    children.push(
      ...(await describeChildren(queue, id, named.slice(start, start + CHILDREN_PER_READ))),
    );
  return children;
}

/** Of those events whose job is still failed, and lacks the result of a child. */
export async function listChildren<One extends JobEvent>(
  queue: RedisQueue,
  events: One[],
): Promise<Map<One, Child[]>> {
  const { redis, key, source } = queue;
  const jobs = events
    .filter((event) => event.source === source)
    .flatMap((event) =>
      listJobIds(event.id, event.time?.getTime() ?? null).map((id) => ({ event, id })),
    );
  if (jobs.length === 0) return new Map();
  const lists = (id: string): string[] =>
    ['unsuccessful', 'dependencies', 'failed'].map((list) => key(`${id}:${list}`));
  const counts = await runAll(redis.pipeline(jobs.map(({ id }) => ['exists', ...lists(id)])));

  const parents = jobs.filter((_, index) => counts[index] !== 0);
  const found = await Promise.all(
    parents.map(async ({ event, id }): Promise<[One, Child[]][]> => {
      const [timestamp, failedAt] = await runAll(
        redis.multi().hget(key(id), 'timestamp').zscore(key('failed'), id),
      );
      const isIt = event.time === null || Number(timestamp) === event.time.getTime();
      return isIt && failedAt !== null ? [[event, await readChildren(queue, id)]] : [];
    }),
  );
  return new Map(found.flat());
}
