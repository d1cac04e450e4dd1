import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { grants, signInFailures } from '@/db/schema';
import { SESSION_SECONDS } from '@/domain/access/session';
import {
  countGuess,
  GUESS_MEMORY_SECONDS,
  GUESSES_PER_ACCOUNT,
  GUESSES_PER_ADDRESS,
} from '@/server/services/identity/credentials/throttle';
import { listSamplePeople, signInAsSample } from '@/server/services/identity/sessions/sign-in';
import { prepareFirstAdmin } from '@/server/services/identity/users/prepare-first-admin';
import { addPerson, cookieOf, PASSWORD, recordsOf } from '../support/access';
import { createCaller, type Caller } from '../support/client';
import { startNixie, type Nixie } from '../support/nixie';

let nixie: Nixie;
let anyone: Caller;
beforeAll(async () => {
  nixie = await startNixie();
  anyone = createCaller(nixie.url);
});
afterAll(() => nixie.close());

function guess(email: string, password: string, from?: string) {
  const proxied = from ? { 'x-forwarded-for': from } : {};
  return anyone.post('/tokens', { name: 'Sample', email, password }, proxied);
}

/** Uses up guesses without the cost of their hashes. */
async function spend(count: number, email: string, from: (n: number) => string) {
  for (let n = 0; n < count; n++) await countGuess(nixie.ctx.db, email, from(n));
}

describe('a session', () => {
  test('is recorded, writes only from our own pages, and ends after a week', async () => {
    const { email } = await addPerson(nixie, 'browser');
    const cookie = await cookieOf(nixie, email);
    expect(await recordsOf(nixie, 'user.signed_in')).toMatchObject([
      { actorEmail: email, details: { method: 'password', address: '127.0.0.1' } },
    ]);
    const write = async (headers: object) =>
      (await anyone.post('/tokens', { name: 'Sample' }, { ...cookie, ...headers })).status;
    expect(await write({ origin: nixie.url })).toBe(201);
    expect(await write({})).toBe(201);
    expect(await write({ origin: 'https://other.example' })).toBe(403);
    expect((await anyone.get('/tokens', cookie)).body.items).toHaveLength(2);
    expect(await recordsOf(nixie, 'access.refused')).toMatchObject([{ actorEmail: email }]);
    expect((await anyone.get('/me', { cookie: `${cookie.cookie}x` })).status).toBe(401);

    await nixie.store.advanceClock(SESSION_SECONDS * 1000);
    expect((await anyone.get('/me', cookie)).status).toBe(401);
  });

  test('is replaced by a change of password, which takes the current one', async () => {
    const { email } = await addPerson(nixie, 'changer');
    const cookie = await cookieOf(nixie, email);
    const change = (currentPassword: string) =>
      anyone.post('/me/password', { currentPassword, newPassword: 'another sample' }, cookie);
    expect((await change('wrong')).body.errors).toMatchObject([{ field: 'currentPassword' }]);
    const [renewed] = (await change(PASSWORD)).headers.get('set-cookie').split(';');
    expect((await anyone.get('/me', { cookie: renewed })).body.email).toBe(email);

    expect((await anyone.get('/me', cookie)).status).toBe(401);
    expect((await guess(email, PASSWORD)).status).toBe(401);
    expect((await guess(email, 'another sample')).status).toBe(201);
    expect(await recordsOf(nixie, 'user.password_changed')).toMatchObject([{ actorEmail: email }]);
  });
});

