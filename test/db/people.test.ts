import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { addPerson, cookieOf, PASSWORD, recordsOf } from '../support/access';
import { createCaller } from '../support/client';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie();
});
afterAll(() => nixie.close());

const SAMPLE = { email: 'new@example.com', name: 'Sample', password: PASSWORD, roles: [] };

describe('people', () => {
  test('a new person has one email, tidy roles and a record, and no reply holds a hash', async () => {
    const { admin } = nixie;
    const owner = { role: 'owner', team: 'default' };
    const made = await admin.post('/users', {
      ...SAMPLE,
      email: ' Mixed@Example.com',
      roles: [owner, { role: 'viewer' }, owner],
    });
    const roles = [{ role: 'viewer', team: null }, owner];
    expect(made).toMatchObject({ status: 201, body: { email: 'mixed@example.com', roles } });
    const [record] = await recordsOf(nixie, 'user.created');
    expect(record).toMatchObject({ actorEmail: admin.email, details: { roles } });

    const again = await admin.post('/users', { ...SAMPLE, email: 'MIXED@example.com' });
    expect(again).toMatchObject({ status: 409, body: { errors: [{ field: 'email' }] } });
    const told = [made.body, (await admin.get('/users')).body, record];
    expect(JSON.stringify(told)).not.toMatch(/scrypt|sample password/);
  });

  test.each([
    ['email', { email: 'nobody' }],
    ['name', { name: 'a\0b' }],
    ['password', { password: 'seven77' }],
    ['password', { password: 'x'.repeat(257) }],
    ['roles[0].role', { roles: [{ role: 'root' }] }],
    ['roles[1].team', { roles: [{ role: 'viewer' }, { role: 'owner', team: 'missing' }] }],
    ['admin', { admin: true }],
  ])('a bad %s is named, and nobody is stored', async (field, change) => {
    const reply = await nixie.admin.post('/users', { ...SAMPLE, ...change });
    expect(reply).toMatchObject({ status: 422, body: { errors: [{ field }] } });
    expect((await nixie.admin.get('/users')).bytes.toString()).not.toContain(SAMPLE.email);
  });

  test.each([['operator'], ['owner'], ['auditor'], ['viewer'], ['admin', 'default']])(
    '%s %s manages neither people nor teams, and each refused write is recorded',
    async (role, team) => {
      const person = await nixie.person(role, team);
      const replies = [
        await person.get('/users'),
        await person.post('/users', SAMPLE),
        await person.post('/teams', { slug: 'mine', name: 'Mine' }),
        await person.patch('/teams/default', { name: 'Mine' }),
        await person.patch(`/users/${person.id}`, { roles: [{ role: 'admin' }] }),
      ];
      expect(replies.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
      expect((await person.get('/teams')).status).toBe(200);

      const refusals = await recordsOf(nixie, 'access.refused');
      const theirs = refusals.filter(({ actorEmail }) => actorEmail === person.email);
      expect(theirs).toHaveLength(4);
      expect(theirs[0].details).toEqual({
        method: 'PATCH',
        path: `/api/v1/users/${person.id}`,
        reason: 'This needs the admin role for all teams.',
      });
    },
  );

  test('new roles apply to the next request, and the record shows both sets', async () => {
    const person = await nixie.person('admin');
    expect((await person.get('/users')).status).toBe(200);
    const roles = [{ role: 'viewer', team: 'default' }];
    await nixie.admin.patch(`/users/${person.id}`, { roles });
    await nixie.admin.patch(`/users/${person.id}`, {});

    expect((await person.get('/users')).status).toBe(403);
    expect((await person.get('/me')).body).toMatchObject({ roles, instance: { url: nixie.url } });
    const [record] = await recordsOf(nixie, 'user.updated');
    expect(record.details).toEqual({
      userId: person.id,
      email: person.email,
      changes: { roles: { from: [{ role: 'admin', team: null }], to: roles } },
    });
  });

  test('disabling stops password, token and session; enabling brings back all but the session', async () => {
    const { id, email } = await addPerson(nixie, 'leaver');
    const anyone = createCaller(nixie.url);
    const mint = () => anyone.post('/tokens', { name: 'Sample', email, password: PASSWORD });
    const script = createCaller(nixie.url, (await mint()).body.token);
    const cookie = await cookieOf(nixie, email);
    const statuses = async () =>
      [await mint(), await script.get('/me'), await anyone.get('/me', cookie)].map((r) => r.status);

    await nixie.admin.patch(`/users/${id}`, { disabled: true });
    await nixie.admin.patch(`/users/${id}`, { name: 'Sample Leaver' });
    expect(await statuses()).toEqual([401, 401, 401]);
    expect((await nixie.admin.get('/tokens')).body.items[0].user).toMatchObject({
      id,
      disabled: true,
    });
    await nixie.admin.patch(`/users/${id}`, { disabled: false });
    expect(await statuses()).toEqual([201, 200, 401]);
  });

  test('the last enabled admin for all teams stays', async () => {
    const { admin } = nixie;
    await nixie.person('admin', 'default');
    await admin.patch(`/users/${(await nixie.person('admin')).id}`, { disabled: true });
    for (const change of [{ disabled: true }, { roles: [{ role: 'admin', team: 'default' }] }]) {
      expect((await admin.patch(`/users/${admin.id}`, change)).status).toBe(409);
    }
    expect((await admin.get('/me')).body.roles).toEqual([{ role: 'admin', team: null }]);
  });
});

test('a team is added once and renamed, on the record', async () => {
  const { admin } = nixie;
  expect((await admin.post('/teams', { slug: 'pay', name: 'Pay' })).status).toBe(201);
  expect((await admin.post('/teams', { slug: 'pay', name: 'Other' })).status).toBe(409);
  expect((await admin.patch('/teams/pay', { name: 'Payments' })).body.name).toBe('Payments');
  expect(await recordsOf(nixie, 'team.created')).toMatchObject([{ team: 'pay' }]);
  expect(await recordsOf(nixie, 'team.updated')).toMatchObject([
    { details: { changes: { name: { from: 'Pay', to: 'Payments' } } } },
  ]);
});

test('what does not exist is a 404, however its id is spelt', async () => {
  for (const id of ['missing', '%00', randomUUID()]) {
    expect((await nixie.admin.patch(`/users/${id}`, { name: 'Sample' })).status).toBe(404);
    expect((await nixie.admin.patch(`/teams/${id}`, { name: 'Sample' })).status).toBe(404);
    expect((await nixie.admin.delete(`/tokens/${id}`)).status).toBe(404);
  }
});

test.each(['/users', '/teams', '/tokens'])('%s pages through every item once', async (path) => {
  await nixie.person('viewer', 'paged');
  const whole = (await nixie.admin.get(path)).body.items;
  let page = (await nixie.admin.get(`${path}?limit=1`)).body;
  const paged = [...page.items];
  while (page.nextCursor) {
    page = (await nixie.admin.get(`${path}?limit=1&cursor=${page.nextCursor}`)).body;
    paged.push(...page.items);
  }
  expect(whole.length).toBeGreaterThan(1);
  expect(paged).toEqual(whole);
  expect((await nixie.admin.get(`${path}?cursor=junk`)).status).toBe(422);
});
