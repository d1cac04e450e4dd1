import type { Link } from './link';
import type { WireReader } from './wire';

const METADATA = 3;
const NO_ID = Buffer.alloc(16);
const NOT_TOLD = -(2 ** 31);
const READ = 1 << 3;
const WRITE = 1 << 4;

export interface Topic {
  name: string;
  errorCode: number;
  /** Another when a topic is made anew. Null before Kafka 2.8. */
  id: string | null;
  isInternal: boolean;
  /** The broker that leads each partition, by the partition's number. It is -1 where none does. */
  leaders: number[];
  /** What this user may do with it. Null before Kafka 2.3. */
  rights: { read: boolean; write: boolean } | null;
}

export interface Metadata {
  clusterId: string | null;
  brokers: { id: number; host: string; port: number }[];
  topics: Topic[];
}

function readLeaders(reply: WireReader, version: number): number[] {
  const skipBrokers = (): unknown => reply.array(() => reply.int32());
  const partitions = reply.array(() => {
    // A partition's error may be about a follower. One with no leader says so in `leader`.
    reply.int16();
    const [index, leader] = [reply.int32(), reply.int32()];
    if (version >= 7) reply.int32();
    skipBrokers();
    skipBrokers();
    if (version >= 5) skipBrokers();
    reply.skipTags();
    return [index, leader] as const;
  });
  const byIndex = new Map(partitions);
  return partitions.map((_, index) => byIndex.get(index) ?? -1);
}

function readTopic(reply: WireReader, version: number): Topic {
  const errorCode = reply.int16();
  const name = reply.string() ?? '';
  const id = version >= 10 ? reply.raw(NO_ID.length) : NO_ID;
  const isInternal = reply.int8() !== 0;
  const leaders = readLeaders(reply, version);
  const allowed = version >= 8 ? reply.int32() : NOT_TOLD;
  reply.skipTags();
  // Whoever is told of a topic may describe it, so a server that lists no rights at all does not know them.
  const isTold = allowed !== NOT_TOLD && allowed !== 0;
  return {
    name,
    errorCode,
    id: id.equals(NO_ID) ? null : id.toString('base64url'),
    isInternal,
    leaders,
    rights: isTold ? { read: (allowed & READ) !== 0, write: (allowed & WRITE) !== 0 } : null,
  };
}

export function readMetadata(reply: WireReader, version: number): Metadata {
  if (version >= 3) reply.int32();
  const brokers = reply.array(() => {
    const broker = { id: reply.int32(), host: reply.string() ?? '', port: reply.int32() };
    reply.string();
    reply.skipTags();
    return broker;
  });
  const clusterId = reply.string();
  // The controller
  reply.int32();
  return { clusterId, brokers, topics: reply.array(() => readTopic(reply, version)) };
}

/** Of these topics, or with null of all. It never has a topic created. */
export async function askMetadata(link: Link, names: string[] | null): Promise<Metadata> {
  const version = link.chooseVersion(METADATA, 2, 12);
  // Before version 4 a topic may be created by being named.
  const named = version >= 4 ? names : null;
  const reply = await link.ask({
    key: METADATA,
    version,
    isFlexible: version >= 9,
    write(body) {
      body.array(named, (name) => (version >= 10 ? body.raw(NO_ID) : body).string(name).noTags());
      // Whether to create topics, to give the rights on the cluster, and those on each topic
      if (version >= 4) body.int8(0);
      if (version >= 8 && version <= 10) body.int8(0);
      if (version >= 8) body.int8(named ? 1 : 0);
      body.noTags();
    },
  });
  return readMetadata(reply, version);
}
