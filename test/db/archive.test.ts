import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as lock from '@/server/services/destinations/lock';
import { createCaller } from '../support/client';
import { bodyOf, createDriver, until } from '../support/driver';
import { useIncident } from '../support/incident';
import { endpointFor, sendEvent } from '../support/ledger';

const t = useIncident();
const reason = 'No longer used';

const post = async (path, body?) => bodyOf(await t.nixie.admin.post(path, body));
const get = async (path) => bodyOf(await t.nixie.admin.get(path));
const here = () => `/destinations/${t.slug}`;
const endpoint = () => `/endpoints/to-${t.slug}`;
const addEndpoint = () => post('/endpoints', endpointFor(t.slug));
const listActions = async (slug = t.slug) =>
  (await get(`/audit?destination=${slug}`)).items.map(({ action }) => action);

async function expectRefusal(replying, status, words) {
  const { body } = await replying;
  expect(body).toMatchObject({ status, detail: expect.stringContaining(words) });
}
const refusesArchiving = (words) =>
  expectRefusal(t.nixie.admin.post(`${here()}/archive`), 409, words);
const refusesRemoving = (words) => expectRefusal(t.nixie.admin.delete(here()), 409, words);

describe('a destination', () => {
  test('with no history is removed, and its slug is free', async () => {
    await t.configure({ sensitivity: 'financial', headers: { authorization: 'sample-secret' } });
    expect((await t.nixie.admin.delete(here())).status).toBe(204);
    expect((await t.nixie.admin.get(here())).status).toBe(404);
    expect(await listActions()).toContain('destination.removed');
    await t.driver.reportMany(1);
    expect(await get(here())).toMatchObject({ placeholder: true, openCount: 1, headerNames: [] });
  });

  test('is not removed from under an endpoint, a collector, a token or a hold', async () => {
    const { admin } = t.nixie;
    await addEndpoint();
    await refusesRemoving(`The endpoint to-${t.slug}`);
    bodyOf(await admin.delete(endpoint()));

    const table = { kind: 'postgres', url: 'postgres://127.0.0.1/shop', queue: 'failed' };
    await post('/collectors', {
      ...table,
      slug: 'rows',
      paused: true,
      options: { destination: t.slug },
    });
    await refusesRemoving('The collector rows');
    await refusesArchiving('The collector rows');
    bodyOf(await admin.patch('/collectors/rows', { options: { destination: null } }));

    const { id } = await post('/tokens', { name: 'App', scopes: ['report'], destination: t.slug });
    await refusesRemoving('The token “App”');
    bodyOf(await admin.delete(`/tokens/${id}`));

    const narrowed = await post('/tokens', { name: 'Mine', destinations: [t.slug] });
    await refusesRemoving('The token “Mine”');
    bodyOf(await admin.delete(`/tokens/${narrowed.id}`));

    await post(`${here()}/legal-hold`, { reason });
    await refusesRemoving('legal hold');
    await post(`${here()}/legal-hold/release`, { reason });
    expect((await admin.delete(here())).status).toBe(204);
  });

  test('that is removed while a report waits for it leaves a placeholder with that report', async () => {
    const { ctx } = t.nixie;
    const reads = vi.spyOn(lock, 'transactionFor').mockImplementationOnce(async (...given) => {
      bodyOf(await t.nixie.admin.delete(here()));
      return lock.transactionFor(ctx, given[1], given[2]);
    });
    onTestFinished(() => reads.mockRestore());
    await t.driver.reportMany(1);
    expect(await get(here())).toMatchObject({ placeholder: true, openCount: 1 });
  });

  test('is archived only once nothing waits, and keeps its history', async () => {
    const [id] = await t.driver.reportMany(1);
    await refusesArchiving('unresolved dead letters');
    await post(`${here()}/pause`);
    const batch = await t.driver.submit('replay');
    await refusesArchiving(`Batch ${batch.id}`);
    await post(`${here()}/resume`);
    await t.driver.reaches(batch, { status: 'finished' });
    await refusesRemoving('Archive it instead');
    expect((await get(here())).can).toMatchObject({
      archive: { allowed: true },
      remove: { allowed: false },
    });

    expect((await post(`${here()}/archive`, { reason })).archivedAt).not.toBeNull();
    expect(await t.driver.item(id)).toMatchObject({ state: 'resolved' });
    expect(await listActions()).toContain('destination.archived');
  });

  test('once archived stores what arrives, and is sent nothing until it is restored', async () => {
    const { admin } = t.nixie;
    await post(`${here()}/archive`);
    const [id] = await t.driver.reportMany(1);
    expect(await t.driver.groups()).toHaveLength(1);
    expect(await get(here())).toMatchObject({ openCount: 1, archivedAt: expect.any(String) });
    expect((await t.driver.item(id)).can.replay.reason).toContain('archived');
    await expectRefusal(
      admin.post('/batches', { action: 'replay', ids: [id], reason }),
      409,
      'archived',
    );
    await expectRefusal(admin.post(`${here()}/test`), 409, 'archived');
    await expectRefusal(admin.post('/endpoints', endpointFor(t.slug)), 422, 'archived');
    const table = {
      slug: 'late',
      kind: 'postgres',
      url: 'postgres://127.0.0.1/shop',
      queue: 'late',
      paused: true,
    };
    await expectRefusal(
      admin.post('/collectors', { ...table, options: { destination: t.slug } }),
      422,
      'archived',
    );
    const ids = await createDriver(admin, `${t.slug}-other`).reportMany(1);
    await expectRefusal(
      admin.post('/batches', { action: 'move', ids, to: t.slug, reason }),
      422,
      'archived',
    );
    expect(t.receiver.requests).toEqual([]);

    await post(`${here()}/restore`);
    await t.driver.replay();
    expect(t.receiver.requests).toHaveLength(1);
  });
});

