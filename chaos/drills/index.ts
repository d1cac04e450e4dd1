import type { ChainStatus } from '@/domain/audit/query';
import { COUNTER_TABLES, recount } from '../recount';
import { drillApproval } from './approval';
import { drillBroker } from './broker';
import { call } from './calls';
import { compare } from './compare';
import { drillConfirmations } from './confirmations';
import { drillCorrection } from './correction';
import { drillRetryAfter } from './retry-after';
import { drillRule } from './rule';
import type { Stage } from './stage';
import { drillSweeps } from './sweeps';
import { drillTriage } from './triage';

/** Each has destinations of its own, and can run alone. The broker's stops the workers, so it is last. */
export const DRILLS = {
  correction: drillCorrection,
  triage: drillTriage,
  sweeps: drillSweeps,
  approval: drillApproval,
  confirmations: drillConfirmations,
  'retry-after': drillRetryAfter,
  rule: drillRule,
  broker: drillBroker,
};
export type DrillName = keyof typeof DRILLS;
export const DRILL_NAMES = Object.keys(DRILLS) as DrillName[];

/** The recount of endings knows nothing of moves or confirmations. */
const RECOUNTED = COUNTER_TABLES.filter((table) => !table.startsWith('ending_'));

/** One after another, so that a kill and a skip of the clock meet only the work that they are meant for. */
export async function runDrills(
  stage: Stage,
  names: DrillName[],
  say: (line: string) => void = () => {},
): Promise<void> {
  for (const name of names) {
    say(`Drill: ${name}`);
    await DRILLS[name](stage);
  }
  await stage.fleet.stopWorkers();
  await compareWhole(stage);
}

export async function compareWhole(stage: Stage): Promise<void> {
  const { kills, fleet, query } = stage;
  compare(stage, 'kills', 'Kills', {
    found: kills.filter(({ victim }) => victim).map(({ trap }) => trap),
    wanted: kills.map(({ trap }) => trap),
  });
  const chain = await call<ChainStatus>(stage, '/audit/verify');
  const miscounts = await recount(query, RECOUNTED);
  compare(stage, 'sound', 'Faults', {
    found: [...miscounts, ...(chain.ok ? [] : [JSON.stringify(chain)]), ...fleet.deaths],
    wanted: [],
  });
}
