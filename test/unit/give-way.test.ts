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

test('readers who never let up get a quarter of the time, 100 ms at once', async () => {
  const { time, giveWay } = setUp(() => true);
  const waits = [];
  for (; time.ms < 2000; time.ms += 1) {
    const from = time.ms;
    await giveWay();
    if (time.ms > from) waits.push(time.ms - from);
  }
  expect(waits).toEqual([100, 100, 100, 100, 100]);
});