describe('an endpoint', () => {
  const send = async (id) => (await sendEvent(t.nixie.url, t.slug, id)).status;

  test('once archived refuses and counts requests, and still delivers what it has', async () => {
    await addEndpoint();
    await post(`${here()}/pause`);
    expect(await send('a')).toBe(202);
    await expectRefusal(t.nixie.admin.delete(endpoint()), 409, 'Archive it instead');
    await refusesArchiving(`The endpoint to-${t.slug}`);
    await post(`${endpoint()}/archive`, { reason });
    const refused = await fetch(`${t.nixie.url}/in/to-${t.slug}`, { method: 'POST' });
    expect(await refused.json()).toMatchObject({
      status: 404,
      detail: 'This endpoint is archived.',
    });
    await expectRefusal(t.nixie.admin.patch(endpoint(), { disabled: false }), 409, 'Restore it');
    expect(await get(endpoint())).toMatchObject({ refusedLastDay: 1, disabled: false });
    await refusesArchiving('waiting to be delivered');

    await post(`${here()}/resume`);
    await until(() => post(`${here()}/archive`));
    expect(t.receiver.requests).toHaveLength(1);
    expect((await get(`/events?endpoint=to-${t.slug}`)).items).toHaveLength(1);

    await expectRefusal(t.nixie.admin.post(`${endpoint()}/restore`), 409, `${t.slug} is archived`);
    await post(`${here()}/restore`);
    await post(`${endpoint()}/restore`);
    expect(await send('b')).toBe(202);
  });

  test('with no events is removed, and a namesake inherits nothing', async () => {
    await post('/endpoints', {
      ...endpointFor(t.slug),
      secrets: [`whsec_${btoa('another sample secret for it')}`],
    });
    expect(await send('a')).toBe(401);
    expect((await t.nixie.admin.delete(endpoint())).status).toBe(204);
    expect(await send('a')).toBe(404);
    expect(await addEndpoint()).toMatchObject({ refusedLastDay: 0 });
    expect(await listActions()).toContain('endpoint.removed');
  });
});

