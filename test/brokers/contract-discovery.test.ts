import { afterAll, beforeAll, describe, expect, test, type TestContext } from 'vitest';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { loadBroker } from '@/server/connectors/registry';
import { createPager, fill, FIXTURES, forTest } from '../support/brokers';
import { connectionTo, sampleOrders, uniqueName, type Fixture } from '../support/brokers/fixture';
import { bodyOf, until } from '../support/driver';
import { startLossyProxy } from '../support/lossy-proxy';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => nixie.close());

function addressOf({ settings: { kind, url, credentials, options } }: Fixture) {
  return { kind, url, credentials, options: { ...options, originQueue: undefined } };
}

async function collect(t: TestContext, fixture: Fixture, choice: object) {
  const slug = uniqueName('many');
  bodyOf(await nixie.admin.post('/collectors', { ...addressOf(fixture), slug, ...choice }));
  t.onTestFinished(async () => void (await nixie.admin.post(`/collectors/${slug}/pause`)));
  const get = async () => bodyOf(await nixie.admin.get(`/collectors/${slug}`));
  const shows = (expected: Record<string, object | undefined>) =>
    until(async () => {
      const { queueStatuses } = await get();
      for (const [name, status] of Object.entries(expected))
        expect(queueStatuses.find((queue) => queue.name === name)).toEqual(
          status && expect.objectContaining(status),
        );
    });
  return { slug, get, shows };
}

const kinds = COLLECTOR_KINDS.filter((kind) => BROKER_KINDS[kind].discovery);

describe.for(kinds)('many queues of %s', { concurrent: true }, (kind) => {
  const { removes } = BROKER_KINDS[kind];
  const openTwo = (t: TestContext) =>
    Promise.all([forTest(t, FIXTURES[kind]()), forTest(t, FIXTURES[kind]())]);

  test('one connection lists, describes and reads them, and a reader’s end is only its own', async (t) => {
    const [a, b] = await openTwo(t);
    await Promise.all([fill(a, sampleOrders(2)), fill(b, sampleOrders(3))]);
    const names = [a.settings.queue, b.settings.queue];
    const shared = await forTest(
      t,
      (await loadBroker(kind)).connect(connectionTo(a, { queue: '' })),
    );
    expect(await shared.listQueues()).toEqual(expect.arrayContaining(names));
    expect(await shared.describeQueues([names[1], 'misspelt'])).toMatchObject([
      { name: names[1], depth: 3, role: 'dead_letters' },
    ]);

    const [first, second] = await Promise.all(names.map((name) => shared.openReader(name)));
    await first.read(null, 10);
    await first.close();
    await expect(shared.openReader('misspelt')).rejects.toMatchObject({
      category: 'configuration',
    });
    expect(await createPager(second).drain()).toHaveLength(3);
    await second.close();
    expect(shared.findFault?.() ?? null).toBeNull();
    await until(async () => expect(await a.countDead()).toBe(2));
  });

  test('a list is collected with each queue’s health, past one that is missing and a lost connection', async (t) => {
    const [a, b] = await openTwo(t);
    await Promise.all([fill(a, sampleOrders(2)), fill(b, sampleOrders(3))]);
    const [one, two] = [a.settings.queue, b.settings.queue];
    const proxy = await forTest(t, startLossyProxy(a.settings.url));
    const { get, shows } = await collect(t, a, { url: proxy.url, queues: [one, two, 'misspelt'] });
    await shows({
      [one]: { health: 'healthy', collectedCount: 2, backlog: 0 },
      [two]: { health: 'healthy', collectedCount: 3, backlog: 0 },
      misspelt: { health: 'failing', lastError: expect.stringContaining('misspelt') },
    });
    expect(await get()).toMatchObject({ health: 'failing', collectedCount: 5 });
    expect(await b.countDead()).toBe(removes ? 0 : 3);

    await proxy.cut();
    await shows({ [two]: { health: 'failing' } });
    await fill(b, ['{"id":"late"}']);
    await proxy.mend();
    await shows({ [two]: { health: 'healthy', collectedCount: 4 } });
  });

  test('a pattern shows what it matches, takes the dead letters and no work, and lets go', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    await fill(fixture, sampleOrders(2));
    const { queue } = fixture.settings;
    const pattern = `${fixture.origin}*`;
    const discover = async () =>
      bodyOf(await nixie.admin.post('/collector-discoveries', { ...addressOf(fixture), pattern }))
        .queues;
    const taken = (await discover()).filter(({ wouldRead }) => wouldRead);
    expect(taken).toMatchObject([{ name: queue, depth: 2, otherCollector: null }]);

    const { slug, get, shows } = await collect(t, fixture, { pattern });
    await shows({ [queue]: { health: 'healthy', collectedCount: 2 } });
    expect((await get()).queueStatuses.filter(({ passedOver }) => !passedOver)).toHaveLength(1);
    expect(await discover()).toContainEqual(
      expect.objectContaining({ name: queue, otherCollector: { slug }, wouldRead: false }),
    );

    if (!fixture.removeQueue) return;
    await fixture.removeQueue();
    await shows({ [queue]: undefined });
    await until(async () => expect((await get()).health).toBe('healthy'));
  });
});
