import { describe, expect, test } from 'vitest';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { createClient } from '../support/client';
import { bodyOf, createDriver } from '../support/driver';
import { idsSent, useIncident } from '../support/incident';
import { endpointFor, sendEvent } from '../support/ledger';

const t = useIncident();
const reason = 'A sample reason';

async function tokenOf(person, limits: object) {
  const { id, token } = bodyOf(await person.post('/tokens', { name: 'Sample job', ...limits }));
  return createClient(t.nixie.url, { id, email: person.email, token });
}

async function addSibling() {
  const slug = `${t.slug}-sibling`;
  bodyOf(await t.nixie.admin.post('/destinations', { slug, kind: 'http', url: t.receiver.url }));
  return { slug, driver: createDriver(t.operator, slug) };
}

async function recordsOf(query: string) {
  return bodyOf(await t.nixie.admin.get(`/audit?${query}`)).items;
}

test.each([
  [{ access: 'write' }, 'access'],
  [{ destinations: [] }, 'destinations'],
  [{ destinations: ['nowhere'] }, 'destinations'],
  [{ scopes: ['replay'] }, 'destination'],
  [{ scopes: ['report'], access: 'read' }, 'access'],
  [{ scopes: ['report'], destinations: ['destination-1'] }, 'destinations'],
])('the limits %j are refused, and not dropped', async (limits, field) => {
  const reply = await t.nixie.admin.post('/tokens', { name: 'Sample', ...limits });
  expect(reply.body).toMatchObject({ status: 422, errors: [{ field }] });
});

