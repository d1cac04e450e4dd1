import { and, asc, count, eq, sql, type SQL } from 'drizzle-orm';
import {
  batches,
  deliveries,
  events,
  lanes,
  revisions,
  type BatchRow,
  type DestinationRow,
} from '@/db/schema';
import { allowance, lowestRate, spend } from '@/domain/pace';
import type { Outgoing } from '@/server/connectors/connector';
import { updateBatch } from '../batches/row';
import { isAnyOf } from '../bulk';
import { after } from '../clock';
import type { Context } from '../context';
import { lockDestination, type Locked } from '../destinations/lock';
import { openSecrets } from '../destinations/secrets';

/** How long after its timeout a claim is taken for lost. */
const CLAIM_GRACE_MS = 10_000;

/** The right to send one delivery once. Its result is written only with its token. */
export interface Claim {
  id: number;
  token: string;
  outgoing: Outgoing;
}

export interface ClaimResult {
  claims: Claim[];
  /** How long until pace allows another; null when something other than pace is the limit. */
  pacedForMs: number | null;
  /** False when nothing here can be sent until someone acts. */
  active: boolean;
}

/** Retries that are due go before first attempts. */
async function take(
  { tx, destination, now }: Locked,
  batch: BatchRow,
  limit: number,
): Promise<number[]> {
  const own = sql`destination = ${destination.slug} and batch_id = ${batch.id}`;
  const inStage: SQL = batch.stage === 'canary' ? sql`canary` : sql`true`;
  const rows = await tx.execute<{ id: string }>(sql`
    with due as (
      (select id from deliveries where ${own} and state = 'retrying' and due_at <= ${now.toISOString()} order by due_at limit ${limit})
      union all
      (select id from deliveries where ${own} and state = 'ready' and ${inStage} order by id limit ${limit})
      limit ${limit}
    )
    update deliveries set state = 'sending', claim_token = gen_random_uuid(), overtaken_by = null,
      sent_at = ${now.toISOString()}, due_at = ${after(now, destination.timeoutMs + CLAIM_GRACE_MS).toISOString()}
    where id = any(array(select id from due)) returning id`);
  return rows.map(({ id }) => Number(id));
}

export function targetOf(
  ctx: Context,
  destination: DestinationRow,
  url: string,
): Outgoing['destination'] {
  const { slug, timeoutMs, correctionKeepsWebhookId } = destination;
  return { slug, url, timeoutMs, correctionKeepsWebhookId, secrets: openSecrets(ctx, destination) };
}

async function loadClaims(
  { tx }: Locked,
  target: Outgoing['destination'],
  ids: number[],
): Promise<Claim[]> {
  const rows = await tx
    .select({
      id: deliveries.id,
      token: sql<string>`${deliveries.claimToken}`,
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
  return rows.map(({ id, token, ...message }) => ({
    id,
    token,
    outgoing: { destination: target, ...message },
  }));
}

async function countSending({ tx, destination }: Locked): Promise<number> {
  const [row] = await tx
    .select({ sending: count() })
    .from(deliveries)
    .where(
      and(
        eq(deliveries.state, 'sending'),
        eq(deliveries.destination, destination.slug),
        sql`due_at is not null`,
      ),
    );
  return row?.sending ?? 0;
}

async function claimUnderLock(ctx: Context, locked: Locked): Promise<ClaimResult> {
  const { tx, destination, lane, now } = locked;
  const nowMs = now.getTime();
  const isHeld = destination.pausedAt !== null || (lane.holdUntil !== null && lane.holdUntil > now);
  if (destination.url === null || isHeld) return { claims: [], pacedForMs: null, active: false };

  // The batch that has waited longest goes first, so that batches share the cap.
  const running = await tx
    .select()
    .from(batches)
    .where(and(eq(batches.status, 'running'), eq(batches.destination, destination.slug)))
    .orderBy(asc(batches.nextSendMs), asc(batches.id));
  const cap = { rate: destination.maxRatePerSecond, nextSendMs: lane.nextSendMs };
  const free = destination.concurrency - (await countSending(locked));
  const room = Math.min(free, allowance(cap, nowMs));

  const ids: number[] = [];
  /** When each batch that may have more to send is next allowed to. */
  const nextSlots: number[] = [];
  for (const batch of running) {
    const own = {
      rate: lowestRate(batch.rampRate, batch.pace.ratePerSecond),
      nextSendMs: batch.nextSendMs,
    };
    const limit = Math.min(room - ids.length, allowance(own, nowMs));
    const taken = limit > 0 ? await take(locked, batch, limit) : [];
    const nextSendMs = taken.length > 0 ? spend(own, nowMs, taken.length) : batch.nextSendMs;
    if (taken.length > 0) await updateBatch(tx, batch.id, { nextSendMs });
    if (taken.length >= limit) nextSlots.push(nextSendMs);
    ids.push(...taken);
  }

  const capSlot = ids.length > 0 ? spend(cap, nowMs, ids.length) : cap.nextSendMs;
  const isPaced = nextSlots.length > 0 && ids.length < free;
  const pacedForMs = isPaced ? Math.max(capSlot, Math.min(...nextSlots)) - nowMs : null;
  const active = running.length > 0;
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
  const rows = await ctx.db.execute<{ slug: string }>(sql`
    select slug from destinations d join lanes l on l.destination = d.slug
    where d.paused_at is null and (l.hold_until is null or l.hold_until <= nixie_now())
      and exists (select from batches b where b.status = 'running' and b.destination = d.slug)`);
  return rows.map(({ slug }) => slug);
}
