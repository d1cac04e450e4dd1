import { isInternalTopic } from '@/domain/brokers/kafka/address';
import type { Check } from '@/domain/brokers/kind';
import { BrokerError, type Connection, type Reader } from '../broker';
import type { Cluster } from './cluster';
import { explainCode, NOT_AUTHORIZED } from './errors';
import { fetchFrom } from './fetch';
import { listPartitions } from './leaders';
import { findEdges } from './offsets';

const SAMPLE_SIZE = 50;
const MAX_TARGETS = 5;

/** Whether replays could be written to a topic, or null where Kafka is too old to say. Throws if not. */
export async function checkWriting(cluster: Cluster, name: string): Promise<true | null> {
  const topic = await cluster.findTopic(name);
  if (topic.rights?.write === false) throw explainCode(NOT_AUTHORIZED, name);
  await Promise.all(topic.leaders.map((_, index) => cluster.linkToLeader(topic, index)));
  return topic.rights ? true : null;
}

function toFailed(need: Check['need'], error: unknown): Check {
  if (!(error instanceof BrokerError)) throw error;
  return { need, result: 'failed', text: error.message };
}

/** A fetch from each partition's end tries every leader and the right to read, and brings next to nothing. */
async function checkReading(cluster: Cluster, name: string): Promise<Check> {
  const partitions = listPartitions(await cluster.findTopic(name));
  const endOf = await findEdges(cluster, partitions, 'end');
  const positions = partitions.map((one) => ({ ...one, offset: endOf(one) ?? 0 }));
  const { answers, faults } = await fetchFrom(cluster, positions);
  const refused = answers.find(({ errorCode }) => errorCode !== 0);
  const fault = faults[0] ?? (refused && explainCode(refused.errorCode, name));
  if (fault) return toFailed('read', fault);
  return { need: 'read', result: 'passed', text: `Every partition of ${name} can be read.` };
}

async function checkTarget(cluster: Cluster, name: string): Promise<Check> {
  try {
    if (await checkWriting(cluster, name))
      return { need: 'replay', result: 'passed', text: `This user may write to ${name}.` };
    const text = `The topic ${name} is there. This broker does not say whether the user may write to it.`;
    return { need: 'replay', result: 'unknown', text };
  } catch (error) {
    return toFailed('replay', error);
  }
}

/** Replays are tried for the topics in the settings, and for those that the first records name. */
export async function checkNeeds(
  cluster: Cluster,
  { queue, options }: Connection,
  read: Reader['read'],
): Promise<Check[]> {
  const reading = await checkReading(cluster, queue);
  const { messages = [] } = reading.result === 'passed' ? await read(null, SAMPLE_SIZE) : {};
  const named = messages.map(({ origin }) => (origin && 'queue' in origin ? origin.queue : null));
  const targets = [...new Set([options.retryTopic ?? options.originQueue, ...named])]
    .filter((name) => typeof name === 'string')
    .filter((name) => !isInternalTopic(name))
    .slice(0, MAX_TARGETS);
  if (targets.length > 0)
    return [reading, ...(await Promise.all(targets.map((name) => checkTarget(cluster, name))))];
  const text = 'No record names its origin yet. A replay needs Write on the topic that it goes to.';
  return [reading, { need: 'replay', result: 'unknown', text }];
}
