import { and, asc, eq, isNull, lte, or, sql, type SQL } from 'drizzle-orm';
import {
  batches,
  deliveries,
  events,
  lanes,
  NOW,
  revisions,
  type BatchRow,
  type DestinationRow,
} from '@/db/schema';
import { allowance, lowestRate, spend } from '@/domain/pace';
import type { Outgoing } from '@/server/connectors/connector';
import { updateBatch } from '../batches/row';
import { isAnyOf } from '../bulk';
import { after } from '../clock';
import type { Reachable } from '../collectors/connection';
import { loadBrokerOf } from '../collectors/send';
import type { Context } from '../context';
import { heldUntil } from '../destinations/held';
import { lockDestination, type Locked } from '../destinations/lock';
import { targetOf } from '../destinations/secrets';

/** How long after its timeout a claim is taken for lost. */
const CLAIM_GRACE_MS = 10_000;

/** The right to send one delivery once. Its result is written only with its token. */
export interface Claim {
  id: number;
  token: string;
  /** A live delivery's first try, which nothing can have processed yet. */
  isFirstLive: boolean;
  destination: DestinationRow;
  /** Null for HTTP. */
  broker: Reachable | null;
  outgoing: Outgoing;
}

export interface ClaimResult {
  claims: Claim[];
  /** How long until pace allows another; null when something other than pace is the limit. */
  pacedForMs: number | null;
  /** False when there is nothing here to send for now. */
  active: boolean;
}

/** A live delivery waits while a batch holds a dead letter that was reported for the same event. */
const NOT_IN_A_BATCH = sql`(
  select d.batch_id from events e
  join dead_letters d on (d.event_id, d.source, d.destination) = (e.id, e.source, deliveries.destination)
  where e.key = deliveries.event_key) is null`;

/**
 * Claims from a batch, or live deliveries when there is none. Retries that are due go first. Sorting
 * by `batch_id` changes no order, but lets the index give it when that column is null.
 */
async function take(
  { tx, destination, now }: Locked,
  batch: BatchRow | null,
  limit: number,
): Promise<number[]> {
  if (limit <= 0) return [];
  const source = batch ? sql`batch_id = ${batch.id}` : sql`batch_id is null and ${NOT_IN_A_BATCH}`;
  const own = sql`deliveries where destination = ${destination.slug} and ${source}`;
  const inStage = batch?.stage === 'canary' ? sql`canary` : sql`true`;
  const rows = await tx.execute<{ id: string }>(sql`
    with due as (
      (select id from ${own} and state = 'retrying' and due_at <= ${now.toISOString()} order by batch_id, due_at limit ${limit})
      union all
      (select id from ${own} and state = 'ready' and ${inStage} order by batch_id, id limit ${limit})
      limit ${limit}
    )
    update deliveries set state = 'sending', claim_token = gen_random_uuid(), overtaken_by = null,
      sent_at = ${now.toISOString()}, due_at = ${after(now, destination.timeoutMs + CLAIM_GRACE_MS).toISOString()}
    where id = any(array(select id from due)) returning id`);
  return rows.map(({ id }) => Number(id));
}

async function loadClaims(
  { tx, destination }: Locked,
  target: Outgoing['destination'],
  ids: number[],
): Promise<Claim[]> {
  const rows = await tx
    .select({
      id: deliveries.id,
      token: sql<string>`${deliveries.claimToken}`,
      isFirstLive: sql<boolean>`${deliveries.batchId} is null and ${deliveries.attemptCount} = 0`,
      revision: deliveries.revision,
      event: {
        source: events.source,
        id: events.id,
        type: events.type,
        webhookId: events.webhookId,
      },
      headers: sql`coalesce(${revisions.headers}, ${events.headers})`.mapWith(events.headers),
      body: sql<Buffer>`coalesce(${revisions.body}, ${events.body})`,
    })
    .from(deliveries)
    .innerJoin(events, eq(events.key, deliveries.eventKey))
    .leftJoin(
      revisions,
      and(
        eq(revisions.deadLetterId, deliveries.deadLetterId),
        eq(revisions.revision, deliveries.revision),
      ),
    )
    .where(isAnyOf(deliveries.id, ids))
    .orderBy(asc(deliveries.id));
  const broker = await loadBrokerOf(tx, destination);
  return rows.map(({ id, token, isFirstLive, ...message }) => ({
    id,
    token,
    isFirstLive,
    destination,
    broker,
    outgoing: { destination: target, ...message },
  }));
}

