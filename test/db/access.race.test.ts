import { afterAll, beforeAll, expect, test } from 'vitest';
import { SYSTEM } from '@/domain/access';
import { countGuess, GUESSES_PER_ADDRESS } from '@/server/services/sessions/throttle';
import { hasAdmin } from '@/server/services/users/roles';
import { updateUser } from '@/server/services/users/update';
import { createCaller } from '../support/client';
import { startNixie, type Nixie } from '../support/nixie';

const ROUNDS = 10;

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie();
});
afterAll(() => nixie.close());

test('of two admins who remove each other at once, one stays', async () => {
  let survivor = nixie.admin;
  for (let round = 0; round < ROUNDS; round++) {
    const rival = await nixie.person('admin');
    const results = await Promise.allSettled([
      updateUser(nixie.ctx, SYSTEM, survivor.id, { roles: [] }),
      updateUser(nixie.ctx, SYSTEM, rival.id, { disabled: true }),
    ]);
    const refused = results.filter(({ status }) => status === 'rejected');
    expect(refused).toMatchObject([{ reason: { code: 'conflict' } }]);
    expect(await hasAdmin(nixie.ctx.db)).toBe(true);
    if (results[0].status === 'fulfilled') survivor = rival;
  }
});

test('a token that is being revoked leaves no working token behind', async () => {
  const person = await nixie.person('operator');
  for (let round = 0; round < ROUNDS; round++) {
    const { id, token } = (await person.post('/tokens', { name: 'Leaked' })).body;
    const mint = () => createCaller(nixie.url, token).post('/tokens', { name: 'Child' });
    const replies = await Promise.all([mint(), mint(), person.delete(`/tokens/${id}`), mint()]);
    for (const { status } of replies) expect([201, 204, 401]).toContain(status);
    expect((await person.get('/tokens')).body.items).toMatchObject([{ name: 'Sample token' }]);
  }
});

test('guesses made together are counted exactly', async () => {
  const guess = () => countGuess(nixie.ctx.db, 'someone@example.com', '192.0.2.1');
  const results = await Promise.allSettled(Array.from({ length: 40 }, guess));
  const outcomes = results.map((result) => result.reason?.code ?? 'counted');
  expect(outcomes.filter((outcome) => outcome === 'counted')).toHaveLength(GUESSES_PER_ADDRESS);
  expect(new Set(outcomes)).toEqual(new Set(['counted', 'throttled']));
});
