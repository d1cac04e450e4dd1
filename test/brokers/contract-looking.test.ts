import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { collectFrom, fill, FIXTURES, forTest, openReader } from '../support/brokers';
import { sampleOrders } from '../support/brokers/fixture';
import { bodyOf, until } from '../support/driver';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie({ worker: true });
});
afterAll(() => nixie.close());

const post = async (path: string, body: object) => bodyOf(await nixie.admin.post(path, body));
/** Two of them are equal. */
const withTwins = () => [...sampleOrders(3), ...sampleOrders(1)];

describe.for(COLLECTOR_KINDS)('a first look at %s', { concurrent: true }, (kind) => {
  const { removes, keeping, giveBack } = BROKER_KINDS[kind];

  test('the test and the sample take nothing, and the sample shows what collecting then finds', async (t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    await fill(fixture, sampleOrders(3, kind));
    const settings = { ...fixture.settings, maskPaths: ['/ledger'] };
    // A row names no origin, and a placeholder would show no value.
    if (kind === 'postgres') {
      await post('/destinations', { slug: 'sampled', kind: 'http', url: fixture.origin });
      settings.options = { ...settings.options, destination: 'sampled' };
    }

    const tried = await post('/collector-tests', settings);
    expect(tried).toMatchObject({ ok: true, message: null });
    expect(tried.checks).toContainEqual(
      expect.objectContaining({ need: 'read', result: 'passed' }),
    );

    const reader = await openReader(fixture);
    const mayLose = removes && (await (reader.findReturnRisk?.() ?? { mayLose: true }))?.mayLose;
    await reader.close();
    const sample = await post('/collector-samples', settings);
    expect(JSON.stringify(sample)).not.toContain('9007199254740993');
    expect(await fixture.countDead()).toBe(3);

    const { driver, finds } = await collectFrom(t, nixie, fixture, { maskPaths: ['/ledger'] });
    const items = await finds(3);
    if (mayLose) return expect(sample).toMatchObject({ groups: [], notes: [expect.any(String)] });
    const [{ title, category }] = await driver.groups();
    expect(sample.groups).toMatchObject([{ title, category, messages: { length: 3 } }]);
    for (const { id, body, masked } of sample.groups[0].messages) {
      expect({ body, masked }).toEqual({
        body: expect.stringContaining(kind === 'sidekiq' ? '2.0' : '2.50'),
        masked: true,
      });
      if (id !== null) expect(items.map(({ event }) => event.id)).toContain(id);
    }
  });

  if (keeping) {
    test('with remove: false each message stays, and is one item until it is removed after all', async (t) => {
      const fixture = await forTest(t, FIXTURES[kind]());
      await fill(fixture, withTwins());
      const options = { ...fixture.settings.options, remove: false };
      const { slug, driver, finds, reaches, restart } = await collectFrom(t, nixie, fixture, {
        options,
      });
      const [first] = await finds(4);
      await reaches({ removes: false, health: 'healthy', backlog: 0 });

      fixture.consumer.accepts = () => true;
      const replay = await driver.replay({ ids: [first.id] });
      expect(replay.warnings).toContainEqual({ kind: 'left_in_queue', count: 1 });
      await until(() => expect(fixture.consumer.processed).toHaveLength(1));
      const before = await finds(4);

      fixture.consumer.accepts = () => false;
      await fixture.publish(['{"id":"later"}']);
      await finds(5);
      await restart();
      await fixture.publish(sampleOrders(1));
      await finds(6);
      await until(async () => expect(await fixture.countDead()).toBe(6));

      bodyOf(await nixie.admin.patch(`/collectors/${slug}`, { options: { remove: 'true' } }));
      await reaches({ removes: true, health: 'healthy', backlog: 0 });
      await until(async () => expect(await fixture.countDead()).toBe(0));
      expect(await finds(6)).toEqual(expect.arrayContaining(before));
      await reaches({ collectedCount: 6 });
    });
  }

  if (giveBack) {
    test('what is given back is in the queue as it was, and is collected again only on request', async (t) => {
      const fixture = await forTest(t, FIXTURES[kind]());
      await fill(fixture, withTwins());
      const collecting = await collectFrom(t, nixie, fixture);
      const { slug, finds, reaches } = collecting;
      const [first] = await finds(4);
      const patch = [{ op: 'replace', path: '/fee', value: 3 }];
      await post(`/dead-letters/${first.id}/revisions`, {
        baseRevision: 0,
        reason: 'Wrong',
        patch,
      });

      expect(await collecting.giveBack()).toMatchObject({
        counts: { applied: 4 },
        warnings: [{ kind: 'correction_stays', count: 1 }],
        givesBackTo: [{ collector: slug, queue: fixture.settings.queue, count: 4 }],
      });
      await collecting.restart();
      await fixture.publish(['{"id":"later"}']);
      await finds(1, 'state:open');
      await finds(4, 'resolution:given_back');
      await reaches({ givenBackCount: 4, collectedCount: 5, health: 'healthy' });

      await post(`/collectors/${slug}/pause`, {});
      await until(async () => {
        const reader = await openReader(fixture);
        const { messages } = await reader.read(null, 10).finally(() => reader.close());
        expect(messages.map(({ body }) => String(body)).sort()).toEqual(withTwins().sort());
      });
      expect(fixture.consumer.failedCount).toBe(5);

      await post(`/collectors/${slug}/take-back`, {});
      await post(`/collectors/${slug}/resume`, {});
      await finds(5, 'state:open');
      await until(async () => expect(await fixture.countDead()).toBe(0));
      await finds(5);
    });
  }
});