describe('a personal token', () => {
  test('has its limits listed and recorded, and never does more than its person', async () => {
    const viewer = await t.nixie.person('viewer', 'default');
    const limits = { access: 'draft', destinations: [t.slug] };
    const token = await tokenOf(viewer, limits);
    expect(bodyOf(await viewer.get('/tokens')).items).toMatchObject([
      limits,
      { access: 'full', destinations: null },
    ]);
    const [record] = await recordsOf('action=token.created');
    expect(describeAuditRecord(record)).toBe(
      `made their token “Sample job”, narrowed to drafting at ${t.slug}`,
    );

    const ids = await t.driver.reportMany(1);
    expect((await token.get(`/dead-letters/${ids[0]}/body`)).status).toBe(403);
    expect((await token.post('/batches', { action: 'replay', ids, reason })).status).toBe(403);
  });

  test('names no destination of another team, unless a rule gives its person’s team items there', async () => {
    const outsider = await t.nixie.person('operator', 'outside');
    const make = () => outsider.post('/tokens', { name: 'Sample', destinations: [t.slug] });
    expect((await make()).body.errors).toEqual([
      { field: 'destinations', message: `There is no destination ${t.slug}` },
    ]);
    await t.configure({ ownerRules: [{ type: 'order.*', team: 'outside' }] });
    expect((await make()).status).toBe(201);
  });

  test('that drafts leaves the submitting to its person, and its attempt on record', async () => {
    const token = await tokenOf(t.operator, { access: 'draft' });
    await t.driver.reportMany(2);
    const draft = await createDriver(token, t.slug).draft('replay');
    expect(draft).toMatchObject({ via: null, can: { submit: { allowed: false } } });
    expect((await token.post(`/batches/${draft.id}/submit`)).status).toBe(403);
    expect(await recordsOf(`batchId=${draft.id}`)).toMatchObject([
      { action: 'access.refused', actor: { token: 'Sample job' } },
    ]);
    await t.driver.reaches(await t.driver.command(draft, 'submit'), { counts: { accepted: 2 } });
  });

  test.each(['read', 'draft'])('that can %s does not share its person’s reveal', async (access) => {
    await t.configure({ maskPaths: ['/card'] });
    const [id] = await t.driver.report(t.driver.failure('a', { body: { card: '4242424242' } }));
    bodyOf(await t.operator.post(`/dead-letters/${id}/reveal`, { reason }));
    const token = await tokenOf(t.operator, { access });
    expect((await t.operator.get(`/dead-letters/${id}/body`)).body).toContain('4242');
    expect((await token.get(`/dead-letters/${id}/body`)).body).toBe('{"card":"[hidden]"}');
  });

  test('for one destination counts nothing of another', async () => {
    const sibling = await addSibling();
    const token = await tokenOf(t.nixie.admin, { destinations: [t.slug] });
    await t.driver.report(t.driver.failure('ours', { body: { colour: 'red' } }));
    const paths = [
      '/dead-letters/summary',
      '/dead-letters/summary?q=red',
      '/dead-letters/fields',
      '/batches',
      '/audit',
      '/events',
    ];
    async function readAll() {
      const { reported } = bodyOf(await token.get('/overview'));
      const { largest, ...groups } = bodyOf(await token.get('/groups/summary'));
      const replies = await Promise.all(paths.map(async (path) => bodyOf(await token.get(path))));
      return [groups, ...replies, reported.total];
    }
    const before = await readAll();
    expect(before.slice(0, 2)).toMatchObject([{ openCount: 1 }, { total: 1 }]);
    expect(before.at(-1)).toMatchObject({ count: 1 });

    await sibling.driver.report(sibling.driver.failure('theirs', { body: { shade: 'red' } }));
    await sibling.driver.report(sibling.driver.failure('done'));
    await sibling.driver.submit('discard', { q: `destination:${sibling.slug} id:done` });
    bodyOf(await t.nixie.admin.post('/endpoints', endpointFor(sibling.slug)));
    await sendEvent(t.nixie.url, sibling.slug, 'received');
    expect(await readAll()).toEqual(before);
    expect((await token.get('/dead-letters/export')).headers.get('nixie-rows')).toBe('1');
  });

  test('for one destination sees only that part of a shared event, and exports a trail that says so', async () => {
    const sibling = await addSibling();
    const token = await tokenOf(t.nixie.admin, { destinations: [t.slug] });
    bodyOf(await t.nixie.admin.post('/endpoints', endpointFor(t.slug, sibling.slug)));
    await sendEvent(t.nixie.url, t.slug, 'shared');
    const [{ key, deliveries }] = bodyOf(await token.get('/events')).items;
    expect(deliveries).toMatchObject([{ destination: t.slug }]);
    expect((await token.get(`/events/${key}`)).bytes.toString()).not.toContain(sibling.slug);

    const bundle = (await token.get('/audit/export')).bytes.toString();
    expect(JSON.parse(bundle.split('\n')[0]).filter).toEqual({ destination: t.slug });
    expect(bundle).not.toContain(sibling.slug);
  });

  test('for one destination moves nothing out of it, and loses sight of what others move', async () => {
    const sibling = await addSibling();
    const token = await tokenOf(t.operator, { destinations: [t.slug] });
    const ids = await t.driver.reportMany(1);
    const move = { ids, to: sibling.slug };
    expect((await token.post('/batches', { action: 'move', reason, ...move })).status).toBe(403);
    expect(
      (await token.post('/dead-letters', { ...t.driver.failure('x'), destination: 'new' })).status,
    ).toBe(403);

    const { id } = await t.driver.reaches(await t.driver.submit('move', move), {
      status: 'finished',
    });
    expect(bodyOf(await token.get(`/batches/${id}/items`)).items).toEqual([]);
    expect((await token.get(`/dead-letters/${ids[0]}`)).status).toBe(403);
  });
});

