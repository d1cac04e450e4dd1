import { randomUUID } from 'node:crypto';
import { and, eq, isNull, sql, type SQL } from 'drizzle-orm';
import type { PgUpdateSetSource } from 'drizzle-orm/pg-core';
import type { Transaction } from '@/db/database';
import { alertChannels, alerts, NOW, type AlertChannelRow, type AlertRow } from '@/db/schema';
import { Problem } from '@/domain/common/problem';
import { backoffMs } from '@/domain/destinations/retry-policy';
import { ENDING_KINDS, isEndingKind } from '@/domain/triage/alert';
import type { AlertMessage } from '@/domain/triage/replies';
import { mailAlert } from '@/server/connectors/alerts/mail';
import { ALERT_TIMEOUT_MS, type AlertOutcome } from '@/server/connectors/alerts/outcome';
import { postAlert } from '@/server/connectors/alerts/post';
import type { Context } from '../../platform/context';
import { UnopenedSecret } from '../../platform/secrets';
import { lockChannel } from './channel-row';
import { openTarget } from './channel-target';
import { composeAlerts } from './compose';
import { toMessage } from './list';

const MAX_ATTEMPTS = 50;
const BACKOFF = { baseDelayMs: 5000, maxDelayMs: 300_000 };
const MAX_RETRY_AFTER_MS = 3_600_000;
const CLAIM_MS = ALERT_TIMEOUT_MS + 10_000;

function inMs(ms: number): SQL {
  return sql`${NOW} + ${ms} * interval '1 ms'`;
}

/** A lost resolve would leave an incident open for ever, so it is tried for a week, however often. */
function isResolve({ channel, alert }: Claim): boolean {
  return channel.kind === 'pagerduty' && isEndingKind(alert.kind);
}

function isWaitingAt(channelId: number): SQL {
  return sql`${alerts.channelId} = ${channelId} and ${alerts.state} = 'waiting'`;
}

/** Ends within `ALERT_TIMEOUT_MS`. */
export async function sendToChannel(
  ctx: Context,
  channel: AlertChannelRow,
  message: AlertMessage,
  mailedTo: string[] = [],
): Promise<AlertOutcome> {
  try {
    const target = openTarget(ctx, channel);
    return await (target.kind === 'email'
      ? mailAlert(ctx.allowHosts, target, message, mailedTo)
      : postAlert(ctx.http, target, message));
  } catch (error) {
    if (!(error instanceof UnopenedSecret)) throw error;
    return { ok: false, error: error.message, final: false, retryAfterMs: null };
  }
}

/** Locks the channel. An outcome at an address that has since been changed says nothing of it. */
export async function recordHealth(
  tx: Transaction,
  used: AlertChannelRow,
  outcome: AlertOutcome,
): Promise<void> {
  const channel = await lockChannel(tx, used.id);
  if (!channel?.target.equals(used.target)) return;
  const health = outcome.ok
    ? { lastSuccessAt: NOW, failingSince: null, error: null }
    : { failingSince: channel.failingSince ?? NOW, error: outcome.error };
  await tx.update(alertChannels).set(health).where(eq(alertChannels.id, channel.id));
}

/** Cuts short the wait for a retry, once there is reason to think that the channel works. */
export async function retryNow(tx: Transaction, channelId: number): Promise<void> {
  await tx
    .update(alerts)
    .set({ dueAt: NOW })
    .where(and(isWaitingAt(channelId), isNull(alerts.claimToken)));
}

interface Claim {
  channel: AlertChannelRow;
  alert: AlertRow;
  token: string;
}

/**
 * The id of the alert that a channel may send now, if any. Only its oldest is in line, so alerts arrive
 * in order, and a dead channel is tried once for each wait however many alerts it has. A mail that
 * some recipients have has left the line, so that one full mailbox holds up nobody else.
 */
function nextAlertAt(channelId: SQL, now: SQL): SQL {
  const waiting = sql`alerts w where w.channel_id = ${channelId} and w.state = 'waiting'`;
  return sql`coalesce(
    (select id from (select id, due_at from ${waiting} and mailed_to is null order by id limit 1) oldest
      where due_at <= ${now}),
    (select id from ${waiting} and mailed_to is not null and due_at <= ${now} order by id limit 1))`;
}

