import { eq, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, destinationActivity, destinations, NOW, users, type BatchRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { isPaced, LIVE_STATUSES } from '@/domain/batches/batch';
import {
  estimateDurationMs,
  estimateFromSends,
  lowestRate,
  startRamp,
} from '@/domain/batches/pace';
import type { BatchDetail } from '@/domain/batches/replies';
import { requireBatchAccess } from '@/domain/batches/requester';
import { capOf } from '@/domain/batches/rules';
import { queueInAddress } from '@/domain/brokers/collector-address';
import { replayOf } from '@/domain/brokers/registry';
import { parseId } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { retryAfterUntil } from '../../destinations/retry-after';
import { shownAddress } from '../../lifecycle/holders/batch-row';
import { buildFilter } from '../../lifecycle/search/filter';
import { countMatches } from '../../lifecycle/search/summarise';
import { toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { describeCorrection } from '../corrections/view';
import { describeImpact } from '../planning/impact';
import { describeChanges } from './changes';
import { loadHistory } from './history';
import { explainStall } from './stall';
import { listingColumns, loadPeople, toBatch } from './view';

const THROUGHPUT_SECONDS = 120;

async function countNewSinceDraft(db: Queryable, actor: Actor, batch: BatchRow): Promise<number> {
  // Items arrive open, so none of them could have joined a restore.
  if (batch.q === null || batch.action === 'restore') return 0;
  const filter = await buildFilter(
    db,
    actor,
    `${batch.q} destination:${batch.destination} state:open`,
  );
  return (await countMatches(db, filter, batch.newestId)).total;
}

async function loadThroughput(
  db: Queryable,
  batch: BatchRow,
  now: Date,
): Promise<BatchDetail['throughput']> {
  if (batch.action !== 'replay' || batch.startedAt === null) return [];
  const sends = sql`batch_seconds where batch_id = ${batch.id}`;
  const end =
    batch.status === 'running'
      ? sql`${now.toISOString()}::timestamptz`
      : sql`(select max(at) from ${sends})`;
  const rows = await db.execute<{ second: number; sent: number; failed: number }>(sql`
    with span as (
      select date_trunc('second', ${end}) as last, date_trunc('second', ${batch.startedAt.toISOString()}::timestamptz) as start
    ), seconds as (
      select generate_series(greatest(start, last - ${THROUGHPUT_SECONDS - 1} * interval '1 second'), last, interval '1 second') as at
      from span
    ), counts as (
      select at, sent, failed from ${sends} and at >= (select min(at) from seconds)
    )
    select extract(epoch from at)::float8 as second, coalesce(sent, 0)::int as sent, coalesce(failed, 0)::int as failed
    from seconds left join counts using (at) order by at`);
  return rows.map(({ second, sent, failed }) => ({
    at: new Date(second * 1000).toISOString(),
    sent,
    failed,
  }));
}

function estimate(
  batch: BatchRow,
  cap: number | null,
  { throughput, now }: { throughput: BatchDetail['throughput']; now: Date },
): number | null {
  const isAhead = batch.status === 'draft' || LIVE_STATUSES.includes(batch.status);
  if (!isPaced(batch.action) || !isAhead) return null;
  const top = lowestRate(batch.pace.ratePerSecond, cap);
  const rampRate = batch.stage === null ? startRamp(batch.pace, top).rampRate : batch.rampRate;
  const done = batch.total - batch.waiting - batch.skipped;
  const canary = Math.min(batch.waiting, Math.max(0, batch.pace.canary - done));
  const plannedMs = estimateDurationMs({ canary, total: batch.waiting }, rampRate, top);
  if (plannedMs === null || batch.status !== 'running' || batch.waiting === 0) return plannedMs;
  const isFailing = batch.rateLimitedAt !== null || batch.recentAttempts.endsWith('x');
  const steadyForMs = batch.stage === 'steady' ? now.getTime() - Number(batch.rampAt) : 0;
  return estimateFromSends(
    plannedMs,
    { waiting: batch.waiting, isFailing, steadyForMs },
    throughput,
  );
}

export async function getBatch(ctx: Context, actor: Actor, id: string): Promise<BatchDetail> {
  const [row] = await ctx.db
    .select({
      batch: batches,
      ...listingColumns,
      destination: destinations,
      holdUntil: destinationActivity.holdUntil,
      now: sql`${NOW}`.mapWith(batches.createdAt),
    })
    .from(batches)
    .innerJoin(users, eq(users.id, batches.requestedBy))
    .innerJoin(destinations, eq(destinations.slug, batches.destination))
    .innerJoin(destinationActivity, eq(destinationActivity.destination, batches.destination))
    .where(eq(batches.id, parseId(id, 'batch')));
  if (!row) throw new Problem('not_found', 'There is no such batch.');
  const { batch, destination, now } = row;
  const cap = capOf(batch.action, row.cap);
  requireBatchAccess(actor, 'view', batch);

  const people = (await loadPeople(ctx.db, [batch]))(batch);
  const throughput = await loadThroughput(ctx.db, batch, now);
  const { retriesJob = false, hasSubscriptions = false } = replayOf(destination.kind) ?? {};
  return {
    ...toBatch(actor, row, people),
    ...batch.preview,
    target: {
      address: shownAddress(batch),
      kind: row.destination.kind,
      queue: batch.address && queueInAddress(batch.address, row.destination.kind),
      retriesJob,
      hasSubscriptions,
      maxRatePerSecond: cap,
      paused: destination.pausedAt !== null,
      holdUntil: toIso(retryAfterUntil(row, now)),
    },
    stalledBecause: await explainStall(ctx.db, batch, destination, {
      now,
      waitsUntilMs: Number(row.holdUntil),
    }),
    sendsAgain: batch.sendsAgain,
    correction: batch.action === 'correct' ? await describeCorrection(ctx.db, actor, batch) : null,
    changes: await describeChanges(ctx, actor, batch, destination),
    impact: await describeImpact(ctx.db, actor, batch, destination),
    approvers: people.approvers ?? [],
    newSinceDraft: await countNewSinceDraft(ctx.db, actor, batch),
    estimatedDurationMs: estimate(batch, cap, { throughput, now }),
    history: await loadHistory(ctx.db, batch),
    throughput,
  };
}
