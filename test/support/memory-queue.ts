import type { Broker, Collected, Reader, ReturnRisk } from '@/server/connectors/broker';
import { dead } from './collecting';

/** A dead letter queue that hands out, holds and takes back messages as a classic one of RabbitMQ's does. */
export function createMemoryQueue() {
  let [ready, held] = [[] as Collected[], [] as Collected[]];
  const queue = {
    risk: null as ReturnRisk | null,
    losesReplies: false,
    counts: { reads: 0 },
    add: (...messages: Collected[]) => void ready.push(...messages),
    waiting: () => ready,
    clear: () => ready.splice(0),
    putBack() {
      [ready, held] = [[...held.map((one) => ({ ...one, redelivered: true })), ...ready], []];
    },
  };
  const reader: Reader = {
    async read(cursor, limit) {
      queue.counts.reads += 1;
      const messages = ready.splice(0, limit);
      held.push(...messages);
      return { messages, cursor, more: ready.length > 0 };
    },
    acknowledge: async (stored) => void (held = held.filter((one) => !stored.includes(one))),
    backlog: async () => ready.length + held.length,
    findReturnRisk: async () => queue.risk,
    putBack: async () => queue.putBack(),
    close: async () => queue.putBack(),
  };
  const unused = () => Promise.reject(new Error('Not in these tests'));
  const broker: Broker = {
    openReader: async () => reader,
    createConnector: () => ({
      async giveBack({ headers, body }) {
        queue.add(dead({ headers, body }));
        if (!queue.losesReplies) return { kind: 'accepted', durationMs: 1 };
        return { kind: 'failed', category: 'outcome_unknown', message: 'Lost', durationMs: 1 };
      },
      send: unused,
      check: unused,
      close: async () => {},
    }),
  };
  return Object.assign(queue, { reader, broker });
}
export type MemoryQueue = ReturnType<typeof createMemoryQueue>;
