import { groupBy } from '@/domain/common/group-by';
import type { Cluster } from './cluster';
import type { Link } from './link';
import type { Topic } from './metadata';

export interface Partition {
  topic: Topic;
  index: number;
}

export function listPartitions(topic: Topic): Partition[] {
  return topic.leaders.map((_, index) => ({ topic, index }));
}

/** Asks each leader about its own partitions, all at once. One that is away costs only its answers. */
export async function askLeaders<Asked extends Partition, Answer>(
  cluster: Cluster,
  partitions: Asked[],
  ask: (link: Link, own: Asked[], leaderCount: number) => Promise<Answer[]>,
): Promise<{ answers: Answer[]; faults: Error[] }> {
  const byLeader = groupBy(partitions, ({ topic, index }) => topic.leaders[index]);
  const faults: Error[] = [];
  const asking = [...byLeader.values()].map(async (own) => {
    const [first] = own;
    try {
      return await ask(await cluster.linkToLeader(first.topic, first.index), own, byLeader.size);
    } catch (error) {
      faults.push(error as Error);
      return [];
    }
  });
  return { answers: (await Promise.all(asking)).flat(), faults };
}
