import { and, eq, sql } from 'drizzle-orm';
import { batchItems, corrections, deadLetters, type BatchRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { LIFETIME_MS } from '@/domain/batches/rules';
import type { Locked } from '../../destinations/lock';
import { updateBatch } from '../../lifecycle/holders/batch-row';
import { freezeItems } from '../../lifecycle/holders/items';
import type { Job, Pass, Run } from '../../lifecycle/holders/job';
import { buildFilter } from '../../lifecycle/search/filter';
import { isAnyOf } from '../../platform/bulk';
import { after } from '../../platform/clock';
import { expectRows } from '../../platform/statistics';
import { DRY_RUN, type DryRunState } from '../corrections/dry-run';
import { isUpTo, type Cut } from '../planning/first';
import { FLOWS } from '../planning/flows';
import { ORDER } from '../planning/ordering';
import { SURVEY, toPlan, type PlanState } from '../planning/plan';
import { canTake } from '../planning/scope';
import { skipChanged } from '../planning/skip';
import { SUBSCRIPTIONS } from '../planning/subscriptions';

const FROZEN_PER_STEP = 2000;

/** A selection, as its requester could see it when they asked. */
export interface Freezing {
  requester: Actor;
  q: string;
  ids: number[] | undefined;
  limit?: number;
  cut?: Cut;
  /** How many matched then, and their least and greatest ids. */
  size: number;
  firstId: number;
  lastId: number;
}

/** Walks the selection's ids in stretches that should each hold one step's worth of it. */
const FREEZE: Pass<Freezing> = {
  name: 'freeze',
  async prepare({ db }, run) {
    const { batch, input } = run;
    const { size, firstId, lastId } = input;
    const afterId = Number(run.cursor ?? firstId - 1);
    const stretch = Math.ceil(((lastId - firstId + 1) * FROZEN_PER_STEP) / Math.max(size, 1));
    const throughId = Math.min(lastId, afterId + stretch);
    const filter = await buildFilter(db, input.requester, input.q, batch.createdAt);
    const named = input.ids?.filter((id) => id > afterId && id <= throughId);
    const inScope = and(
      eq(deadLetters.destination, batch.destination),
      eq(deadLetters.owner, batch.owner),
      canTake({ action: batch.action, to: batch.moveTo ?? undefined }),
    );
    const selected = and(
      filter.items,
      inScope,
      named && isAnyOf(deadLetters.id, named),
      input.cut && isUpTo(input.cut),
    );
    const rows = await db.execute<{ id: number }>(sql`
      select id::float8 from (
        select id from ${deadLetters} where ${selected} and id > ${afterId} and id <= ${throughId} offset 0
      ) matches order by matches.id limit ${FROZEN_PER_STEP}`);
    // An item that has been freed since the request must not take the batch past its limit.
    const ids = rows.map(({ id }) => id).slice(0, (input.limit ?? Infinity) - run.seen);

    return async (locked) => {
      await freezeItems(locked.tx, batch, sql`${and(isAnyOf(deadLetters.id, ids), inScope)}`);
      // So that its preview counts what would be sent.
      if (batch.action === 'replay') await skipChanged(locked, batch, ids);
      run.cursor = ids.length < FROZEN_PER_STEP ? throughId : ids.at(-1);
      run.seen += ids.length;
      await expectRows(locked.tx, [batchItems], run.seen);
      return run.cursor === lastId;
    };
  },
};

export async function becomeDraft(locked: Locked, run: Run<unknown, PlanState>): Promise<BatchRow> {
  return updateBatch(locked.tx, run.batch.id, {
    ...(await toPlan(locked, run)),
    status: 'draft',
    expiresAt: after(locked.now, LIFETIME_MS.draft),
  });
}

/** Freezes a selection and works out its preview. The batch is then a draft. */
export const PREPARE: Job<Freezing, PlanState & DryRunState> = {
  kind: 'prepare',
  passes: [FREEZE, ORDER, FLOWS, SUBSCRIPTIONS, DRY_RUN, SURVEY],
  async finish(locked, run) {
    const plan = await becomeDraft(locked, run);
    if (run.batch.action !== 'correct') return;
    // Its items' sensitivity may have been raised meanwhile.
    await locked.tx
      .update(corrections)
      .set({
        sensitivity: sql`greatest(${corrections.sensitivity}, ${plan.sensitivity}::sensitivity)`,
      })
      .where(eq(corrections.batchId, run.batch.id));
  },
};
