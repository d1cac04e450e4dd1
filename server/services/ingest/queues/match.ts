import { eq } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { collectorQueues, type CollectorQueueRow } from '@/db/schema';
import type { FoundQueue } from '@/domain/brokers/kind';
import {
  isMatched,
  judgeMatch,
  MAX_QUEUES,
  type Match,
  type PassedOver,
  type QueueChoice,
} from '@/domain/brokers/queue-choice';
import { readsMessages } from '@/domain/brokers/registry';
import type { Reachable } from '../../destinations/brokers/connection';
import type { Claims } from './claims';

const FULL: PassedOver = {
  cause: 'full',
  text: `A collector reads at most ${MAX_QUEUES} queues.`,
};
const REPLAY_TARGET = { role: 'in_use', note: 'Replays are sent to it.' } as const;

export function readQueueRows(db: Queryable, slug: string): Promise<CollectorQueueRow[]> {
  return db
    .select()
    .from(collectorQueues)
    .where(eq(collectorQueues.collector, slug))
    .orderBy(collectorQueues.name);
}

export interface Judged extends FoundQueue, Match {
  /** Null too where the pattern does not match it. */
  passedOver: PassedOver | null;
}

interface Known extends Claims {
  rows: Pick<CollectorQueueRow, 'name' | 'passedOver'>[];
  mayName(team: string): boolean;
}

/** What the broker says of each queue, with what Nixie knows, and what the pattern makes of both. */
export function judgeQueues(
  collector: Pick<Reachable, 'kind'> & QueueChoice,
  found: FoundQueue[],
  { rows, rivals, replayTargets, mayName }: Known,
): Judged[] {
  const { pattern, queues } = collector;
  const readsWork = readsMessages(collector.kind);
  const earlier = new Map(rows.map(({ name, passedOver }) => [name, passedOver]));
  const judged = found.map((queue): Judged => {
    const [before, rival] = [earlier.get(queue.name), rivals.get(queue.name)];
    const match = {
      ...queue,
      ...(replayTargets.has(queue.name) && queue.role !== 'in_use' && REPLAY_TARGET),
      // A consumer that was seen once may only be restarting.
      ...(before?.cause === 'in_use' && { role: 'in_use' as const, note: before.text }),
      rival: rival ? { slug: mayName(rival.team) ? rival.slug : null } : null,
      isTaken: before === null,
    };
    const isJudged = pattern !== null && isMatched(collector, queue.name);
    return { ...match, passedOver: isJudged ? judgeMatch({ pattern, readsWork }, match) : null };
  });
  const wanted = judged
    .filter(({ name, passedOver }) => passedOver === null && isMatched(collector, name))
    .sort((a, b) => Number(b.isTaken) - Number(a.isTaken));
  for (const beyond of wanted.slice(MAX_QUEUES - queues.length)) beyond.passedOver = FULL;
  return judged;
}