async function claimAlert(tx: Transaction, channelId: number): Promise<Claim | null> {
  const channel = await lockChannel(tx, channelId);
  if (!channel) return null;
  const isDue = sql`${isWaitingAt(channelId)} and due_at <= ${NOW}`;
  const isSpent = sql`case when ${channel.kind === 'pagerduty'} and kind in ${ENDING_KINDS}
    then created_at < ${NOW} - interval '7 days'
    else attempt_count >= ${MAX_ATTEMPTS} or created_at < ${NOW} - interval '24 hours' end`;
  await tx
    .update(alerts)
    .set({
      state: 'failed',
      endedAt: NOW,
      claimToken: null,
      error: sql`coalesce(error, 'It could not be sent in time')`,
    })
    .where(sql`${isDue} and ${isSpent}`);
  const token = randomUUID();
  const [alert] = await tx
    .update(alerts)
    .set({ claimToken: token, dueAt: inMs(CLAIM_MS), attemptCount: sql`attempt_count + 1` })
    .where(sql`${isDue} and id = ${nextAlertAt(sql`${channelId}`, sql`${NOW}`)}`)
    .returning();
  return alert ? { channel, alert, token } : null;
}

/** Stores an alert as already claimed by the caller, so that a worker sends it if the caller does not. */
export async function insertClaimed(
  ctx: Context,
  channel: AlertChannelRow,
  values: Pick<AlertRow, 'kind' | 'team' | 'content' | 'incidentKey'>,
): Promise<Claim> {
  const token = randomUUID();
  const claimed = { claimToken: token, dueAt: inMs(CLAIM_MS), attemptCount: 1 };
  return ctx.db.transaction(async (tx) => {
    const [alert] = (await lockChannel(tx, channel.id))
      ? await tx
          .insert(alerts)
          .values({ ...values, ...claimed, channelId: channel.id, topics: [], quietUntil: NOW })
          .returning()
      : [];
    if (!alert) throw new Problem('not_found', 'There is no such alert channel.');
    return { channel, alert, token };
  });
}

function nextStep(
  ctx: Context,
  claim: Claim,
  outcome: AlertOutcome,
): PgUpdateSetSource<typeof alerts> {
  if (outcome.ok) return { state: 'sent', endedAt: NOW, error: null };
  const { error, final, retryAfterMs, mailedTo } = outcome;
  const { attemptCount } = claim.alert;
  if (final || (attemptCount >= MAX_ATTEMPTS && !isResolve(claim)))
    return { state: 'failed', endedAt: NOW, error };
  const floorMs = Math.min(retryAfterMs ?? 0, MAX_RETRY_AFTER_MS);
  return {
    error,
    mailedTo,
    dueAt: inMs(Math.max(floorMs, backoffMs(attemptCount - 1, BACKOFF, ctx.random))),
  };
}

/** The ids of the channels that have an alert to make or to send now. */
export async function findDueChannels(ctx: Context): Promise<number[]> {
  const due = await ctx.db.execute<{ id: string }>(sql`
    select id::text from alert_channels ch, (select ${NOW} as now) clock
    where exists (select from alert_causes where channel_id = ch.id and due_at <= clock.now)
      or ${nextAlertAt(sql`ch.id`, sql`clock.now`)} is not null`);
  return due.map(({ id }) => Number(id));
}

/** A crash here leaves the claim, and once that expires the alert goes again with the same id. */
export async function sendClaimed(ctx: Context, claim: Claim): Promise<AlertOutcome> {
  const { channel, alert, token } = claim;
  const outcome = await sendToChannel(ctx, channel, toMessage(ctx, alert), alert.mailedTo ?? []);
  if (!outcome.ok)
    ctx.log.warn({ channel: channel.slug, error: outcome.error }, 'An alert could not be sent');
  await ctx.db.transaction(async (tx) => {
    await lockChannel(tx, channel.id);
    const settled = await tx
      .update(alerts)
      .set({ claimToken: null, ...nextStep(ctx, claim, outcome) })
      .where(and(eq(alerts.id, alert.id), eq(alerts.claimToken, token)))
      .returning({ id: alerts.id });
    if (settled.length > 0) await recordHealth(tx, channel, outcome);
  });
  return outcome;
}

/** Makes a channel's due alerts, and sends the next. True when it tried one. */
export async function sendNextAlert(ctx: Context, channelId: number): Promise<boolean> {
  await composeAlerts(ctx, channelId);
  const claim = await ctx.db.transaction((tx) => claimAlert(tx, channelId));
  if (claim) await sendClaimed(ctx, claim);
  return claim !== null;
}
