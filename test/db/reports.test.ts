import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { bodyOf, createDriver, until } from '../support/driver';
import { gate, useIncident } from '../support/incident';

const t = useIncident();
const statusesOf = async (...reports) =>
  bodyOf(await t.operator.post('/dead-letters', reports)).items.map(({ status }) => status);
const RUN = {
  attempts: 8,
  firstAttemptAt: '2026-03-01T10:00:00Z',
  lastAttemptAt: '2026-03-01T10:04:10Z',
};

describe('reporting', () => {
  test('a report is stored, classified and listed with what an operator needs', async () => {
    const report = t.driver.failure(
      'evt_1',
      { type: 'invoice.paid' },
      { ...RUN, message: 'upstream timed out' },
    );
    const reply = await t.operator.post('/dead-letters', report);

    expect(reply.status).toBe(201);
    expect(await t.driver.list()).toMatchObject([
      {
        id: reply.body.items[0].id,
        state: 'open',
        category: 'downstream_unavailable',
        destination: t.slug,
        owner: 'default',
        event: { source: 'shop', id: 'evt_1', type: 'invoice.paid' },
        firstAttemptAt: '2026-03-01T10:00:00.000Z',
        lastAttemptAt: '2026-03-01T10:04:10.000Z',
        attemptCount: 8,
        revision: 0,
      },
    ]);
    expect(await t.driver.item(reply.body.items[0].id)).toMatchObject({
      message: 'upstream timed out',
      stopReason: 'reported',
      nextStep: 'Replay when it recovers',
    });
  });

  test('one event at one destination is one dead letter, however it is reported', async () => {
    const elsewhere = { slug: 'elsewhere', url: `${t.receiver.url}/elsewhere` };
    bodyOf(await t.nixie.admin.post('/destinations', elsewhere));
    const a = t.driver.failure('1', { source: 'A' }, RUN);
    const together = await Promise.all(Array.from({ length: 10 }, () => t.driver.report(a)));
    const others = await t.driver.report(
      a,
      { ...a, destination: 'elsewhere' },
      t.driver.failure('1', { source: 'B' }),
      a,
    );

    expect(new Set([...together.flat(), ...others]).size).toBe(3);
    const item = await t.driver.item(others[0]);
    expect(item.attemptCount).toBe(8);
    expect(item.timeline).toHaveLength(1);

    await t.driver.replay();
    expect(t.receiver.requests.map(({ path }) => path)).toEqual(['/', '/']);
    expect(await t.driver.item(others[1])).toMatchObject({ state: 'open', attemptCount: 8 });
  });

  test('a later report of the same run adds only its new tries; another run adds all', async () => {
    const [id] = await t.driver.report(t.driver.failure('e', {}, RUN));
    await t.driver.report(
      t.driver.failure(
        'e',
        {},
        { ...RUN, attempts: 10, lastAttemptAt: '2026-03-01T10:09:00Z', status: 401 },
      ),
    );
    expect(await t.driver.item(id)).toMatchObject({ attemptCount: 10, category: 'authentication' });

    await t.driver.report(
      t.driver.failure('e', {}, { attempts: 2, firstAttemptAt: '2026-02-01T00:00:00Z' }),
    );
    expect(await t.driver.item(id)).toMatchObject({
      attemptCount: 12,
      category: 'authentication',
      firstAttemptAt: '2026-02-01T00:00:00.000Z',
    });
  });

  test('a different body under the same reference is kept and flagged', async () => {
    const [id] = await t.driver.report(t.driver.failure('e', { body: 'first' }));
    const other = t.driver.failure('e', { body: 'second' });
    expect(await statusesOf(other, other, t.driver.failure('e', { body: undefined }))).toEqual([
      'conflict',
      'conflict',
      'duplicate',
    ]);

    const item = await t.driver.item(id);
    expect(item.conflicts).toHaveLength(1);
    expect((await t.operator.get(`/dead-letters/${id}/body`)).body).toBe('first');
    expect(
      (await t.operator.get(`/dead-letters/${id}/body?conflict=${item.conflicts[0].id}`)).body,
    ).toBe('second');
  });

  test('a failure from before the last send is history; a later or undated one reopens', async () => {
    const [id] = await t.driver.report(t.driver.failure('e'));
    await t.driver.replay();
    expect(await statusesOf(t.driver.failure('e', {}, RUN))).toEqual(['duplicate']);
    expect(await t.driver.item(id)).toMatchObject({ state: 'resolved', attemptCount: 10 });

    expect(await statusesOf(t.driver.failure('e'), t.driver.failure('e'))).toEqual([
      'reopened',
      'duplicate',
    ]);
    await t.driver.replay();
    const lastAttemptAt = new Date(Date.now() + 1000).toISOString();
    expect(await statusesOf(t.driver.failure('e', {}, { status: 422, lastAttemptAt }))).toEqual([
      'reopened',
    ]);
    expect(await t.driver.item(id)).toMatchObject({
      state: 'open',
      resolution: null,
      category: 'invalid_contract',
    });
  });

  test('a failure reported during a send beats that send’s success', async () => {
    const reply = gate<{ status: number }>();
    t.receiver.respond(() => reply.opened);
    const [id] = await t.driver.reportMany(1);
    const batch = await t.driver.submit('replay');
    await t.receiver.waitFor(1);
    await t.driver.report(
      t.driver.failure('e0', {}, { category: 'processing_error', status: undefined }),
    );
    reply.open({ status: 200 });

    await t.driver.reaches(batch, { status: 'finished', counts: { failed: 1 } });
    expect(await t.driver.item(id)).toMatchObject({ state: 'open', category: 'processing_error' });
  });

  test('an unknown destination becomes a placeholder, which hides bodies until it is completed', async () => {
    const driver = createDriver(t.operator, 'not-set-up');
    const [id] = await driver.report(driver.failure('e', { body: { city: 'Lyon' } }));
    expect((await t.operator.get(`/dead-letters/${id}/body`)).body).not.toContain('Lyon');
    expect(
      (await t.operator.post('/batches', { action: 'replay', reason: 'r', ids: [id] })).status,
    ).toBe(409);

    bodyOf(await t.nixie.admin.patch('/destinations/not-set-up', { url: t.receiver.url }));
    await until(async () => expect(await driver.list('lyon')).toHaveLength(1));
    expect((await driver.replay()).counts.accepted).toBe(1);
  });

  test('nothing in a body, header or error text stops an item being stored, shown and discarded', async () => {
    const odd = 'nul \0 lone \ud800 <img src="/probe">';
    const ids = await t.driver.report(
      ...['{"a":', 'null', '['.repeat(5000) + ']'.repeat(5000), ''].map((body, n) =>
        t.driver.failure(`e${n}`, { body }),
      ),
      t.driver.failure(
        'odd "id", {x}\\',
        { headers: [[odd, odd]], body: { [odd]: odd } },
        { message: odd.repeat(5000) },
      ),
    );
    for (const id of ids) expect((await t.driver.item(id)).id).toBe(id);
    expect(await t.driver.item(ids[4])).toMatchObject({
      event: { id: 'odd "id", {x}\\' },
      headers: [[odd, odd]],
    });
    expect((await t.driver.submit('discard')).counts.applied).toBe(5);
  });

  test('bad input names its field or limit and stores none of the call', async () => {
    const good = t.driver.failure('good');
    const missing = await t.operator.post('/dead-letters', [
      good,
      { destination: t.slug, event: { source: 's' } },
    ]);
    expect(missing.status).toBe(422);
    expect(missing.headers.get('content-type')).toBe('application/problem+json');
    expect(missing.body.errors[0].field).toBe('[1].event.id');

    const many = await t.operator.post('/dead-letters', Array(1001).fill(good));
    expect([many.status, many.body.detail]).toEqual([413, expect.stringContaining('1,000')]);
    const huge = await t.operator.post('/dead-letters', Buffer.alloc(64 * 1024 * 1024 + 1, ' '));
    expect([huge.status, huge.body.detail]).toEqual([413, expect.stringContaining('64 MiB')]);
    expect((await t.operator.post('/dead-letters', '{"destination":')).status).toBe(400);
    expect(await t.driver.list()).toEqual([]);
  });
});

