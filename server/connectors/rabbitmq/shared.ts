import type { Connection, SharedConnection } from '../broker';
import { describeQueues, listQueues } from './discovery';
import { branchLink, openLink, type Link } from './link';
import { openReader, startReading } from './reader';

/**
 * Each queue has a channel. RabbitMQ refuses to read some queues, such as streams, by closing the whole
 * connection. That one is then replaced, and the queue is tried on a connection of its own from there on.
 */
export async function connect(connection: Connection): Promise<SharedConnection> {
  const [opened, apart] = [new Set<string>(), new Set<string>()];
  let isClosed = false;

  async function open(): Promise<Link> {
    const link = await openLink(connection, 'Nixie collecting');
    if (isClosed) await link.close();
    return link;
  }
  let current = await open();
  let replacing: Promise<Link> | undefined;

  function findCulprit(): string | undefined {
    const message = current.fault?.message ?? '';
    return [...opened].find((queue) => message.includes(`queue '${queue}' in vhost`));
  }

  async function mend(): Promise<Link> {
    const culprit = findCulprit();
    if (culprit === undefined) return current;
    apart.add(culprit);
    current = await (replacing ??= open().finally(() => (replacing = undefined)));
    return current;
  }

  return {
    listQueues: () => listQueues(connection),
    describeQueues: async (names) => describeQueues(connection, await mend(), names),
    async openReader(queue) {
      const link = await mend();
      opened.add(queue);
      const own = { ...connection, queue };
      return apart.has(queue) ? openReader(own) : startReading(branchLink(link), own);
    },
    findFault: () => (findCulprit() === undefined ? current.fault : null),
    close() {
      isClosed = true;
      return current.close();
    },
  };
}
