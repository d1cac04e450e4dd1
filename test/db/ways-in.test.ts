import { once } from 'node:events';
import { createServer } from 'node:http';
import { pino } from 'pino';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { storeFacts, users } from '@/db/schema';
import { parseGroupRules } from '@/domain/access/sso';
import { recoverAdmin } from '@/server/services/identity/recover-admin';
import { identifySession } from '@/server/services/identity/sessions/identify';
import { signInWithPassword } from '@/server/services/identity/sessions/sign-in';
import { discoverProvider } from '@/server/services/identity/sso/discover';
import { signInWithSso } from '@/server/services/identity/sso/sign-in';
import { createToken } from '@/server/services/identity/tokens/create';
import { issueSetupToken } from '@/server/services/identity/users/setup';
import { addPerson, cookieOf, PASSWORD, recordsOf } from '../support/access';
import { createCaller } from '../support/client';
import { bodyOf } from '../support/driver';
import { startNixie, type Nixie } from '../support/nixie';

const HOUR_MS = 60 * 60 * 1000;
const ISSUER = 'https://id.example.com';
const RULES = parseGroupRules('it=admin; pay=owner:default; audit=auditor; later=owner:unmade');

let nixie: Nixie;
let anyone;
beforeAll(async () => {
  nixie = await startNixie();
  anyone = createCaller(nixie.url);
});
beforeEach(() => {
  nixie.ctx.sso = { issuer: ISSUER, name: 'Sample Provider', groupsClaim: 'groups', rules: RULES };
  nixie.ctx.passwordsOff = false;
});
afterAll(() => nixie.close());

const emailOf = (handle) => `${handle}@example.com`;
const find = async (handle) =>
  bodyOf(await nixie.admin.get('/users?limit=500')).items.find((u) => u.email === emailOf(handle));
const add = async (handle, roles = []) =>
  bodyOf(await nixie.admin.post('/users', { email: emailOf(handle), name: 'Sample', roles }));
const invite = async ({ id }) =>
  new URL(bodyOf(await nixie.admin.post(`/users/${id}/invite`)).url).hash.slice(1);
const accept = (token, password = PASSWORD) => anyone.post('/invites/accept', { token, password });
const works = async (token) => (await anyone.post('/invites/read', { token })).status === 200;

function arrive(handle, groups, claims = {}) {
  const usual = { iss: ISSUER, sub: handle, email: emailOf(handle), email_verified: true, groups };
  return signInWithSso(nixie.ctx, { ...usual, ...claims }, '127.0.0.1');
}

async function scriptOf({ session }) {
  const actor = await identifySession(nixie.ctx, session);
  return createCaller(nixie.url, (await createToken(nixie.ctx, actor, { name: 'Sample' })).token);
}

