import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/collector';
import { bodyOf, until } from '../support/desk';
import { startLossyProxy } from '../support/lossy-proxy';
import { startNixie, type Nixie } from '../support/nixie';
import { collectFrom, fill, forTest, SHOPS } from '../support/shops';
import { sampleOrders } from '../support/shops/shop';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => nixie.close());

// `describe.concurrent.for` would run them one by one.
describe.for(COLLECTOR_KINDS)('a collector of %s', { concurrent: true }, (kind) => {
  test('shows what a consumer failed, and a paced batch brings it all back, one corrected', async (t) => {
    const shop = await forTest(t, SHOPS[kind]());
    const orders = sampleOrders(12);
    await fill(shop, orders.slice(0, 8));
    const { desk, destination, finds, reaches, ...collected } = await collectFrom(t, nixie, shop);
    await finds(8);
    await shop.publish(orders.slice(8));
    const items = await finds(12);
    await reaches({ health: 'healthy', backlog: 0, collectedCount: 12 });
    expect(await shop.countDead()).toBe(BROKER_KINDS[kind].removes ? 0 : 12);

    const { category, title } = shop.cause;
    expect(await desk.groups()).toMatchObject([
      { category, title: expect.stringMatching(title), openCount: 12 },
    ]);
    const origin = kind === 'postgres' ? { url: shop.origin } : { kind, queue: shop.origin };
    expect(bodyOf(await nixie.admin.get(`/destinations/${destination}`))).toMatchObject(origin);

    const original = (await collected.bodyOf(items[0])).toString();
    const patch = [{ op: 'replace', path: '/fee', value: 3 }];
    const correction = { baseRevision: 0, reason: 'The fee was wrong', patch };
    bodyOf(await nixie.admin.post(`/dead-letters/${items[0].id}/revisions`, correction));

    shop.consumer.accepts = () => true;
    const { counts } = await desk.replay({ pace: { ratePerSecond: 20, canary: 2 } });
    expect(counts).toMatchObject({ [kind === 'bullmq' ? 'confirmed' : 'accepted']: 12, failed: 0 });
    const expected = orders.map((body) => (body === original ? body.replace('2.50', '3') : body));
    await until(() =>
      expect(shop.consumer.processed.map(({ body }) => body).sort()).toEqual(expected.sort()),
    );
    await finds(12, 'state:resolved');
  });

  test('a replay that dies again is the same item, each time', async (t) => {
    const shop = await forTest(t, SHOPS[kind]());
    await fill(shop, sampleOrders(1));
    const { desk, finds, reaches } = await collectFrom(t, nixie, shop);
    const [{ id }] = await finds(1);
    for (const deaths of [2, 3]) {
      await desk.replay();
      await reaches({ health: 'healthy' });
      await until(() => expect(shop.consumer.failedCount).toBe(deaths));
      expect(await finds(1, 'state:open')).toMatchObject([{ id, category: shop.cause.category }]);
    }
    shop.consumer.accepts = () => true;
    await desk.replay();
    await until(() => expect(shop.consumer.processed).toHaveLength(1));
    expect(await finds(1)).toMatchObject([{ id, state: 'resolved' }]);
    expect(await desk.item(id)).toMatchObject({ conflict: false });
  });

  test('stores a message that cannot be parsed, and goes on', async (t) => {
    const shop = await forTest(t, SHOPS[kind]());
    const spoilt = await shop.spoil();
    await fill(shop, sampleOrders(1));
    const options = { rabbitmq: { options: { originQueue: shop.origin } } }[kind];
    const collected = await collectFrom(t, nixie, shop, options);
    const items = await collected.finds(2);
    expect(await Promise.all(items.map(collected.bodyOf))).toContainEqual(spoilt);
    for (const { id } of items)
      expect(await collected.desk.item(id)).toMatchObject({ state: 'open' });
  });

  test('says when its connection is lost, and regains it', async (t) => {
    const shop = await forTest(t, SHOPS[kind]());
    const proxy = await forTest(t, startLossyProxy(shop.settings.url));
    const { finds, reaches } = await collectFrom(t, nixie, shop, { url: proxy.url });
    await reaches({ health: 'healthy' });
    await proxy.cut();
    await reaches({ health: 'failing', lastError: expect.stringContaining('ECONNREFUSED') });
    await fill(shop, sampleOrders(3));
    await proxy.mend();
    await finds(3);
    await reaches({ health: 'healthy', lastError: null });
  });
});
