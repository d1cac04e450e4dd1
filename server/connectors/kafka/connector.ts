import {
  isReturnTo,
  PARTITION_HEADER,
  readPartition,
  sortKafkaHeaders,
  TOMBSTONE_HEADER,
} from '@/domain/brokers/kafka/headers';
import { plural } from '@/domain/common/format';
import { readHeaderName } from '@/domain/payloads/header';
import type { HeaderValue } from '@/domain/payloads/header-value';
import { KEY_HEADER } from '@/domain/payloads/record-key';
import { attemptWithin, type Attempt } from '../attempt';
import { BrokerError, type BrokerConnector, type Connection } from '../broker';
import type { Outgoing } from '../connector';
import { writeStamp } from '../stamp';
import type { KafkaRecord } from './batches';
import { createCluster } from './cluster';
import { explainCode, NO_LEADER } from './errors';
import type { Topic } from './metadata';
import { checkWriting } from './needs';
import { partitionOfKey } from './partitioner';
import { produce } from './produce';

function toBytes(value: HeaderValue | undefined): Buffer | null {
  if (value === null || value === undefined) return null;
  if (typeof value === 'string') return Buffer.from(value);
  return Buffer.from(value.value, value.type === 'bytes' ? 'base64' : 'utf8');
}

function toRecord(outgoing: Outgoing, topic: string): KafkaRecord & { partition: number | null } {
  const { kept } = sortKafkaHeaders(outgoing.headers, topic);
  const property = (name: string): HeaderValue | undefined =>
    kept.find(([other]) => other === name)?.[1];
  const headers = [...kept, writeStamp(outgoing)].flatMap(
    ([stored, value]): KafkaRecord['headers'] => {
      const { name, isProperty } = readHeaderName(stored);
      return isProperty ? [] : [[name, toBytes(value)]];
    },
  );
  // A correction may have given a tombstone a value.
  const isTombstone = property(TOMBSTONE_HEADER) !== undefined && outgoing.body.length === 0;
  return {
    // With its old time, retention could delete it before anyone had read it.
    timestampMs: Date.now(),
    key: toBytes(property(KEY_HEADER)),
    value: isTombstone ? null : Buffer.from(outgoing.body),
    headers,
    partition: readPartition(property(PARTITION_HEADER)),
  };
}

function choosePartition(
  { name, leaders }: Topic,
  { key, partition }: ReturnType<typeof toRecord>,
  { headers }: Outgoing,
): number {
  if (leaders.length === 0) throw explainCode(NO_LEADER, name);
  if (partition !== null && partition < leaders.length) return partition;
  // The preview has promised the same partition, and this is no longer the topic that the record left.
  if (partition !== null && isReturnTo(name, headers)) {
    throw new BrokerError(
      'configuration',
      `The topic no longer has the partition that the record failed in.\nHint: That was partition ${partition}, and ${name} now has only ${plural(leaders.length, 'partition')}. To let the record’s key choose one, remove the header ${PARTITION_HEADER} in a correction.`,
    );
  }
  return partitionOfKey(key, leaders.length);
}

export function createConnector(connection: Connection): BrokerConnector {
  const cluster = createCluster(connection);

  async function send(outgoing: Outgoing, { leave }: Attempt): Promise<{ kind: 'accepted' }> {
    const { queue = '', timeoutMs } = outgoing.destination;
    try {
      const topic = await cluster.findTopic(queue);
      const record = toRecord(outgoing, queue);
      const partition = choosePartition(topic, record, outgoing);
      const link = await cluster.linkToLeader(topic, partition);
      await produce(link, { topic: queue, partition, record, timeoutMs }, leave);
      return { kind: 'accepted' };
    } catch (error) {
      cluster.forget(queue);
      throw error;
    }
  }

  return {
    send: (outgoing) =>
      attemptWithin(outgoing.destination.timeoutMs, (attempt) => send(outgoing, attempt)),
    check: async (name) => void (await checkWriting(cluster, name)),
    close: async () => cluster.close(),
  };
}
