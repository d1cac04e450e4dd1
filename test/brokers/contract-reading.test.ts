import { describe, expect, test } from 'vitest';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { describeTrouble } from '@/domain/brokers/trouble';
import type { Collected } from '@/server/connectors/broker';
import { describeBrokerFailure } from '@/server/connectors/broker-failure';
import { AddressRefusedError } from '@/server/connectors/http/lookup';
import { createPager, fill, FIXTURES, forTest, openReader } from '../support/brokers';
import { backlogOf, sampleOrders } from '../support/brokers/fixture';
import { createKeyFile } from '../support/brokers/pubsub-gate';
import { until } from '../support/driver';
import { startLossyProxy } from '../support/lossy-proxy';
import { startReceiver } from '../support/receiver';

function bodiesOf(messages: Collected[]) {
  return [...new Set(messages.map(({ body }) => Buffer.from(body).toString()))].sort();
}

describe.for(COLLECTOR_KINDS)('reading from %s', (kind) => {
  const { removes } = BROKER_KINDS[kind];

  test('gives every body as it was, in pages, and removes only where it says that it does', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    const orders = sampleOrders(25, kind);
    await fill(fixture, orders);
    const reader = await forTest(t, openReader(fixture));
    expect(await reader.backlog(null)).toBe(backlogOf(kind, 25));

    const pager = createPager(reader, 10);
    const first = await pager.page();
    expect(first.more).toBe(true);
    expect(first.messages.length).toBeLessThan(25);
    expect(bodiesOf([...first.messages, ...(await pager.drain())])).toEqual(orders.toSorted());
    expect(await reader.backlog(pager.cursor)).toBe(backlogOf(kind, 0));
    expect(await fixture.countDead()).toBe(removes ? 0 : 25);
  });

  test('what was read but not stored is read again, the same', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    await fill(fixture, sampleOrders(1));
    const first = await openReader(fixture);
    const [before] = (await first.read(null, 10)).messages;
    await first.close();

    const second = await forTest(t, openReader(fixture));
    const { id, origin, headers, body } = before;
    await until(async () => {
      const { messages } = await second.read(null, 10);
      expect(messages).toMatchObject([{ id, origin, headers, body, redelivered: true }]);
    });
  });

  test('a queue that is not there is named', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    const queue = kind === 'pubsub' ? 'projects/shop/subscriptions/misspelt' : 'misspelt';
    const change = kind === 'sidekiq' ? { options: { namespace: 'misspelt' } } : { queue };
    await expect(openReader(fixture, change)).rejects.toMatchObject({
      category: 'configuration',
      message: expect.stringContaining('misspelt'),
    });
  });

  // The emulator takes any key.
  if (kind !== 'sqs') {
    test('a wrong password is a fault of authentication', async (t) => {
      const fixture = await forTest(t, FIXTURES[kind]());
      const wrong =
        kind === 'pubsub'
          ? { serviceAccountKey: createKeyFile().text }
          : { password: 'not the password' };
      const credentials = { ...fixture.settings.credentials, ...wrong };
      await expect(openReader(fixture, { credentials })).rejects.toMatchObject({
        category: 'authentication',
      });
    });
  }

  test('a host is reached only as the address check allows', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    const url = fixture.settings.url.replace('127.0.0.1', 'localhost');
    await (await openReader(fixture, { url })).close();
    const lookup = (_host, _options, done) =>
      process.nextTick(done, new AddressRefusedError('Refused'), []);
    await expect(openReader(fixture, { url, lookup })).rejects.toThrow('Refused');
  });

  test('the port of a web server is a trouble that an operator can be told', async (t) => {
    t.skip(kind === 'postgres', 'Its client connects again until its time is up');
    const fixture = await forTest(t, FIXTURES[kind]());
    const web = await forTest(t, startReceiver());
    const url = new URL(fixture.settings.url);
    url.port = new URL(web.url).port;
    const error = await openReader(fixture, { url: url.href }).catch((thrown) => thrown);
    const { message } = describeBrokerFailure(error, { credentials: {} });
    expect(describeTrouble('silent', message), message).toMatch(/port.* may be wrong/);
  });

  test('a lost connection is an error, never an empty queue', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    const proxy = await forTest(t, startLossyProxy(fixture.settings.url));
    const reader = await forTest(t, openReader(fixture, { url: proxy.url }));
    await proxy.cut();
    await expect(reader.read(null, 10)).rejects.toThrow();
  });
});
