import type { Broker, Connection, Reader, SharedConnection } from '../broker';
import { createCluster } from './cluster';
import { createConnector } from './connector';
import { describeTopics, listUsersTopics } from './discovery';
import { openTopic } from './reader';

async function openReader(connection: Connection): Promise<Reader> {
  const cluster = createCluster(connection);
  try {
    return { ...(await openTopic(cluster, connection)), close: async () => cluster.close() };
  } catch (error) {
    cluster.close();
    throw error;
  }
}

async function connect(connection: Connection): Promise<SharedConnection> {
  const cluster = createCluster(connection);
  try {
    await cluster.listTopics();
  } catch (error) {
    cluster.close();
    throw error;
  }
  return {
    listQueues: async () => (await listUsersTopics(cluster)).map(({ name }) => name),
    describeQueues: (names) => describeTopics(cluster, names),
    openReader: (queue) => openTopic(cluster, { ...connection, queue }),
    close: async () => cluster.close(),
  };
}

export const broker: Broker = { openReader, connect, createConnector };