describe('merging a placeholder', () => {
  const typo = () => `${t.slug}-typo`;
  const wrong = (client = t.nixie.admin) => createDriver(client, typo());
  const merge = (client = t.nixie.admin) =>
    client.post(`/destinations/${typo()}/merge`, { to: t.slug, reason });
  const placeOf = async (id) => (await get(`/dead-letters/${id}`)).destination;

  test('moves its items by a batch, and later reports follow without making a second item', async () => {
    const [first] = await wrong().reportMany(2);
    const { destination, batches } = bodyOf(await merge());
    expect(destination).toMatchObject({ mergedInto: t.slug, openCount: 2 });
    expect(batches).toMatchObject([{ action: 'move', status: 'draft', total: 2 }]);

    const [again, fresh] = await wrong().report(wrong().failure('e0'), wrong().failure('new'));
    expect([again, await placeOf(again), await placeOf(fresh)]).toEqual([first, typo(), t.slug]);

    await wrong().reaches(await wrong().command(batches[0], 'submit'), { status: 'finished' });
    expect(await wrong().report(wrong().failure('e0'))).toEqual([first]);
    expect(await t.driver.list()).toHaveLength(3);
    expect(bodyOf(await merge()).batches).toEqual([]);
    for (const slug of [typo(), t.slug]) {
      expect((await listActions(slug)).filter((one) => one === 'destination.merged')).toHaveLength(
        1,
      );
    }

    await expectRefusal(
      t.nixie.admin.post('/destinations', { slug: typo(), url: t.receiver.url }),
      409,
      'archived',
    );
    await post(`/destinations/${typo()}/restore`);
    expect(await placeOf((await wrong().reportMany(1, 'later'))[0])).toBe(typo());
    expect(await wrong().report(wrong().failure('new'))).toEqual([fresh]);
  });

  test('takes confirmations along, under either name', async () => {
    await t.configure({ completion: 'callback' });
    await wrong().reportMany(1);
    const asked = { name: 'App', scopes: ['report', 'confirm'], destination: typo() };
    const app = createCaller(t.nixie.url, (await post('/tokens', asked)).token);
    const confirm = (destination, id) =>
      app.post('/confirmations', {
        destination,
        event: { source: wrong().failure(id).event.source, id },
        outcome: 'processed',
      });
    expect((await confirm(t.slug, 'c0')).status).toBe(403);
    bodyOf(await merge());
    const ids = await wrong(app).reportMany(2, 'c');
    await t.driver.submit('replay');
    await until(() => expect(t.receiver.requests).toHaveLength(2));
    expect([bodyOf(await confirm(typo(), 'c0')), bodyOf(await confirm(t.slug, 'c1'))]).toEqual(
      ids.map((deadLetterId) => ({ status: 'applied', deadLetterId })),
    );
  });

  test('takes imported rows along, and keeps apart those whose id is taken there', async () => {
    await wrong().reportMany(1);
    await t.driver.report(t.driver.failure('shared'));
    bodyOf(await merge());
    const shared = wrong().failure('shared');
    const rows = [
      wrong().failure('row'),
      {
        ...shared,
        event: { ...shared.event, body: { other: true } },
        row: { key: 'a', sharedId: true },
      },
    ];
    const path = `/imports/${(await post('/imports', { fileName: 'a.csv' })).id}`;
    const place = { destination: t.slug, placeholder: false };
    expect(await post(`${path}/reports`, rows)).toMatchObject({ ...place, counts: { created: 2 } });
    expect(await post(`${path}/reports`, rows)).toMatchObject({ ...place, counts: { created: 0 } });
    expect(await t.driver.list()).toHaveLength(3);
    expect(await listActions()).toContain('import.started');
  });

  test('is ended only by an admin of both teams, and in both trails', async () => {
    const local = await t.nixie.person('admin', 'default');
    await t.nixie.person('admin', 'shipping');
    await t.configure({ team: 'shipping' });
    await wrong().reportMany(1);
    bodyOf(await merge());
    const [path, to] = [`/destinations/${typo()}`, `${t.slug}-own`];
    bodyOf(await local.post('/destinations', { slug: to, url: t.receiver.url }));
    for (const replying of [
      local.post(`${path}/restore`),
      local.post(`${path}/merge`, { to, reason }),
      local.post('/configuration', { destinations: [{ slug: typo(), archived: false }] }),
      local.post('/tokens', { name: 'App', scopes: ['confirm'], destination: typo() }),
    ]) {
      await expectRefusal(replying, 403, 'team shipping');
    }
    expect(bodyOf(await local.get(path)).can.restore.allowed).toBe(false);
    await post(`${path}/restore`);
    expect(await listActions()).toContain('destination.unmerged');
    expect(await listActions(typo())).toContain('destination.restored');
  });

  test('drafts no empty batch for an item that the other destination has too', async () => {
    await wrong().reportMany(1);
    await t.driver.reportMany(1);
    expect(bodyOf(await merge())).toMatchObject({ destination: { openCount: 1 }, batches: [] });
    await expectRefusal(merge(), 409, 'this source and id. Export any that you need, and discard');
  });

  test('lets nobody report to a team that they could not name', async () => {
    const stranger = await t.nixie.person('operator', 'shipping');
    await wrong().reportMany(1);
    await t.configure({ team: 'shipping' });
    expect((await merge(await t.nixie.person('admin', 'shipping'))).status).toBe(403);
    expect((await merge(await t.nixie.person('admin', 'default'))).status).toBe(403);
    bodyOf(await merge());
    expect(await placeOf((await wrong(t.operator).reportMany(1, 'a'))[0])).toBe(typo());
    expect(await placeOf((await wrong(stranger).reportMany(1, 'b'))[0])).toBe(t.slug);
  });

  test('lowers nothing, and keeps the approval that a move needs', async () => {
    await wrong().reportMany(1);
    const strict = { sensitivity: 'customer_facing', maskPaths: ['/card'] };
    bodyOf(await t.nixie.admin.patch(`/destinations/${typo()}`, strict));
    await expectRefusal(merge(), 422, 'less sensitive');
    await t.configure({ sensitivity: 'customer_facing' });
    await expectRefusal(merge(), 422, 'masks /card');
    expect((await get(`/destinations/${typo()}`)).mergedInto).toBeNull();
    await t.configure(strict);
    const [batch] = bodyOf(await merge()).batches;
    await wrong().reaches(await wrong().command(batch, 'submit'), { status: 'awaiting_approval' });
  });

  test('is for placeholders only, and into a destination with an address', async () => {
    const { admin } = t.nixie;
    await wrong().reportMany(1);
    await expectRefusal(
      admin.post(`${here()}/merge`, { to: typo(), reason }),
      409,
      'Only a placeholder',
    );
    for (const to of [typo(), 'nowhere']) {
      expect((await admin.post(`/destinations/${typo()}/merge`, { to, reason })).status).toBe(422);
    }
  });
});

test('apply archives and restores an endpoint together with its destination', async () => {
  const slug = `${t.slug}-filed`;
  const apply = (archived) =>
    post('/configuration', {
      destinations: [{ slug, url: t.receiver.url, archived }],
      endpoints: [{ ...endpointFor(slug), disabled: false, archived }],
    });
  const readStates = () =>
    Promise.all(
      [`/destinations/${slug}`, `/endpoints/to-${slug}`].map(
        async (path) => (await get(path)).archivedAt !== null,
      ),
    );

  expect((await apply(true)).changes).toMatchObject([
    { action: 'create', consequences: [expect.stringContaining('archived the destination')] },
    { action: 'create', consequences: [expect.stringContaining('archived the endpoint')] },
  ]);
  for (const archived of [true, undefined]) {
    expect(await apply(archived)).toMatchObject({ changes: [], unchanged: 2 });
    expect(await readStates()).toEqual([true, true]);
  }
  expect((await apply(false)).changes).toHaveLength(2);
  expect(await readStates()).toEqual([false, false]);
});
