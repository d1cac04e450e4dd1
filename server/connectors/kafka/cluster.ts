import type { Socket } from 'node:net';
import {
  isTopicName,
  listSeeds,
  nameServer,
  toServer,
  type Server,
} from '@/domain/brokers/kafka/address';
import { BrokerError, type Connection } from '../broker';
import { explainCode, NO_LEADER, UNKNOWN_TOPIC } from './errors';
import { openLink, type Link } from './link';
import { askMetadata, type Topic } from './metadata';
import { createLogin } from './sasl';
import { openSocket } from './socket';

/** So long may a new partition go unread, and an old leader be asked. */
const TOPIC_KEPT_MS = 2000;

/** The links to one cluster's brokers. Each is opened when it is needed, and again after a loss. */
export interface Cluster {
  listTopics(): Promise<Topic[]>;
  /** As it was a moment ago. Throws if it is not there. */
  findTopic(name: string): Promise<Topic>;
  /** The same at any broker. Clusters that were set up from one example share an id, and their topics do not. */
  identify(topic: Topic): string | null;
  /** Has the next `findTopic` ask the cluster. */
  forget(name: string): void;
  linkToLeader(topic: Topic, partition: number): Promise<Link>;
  close(): void;
}

export function createCluster(connection: Connection): Cluster {
  const logIn = createLogin(connection);
  const sockets = new Set<Socket>();
  const links = new Map<string, Promise<Link>>();
  const topics = new Map<string, { asking: Promise<Topic>; at: number }>();
  let brokers = new Map<number, Server | null>();
  let lastAsked: Server[] = [];
  let clusterId: string | null = null;
  let isClosed = false;

  async function connect(server: Server): Promise<Link> {
    if (isClosed) throw new Error('The connection to Kafka is closed');
    const socket = openSocket(connection, server);
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    try {
      const link = await openLink(socket, nameServer(server));
      await logIn(link);
      return link;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }

  async function linkTo(server: Server): Promise<Link> {
    const name = nameServer(server);
    const held = links.get(name);
    const link = await held;
    if (link?.isOpen) return link;
    // Another caller may have replaced it meanwhile.
    if (links.get(name) !== held) return linkTo(server);
    const opening = connect(server);
    links.set(name, opening);
    opening.catch(() => links.delete(name));
    return opening;
  }

  /** Any broker knows the whole cluster, so each is tried until one answers. */
  async function describe(names: string[] | null): Promise<Topic[]> {
    const known = [...lastAsked, ...listSeeds(connection), ...brokers.values()];
    const servers = new Map(known.flatMap((one) => (one ? [[nameServer(one), one] as const] : [])));
    const failures: unknown[] = [];
    for (const server of servers.values()) {
      try {
        const metadata = await askMetadata(await linkTo(server), names);
        brokers = new Map(metadata.brokers.map(({ id, host, port }) => [id, toServer(host, port)]));
        lastAsked = [server];
        clusterId = metadata.clusterId;
        return metadata.topics;
      } catch (error) {
        if (error instanceof BrokerError && error.category === 'authentication') throw error;
        failures.push(error);
      }
    }
    throw failures[0] ?? new BrokerError('configuration', 'The URL names no broker.');
  }

  async function askTopic(name: string): Promise<Topic> {
    const found = isTopicName(name) ? await describe([name]) : [];
    const topic = found.find((one) => one.name === name);
    if (!topic || topic.errorCode !== 0) throw explainCode(topic?.errorCode ?? UNKNOWN_TOPIC, name);
    return topic;
  }

  return {
    listTopics: () => describe(null),
    findTopic(name) {
      const kept = topics.get(name);
      if (kept && performance.now() - kept.at < TOPIC_KEPT_MS) return kept.asking;
      const asking = askTopic(name);
      topics.set(name, { asking, at: performance.now() });
      asking.catch(() => topics.delete(name));
      return asking;
    },
    identify: ({ id }) => [clusterId, id].filter(Boolean).join(' ') || null,
    forget: (name) => void topics.delete(name),
    async linkToLeader({ name, leaders }, partition) {
      const server = brokers.get(leaders[partition] ?? -1);
      if (server === undefined) throw explainCode(NO_LEADER, name);
      if (server !== null) return linkTo(server);
      const message = `The leader of ${name} advertises no usable address. Check its advertised.listeners.`;
      throw new BrokerError('configuration', message);
    },
    close() {
      isClosed = true;
      for (const socket of sockets) socket.destroy();
    },
  };
}
