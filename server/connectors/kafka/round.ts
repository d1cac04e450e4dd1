import type { Missed } from '@/domain/brokers/unseen';
import { readCommitted, type Step } from './batches';
import type { Cluster } from './cluster';
import { isMadeAnew, startOver, takeUpPartitions, type Cursor } from './cursor';
import { explainCode, NO_LEADER, OFFSET_OUT_OF_RANGE } from './errors';
import { fetchFrom, type Fetched } from './fetch';
import { findEdges } from './offsets';

/** One fetch from each partition of a topic. */
export interface Round {
  steps: AsyncGenerator<Step & { partition: number }>;
  /** Why some partition gave nothing. */
  fault: Error | null;
  /** Set where the cursor had to be moved. It is not exact where the topic was made anew. */
  missed?: Missed;
}

async function* walk(fetched: Fetched[]): Round['steps'] {
  for (const one of fetched)
    for await (const step of readCommitted(one)) yield { ...step, partition: one.index };
}

function beginAnew(cursor: Cursor): Round {
  startOver(cursor);
  return { steps: walk([]), fault: null, missed: { count: 0, isExact: false } };
}

/** Moves `cursor` only where Kafka no longer has its offsets. `turn` says which partition is served first. */
export async function fetchRound(
  cluster: Cluster,
  name: string,
  cursor: Cursor,
  turn: number,
): Promise<Round> {
  const topic = await cluster.findTopic(name);
  cursor.identity = cluster.identify(topic);
  if (isMadeAnew(cursor, topic)) return beginAnew(cursor);
  takeUpPartitions(cursor, topic);
  const positions = cursor.offsets.map((_, at, all) => {
    const index = (at + turn) % all.length;
    return { topic, index, offset: all[index] ?? 0 };
  });
  const { answers, faults } = await fetchFrom(cluster, positions);

  const outside = answers.filter(({ errorCode }) => errorCode === OFFSET_OUT_OF_RANGE);
  const startOf = await findEdges(cluster, outside, 'start');
  let missed: Missed | undefined;
  for (const answer of answers) {
    const { index, offset, errorCode } = answer;
    const start = startOf(answer);
    if (errorCode === 0) {
      cursor.offsets[index] = offset;
    } else if (start === undefined) {
      faults.push(explainCode(outside.includes(answer) ? NO_LEADER : errorCode, name));
    } else if (start > offset) {
      const count = start - (cursor.offsets[index] ?? start);
      missed = { count: (missed?.count ?? 0) + count, isExact: true };
      cursor.offsets[index] = start;
    } else {
      // The offset lies past the partition's end.
      cluster.forget(name);
      return beginAnew(cursor);
    }
  }
  if (faults.length > 0) cluster.forget(name);
  const steps = walk(answers.filter(({ errorCode }) => errorCode === 0));
  return { steps, fault: faults[0] ?? null, missed };
}
