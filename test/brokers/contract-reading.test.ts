import { describe, expect, test } from 'vitest';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/collector';
import type { Collected } from '@/server/connectors/broker';
import { AddressRefusedError } from '@/server/connectors/http/lookup';
import { until } from '../support/desk';
import { startLossyProxy } from '../support/lossy-proxy';
import { createPager, fill, forTest, openReader, SHOPS } from '../support/shops';
import { sampleOrders } from '../support/shops/shop';

function bodiesOf(messages: Collected[]) {
  return [...new Set(messages.map(({ body }) => Buffer.from(body).toString()))].sort();
}

describe.for(COLLECTOR_KINDS)('reading from %s', (kind) => {
  const { removes } = BROKER_KINDS[kind];

  test('gives every body as it was, in pages, and removes only where it says that it does', async (t) => {
    const shop = await forTest(t, SHOPS[kind]());
    const orders = sampleOrders(25);
    await fill(shop, orders);
    const reader = await forTest(t, openReader(shop));
    expect(await reader.backlog(null)).toBe(25);

    const pager = createPager(reader, 10);
    const first = await pager.page();
    expect(first.more).toBe(true);
    expect(first.messages.length).toBeLessThan(25);
    expect(bodiesOf([...first.messages, ...(await pager.drain())])).toEqual(orders.toSorted());
    expect(await reader.backlog(pager.cursor)).toBe(0);
    expect(await shop.countDead()).toBe(removes ? 0 : 25);
  });

  test('what was read but not stored is read again, the same', async (t) => {
    const shop = await forTest(t, SHOPS[kind]());
    await fill(shop, sampleOrders(1));
    const first = await openReader(shop);
    const [before] = (await first.read(null, 10)).messages;
    await first.close();

    const second = await forTest(t, openReader(shop));
    const { id, origin, headers, body } = before;
    await until(async () => {
      const { messages } = await second.read(null, 10);
      expect(messages).toMatchObject([{ id, origin, headers, body, redelivered: true }]);
    });
  });

  test('a queue that is not there is named', async (t) => {
    const shop = await forTest(t, SHOPS[kind]());
    await expect(openReader(shop, { queue: 'misspelt' })).rejects.toMatchObject({
      category: 'configuration',
      message: expect.stringContaining('misspelt'),
    });
  });

  // The emulator takes any key.
  if (kind !== 'sqs') {
    test('a wrong password is a fault of authentication', async (t) => {
      const shop = await forTest(t, SHOPS[kind]());
      const credentials = { ...shop.settings.credentials, password: 'not the password' };
      await expect(openReader(shop, { credentials })).rejects.toMatchObject({
        category: 'authentication',
      });
    });
  }

  test('a host is reached only as the address check allows', async (t) => {
    const shop = await forTest(t, SHOPS[kind]());
    const url = shop.settings.url.replace('127.0.0.1', 'localhost');
    await (await openReader(shop, { url })).close();
    const lookup = (_host, _options, done) =>
      process.nextTick(done, new AddressRefusedError('Refused'), []);
    await expect(openReader(shop, { url, lookup })).rejects.toThrow('Refused');
  });

  test('a lost connection is an error, never an empty queue', async (t) => {
    const shop = await forTest(t, SHOPS[kind]());
    const proxy = await forTest(t, startLossyProxy(shop.settings.url));
    const reader = await forTest(t, openReader(shop, { url: proxy.url }));
    await proxy.cut();
    await expect(reader.read(null, 10)).rejects.toThrow();
  });
});
