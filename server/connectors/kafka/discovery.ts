import { isInternalTopic } from '@/domain/brokers/kafka/address';
import type { FoundQueue } from '@/domain/brokers/kind';
import { hasDeadLetterWord } from '@/domain/brokers/queue-choice';
import type { Cluster } from './cluster';
import type { Topic } from './metadata';
import { countUnread } from './offsets';

export async function listUsersTopics(cluster: Cluster): Promise<Topic[]> {
  const topics = await cluster.listTopics();
  return topics.filter(
    ({ name, isInternal, errorCode }) => errorCode === 0 && !isInternal && !isInternalTopic(name),
  );
}

/** Kafka itself knows nothing of dead letters, so only a name can speak for a topic. */
export async function describeTopics(cluster: Cluster, names: string[]): Promise<FoundQueue[]> {
  const wanted = new Set(names);
  const topics = (await listUsersTopics(cluster)).filter(({ name }) => wanted.has(name));
  const depths = await countUnread(cluster, topics);
  return topics.map(({ name }, at) => {
    const isNamed = hasDeadLetterWord(name);
    return {
      name,
      depth: depths[at] ?? null,
      role: isNamed ? 'dead_letters' : 'unknown',
      note: isNamed ? 'It is named as dead letter topics are.' : null,
      sources: [],
    };
  });
}
