import { writeBatch, type KafkaRecord } from './batches';
import { explainWriteCode } from './errors';
import type { Link } from './link';

const PRODUCE = 0;
const VERSION = 7;
const ALL_REPLICAS = -1;

export interface Write {
  topic: string;
  partition: number;
  record: KafkaRecord;
  timeoutMs: number;
}

/** Resolves once every replica that is in sync has the record. It is never repeated. */
export async function produce(link: Link, write: Write, leave?: () => void): Promise<void> {
  const { topic, partition, record, timeoutMs } = write;
  const version = link.chooseVersion(PRODUCE, VERSION);
  const batch = writeBatch(record);
  leave?.();
  const reply = await link.ask({
    key: PRODUCE,
    version,
    timeoutMs,
    write(body) {
      body.string(null).int16(ALL_REPLICAS).int32(timeoutMs);
      body.array([topic], () =>
        body.string(topic).array([partition], () => body.int32(partition).bytes(batch)),
      );
    },
  });
  // One topic with one partition: their counts, the name and the number come before the error.
  reply.int32();
  reply.string();
  reply.raw(8);
  const errorCode = reply.int16();
  if (errorCode !== 0) throw explainWriteCode(errorCode, topic);
}
