import { groupBy } from '@/domain/common/group-by';
import type { Cluster } from './cluster';
import { askLeaders, listPartitions, type Partition } from './leaders';
import type { Link } from './link';
import type { Topic } from './metadata';

const LIST_OFFSETS = 2;
export const READ_COMMITTED = 1;
export const NOT_A_REPLICA = -1;
/** The times that stand for a partition's first offset, and for the one after its last committed record. */
const EDGES = { start: -2, end: -1 };

type Found = [key: string, offset: number];

function keyOf(topic: string | null, index: number): string {
  return `${topic} ${index}`;
}

async function askOffsets(link: Link, partitions: Partition[], time: number): Promise<Found[]> {
  const byTopic = groupBy(partitions, ({ topic }) => topic.name);
  const reply = await link.ask({
    key: LIST_OFFSETS,
    version: link.chooseVersion(LIST_OFFSETS, 2),
    write(body) {
      body.int32(NOT_A_REPLICA).int8(READ_COMMITTED);
      body.array([...byTopic], ([name, own]) =>
        body.string(name).array(own, ({ index }) => body.int32(index).int64(time)),
      );
    },
  });
  reply.int32();
  const found: Found[] = [];
  reply.array(() => {
    const name = reply.string();
    reply.array(() => {
      const [index, errorCode] = [reply.int32(), reply.int16()];
      reply.int64();
      const offset = reply.int64();
      if (errorCode === 0 && offset >= 0) found.push([keyOf(name, index), offset]);
    });
  });
  return found;
}

/** Gives a way to look each one up, which has nothing for a partition whose leader did not say. */
export async function findEdges(
  cluster: Cluster,
  partitions: Partition[],
  edge: keyof typeof EDGES,
): Promise<(partition: Partition) => number | undefined> {
  const { answers } = await askLeaders(cluster, partitions, (link, own) =>
    askOffsets(link, own, EDGES[edge]),
  );
  const offsets = new Map(answers);
  return ({ topic, index }) => offsets.get(keyOf(topic.name, index));
}

/** For each topic, how many offsets lie between `read` and the last stable one. Null where that is not known. */
export async function countUnread(
  cluster: Cluster,
  topics: Topic[],
  read: (number | null)[] = [],
): Promise<(number | null)[]> {
  const partitions = topics.flatMap(listPartitions);
  const [startOf, endOf] = await Promise.all([
    findEdges(cluster, partitions, 'start'),
    findEdges(cluster, partitions, 'end'),
  ]);
  return topics.map((topic) =>
    listPartitions(topic).reduce<number | null>((sum, partition) => {
      const [start, end] = [startOf(partition), endOf(partition)];
      if (sum === null || start === undefined || end === undefined) return null;
      return sum + Math.max(0, end - Math.max(start, read[partition.index] ?? 0));
    }, 0),
  );
}
