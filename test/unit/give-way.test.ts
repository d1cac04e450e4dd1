import { expect, test } from 'vitest';
import { createGiveWay } from '@/server/worker/give-way';

/** A clock that moves a millisecond with each tick, and a reader who is there while `isReading`. */
function setUp(isReading: (nowMs: number) => boolean) {
  const time = { ms: 0 };
  const clock = { now: () => time.ms, tick: async () => void (time.ms += 1) };
  return { time, giveWay: createGiveWay(() => isReading(time.ms), clock) };
}

test('nothing waits when nobody reads', async () => {
  const { time, giveWay } = setUp(() => false);
  await giveWay();
  expect(time.ms).toBe(0);
});

test('all who ask wait together until the read is answered', async () => {
  const { time, giveWay } = setUp((ms) => ms < 12);
  const wentOnAt = () => giveWay().then(() => time.ms);
  expect(await Promise.all([wentOnAt(), wentOnAt()])).toEqual([12, 12]);
});

/** Works for `workMs`, asking after each millisecond, and gives the waits. */
async function listWaits(isReading: (nowMs: number) => boolean, workMs: number) {
  const { time, giveWay } = setUp(isReading);
  const waits = [];
  for (let worked = 0; worked <= workMs; worked += 1) {
    const from = time.ms;
    await giveWay();
    if (time.ms > from) waits.push(time.ms - from);
    time.ms += 1;
  }
  return waits;
}

test('reads that come close together are each waited for', async () => {
  expect(await listWaits((ms) => ms < 200 && ms % 70 < 60, 100)).toEqual([60, 60, 60]);
});

test('readers who never let up get 250 ms, and then a quarter of the time', async () => {
  const [first, ...rest] = await listWaits(() => true, 3000);
  expect([first, rest.reduce((sum, ms) => sum + ms)]).toEqual([250, 1000]);
});
