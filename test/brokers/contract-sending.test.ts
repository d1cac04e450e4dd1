import { describe, expect, test, type TestContext } from 'vitest';
import { DESTINATION_KINDS, replayOf, type DestinationKind } from '@/domain/brokers/registry';
import { classifyStatus } from '@/domain/destinations/classify';
import type { Header } from '@/domain/payloads/header';
import type { SendResult } from '@/server/connectors/connector';
import { createHttpConnector } from '@/server/connectors/http/connector';
import { AddressRefusedError } from '@/server/connectors/http/lookup';
import { FIXTURES, forTest, openConnector, sampleOutgoing } from '../support/brokers';
import type { Delivered } from '../support/brokers/fixture';
import { until } from '../support/driver';
import { startLossyProxy } from '../support/lossy-proxy';
import { startReceiver } from '../support/receiver';

type Kind = DestinationKind;

async function openHttp(t: TestContext, isRefused: boolean) {
  const receiver = await forTest(t, startReceiver());
  const proxy = await forTest(t, startLossyProxy(receiver.url));
  const processed: Delivered[] = [];
  receiver.respond(({ path, body, headers }) => {
    if (path !== '/orders') return { status: 404 };
    processed.push({ body: body.toString(), headers });
    return { status: 200 };
  });
  const connector = createHttpConnector({ allowHosts: isRefused ? ['allowed.example'] : null });
  return { proxy, connector, processed, queue: 'orders' };
}

async function openBroker(t: TestContext, kind: Exclude<Kind, 'http'>, isRefused: boolean) {
  const fixture = await forTest(t, FIXTURES[kind]());
  fixture.consumer.accepts = () => true;
  const proxy = await forTest(t, startLossyProxy(fixture.settings.url));
  const refused = {
    url: proxy.url.replace('127.0.0.1', 'localhost'),
    lookup: (_host, _options, done) =>
      process.nextTick(done, new AddressRefusedError('Refused'), []),
  };
  const connector = await openConnector(fixture, isRefused ? refused : { url: proxy.url });
  return { proxy, connector, processed: fixture.consumer.processed, queue: fixture.origin };
}

/** What the engine makes of a result. */
function meaningOf(result: SendResult) {
  if (result.kind === 'failed') return result.category;
  if (result.kind === 'accepted') return 'success';
  return classifyStatus(result.status, { idempotent: false, statusMap: {} });
}

async function openLine(t: TestContext, kind: Kind, { isRefused = false } = {}) {
  const line = await (kind === 'http' ? openHttp(t, isRefused) : openBroker(t, kind, isRefused));
  const connector = await forTest(t, line.connector);
  return {
    proxy: line.proxy,
    processed: line.processed,
    async send(
      message: Parameters<typeof sampleOutgoing>[1],
      { queue = line.queue, timeoutMs = 30_000 } = {},
    ) {
      const url = new URL(`/${queue}`, line.proxy.url).href;
      return meaningOf(await connector.send(sampleOutgoing({ url, queue, timeoutMs }, message)));
    },
    /** Waits until the consumer has had just these bodies. */
    delivers: (bodies: string[]) =>
      until(() => expect(line.processed.map(({ body }) => body).sort()).toEqual(bodies.toSorted())),
  };
}

describe.for(DESTINATION_KINDS)('sending over %s', (kind) => {
  test('delivers each of many bodies once, byte for byte', async (t) => {
    const line = await openLine(t, kind);
    const bodies = Array.from(
      { length: 12 },
      (_, n) => `{"zz":${n}, "10":9007199254740993,"2":2.50,\r\n"zz":"é📦<&>"}\n`,
    );
    const results = await Promise.all(bodies.map((body, n) => line.send({ body, id: `o${n}` })));
    expect(new Set(results)).toEqual(new Set(['success']));
    await line.delivers(bodies);
  });

  // A job has no headers.
  if (!replayOf(kind)?.retriesJob) {
    test('carries stored headers and names the event, and a credential only to a broker', async (t) => {
      const line = await openLine(t, kind);
      const headers: Header[] = [
        ['tenant', 'north'],
        ['authorization', { type: 'redacted', value: '' }],
        ['x-api-key', 'captured'],
      ];
      expect(await line.send({ headers, body: '1' })).toBe('success');
      await line.delivers(['1']);
      const sent = line.processed[0].headers;
      expect(sent).toMatchObject({ tenant: 'north' });
      expect(sent).toHaveProperty(kind === 'http' ? 'webhook-id' : 'nixie-replay');
      expect(sent).not.toHaveProperty('authorization');
      expect(sent['x-api-key']).toBe(kind === 'http' ? undefined : 'captured');
    });
  }

  test('a queue that is not there is a fault of configuration, and stops no other send', async (t) => {
    const line = await openLine(t, kind);
    expect(await line.send({ body: '1' }, { queue: 'misspelt' })).toBe('configuration');
    expect(await line.send({ body: '2' })).toBe('success');
    await line.delivers(['2']);
  });

  test('while the server is away nothing leaves, and then sending resumes', async (t) => {
    const line = await openLine(t, kind);
    expect(await line.send({ body: '1', id: 'o1' })).toBe('success');
    await line.proxy.cut();
    // A send can still meet the old connection as it closes.
    await until(async () =>
      expect(await line.send({ body: '2', id: 'o2' })).toBe('downstream_unavailable'),
    );
    await line.proxy.mend();
    expect(await line.send({ body: '3', id: 'o3' })).toBe('success');
    await line.delivers(['1', '3']);
  });

  test('a connection that ends after the message left is an unknown outcome, and no repeat', async (t) => {
    const line = await openLine(t, kind);
    line.proxy.mute('987654321');
    const sending = line.send({ body: '987654321', id: '987654321' });
    await line.delivers(['987654321']);
    await line.proxy.mend();
    expect(await sending).toBe('outcome_unknown');
    expect(await line.send({ body: '2', id: 'o2' })).toBe('success');
    await line.delivers(['987654321', '2']);
  });

  test('a server that never answers ends the send at its timeout', async (t) => {
    const line = await openLine(t, kind);
    line.proxy.mute();
    // Only over HTTP does it send its message before it has heard from the server.
    const possible =
      kind === 'http' || kind === 'pubsub'
        ? /outcome_unknown|downstream_unavailable/
        : /downstream_unavailable/;
    expect(await line.send({}, { timeoutMs: 300 })).toMatch(possible);
    await line.proxy.cut();
  });

  test('an address that is refused gets nothing', async (t) => {
    const line = await openLine(t, kind, { isRefused: true });
    expect(await line.send({})).toBe('configuration');
    expect(line.processed).toEqual([]);
  });
});
