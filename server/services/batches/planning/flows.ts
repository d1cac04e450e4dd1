import { and, asc, eq, gt, inArray, isNull, sql } from 'drizzle-orm';
import { batchItems, deadLetters, events, NOW, type DestinationRow } from '@/db/schema';
import { explainChildren, type Child } from '@/domain/brokers/bullmq/flow';
import { queueInAddress } from '@/domain/brokers/collector-address';
import { CHILDREN_HEADER } from '@/domain/brokers/job-facts';
import { hasFlows } from '@/domain/brokers/registry';
import type { JobEvent } from '@/server/connectors/broker';
import { listChildrenAt, loadBrokerOf } from '../../destinations/brokers/send';
import type { Pass } from '../../lifecycle/holders/job';
import { rowsTable } from '../../platform/bulk';
import type { Context } from '../../platform/context';

const PAGE_SIZE = 1000;
const UNCHECKED = 'It is a parent in a flow, and Redis did not say what became of its children';

type Job = JobEvent & { itemId: number; eventKey: number };

interface Flows {
  /** The batch's items, by `jobKey`. */
  items: Map<string, number>;
  childrenOf: Map<number, Child[]>;
  /** Parents that the broker could not be asked about. */
  unchecked: number[];
}

interface Step {
  id: number;
  parentId?: number;
  skippedFor?: string;
}

function jobKey(eventId: string, createdAtMs: number): string {
  return `${createdAtMs} ${eventId}`;
}

/** By itself, so that the planner reads one page of the batch and not all of it. */
async function readJobs(
  ctx: Context,
  batchId: number,
  afterId: number,
): Promise<{ jobs: Job[]; lastId?: number }> {
  const page = await ctx.db
    .select({ id: batchItems.deadLetterId, outcome: batchItems.outcome })
    .from(batchItems)
    .where(and(eq(batchItems.batchId, batchId), gt(batchItems.deadLetterId, afterId)))
    .orderBy(asc(batchItems.deadLetterId))
    .limit(PAGE_SIZE);
  const ids = page.filter(({ outcome }) => outcome === 'waiting').map(({ id }) => id);
  const { id: itemId, eventKey, source, eventId: id, eventTime: time, orderingKey } = deadLetters;
  const jobs = await ctx.db
    .select({ itemId, eventKey, source, id, time })
    .from(deadLetters)
    .where(and(inArray(itemId, ids), isNull(orderingKey)));
  return { jobs, lastId: page.length === PAGE_SIZE ? page.at(-1)?.id : undefined };
}

async function findStoredParents(ctx: Context, jobs: Job[]): Promise<number[]> {
  const keys = jobs.map(({ eventKey }) => eventKey);
  const rows = await ctx.db
    .select({ key: events.key })
    .from(events)
    .where(
      and(
        inArray(events.key, keys),
        sql`strpos(${events.headers}, ${`["${CHILDREN_HEADER}",`}) > 0`,
      ),
    );
  const parents = new Set(rows.map(({ key }) => key));
  return jobs.filter(({ eventKey }) => parents.has(eventKey)).map(({ itemId }) => itemId);
}

async function readFlows(
  ctx: Context,
  batchId: number,
  destination: DestinationRow,
): Promise<Flows> {
  const flows: Flows = { items: new Map(), childrenOf: new Map(), unchecked: [] };
  const queue = (destination.url && queueInAddress(destination.url, destination.kind)) ?? '';
  let broker = await loadBrokerOf(ctx.db, destination);
  for (let afterId: number | undefined = 0; afterId !== undefined;) {
    const { jobs, lastId } = await readJobs(ctx, batchId, afterId);
    afterId = lastId;
    for (const { id, time, itemId } of jobs) flows.items.set(jobKey(id, Number(time)), itemId);
    const found: Map<Job, Child[]> | null =
      broker && (await listChildrenAt(ctx, broker, queue, jobs));
    for (const [{ itemId }, children] of found ?? []) flows.childrenOf.set(itemId, children);
    if (found) continue;
    broker = null;
    flows.unchecked.push(...(await findStoredParents(ctx, jobs)));
  }
  return flows;
}

/** A parent is skipped if it needs a child that this batch does not send, and otherwise follows its children. */
function listSteps({ items, childrenOf, unchecked }: Flows): Step[] {
  const steps = new Map<number, Step>(unchecked.map((id) => [id, { id, skippedFor: UNCHECKED }]));

  function plan(id: number): Step {
    const known = steps.get(id);
    if (known) return known;
    const step: Step = { id };
    steps.set(id, step);
    const unsent = (childrenOf.get(id) ?? []).filter(({ eventIds, createdAtMs }) => {
      const itemId = eventIds
        .map((eventId) => items.get(jobKey(eventId, createdAtMs)))
        .find(Boolean);
      if (itemId === undefined) return true;
      return Object.assign(plan(itemId), { parentId: id }).skippedFor !== undefined;
    });
    step.skippedFor = explainChildren(unsent) ?? undefined;
    return step;
  }

  for (const id of childrenOf.keys()) plan(id);
  return [...steps.values()];
}

/**
 * Adds to a replay's preview what only the broker knows: which of its jobs have children to wait for.
 * It is asked again just before each send.
 */
export const FLOWS: Pass = {
  name: 'flows',
  appliesTo: ({ batch, destination }) => batch.action === 'replay' && hasFlows(destination),
  async prepare(ctx, { batch, destination }) {
    const steps = listSteps(await readFlows(ctx, batch.id, destination));
    return async ({ tx }) => {
      if (steps.length === 0) return true;
      await tx.execute(sql`
        update batch_items i set parent_id = r.parent_id, detail = r.skipped_for,
          outcome = case when r.skipped_for is null then 'waiting' else 'skipped' end,
          settled_at = case when r.skipped_for is not null then ${NOW} end
        from ${rowsTable(steps, { id: 'bigint', parentId: 'bigint', skippedFor: 'text' })}
        where (i.batch_id, i.dead_letter_id, i.outcome) = (${batch.id}, r.id, 'waiting')`);
      return true;
    };
  },
};
