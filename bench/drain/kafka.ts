import type { Json } from '@/domain/common/json-value';
import { provideKcat } from '@/scripts/provide-tools.js';
import type { Reader } from '@/server/connectors/broker';
import { createCheckedLookup } from '@/server/connectors/http/lookup';
import { broker } from '@/server/connectors/kafka';
import { startMock } from '@/test/support/brokers/kafka/kcat';
import { messageFor, ORIGIN, PAGE_SIZE, type Source } from './source';

const PARTITIONS = 4;
const HEADERS = [
  `kafka_dlt-original-topic=${ORIGIN}`,
  'kafka_dlt-exception-fqcn=com.shop.StockException',
  'kafka_dlt-exception-message=No stock',
].flatMap((header) => ['-H', header]);

/** The client is Nixie's own, so the bare consumer is its reader with nothing stored. */
export const KAFKA: Source = {
  // The mock keeps about 5 MB of each partition, and all that is unread may be in one.
  holds: 4000,
  provide: provideKcat,
  start: async () => async (queue) => {
    const mock = await startMock();
    for (const topic of [ORIGIN, queue]) await mock.createTopic(topic);
    const address = { url: mock.url, queue, options: {}, credentials: {} };
    let reader: Reader | undefined;
    let cursor: Json = null;
    let turn = 0;
    return {
      settings: { kind: 'kafka', ...address },
      async add(events) {
        const lines = events.map((n) => messageFor(n).body).join('\n');
        await mock.produce(queue, lines, '-p', String(turn++ % PARTITIONS), ...HEADERS);
      },
      async take() {
        reader ??= await broker.openReader({ ...address, lookup: createCheckedLookup() });
        const page = await reader.read(cursor, PAGE_SIZE);
        ({ cursor } = page);
        return page.messages.length;
      },
      async close() {
        await reader?.close();
        await mock.close();
      },
    };
  },
};
