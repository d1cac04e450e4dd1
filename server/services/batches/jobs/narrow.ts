import { sql } from 'drizzle-orm';
import { LEFT_OUT_BY_CHOICE } from '@/domain/batches/subsets';
import { describeWarning } from '@/domain/batches/warning-text';
import type { WarningKind } from '@/domain/batches/warnings';
import { settleItems, someItems, type Settled } from '../../lifecycle/holders/items';
import { byPage, type Job, type Pass } from '../../lifecycle/holders/job';
import { FLOWS } from '../planning/flows';
import { readMarks } from '../planning/marks';
import { ORDER } from '../planning/ordering';
import { SURVEY, type PlanState } from '../planning/plan';
import { becomeDraft } from './prepare';

interface Narrowing {
  leaveOut: WarningKind[];
}

/** Goes by the marks, so it takes exactly the items that the preview counted. */
const LEAVE_OUT: Pass<Narrowing> = {
  name: 'leave out',
  step: byPage(async (locked, { batch, input }, { waiting }) => {
    const marked = await locked.tx.execute<{ id: number; warnings: string }>(sql`
      select d.id::float8, i.warnings from ${someItems(batch.id, waiting)} where i.warnings is not null`);
    const skips = marked.flatMap(({ id, warnings }): Settled[] => {
      const kind = input.leaveOut.find((unwanted) => readMarks(warnings).includes(unwanted));
      if (!kind) return [];
      const detail = `${LEFT_OUT_BY_CHOICE}: each ${describeWarning({ kind, count: 1 })}`;
      return [{ id, outcome: 'skipped', detail }];
    });
    await settleItems(locked, batch.id, skips);
  }),
};

/** Skips the items of some of a draft's warnings, and what must not go without them, and previews the rest. */
export const NARROW: Job<Narrowing, PlanState> = {
  kind: 'narrow',
  passes: [LEAVE_OUT, ORDER, FLOWS, SURVEY],
  finish: async (locked, run) => void (await becomeDraft(locked, run)),
};