describe('a service token that replays', () => {
  async function makeReplayer(scopes = ['replay']) {
    const maker = await t.nixie.person('admin', 'default');
    const roles = ['admin', 'owner'].map((role) => ({ role, team: 'default' }));
    bodyOf(await t.nixie.admin.patch(`/users/${maker.id}`, { roles }));
    const token = await tokenOf(maker, { scopes, destination: t.slug });
    return { maker, token, job: createDriver(token, t.slug) };
  }

  test('replays at its destination alone, and follows only its own batches', async () => {
    const { maker, token, job } = await makeReplayer();
    const sibling = await addSibling();
    const [foreign] = await sibling.driver.reportMany(1, 'theirs');
    await t.driver.reportMany(2);
    const makersOwn = await createDriver(maker, t.slug).draft('replay');

    const batch = await job.replay({ q: 'state:open' });
    expect(idsSent(t.receiver).sort()).toEqual(['e0', 'e1']);
    expect(batch).toMatchObject({
      requestedBy: { id: maker.id },
      via: { kind: 'token', id: token.id, name: 'Sample job' },
    });
    expect(await recordsOf(`batchId=${batch.id}&action=batch.submitted`)).toMatchObject([
      {
        actor: { kind: 'service', name: 'Sample job' },
        details: { via: 'token', tokenMaker: maker.email },
      },
    ]);
    expect(bodyOf(await token.get(`/batches/${batch.id}/items`)).items).toHaveLength(2);
    expect(bodyOf(await token.get('/batches?status=draft,finished')).items).toMatchObject([
      { id: batch.id },
    ]);

    const refusals = await Promise.all([
      token.post(`/batches/${makersOwn.id}/submit`),
      token.post('/batches', { action: 'replay', ids: [foreign], reason }),
      token.post('/batches', {
        action: 'correct',
        q: 'state:open',
        reason,
        patch: [{ op: 'remove', path: '/id' }],
      }),
    ]);
    expect(refusals.map(({ status }) => status)).toEqual([403, 403, 403]);
  });

  test('learns nothing of a payload by searching, or from a preview', async () => {
    await t.configure({ amount: { path: '/total', unit: 'major', currency: 'EUR' } });
    const { token, job } = await makeReplayer();
    await t.driver.report(t.driver.failure('a', { body: { total: 19.99, colour: 'mauve' } }));
    expect([await job.list('mauve'), await job.list('body.colour:mauve')]).toEqual([[], []]);
    expect(await t.driver.list('mauve')).toHaveLength(1);
    expect((await job.draft('replay')).impact).toBeNull();
    for (const q of ['body.colour:mauve', 'mauve', 'state:open -mauve']) {
      const { body } = await token.post('/batches', { action: 'replay', q, reason });
      expect(body.detail).toContain('cannot select by their fields or by words');
      expect(body.leftOut).toBeUndefined();
    }
  });

  test('waits for approval, which its maker cannot give', async () => {
    await t.configure({ sensitivity: 'customer_facing' });
    const { maker, job } = await makeReplayer();
    await t.driver.reportMany(1);
    const { id, planHash, status, approvers } = await job.submit('replay');
    expect(status).toBe('awaiting_approval');
    expect(approvers.map((one) => one.id)).not.toContain(maker.id);
    const refusal = await maker.post(`/batches/${id}/approve`, { planHash });
    expect(refusal.body).toMatchObject({
      status: 403,
      detail: expect.stringContaining('You made the token'),
    });
    expect(t.receiver.requests).toEqual([]);

    bodyOf(await t.owner.post(`/batches/${id}/approve`, { planHash }));
    await job.reaches({ id }, { status: 'finished', counts: { accepted: 1 } });
  });

  test('pauses and cancels its batch, but does not resume it', async () => {
    const { token, job } = await makeReplayer();
    await t.driver.reportMany(1);
    const startAt = new Date(Date.now() + 3_600_000).toISOString();
    const batch = await job.submit('replay', { pace: { startAt } });
    expect(await job.command(batch, 'pause')).toMatchObject({
      statusReason: 'Paused by Sample job.',
      can: { resume: { allowed: false } },
    });
    expect((await token.post(`/batches/${batch.id}/resume`)).status).toBe(403);
    expect(await job.command(batch, 'cancel')).toMatchObject({ status: 'cancelled' });
  });

  test.each([
    ['is disabled', { disabled: true }],
    ['loses the role', { roles: [{ role: 'viewer', team: null }] }],
  ])('stops replaying when its maker %s, and goes on reporting', async (_, change) => {
    await t.configure({ sensitivity: 'customer_facing' });
    const { maker, token, job } = await makeReplayer(['report', 'replay']);
    await job.reportMany(1);
    const waiting = await job.submit('replay');
    bodyOf(await t.nixie.admin.patch(`/users/${maker.id}`, change));

    await t.driver.reaches(waiting, { status: 'voided' });
    const refusal = await token.post('/batches', { action: 'replay', q: 'state:open', reason });
    expect(refusal.body).toMatchObject({
      status: 403,
      detail: expect.stringContaining('its maker'),
    });
    await job.reportMany(1, 'later');
  });
});