describe('finding', () => {
  test('groups neither explode nor merge, and their counts follow each decision', async () => {
    const of = (count, prefix, failure) =>
      Array.from({ length: count }, (_, n) => t.driver.failure(`${prefix}${n}`, {}, failure(n)));
    await t.driver.report(
      ...of(1000, 'a', (n) => ({
        status: undefined,
        message: `order ${randomUUID()} timed out after ${n}ms at ${new Date(n * 1e8).toISOString()}`,
      })),
      ...of(10, 'b', () => ({ status: 401 })),
      ...of(10, 'c', () => ({ status: 503 })),
      ...of(1, 'd', () => ({ status: undefined })),
    );
    expect((await t.driver.groups()).map(({ openCount }) => openCount)).toEqual([1000, 10, 10, 1]);

    await t.driver.submit('discard', { q: `destination:${t.slug} status:401` });
    const groups = await t.driver.groups();
    expect(groups.at(-1)).toMatchObject({
      category: 'authentication',
      openCount: 0,
      totalCount: 10,
    });
    expect(groups[0].trend.at(-1)).toBe(1000);
    const summarise = async (q) =>
      bodyOf(await t.operator.get(`/dead-letters/summary?q=destination:${t.slug} ${q}`));
    // The first is answered by counters and the second by the items themselves.
    expect(await summarise('')).toEqual(await summarise('source:shop'));
    expect((await summarise('')).facets.state).toEqual([
      { value: 'open', count: 1011 },
      { value: 'discarded', count: 10 },
    ]);
  });

  test('a list of 50 bodies of 3 MB holds none of them, and a preview is only the start', async () => {
    const lines = `${'x'.repeat(2999)}\n`.repeat(1000);
    const ids = [];
    for (let n = 0; n < 50; n += 1) {
      const body = n === 0 ? lines.replaceAll('\n', ' ') : lines;
      ids.push(...(await t.driver.report(t.driver.failure(`e${n}`, { body }))));
    }
    const list = await t.operator.get(`/dead-letters?q=destination:${t.slug}`);
    expect(list.body.items).toHaveLength(50);
    expect(list.bytes.toString()).not.toContain('xxxx');
    expect((await t.operator.get(`/dead-letters/${ids[0]}`)).bytes.length).toBeLessThan(10_000);
    const preview = await t.operator.get(`/dead-letters/${ids[0]}/body?maxBytes=65536`);
    expect(preview.bytes).toHaveLength(65_536);
  });

  test('paging gives each item once, also when times tie and more arrive', async () => {
    const ids = await t.driver.reportMany(25);
    const seen = [];
    for (let cursor = ''; cursor !== null;) {
      const page = bodyOf(
        await t.operator.get(
          `/dead-letters?limit=10&q=destination:${t.slug}${cursor && `&cursor=${cursor}`}`,
        ),
      );
      seen.push(...page.items.map(({ id }) => id));
      cursor = page.nextCursor;
      await t.driver.reportMany(1, `late${seen.length}`);
    }
    expect(seen).toEqual(ids.toReversed());
    const arrivals = await t.operator.get(
      `/dead-letters/summary?q=destination:${t.slug}&afterId=${ids.at(-1)}`,
    );
    expect(arrivals.body.total).toBe(3);
  });

  test('qualifiers, negation and free text narrow the list', async () => {
    await t.driver.report(
      t.driver.failure(
        'evt_9f3a',
        { type: 'paid', body: { ref: 'RF-2041-77' } },
        { ...RUN, message: 'pool exhausted' },
      ),
      t.driver.failure('evt_0', {}, { status: 422 }),
    );
    const found = async (q) => (await t.driver.list(q)).map(({ event }) => event.id);
    for (const q of [
      'id:evt_9f3a',
      'type:paid,other',
      '-status:422',
      'before:2026-03-02',
      'exhaust',
      'RF-2041',
      'evt_9f',
    ]) {
      expect(await found(q), q).toEqual(['evt_9f3a']);
    }
    for (const q of ['-type:paid', 'category:invalid_contract', 'after:1h', '-exhausted'])
      expect(await found(q), q).toEqual(['evt_0']);
  });

  test('a range of time is of the latest attempt, or of the first', async () => {
    const tried = (id, first, last) =>
      t.driver.failure(
        id,
        {},
        { attempts: 2, firstAttemptAt: `${first}T00:00:00Z`, lastAttemptAt: `${last}T00:00:00Z` },
      );
    await t.driver.report(
      tried('long', '2026-03-01', '2026-03-09'),
      tried('short', '2026-03-03', '2026-03-04'),
    );
    const found = async (q) => (await t.driver.list(q)).map(({ event }) => event.id);
    expect(await found('after:2026-03-05T00:00Z')).toEqual(['long']);
    expect(await found('first_after:2026-03-03T00:00Z')).toEqual(['short']);
    expect(await found('first_before:2026-03-03T00:00Z')).toEqual(['long']);
  });

  test.each([
    '?q=stat:open',
    '?state=open',
    '?q=a&q=b',
    '?limit=501',
    '?cursor=junk',
    '?q=%00',
    '/summary?q=status:x',
  ])('the filter %s is an error, never everything', async (query) =>
    expect((await t.operator.get(`/dead-letters${query}`)).status).toBe(422),
  );

  test('a long pasted error is searched as a whole', async () => {
    const message = Array.from({ length: 200 }, (_, n) => `word${n}`).join(' ');
    await t.driver.report(
      t.driver.failure('all', {}, { message }),
      t.driver.failure('part', {}, { message: 'word1' }),
    );
    expect(await t.driver.list(`${message} -absent -missing`)).toMatchObject([
      { event: { id: 'all' } },
    ]);
    expect((await t.operator.get(`/dead-letters?q=${'batch:1 '.repeat(5)}`)).status).toBe(422);
  });

  test('roles bound what is listed, read and reported', async () => {
    const [id] = await t.driver.report(
      t.driver.failure('e', { headers: { a: 'b' }, body: { city: 'Lyon' } }),
    );
    const outsider = await t.nixie.person('owner', 'other');
    expect(await createDriver(outsider, t.slug).list()).toEqual([]);
    expect(await createDriver(outsider, t.slug).groups()).toEqual([]);
    expect((await outsider.get(`/dead-letters/${id}`)).status).toBe(403);

    const viewer = await t.nixie.person('viewer', 'default');
    expect(await createDriver(viewer, t.slug).item(id)).toMatchObject({
      payload: { access: 'denied' },
      headers: null,
    });
    expect(await createDriver(viewer, t.slug).list('lyon')).toEqual([]);
    for (const client of [outsider, viewer, await t.nixie.person('auditor')]) {
      const replies = [
        await client.get(`/dead-letters/${id}/body`),
        await client.post('/dead-letters', t.driver.failure('other')),
        await client.post(`/dead-letters/${id}/reveal`, { reason: 'r' }),
        await client.post(`/dead-letters/${id}/revisions`, {
          baseRevision: 0,
          reason: 'r',
          body: 'x',
        }),
        await client.post('/batches', { action: 'discard', reason: 'r', ids: [id] }),
      ];
      expect(replies.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
    }
  });
});
