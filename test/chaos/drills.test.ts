import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { compareWhole, DRILL_NAMES, runDrills } from '@/chaos/drills';
import { DRILL_CHECKS, judge } from '@/chaos/drills/compare';
import { killDuring } from '@/chaos/drills/kill';
import { startStage, type Stage } from '@/chaos/drills/stage';
import { TRAPS } from '@/chaos/drills/traps';
import { describeDrills } from '@/chaos/report';
import { HOLD } from '@/server/services/batches/jobs/hold';
import { PREPARE } from '@/server/services/batches/jobs/prepare';
import { RUN } from '@/server/services/batches/jobs/start';
import { STOP } from '@/server/services/lifecycle/holders/end';
import { COMMAND } from '../support/process';

let stage: Stage;

beforeAll(async () => {
  stage = await startStage(COMMAND);
  await runDrills(stage, DRILL_NAMES);
}, 900_000);
afterAll(() => stage?.close());

test('every guarantee holds through a kill in every trap', () => {
  const failures = judge(stage.comparisons);
  expect(failures, describeDrills(stage, failures)).toEqual({});
  expect(stage.kills.map(({ trap }) => trap).sort()).toEqual(Object.keys(TRAPS).sort());
});

test('each pass of a batch’s jobs has a trap, but for those that are a single step', () => {
  const passes = [PREPARE, HOLD, RUN, STOP].flatMap(({ kind, passes }) =>
    passes.map(({ name }) => `${kind}: ${name}`),
  );
  expect(passes.filter((pass) => !(pass in TRAPS))).toEqual([
    'prepare: flows',
    'prepare: subscriptions',
    'hold: leave to people',
    // It has steps, but no drill. A lost reply and a worker's death are tested in db/leaving.test.ts.
    'run: give back',
  ]);
});

test.each(Object.keys(DRILL_CHECKS))(
  'only “%s” fails when a line is added, doubled or lost',
  (check) => {
    const own = stage.comparisons.filter((comparison) => comparison.check === check);
    expect(own).not.toEqual([]);
    for (const { found, ...rest } of own) {
      const forgeries = [[...found, 'forged']];
      if (found.length > 0) forgeries.push([...found, found[0]], found.slice(1));
      for (const forged of forgeries)
        expect(judge([{ ...rest, found: forged }])).toEqual({ [check]: [expect.any(String)] });
    }
  },
);

async function judgeAgain(act: (fresh: Stage) => Promise<unknown>) {
  const fresh = { ...stage, kills: [], comparisons: [] };
  await act(fresh);
  await compareWhole(fresh);
  return judge(fresh.comparisons);
}

test('only “kills” fails when the work never reaches a trap', async () => {
  expect(await judgeAgain((fresh) => killDuring(fresh, ['run: move'], async () => {}))).toEqual({
    kills: [expect.stringContaining('run: move')],
  });
});

test('only “sound” fails when a counter is off by one', async () => {
  const shift = (by: number) => stage.query(`update group_totals set count = count + ${by}`);
  onTestFinished(async () => void (await shift(-1)));
  expect(await judgeAgain(() => shift(1))).toEqual({
    sound: expect.arrayContaining([expect.stringContaining('group_totals has')]),
  });
});
