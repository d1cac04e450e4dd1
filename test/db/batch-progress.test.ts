import { expect, test } from 'vitest';
import { listHistory } from '@/domain/batches/history';
import { describePace, describeSending } from '@/domain/batches/pace-words';
import { claimDeliveries } from '@/server/services/sending/deliveries/claim';
import { settleDeliveries } from '@/server/services/sending/deliveries/settle';
import { answered } from '../support/claims';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });

async function answer(status: number) {
  const { claims } = await claimDeliveries(t.nixie.ctx, t.slug);
  expect(claims).not.toEqual([]);
  await settleDeliveries(
    t.nixie.ctx,
    t.slug,
    claims.map((claim) => answered(claim, status)),
  );
}

test('a replay that meets 429s says that it has slowed, and promises no time that it cannot keep', async () => {
  await t.driver.reportMany(100);
  const { id } = await t.driver.submit('replay', { pace: { ratePerSecond: 80, ramp: true } });
  const said = async () => describeSending(await t.driver.batch(id));
  expect(await said()).toMatch(/^Ramping up, now 10\/s · about \d s left$/);

  await answer(429);
  expect(await said()).toMatch(/^Slowed by rate limiting, .* time left unknown$/);
  await t.nixie.store.advanceClock(10_000);
  await answer(200);
  const slowed = await t.driver.batch(id);
  expect(slowed.rateLimited).toBe(true);
  expect(slowed.estimatedDurationMs).toBeGreaterThan(60_000);
  await t.nixie.store.advanceClock(20_000);
  await answer(200);
  expect(await said()).not.toMatch(/Slowed/);
});

test.each([1, 20])('a replay of %i speaks of no canary of 20', async (count) => {
  await t.driver.reportMany(count);
  const batch = await t.driver.submit('replay', { pace: { ratePerSecond: 25, canary: 20 } });
  expect(describePace(batch) + describeSending(batch)).not.toMatch(/canary/i);
});

test('its history names who paused, resumed, slowed and ended it', async () => {
  await t.driver.reportMany(3);
  const batch = await t.driver.submit('replay');
  await t.driver.command(batch, 'pause', { reason: 'A deploy' });
  bodyOf(await t.owner.patch(`/batches/${batch.id}`, { pace: { ratePerSecond: 5 } }));
  await t.driver.command(batch, 'resume');
  const ended = bodyOf(await t.owner.post(`/batches/${batch.id}/cancel`, { reason: 'Enough' }));
  const [operator, owner] = [batch.requestedBy.name, ended.history.at(-1).by];
  expect(owner).not.toBe(operator);
  expect(listHistory(ended).slice(2)).toMatchObject([
    { what: `Paused by ${operator}`, why: 'A deploy' },
    { what: `Top rate changed from no limit to 5/s by ${owner}` },
    { what: `Resumed by ${operator}` },
    { what: `Cancelled by ${owner}`, why: 'Enough' },
  ]);
});