describe('guessing', () => {
  test('gets the same answer whether or not the account exists', async () => {
    const known = await guess((await addPerson(nixie, 'known')).email, 'wrong');
    expect(known.status).toBe(401);
    expect((await guess('unknown@example.com', 'wrong')).body).toEqual({
      ...known.body,
      requestId: expect.any(String),
    });
  });

  test('stops at one address, even in parallel, until the stated time has passed', async () => {
    const { email } = await addPerson(nixie, 'guessed');
    await spend(GUESSES_PER_ADDRESS - 2, email, () => '127.0.0.1');
    const replies = await Promise.all(Array.from({ length: 6 }, () => guess(email, 'wrong')));
    expect(replies.map(({ status }) => status).sort()).toEqual([401, 401, 429, 429, 429, 429]);
    expect((await guess(email, PASSWORD, '198.51.100.7')).status).toBe(201);

    await nixie.store.advanceClock(5 * 60_000);
    const refused = await guess(email.toUpperCase(), PASSWORD);
    expect(refused.body.detail).toMatch(/Try again in (9|10) minutes/);
    await nixie.store.advanceClock(Number(refused.headers.get('retry-after')) * 1000);
    expect((await guess(email, PASSWORD)).status).toBe(201);
  });

  test('stops for the account across addresses, until an admin sets a password', async () => {
    const { id, email } = await addPerson(nixie, 'besieged');
    const cookie = await cookieOf(nixie, email);
    await spend(GUESSES_PER_ACCOUNT, email, (n) => `192.0.2.${n}`);
    expect((await guess(email, PASSWORD)).status).toBe(429);
    await nixie.admin.patch(`/users/${id}`, { password: 'another sample' });
    expect((await guess(email, 'another sample')).status).toBe(201);
    expect((await anyone.get('/me', cookie)).status).toBe(401);
  });

  test('counts an IPv6 network as one address, and leaves no old rows', async () => {
    const tooMany = spend(GUESSES_PER_ADDRESS + 1, 'six@example.com', (n) => `2001:db8::${n}`);
    await expect(tooMany).rejects.toMatchObject({ code: 'throttled' });
    await nixie.store.advanceClock(GUESS_MEMORY_SECONDS * 1000);
    await spend(1, 'later@example.com', () => '127.0.0.1');
    expect(await nixie.ctx.db.select().from(signInFailures)).toHaveLength(2);
  });
});

test('one-click sign-in works only in the demo, from loopback, for a sample person', async () => {
  const { id, email } = await nixie.person('owner');
  const demo = { ...nixie.ctx, demo: true };
  expect(await signInAsSample(demo, email, '::1')).toMatchObject({ userId: id });
  expect(await listSamplePeople(demo, '127.0.0.1')).toContainEqual(expect.objectContaining({ id }));

  for (const [ctx, address] of [
    [nixie.ctx, '127.0.0.1'],
    [demo, '10.0.0.2'],
    [demo, 'unknown'],
  ]) {
    await expect(signInAsSample(ctx, email, address)).rejects.toMatchObject({ code: 'forbidden' });
    expect(await listSamplePeople(ctx, address)).toEqual([]);
  }
  const real = { email: 'someone@example.org', name: 'Sample', password: PASSWORD, roles: [] };
  expect((await nixie.admin.post('/users', real)).status).toBe(201);
  await nixie.admin.patch(`/users/${id}`, { disabled: true });
  for (const other of [real.email, email]) {
    await expect(signInAsSample(demo, other, '::1')).rejects.toMatchObject({ code: 'forbidden' });
  }
});

describe('with no admin', () => {
  const first = { email: 'first@example.com', name: 'Sample Admin', password: PASSWORD };

  test('every start gives the same link, and it makes one admin', async () => {
    await nixie.ctx.db.delete(grants);
    const start = () => prepareFirstAdmin(nixie.ctx, {});
    const [{ setupUrl }, together] = await Promise.all([start(), start()]);
    expect(together.setupUrl).toBe(setupUrl);
    const { search, hash } = new URL(setupUrl);
    expect(search).toBe('');
    const token = new URLSearchParams(hash.slice(1)).get('token');
    async function status(asked) {
      const { body } = await anyone.post('/setup/read', { token: asked });
      expect((await anyone.get(`/setup?token=${asked}`)).body).toEqual(body);
      return body;
    }
    expect(await status('wrong')).toEqual({ needed: true, tokenValid: false });
    expect(await status(token)).toEqual({ needed: true, tokenValid: true });
    expect((await anyone.post('/setup', { ...first, token: '' })).status).toBe(403);

    const replies = await Promise.all(
      ['a', 'b'].map((n) => anyone.post('/setup', { ...first, email: `${n}@example.com`, token })),
    );
    expect(replies.map((reply) => reply.status).sort()).toEqual([201, 409]);
    expect(await nixie.ctx.db.select().from(grants)).toMatchObject([{ role: 'admin', team: null }]);
    expect(await status(token)).toEqual({ needed: false, tokenValid: false });
    expect(await start()).toEqual({ setupUrl: null });
  });

  test('the settings make the admin once, however many processes start', async () => {
    await nixie.ctx.db.delete(grants);
    const start = (password: string) => prepareFirstAdmin(nixie.ctx, { ...first, password });
    await expect(start('short')).rejects.toThrow('password: Must be at least 8 characters');
    await Promise.all([start(PASSWORD), start(PASSWORD)]);
    expect(await start('another sample')).toEqual({ setupUrl: null });
    expect(await nixie.ctx.db.select().from(grants)).toHaveLength(1);
    expect((await guess(first.email, PASSWORD)).status).toBe(201);
  });
});
