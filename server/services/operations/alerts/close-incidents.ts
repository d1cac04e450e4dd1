import { and, asc, eq, isNull, sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { alertIncidents, alerts, type AlertChannelRow, type AlertRow } from '@/db/schema';
import { isEndingKind, type IncidentKind } from '@/domain/triage/alert';
import { isWanted } from '../../lifecycle/raise-alerts';
import { after, readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { lockChannel } from './channel-row';
import { describeEnding, type Ended } from './describe-endings';
import { ENDINGS } from './incident-outcomes';

interface Pass {
  tx: Transaction;
  channel: AlertChannelRow;
  now: Date;
}

/** Notes since when each subject has been well, and gives the incidents of which all have been for long enough. */
async function findEnded({ tx, channel, now }: Pass, kind: IncidentKind): Promise<Ended[]> {
  const { outcome, settleMs } = ENDINGS[kind];
  const at = sql`${now.toISOString()}::timestamptz`;
  const ended = await tx.execute<Omit<Ended, 'kind'>>(sql`
    with judged as materialized (
      select i.id, i.key, i.team, i.subject, i.well_since, (${outcome(now)})::text as outcome
      from alert_incidents i where i.channel_id = ${channel.id} and i.kind = ${kind}
    ), noted as (
      update alert_incidents i set well_since = case when j.outcome is not null then ${at} end
      from judged j where j.id = i.id and (j.outcome is null) <> (j.well_since is null)
    )
    select key, team, json_agg(json_build_object('subject', subject, 'outcome', outcome) order by id) as outcomes
    from judged group by 1, 2
    having every(outcome is not null and coalesce(well_since, ${at}) <= ${after(now, -settleMs).toISOString()}::timestamptz)
    order by min(id)`);
  return ended.map((incident) => ({ ...incident, kind }));
}

/** A channel that was told of the end must hear at once if the trouble comes back. */
async function endQuiet({ tx, channel, now }: Pass, ended: Ended, told: AlertRow[]): Promise<void> {
  await tx.update(alerts).set({ quietUntil: now }).where(eq(alerts.incidentKey, ended.key));
  await tx.execute(sql`
    update alert_causes set due_at = ${now.toISOString()}, follows_up = false
    where channel_id = ${channel.id} and kind = ${ended.kind} and team = ${ended.team} and follows_up
      and topic = any(${sql.param(told.flatMap(({ topics }) => topics))}::text[])`);
}

/** Nobody is woken for what is over. The resolve still goes, since an attempt with no reply may have arrived. */
async function cancelTriggers({ tx, now }: Pass, { key }: Ended): Promise<void> {
  await tx
    .update(alerts)
    .set({ state: 'cancelled', endedAt: now, error: 'The incident ended before it was sent' })
    .where(
      and(eq(alerts.incidentKey, key), eq(alerts.state, 'waiting'), isNull(alerts.claimToken)),
    );
}

async function close(pass: Pass, ended: Ended): Promise<void> {
  const { tx, channel, now } = pass;
  const { key: incidentKey, team } = ended;
  await tx.delete(alertIncidents).where(eq(alertIncidents.key, incidentKey));
  const told = await tx
    .select()
    .from(alerts)
    .where(eq(alerts.incidentKey, incidentKey))
    .orderBy(asc(alerts.id));
  const [opening] = told;
  if (!opening || told.some(({ kind }) => isEndingKind(kind))) return;

  const { kind, content } = await describeEnding(tx, ended, opening);
  const columns = { channelId: sql`${channel.id}`, kind: sql`${kind}::text`, team: sql`${team}` };
  const [wanted] = await tx.execute(sql`select 1 where ${isWanted(columns)}`);
  if (!wanted) return;
  await endQuiet(pass, ended, told);
  if (channel.kind === 'pagerduty') await cancelTriggers(pass, ended);
  await tx.insert(alerts).values({
    channelId: channel.id,
    kind,
    team,
    topics: [],
    quietUntil: now,
    content,
    incidentKey,
  });
}

/** Ends the incidents that are over. An ending takes its place in its channel's line, behind its openings. */
export async function closeIncidents(ctx: Context): Promise<void> {
  const open = await ctx.db
    .selectDistinct({ channelId: alertIncidents.channelId, kind: alertIncidents.kind })
    .from(alertIncidents);
  for (const { channelId, kind } of open) {
    await ctx.db.transaction(async (tx) => {
      const channel = await lockChannel(tx, channelId);
      if (!channel) return;
      const pass = { tx, channel, now: await readClock(tx) };
      for (const ended of await findEnded(pass, kind)) await close(pass, ended);
    });
  }
}
