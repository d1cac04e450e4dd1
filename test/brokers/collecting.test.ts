import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { collectFrom, fill, FIXTURES, forTest } from '../support/brokers';
import { backlogOf, sampleOrders } from '../support/brokers/fixture';
import { bodyOf, until } from '../support/driver';
import { startLossyProxy } from '../support/lossy-proxy';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => nixie.close());

// `describe.concurrent.for` would run them one by one.
describe.for(COLLECTOR_KINDS)('a collector of %s', { concurrent: true }, (kind) => {
  test('shows what a consumer failed, and a paced batch brings it all back, one corrected', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    const orders = sampleOrders(12, kind);
    await fill(fixture, orders.slice(0, 8));
    const { driver, destination, finds, reaches, ...collected } = await collectFrom(
      t,
      nixie,
      fixture,
    );
    await finds(8);
    await fixture.publish(orders.slice(8));
    const items = await finds(12);
    await reaches({ health: 'healthy', backlog: backlogOf(kind, 0), collectedCount: 12 });
    expect(await fixture.countDead()).toBe(BROKER_KINDS[kind].removes ? 0 : 12);

    const { category, title } = fixture.cause;
    expect(await driver.groups()).toMatchObject([
      { category, title: expect.stringMatching(title), openCount: 12 },
    ]);
    const origin = kind === 'postgres' ? { url: fixture.origin } : { kind, queue: fixture.origin };
    expect(bodyOf(await nixie.admin.get(`/destinations/${destination}`))).toMatchObject(origin);

    const original = (await collected.bodyOf(items[0])).toString();
    const patch = [{ op: 'replace', path: kind === 'sidekiq' ? '/0/fee' : '/fee', value: 3 }];
    const correction = { baseRevision: 0, reason: 'The fee was wrong', patch };
    bodyOf(await nixie.admin.post(`/dead-letters/${items[0].id}/revisions`, correction));

    fixture.consumer.accepts = () => true;
    const { counts } = await driver.replay({ pace: { ratePerSecond: 20, canary: 2 } });
    expect(counts).toMatchObject({ [kind === 'bullmq' ? 'confirmed' : 'accepted']: 12, failed: 0 });
    const expected = orders.map((body) => (body === original ? body.replace(/2\.5?0/, '3') : body));
    await until(() =>
      expect(fixture.consumer.processed.map(({ body }) => body).sort()).toEqual(expected.sort()),
    );
    await finds(12, 'state:resolved');
  });

  test('a replay that dies again is the same item, each time', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    await fill(fixture, sampleOrders(1));
    const { driver, finds, reaches } = await collectFrom(t, nixie, fixture);
    const [{ id }] = await finds(1);
    for (const deaths of [2, 3]) {
      await driver.replay();
      await reaches({ health: 'healthy' });
      await until(() => expect(fixture.consumer.failedCount).toBe(deaths));
      expect(await finds(1, 'state:open')).toMatchObject([
        { id, category: fixture.cause.category },
      ]);
    }
    fixture.consumer.accepts = () => true;
    await driver.replay();
    await until(() => expect(fixture.consumer.processed).toHaveLength(1));
    expect(await finds(1)).toMatchObject([{ id, state: 'resolved' }]);
    expect(await driver.item(id)).toMatchObject({ conflict: false });
  });

  test('stores a message that cannot be parsed, and goes on', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    const spoilt = await fixture.spoil();
    await fill(fixture, sampleOrders(1));
    const options = { rabbitmq: { options: { originQueue: fixture.origin } } }[kind];
    const collected = await collectFrom(t, nixie, fixture, options);
    const items = await collected.finds(2);
    expect(await Promise.all(items.map(collected.bodyOf))).toContainEqual(spoilt);
    for (const { id } of items)
      expect(await collected.driver.item(id)).toMatchObject({ state: 'open' });
  });

  test('says when its connection is lost, and regains it', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    const proxy = await forTest(t, startLossyProxy(fixture.settings.url));
    const { finds, reaches } = await collectFrom(t, nixie, fixture, { url: proxy.url });
    await reaches({ health: 'healthy' });
    await proxy.cut();
    await reaches({ health: 'failing', lastError: expect.stringContaining('ECONNREFUSED') });
    await fill(fixture, sampleOrders(3));
    await proxy.mend();
    await finds(3);
    await reaches({ health: 'healthy', lastError: null });
  });
});