describe('single sign-on', () => {
  test('does not cost the only admin their role', async () => {
    expect(await arrive('admin-1', ['pay'])).toEqual({ refusal: 'last_admin' });
    expect(await find('admin-1')).toMatchObject({ sso: false, roles: [{ role: 'admin' }] });
  });

  test('roles follow the groups at each sign-in, and tokens follow the roles', async () => {
    const script = await scriptOf(await arrive('mover', ['pay', 'audit', 'other']));
    expect(bodyOf(await script.get('/me')).roles).toEqual([
      { role: 'owner', team: 'default' },
      { role: 'auditor', team: null },
    ]);

    const { session } = await arrive('mover', ['pay']);
    expect((await script.get('/audit')).status).toBe(403);
    expect((await recordsOf(nixie, 'user.updated'))[0].details).toMatchObject({
      groups: ['pay'],
      changes: {
        roles: { from: [{ role: 'owner' }, { role: 'auditor' }], to: [{ role: 'owner' }] },
      },
    });
    const roles = [{ role: 'admin' }];
    expect((await nixie.admin.patch(`/users/${session.userId}`, { roles })).status).toBe(409);

    expect(await arrive('mover', ['other'])).toEqual({ refusal: 'no_group' });
    expect(bodyOf(await script.get('/me')).roles).toEqual([]);
    expect(await identifySession(nixie.ctx, session)).toBeNull();
    const [refused] = await recordsOf(nixie, 'user.sso_refused');
    expect(refused.details).toMatchObject({ subject: 'mover', refusal: 'no_group', groupsSent: 1 });
  });

  test.each([
    ['no_group', [], {}],
    ['no_group', ['later'], {}],
    ['no_email', ['pay'], { email: undefined }],
    ['no_email', ['pay'], { email: 'a\0@example.com' }],
    ['unverified_email', ['pay'], { email_verified: 'false' }],
    ['failed', ['pay'], { iss: 'https://other.example.com' }],
  ])('a stranger is refused with %s, and not stored', async (refusal, groups, claims) => {
    expect(await arrive('stranger', groups, claims)).toEqual({ refusal });
    expect(await find('stranger')).toBeUndefined();
  });

  test('only a verified email links an account, and its password and sessions then end', async () => {
    const { id, email } = await addPerson(nixie, 'linked');
    const cookie = await cookieOf(nixie, email);
    for (const email_verified of [false, undefined]) {
      const result = await arrive('linked', ['pay'], { email_verified });
      expect(result).toEqual({ refusal: 'unverified_email' });
    }
    expect(await arrive('linked', [])).toEqual({ refusal: 'no_group' });
    expect((await anyone.get('/me', cookie)).status).toBe(200);

    const { session } = await arrive('linked', ['pay'], { email: 'LINKED@example.com' });
    expect(session.userId).toBe(id);
    expect((await anyone.get('/me', cookie)).status).toBe(401);
    await expect(cookieOf(nixie, email)).rejects.toThrow('wrong');
    expect((await nixie.admin.patch(`/users/${id}`, { password: PASSWORD })).status).toBe(409);
    expect((await nixie.admin.post(`/users/${id}/invite`)).status).toBe(409);
  });

  test('Entra ID links by xms_edov, and groups that it leaves out take no role away', async () => {
    const { id } = await add('entra');
    const entra = { email_verified: undefined, xms_edov: true };
    const { session } = await arrive('entra', ['pay'], entra);
    expect(session.userId).toBe(id);

    const overage = { ...entra, _claim_names: { groups: 'src1' } };
    expect(await arrive('entra', undefined, overage)).toEqual({ refusal: 'too_many_groups' });
    expect((await identifySession(nixie.ctx, session)).roles).toMatchObject([{ role: 'owner' }]);
    const [refused] = await recordsOf(nixie, 'user.sso_refused');
    expect(refused.details).toMatchObject({ subject: 'entra', refusal: 'too_many_groups' });

    nixie.ctx.sso.rules = null;
    expect((await arrive('entra', undefined, overage)).session.userId).toBe(id);
  });

  test('a person is their subject, whatever becomes of the email', async () => {
    const { session } = await arrive('first', ['pay']);
    const heir = () => arrive('heir', ['pay'], { email: emailOf('renamed') });
    await arrive('first', ['pay'], { email: nixie.admin.email });
    expect((await find('first')).id).toBe(session.userId);
    await arrive('first', ['pay'], { email: emailOf('renamed'), name: 'Sample Renamed' });
    expect(await find('renamed')).toMatchObject({ id: session.userId, name: 'Sample Renamed' });

    expect(await heir()).toEqual({ refusal: 'email_taken' });
    bodyOf(await nixie.admin.post(`/users/${session.userId}/unlink`));
    expect(await identifySession(nixie.ctx, session)).toBeNull();
    expect((await heir()).session.userId).toBe(session.userId);
  });

  test('an admin who comes through a group ends the set-up link', async () => {
    const names = async () =>
      (await nixie.ctx.db.select().from(storeFacts)).map(({ name }) => name);
    await issueSetupToken(nixie.ctx);
    await arrive('founder', ['pay']);
    expect(await names()).toContain('setup_nonce');
    await arrive('founder', ['it']);
    await arrive('founder', ['pay']);
    expect(await names()).not.toContain('setup_nonce');
  });

  test('one person’s repeated refusals stop being recorded, and say so', async () => {
    for (let n = 0; n < 7; n += 1)
      expect(await arrive('eager', [])).toEqual({ refusal: 'no_group' });
    const records = (await recordsOf(nixie, 'user.sso_refused')).map(({ details }) => details);
    const theirs = records.filter(({ subject }) => subject === 'eager');
    expect([theirs.length, theirs[0].limitReached]).toEqual([5, true]);
  });

  test('two first sign-ins at once make one person', async () => {
    const [one, two] = await Promise.all([arrive('twice', ['pay']), arrive('twice', ['pay'])]);
    expect(two.session.userId).toBe(one.session.userId);
    expect(await identifySession(nixie.ctx, one.session)).not.toBeNull();
  });

  test('without rules, admins say who gets in and as what', async () => {
    nixie.ctx.sso.rules = null;
    expect(await arrive('added', ['it'])).toEqual({ refusal: 'not_added' });
    const { id } = await add('added', [{ role: 'viewer' }]);
    const { session } = await arrive('added', ['it']);
    expect((await identifySession(nixie.ctx, session)).roles).toMatchObject([{ role: 'viewer' }]);
    bodyOf(await nixie.admin.patch(`/users/${id}`, { roles: [], disabled: true }));
    expect(await arrive('added', ['it'])).toEqual({ refusal: 'disabled' });
  });

  test('a session lasts 12 hours, and tokens pause 30 days after the last sign-in', async () => {
    const arrived = await arrive('absent', ['pay']);
    const script = await scriptOf(arrived);
    await nixie.store.advanceClock(12 * HOUR_MS);
    expect(await identifySession(nixie.ctx, arrived.session)).toBeNull();
    await nixie.store.advanceClock(29 * 24 * HOUR_MS);
    expect((await script.get('/me')).status).toBe(200);
    await nixie.store.advanceClock(12 * HOUR_MS);
    expect((await script.get('/me')).body.detail).toMatch(/has not signed in for 30 days/);
    await arrive('absent', ['pay']);
    expect((await script.get('/me')).status).toBe(200);
  });

  test('a provider is not used if it names another issuer, or a host that is not allowed', async () => {
    let document;
    const server = createServer((_, response) => response.end(JSON.stringify(document)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const issuer = `http://127.0.0.1:${server.address().port}`;
    const discover = (changes) => {
      const endpoints = {
        authorization_endpoint: issuer,
        token_endpoint: issuer,
        jwks_uri: issuer,
      };
      document = { issuer: `${issuer}/`, ...endpoints, ...changes };
      const ctx = { ...nixie.ctx, allowHosts: ['127.0.0.1'], log: pino({ level: 'silent' }) };
      return discoverProvider(ctx, { issuer });
    };
    expect(await discover({})).toMatchObject({ issuer: `${issuer}/`, token: issuer });
    expect(await discover({ issuer: ISSUER })).toBeNull();
    expect(await discover({ token_endpoint: issuer.replace('127.0.0.1', 'localhost') })).toBeNull();
  });
});

test('with passwords off, nothing checks or sets one, and their sessions end', async () => {
  const { id, email } = await addPerson(nixie, 'typist');
  const cookie = await cookieOf(nixie, email);
  const token = await invite(await add('late'));
  nixie.ctx.passwordsOff = true;

  const account = { email: emailOf('another'), name: 'Sample', password: PASSWORD };
  const replies = await Promise.all([
    anyone.post('/tokens', { ...account, email }),
    anyone.post('/setup', { ...account, token: 'any' }),
    anyone.post('/invites/read', { token }),
    accept(token),
    nixie.admin.post('/users', { ...account, roles: [] }),
    nixie.admin.patch(`/users/${id}`, { password: PASSWORD }),
    nixie.admin.post(`/users/${id}/invite`),
    nixie.admin.post('/me/password', { currentPassword: PASSWORD, newPassword: PASSWORD }),
  ]);
  for (const { body } of replies) {
    expect(body).toMatchObject({ status: 403, detail: expect.stringMatching(/turned off/) });
  }
  await expect(cookieOf(nixie, email)).rejects.toThrow('turned off');
  expect((await anyone.get('/me', cookie)).status).toBe(401);
  expect(
    await identifySession(nixie.ctx, (await arrive('typist', ['pay'])).session),
  ).not.toBeNull();
});

describe('a corrected email', () => {
  const correct = ({ id }, email, more = {}) =>
    nixie.admin.patch(`/users/${id}`, { email, ...more });
  const mint = (email) => anyone.post('/tokens', { name: 'Sample', email, password: PASSWORD });

  test('takes the place of the old one, ends the sessions, keeps the tokens and is recorded', async () => {
    const person = await addPerson(nixie, 'mispelt');
    const cookie = await cookieOf(nixie, person.email);
    const script = createCaller(nixie.url, bodyOf(await mint(person.email)).token);
    await correct(person, person.email.toUpperCase());
    expect((await anyone.get('/me', cookie)).status).toBe(200);

    expect(bodyOf(await correct(person, ' Misspelt@Example.com')).email).toBe(emailOf('misspelt'));
    expect((await anyone.get('/me', cookie)).status).toBe(401);
    expect((await mint(person.email)).status).toBe(401);
    expect((await mint(emailOf('misspelt'))).status).toBe(201);
    expect(bodyOf(await script.get('/me')).email).toBe(emailOf('misspelt'));
    expect((await recordsOf(nixie, 'user.updated'))[0]).toMatchObject({
      actorEmail: nixie.admin.email,
      details: {
        userId: person.id,
        changes: { email: { from: person.email, to: emailOf('misspelt') } },
      },
    });
  });

  test('shuts out whoever has the old address, by link and by single sign-on', async () => {
    nixie.ctx.sso.rules = null;
    const person = await add('stranger', [{ role: 'owner' }]);
    const token = await invite(person);
    expect(bodyOf(await correct(person, emailOf('meant'))).invite).toBeNull();
    expect(await works(token)).toBe(false);
    expect((await recordsOf(nixie, 'user.invite_withdrawn'))[0].details.userId).toBe(person.id);
    expect(await arrive('stranger', [])).toEqual({ refusal: 'not_added' });
    expect((await arrive('meant', [])).session.userId).toBe(person.id);
  });

  test('is refused where the provider gives it, where it is taken, and from a stale form', async () => {
    await arrive('provided', ['pay']);
    expect((await correct(await find('provided'), emailOf('seized'))).status).toBe(409);

    const [one, other] = [await add('one'), await add('other')];
    expect(await correct(one, other.email)).toMatchObject({
      status: 409,
      body: { errors: [{ field: 'email' }] },
    });
    expect((await correct(one, 'nobody')).status).toBe(422);
    const stale = await correct(one, emailOf('later'), { expected: { email: emailOf('earlier') } });
    expect(stale.body.changedFields).toEqual(['email']);

    const wanted = emailOf('wanted');
    const made = nixie.admin.post('/users', { email: wanted, name: 'Sample', roles: [] });
    const replies = await Promise.all([correct(one, wanted), correct(other, wanted), made]);
    expect(replies.map(({ status }) => status).filter((status) => status >= 300)).toEqual([
      409, 409,
    ]);
  });

  test('is for admins of all teams, and leaves them the session in which they changed their own', async () => {
    const lesser = await nixie.person('admin', 'default');
    expect((await lesser.patch(`/users/${lesser.id}`, { email: emailOf('mine') })).status).toBe(
      403,
    );

    const { id, email } = await addPerson(nixie, 'slef', [{ role: 'admin' }]);
    const [here, there] = [await cookieOf(nixie, email), await cookieOf(nixie, email)];
    const headers = { ...here, origin: nixie.ctx.url };
    bodyOf(await anyone.patch(`/users/${id}`, { email: emailOf('self') }, headers));
    expect(bodyOf(await anyone.get('/me', here)).email).toBe(emailOf('self'));
    expect((await anyone.get('/me', there)).status).toBe(401);
    await nixie.admin.patch(`/users/${id}`, { roles: [] });
  });
});

describe('a link', () => {
  test('is stored as a hash, and works once, also when used twice at once', async () => {
    const person = await add('invited');
    const token = await invite(person);
    const stored = [
      await nixie.ctx.db.select().from(users),
      await recordsOf(nixie, 'user.invited'),
    ];
    expect(JSON.stringify(stored)).not.toContain(token);
    expect((await accept(token, 'short')).status).toBe(422);

    const passwords = ['the first password', 'the second password'];
    const replies = await Promise.all(passwords.map((password) => accept(token, password)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 404]);
    await cookieOf(nixie, person.email, passwords[replies.findIndex((r) => r.status === 200)]);
    expect(await find('invited')).toMatchObject({ hasPassword: true, invite: null });
    expect((await recordsOf(nixie, 'user.invite_accepted'))[0].actorEmail).toBe(person.email);
  });

  test.each([
    ['replaced', (person) => invite(person)],
    ['withdrawn', ({ id }) => nixie.admin.delete(`/users/${id}/invite`)],
    ['disabled', ({ id }) => nixie.admin.patch(`/users/${id}`, { disabled: true })],
    ['given-a-password', ({ id }) => nixie.admin.patch(`/users/${id}`, { password: PASSWORD })],
    ['single-sign-on', () => arrive('single-sign-on', ['pay'])],
    ['expired', () => nixie.store.advanceClock(72 * HOUR_MS)],
  ])('ends: %s', async (handle, end) => {
    const person = await add(handle);
    const token = await invite(person);
    expect(await works(token)).toBe(true);
    await end(person);
    expect((await accept(token)).status).toBe(404);
  });

  test('resets a password at once, but never the admin’s own', async () => {
    const person = await addPerson(nixie, 'forgetful');
    const cookie = await cookieOf(nixie, person.email);
    await invite(person);
    expect((await anyone.get('/me', cookie)).status).toBe(401);
    await expect(cookieOf(nixie, person.email)).rejects.toThrow('wrong');
    expect((await recordsOf(nixie, 'user.password_reset'))[0].details.email).toBe(person.email);
    expect((await nixie.admin.post(`/users/${nixie.admin.id}/invite`)).status).toBe(409);
  });
});

test('recovery lets in someone who is linked, disabled and no admin', async () => {
  const recover = (input) => recoverAdmin(nixie.ctx.db, input, { url: nixie.url, ranBy: 'root' });
  const { session } = await arrive('stuck', ['pay']);
  const { email } = session;
  bodyOf(await nixie.admin.patch(`/users/${session.userId}`, { disabled: true }));

  const { url } = await recover({ email, reason: 'The provider is down' });
  bodyOf(await accept(new URL(url).hash.slice(1)));
  const again = await signInWithPassword(nixie.ctx, { email, password: PASSWORD }, '127.0.0.1');
  expect((await identifySession(nixie.ctx, again)).roles).toContainEqual({
    role: 'admin',
    team: null,
  });
  expect((await recordsOf(nixie, 'user.recovered'))[0]).toMatchObject({
    reason: 'The provider is down',
    details: { email, ranBy: 'root', changes: { disabled: { from: true, to: false } } },
  });

  await expect(recover({ email: emailOf('typo') })).rejects.toThrow(
    `${nixie.admin.email}, ${email}`,
  );
  await recover({ email: emailOf('typo'), create: true });
  expect((await find('typo')).roles).toEqual([{ role: 'admin', team: null }]);
});
