import { randomUUID } from 'node:crypto';
import { and, asc, eq, isNull, lte, or, sql, type SQL } from 'drizzle-orm';
import { batches, lanes, NOW, type BatchRow, type DestinationRow } from '@/db/schema';
import type { Header } from '@/domain/header';
import { allowance, lowestRate, spend } from '@/domain/pace';
import type { Outgoing } from '@/server/connectors/connector';
import { after } from '../clock';
import type { Reachable } from '../collectors/connection';
import { loadBrokerOf } from '../collectors/send';
import type { Context } from '../context';
import { lockDestination, type Locked } from '../destinations/lock';
import { targetOf } from '../destinations/secrets';
import { settleClaimed, type Sent } from './settle';

/** How long after its timeout a claim is taken for lost. */
const CLAIM_GRACE_MS = 10_000;

/** The right to send one delivery once. Its result is written only with its token. */
export interface Claim {
  id: number;
  token: string;
  /** By `performance.now()`. A send begun after this could outlast its claim. */
  leaveByMs: number;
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

type Taken = Outgoing['event'] & {
  deliveryId: string;
  isFirstLive: boolean;
  revision: number;
  headers: string;
  body: Buffer;
};

/**
 * Claims from a batch, or live deliveries when there is none. Retries that are due go first. Sorting
 * by `batch_id` changes no order, but lets the index give it when that column is null.
 */
async function take(
  { tx, destination, now }: Locked,
  token: string,
  batch: BatchRow | null,
  limit: number,
): Promise<Taken[]> {
  if (limit <= 0) return [];
  const source = batch ? sql`batch_id = ${batch.id}` : sql`batch_id is null and ${NOT_IN_A_BATCH}`;
  const own = sql`deliveries where destination = ${destination.slug} and ${source}`;
  const inStage = batch?.stage === 'canary' ? sql`canary` : sql`true`;
  const rows = await tx.execute<{ [Name in keyof Taken]: Taken[Name] }>(sql`
    with due as (
      (select id from ${own} and state = 'retrying' and due_at <= ${now.toISOString()} order by batch_id, due_at limit ${limit})
      union all
      (select id from ${own} and state = 'ready' and ${inStage} order by batch_id, id limit ${limit})
      limit ${limit}
    ), taken as (
      update deliveries set state = 'sending', claim_token = ${token}, overtaken_by = null,
        sent_at = ${now.toISOString()}, due_at = ${after(now, destination.timeoutMs + CLAIM_GRACE_MS).toISOString()}
      where id = any(array(select id from due))
      returning id, event_key, dead_letter_id, revision, batch_id is null and attempt_count = 0 as is_first_live
    )
    select t.id as "deliveryId", t.is_first_live as "isFirstLive", t.revision,
      e.source, e.id, e.type, e.webhook_id as "webhookId",
      coalesce(r.headers, e.headers) as headers, coalesce(r.body, e.body) as body
    from taken t join events e on e.key = t.event_key
      left join revisions r on t.revision > 0 and (r.dead_letter_id, r.revision) = (t.dead_letter_id, t.revision)`);
  return rows.toSorted((a, b) => Number(a.deliveryId) - Number(b.deliveryId));
}

function hasLiveWork(slug: SQL, now: SQL): SQL {
  const live = sql`select from deliveries where destination = ${slug} and batch_id is null`;
  return sql`(exists (${live} and state = 'ready') or exists (${live} and state = 'retrying' and due_at <= ${now}))`;
}

type Load = { nowMs: number; isHeld: boolean; sending: number; live: boolean };

/** With the clock and the hold anew, since results may have been written since the lock was won. */
async function readLoad({ tx, destination: { slug } }: Locked): Promise<Load | undefined> {
  const [load] = await tx.execute<Load>(sql`
    select round(date_part('epoch', clock.now) * 1000) as "nowMs",
      coalesce(hold_until > clock.now, false) as "isHeld",
      (select count(*)::int from deliveries where state = 'sending' and destination = ${slug} and due_at is not null) as sending,
      ${hasLiveWork(sql`${slug}`, sql`clock.now`)} as live
    from lanes, (select ${NOW} as now) clock where destination = ${slug}`);
  return load;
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

export const IDLE: ClaimResult = { claims: [], pacedForMs: null, active: false };

async function claimUnderLock(ctx: Context, since: Locked): Promise<ClaimResult> {
  const { tx, destination, lane } = since;
  if (destination.url === null || destination.pausedAt !== null) return IDLE;
  const leaveByMs = performance.now() + CLAIM_GRACE_MS;
  const load = await readLoad(since);
  if (!load || load.isHeld) return IDLE;

  const { nowMs, sending, live } = load;
  const locked = { ...since, now: new Date(nowMs) };
  const running = await listSendingBatches(locked);
  const cap = { rate: destination.maxRatePerSecond, nextSendMs: lane.nextSendMs };
  const free = destination.concurrency - sending;
  const room = Math.min(free, allowance(cap, nowMs));
  const token = randomUUID();

  // Live traffic goes first.
  const rows = live ? await take(locked, token, null, room) : [];
  /** When each source that may have more to send is next allowed to. */
  const nextSlots = live && rows.length >= room ? [nowMs] : [];
  for (const batch of running) {
    const own = {
      rate: lowestRate(batch.rampRate, batch.pace.ratePerSecond),
      nextSendMs: batch.nextSendMs,
    };
    const limit = Math.min(room - rows.length, allowance(own, nowMs));
    const taken = await take(locked, token, batch, limit);
    const nextSendMs = taken.length > 0 ? spend(own, nowMs, taken.length) : batch.nextSendMs;
    // With no rate, that time only says whose turn it is.
    if (taken.length > 0 && (own.rate !== null || running.length > 1))
      await tx.execute(sql`update batches set next_send_ms = ${nextSendMs} where id = ${batch.id}`);
    if (taken.length >= limit) nextSlots.push(nextSendMs);
    rows.push(...taken);
  }

  const capSlot = rows.length > 0 ? spend(cap, nowMs, rows.length) : cap.nextSendMs;
  const isPaced = nextSlots.length > 0 && rows.length < free;
  const pacedForMs = isPaced ? Math.max(capSlot, Math.min(...nextSlots)) - nowMs : null;
  const active = live || running.length > 0;
  if (rows.length === 0) return { claims: [], pacedForMs, active };

  if (cap.rate !== null) {
    await tx
      .update(lanes)
      .set({ nextSendMs: capSlot })
      .where(eq(lanes.destination, destination.slug));
  }
  const target = targetOf(ctx, destination, destination.url);
  const broker = await loadBrokerOf(tx, destination);
  const claims = rows.map(
    ({ deliveryId, isFirstLive, revision, headers, body, source, id, type, webhookId }) => ({
      id: Number(deliveryId),
      token,
      leaveByMs,
      isFirstLive,
      destination,
      broker,
      outgoing: {
        destination: target,
        event: { source, id, type, webhookId },
        revision,
        headers: JSON.parse(headers) as Header[],
        body,
      },
    }),
  );
  return { claims, pacedForMs, active };
}

/**
 * Claims only what may leave at once, by the destination's cap and concurrency and each batch's own
 * rate. Those limits are read and spent under the destination's lock, so they bind all processes.
 * The results in `sent` are settled first, in the same commit, and then `mayClaim` has the last word.
 */
export async function claimDeliveries(
  ctx: Context,
  slug: string,
  sent: Sent[] = [],
  mayClaim = (): boolean => true,
): Promise<ClaimResult> {
  return ctx.db.transaction(async (tx) => {
    const locked = await lockDestination(tx, slug);
    await settleClaimed(ctx, locked, sent);
    return mayClaim() ? claimUnderLock(ctx, locked) : IDLE;
  });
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