function hasLiveWork(slug: SQL, now: SQL): SQL {
  const live = sql`select from deliveries where destination = ${slug} and batch_id is null`;
  return sql`(exists (${live} and state = 'ready') or exists (${live} and state = 'retrying' and due_at <= ${now}))`;
}

async function readLoad({
  tx,
  destination,
  now,
}: Locked): Promise<{ sending: number; live: boolean }> {
  const [load] = await tx.execute<{ sending: number; live: boolean }>(sql`
    select count(*)::int as sending, ${hasLiveWork(sql`${destination.slug}`, sql`${now.toISOString()}`)} as live
    from deliveries where state = 'sending' and destination = ${destination.slug} and due_at is not null`);
  return load ?? { sending: 0, live: false };
}

/** The batch that has waited longest comes first, so that batches share the cap. */
async function listSendingBatches({ tx, destination, now }: Locked): Promise<BatchRow[]> {
  return tx
    .select()
    .from(batches)
    .where(
      and(
        eq(batches.status, 'running'),
        eq(batches.destination, destination.slug),
        eq(batches.action, 'replay'),
        or(isNull(batches.startAt), lte(batches.startAt, now)),
      ),
    )
    .orderBy(asc(batches.nextSendMs), asc(batches.id));
}

async function claimUnderLock(ctx: Context, locked: Locked): Promise<ClaimResult> {
  const { tx, destination, lane, now } = locked;
  const nowMs = now.getTime();
  const isHeld = destination.pausedAt !== null || heldUntil(lane, now) !== null;
  if (destination.url === null || isHeld) return { claims: [], pacedForMs: null, active: false };

  const { sending, live } = await readLoad(locked);
  const running = await listSendingBatches(locked);
  const cap = { rate: destination.maxRatePerSecond, nextSendMs: lane.nextSendMs };
  const free = destination.concurrency - sending;
  const room = Math.min(free, allowance(cap, nowMs));

  // Live traffic goes first.
  const ids = live ? await take(locked, null, room) : [];
  /** When each source that may have more to send is next allowed to. */
  const nextSlots = live && ids.length >= room ? [nowMs] : [];
  for (const batch of running) {
    const own = {
      rate: lowestRate(batch.rampRate, batch.pace.ratePerSecond),
      nextSendMs: batch.nextSendMs,
    };
    const limit = Math.min(room - ids.length, allowance(own, nowMs));
    const taken = await take(locked, batch, limit);
    const nextSendMs = taken.length > 0 ? spend(own, nowMs, taken.length) : batch.nextSendMs;
    if (taken.length > 0) await updateBatch(tx, batch.id, { nextSendMs });
    if (taken.length >= limit) nextSlots.push(nextSendMs);
    ids.push(...taken);
  }

  const capSlot = ids.length > 0 ? spend(cap, nowMs, ids.length) : cap.nextSendMs;
  const isPaced = nextSlots.length > 0 && ids.length < free;
  const pacedForMs = isPaced ? Math.max(capSlot, Math.min(...nextSlots)) - nowMs : null;
  const active = live || running.length > 0;
  if (ids.length === 0) return { claims: [], pacedForMs, active };

  await tx
    .update(lanes)
    .set({ nextSendMs: capSlot })
    .where(eq(lanes.destination, destination.slug));
  return {
    claims: await loadClaims(locked, targetOf(ctx, destination, destination.url), ids),
    pacedForMs,
    active,
  };
}

/**
 * Claims only what may leave at once, by the destination's cap and concurrency and each batch's own
 * rate. Those limits are read and spent under the destination's lock, so they bind all processes.
 */
export async function claimDeliveries(ctx: Context, slug: string): Promise<ClaimResult> {
  return ctx.db.transaction(async (tx) => claimUnderLock(ctx, await lockDestination(tx, slug)));
}

/** The destinations that may have something to send now. */
export async function findActiveDestinations(ctx: Context): Promise<string[]> {
  const now = sql`(select ${NOW})`;
  const rows = await ctx.db.execute<{ slug: string }>(sql`
    select slug from destinations d join lanes l on l.destination = d.slug
    where d.url is not null and d.paused_at is null and (l.hold_until is null or l.hold_until <= ${now})
      and (${hasLiveWork(sql`d.slug`, now)} or exists (
        select from batches b where b.status = 'running' and b.destination = d.slug
          and b.action = 'replay' and (b.start_at is null or b.start_at <= ${now})))`);
  return rows.map(({ slug }) => slug);
}
