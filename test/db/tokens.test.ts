import { afterAll, beforeAll, expect, test } from 'vitest';
import { destinations, tokens } from '@/db/schema';
import { addPerson, PASSWORD, recordsOf } from '../support/access';
import { createCaller, type Caller } from '../support/client';
import { startNixie, type Nixie } from '../support/nixie';

const DAY_MS = 24 * 60 * 60 * 1000;
const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie();
});
afterAll(() => nixie.close());

async function mint(by: Caller, input: object) {
  const { status, body } = await by.post('/tokens', { name: 'Sample', ...input });
  expect(status, body.detail).toBe(201);
  return { ...body, ...createCaller(nixie.url, body.token) };
}

test('a password buys a token that is shown once and stored only as a hash', async () => {
  const { email } = await addPerson(nixie, 'scripter');
  const made = await mint(createCaller(nixie.url), { name: 'Laptop', email, password: PASSWORD });
  expect((await made.get('/me')).body.email).toBe(email);

  const [record] = await recordsOf(nixie, 'token.created');
  expect(record).toMatchObject({ actorEmail: email, details: { name: 'Laptop' } });
  const listed = (await made.get('/tokens')).body.items;
  expect(listed).toMatchObject([{ id: made.id, kind: 'personal', hint: made.token.slice(0, 10) }]);
  const kept = [listed, record, await nixie.ctx.db.select().from(tokens)];
  expect(JSON.stringify(kept)).not.toContain(made.token);
});

test('no credential, or a wrong one, is a 401', async () => {
  for (const caller of [createCaller(nixie.url), createCaller(nixie.url, 'nixie_unknown')]) {
    for (const path of ['/me', '/users', '/teams', '/tokens']) {
      expect((await caller.get(path)).status).toBe(401);
    }
    expect((await caller.post('/tokens', { name: 'Sample' })).status).toBe(401);
    expect((await caller.delete(`/tokens/${nixie.admin.id}`)).status).toBe(401);
  }
});

test.each([
  ['name', { name: ' ' }],
  ['expiresAt', { expiresAt: 'soon' }],
  ['expiresAt', { expiresAt: '2001-01-01T00:00:00Z' }],
  ['expiresAt', { expiresAt: '0000-01-01T00:00:00Z' }],
  ['expiresAt', { expiresAt: '9999-12-31T23:59:59-10:00' }],
  ['scopes', { scopes: [] }],
  ['destination', { scopes: ['metrics'], destination: 'billing' }],
  ['scopes[0]', { scopes: ['admin'] }],
  ['destination', { destination: 'billing' }],
  ['destination', { scopes: ['report'], destination: 'missing' }],
  ['password', { email: 'someone@example.com' }],
])('a bad %s is named', async (field, change) => {
  const reply = await nixie.admin.post('/tokens', { name: 'Sample', ...change });
  expect(reply).toMatchObject({ status: 422, body: { errors: [{ field }] } });
});

test('only its person or an admin sees and revokes a token, and its offspring go with it', async () => {
  const [person, other] = [await nixie.person('operator'), await nixie.person('owner')];
  const leaked = await mint(person, { name: 'Leaked' });
  const child = await mint(leaked, { name: 'Child' });
  const grandchild = await mint(child, { name: 'Grandchild' });
  expect((await other.get('/tokens')).body.items).toHaveLength(1);
  expect((await other.delete(`/tokens/${leaked.id}`)).status).toBe(404);

  expect((await nixie.admin.delete(`/tokens/${leaked.id}`)).status).toBe(204);
  expect((await person.delete(`/tokens/${leaked.id}`)).status).toBe(204);
  for (const token of [leaked, child, grandchild])
    expect((await token.get('/me')).status).toBe(401);
  expect((await person.get('/tokens')).body.items).toHaveLength(1);
  const records = await recordsOf(nixie, 'token.revoked');
  expect(records).toMatchObject([{ details: { name: 'Leaked', email: person.email } }]);
  expect(records[0].details.alsoRevoked.toSorted()).toEqual(['Child', 'Grandchild']);
});

test('a service token takes an admin of its destination, holds no role, and outlasts its maker', async () => {
  const teamAdmin = await nixie.person('admin', 'payments');
  await nixie.ctx.db.insert(destinations).values([
    { slug: 'ledger', name: 'Ledger', team: 'payments' },
    { slug: 'search', name: 'Search', team: 'default' },
  ]);
  const ask = { name: 'Sample', scopes: ['report'] };
  const owner = await nixie.person('owner');
  expect((await owner.post('/tokens', { ...ask, destination: 'ledger' })).status).toBe(403);
  expect((await teamAdmin.post('/tokens', ask)).status).toBe(403);
  expect((await teamAdmin.post('/tokens', { ...ask, destination: 'search' })).status).toBe(403);

  const service = await mint(teamAdmin, { ...ask, destination: 'ledger' });
  const elsewhere = await mint(nixie.admin, { ...ask, destination: 'search' });
  const listed = (await teamAdmin.get('/tokens')).body.items.map(({ id }) => id);
  expect(listed).toContain(service.id);
  expect(listed).not.toContain(elsewhere.id);

  await nixie.admin.patch(`/users/${teamAdmin.id}`, { disabled: true });
  for (const path of ['/me', '/teams', '/tokens'])
    expect((await service.get(path)).status).toBe(403);
  expect((await service.post('/tokens', { name: 'Sample' })).status).toBe(403);
  const [refusal] = await recordsOf(nixie, 'access.refused');
  expect(refusal.actor).toMatchObject({ kind: 'service', id: service.id });
});

test('last use is written at most once a minute', async () => {
  const person = await nixie.person('viewer');
  const lastUse = async () => (await person.get('/tokens')).body.items[0].lastUsedAt;
  const first = await lastUse();
  await nixie.store.advanceClock(1000);
  expect(await lastUse()).toBe(first);
  await nixie.store.advanceClock(60_000);
  expect(Date.parse(await lastUse())).toBeGreaterThan(Date.parse(first) + 60_000);
});

test('a token expires, and cannot make one that lasts longer', async () => {
  const person = await nixie.person('operator');
  const parent = await mint(person, { expiresAt: inDays(1) });
  const longer = await parent.post('/tokens', { name: 'Sample', expiresAt: inDays(2) });
  expect(longer).toMatchObject({ status: 422, body: { errors: [{ field: 'expiresAt' }] } });
  const child = await mint(parent, {});
  expect(child.expiresAt).toBe(parent.expiresAt);
  expect((await child.get('/me')).status).toBe(200);

  await nixie.store.advanceClock(DAY_MS);
  for (const token of [parent, child]) expect((await token.get('/me')).status).toBe(401);
  const listed = (await person.get('/tokens')).body.items;
  expect(listed.filter(({ expired }) => expired)).toHaveLength(2);
});
