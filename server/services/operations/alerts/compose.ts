import { sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { alerts } from '@/db/schema';
import { ALERT_TIMING, isIncidentKind, type RaisedKind } from '@/domain/triage/alert';
import { isWanted } from '../../lifecycle/raise-alerts';
import { after, readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { lockChannel } from './channel-row';
import {
  describeDecided,
  describeFinished,
  describePaused,
  describeRequested,
} from './describe-batches';
import { describeIncomplete, describeSilent } from './describe-collectors';
import { describeFailing } from './describe-destinations';
import { describeOpened, describeOverdue } from './describe-groups';
import { describeRuleRequested, describeRuleStopped } from './describe-rules';
import { openIncident } from './open-incident';
import { capSubjects, type Describe } from './words';

/** More destinations than this, failing together, are one incident. */
const MAX_SEPARATE_TOPICS = 3;

const DESCRIBE: Record<RaisedKind, Describe> = {
  'group.opened': describeOpened,
  'group.overdue': describeOverdue,
  'approval.requested': describeRequested,
  'approval.decided': describeDecided,
  'batch.paused': describePaused,
  'batch.finished': describeFinished,
  'collector.silent': describeSilent,
  'collector.incomplete': describeIncomplete,
  'destination.failing': describeFailing,
  'rule.stopped': describeRuleStopped,
  'rule.requested': describeRuleRequested,
};

interface Pass {
  tx: Transaction;
  channelId: number;
  now: Date;
}

/** The topics of one kind and team that are free to speak, and those of them whose time has come. */
type Ready = { kind: RaisedKind; team: string; topics: string[]; due: string[] };

/** Puts off the causes whose topic is quiet, and lists the topics of the others. */
async function findReady({ tx, channelId, now }: Pass): Promise<Ready[]> {
  const at = now.toISOString();
  const ready = await tx.execute<Ready>(sql`
    with quiet as (
      select kind, team, unnest(topics) as topic, quiet_until from alerts
      where channel_id = ${channelId} and quiet_until > ${at}
    ), put_off as (
      update alert_causes c set due_at = q.quiet_until, follows_up = true from quiet q
      where c.channel_id = ${channelId} and c.due_at < q.quiet_until
        and (c.kind, c.team, c.topic) = (q.kind, q.team, q.topic)
    ), free as (
      select kind, team, topic, min(due_at) <= ${at} as is_due, min(id) as first_id from alert_causes c
      where channel_id = ${channelId}
        and not exists (select from quiet q where (c.kind, c.team, c.topic) = (q.kind, q.team, q.topic))
      group by 1, 2, 3
    )
    select kind, team, json_agg(topic) as topics, json_agg(topic order by first_id) filter (where is_due) as due
    from free group by 1, 2 having bool_or(is_due) order by min(first_id)`);
  return [...ready];
}

/** Turns the causes on these topics into one alert, if any of them still stands. */
async function compose(pass: Pass, { kind, team }: Ready, topics: string[]): Promise<void> {
  const { tx, channelId, now } = pass;
  const columns = { channelId: sql`c.channel_id`, kind: sql`c.kind`, team: sql`c.team` };
  // A change that was under way while the channel was edited may have left a cause that it no longer wants.
  const causes = await tx.execute<{ subject: string; actor: string | null; late: boolean }>(sql`
    with taken as (
      delete from alert_causes
      where channel_id = ${channelId} and kind = ${kind} and team = ${team} and topic = any(${sql.param(topics)}::text[])
      returning *
    )
    select subject, actor, follows_up as late from taken c where ${isWanted(columns)} order by id`);
  const subjects = new Map(causes.map(({ subject, actor }) => [subject, actor]));
  const content = await DESCRIBE[kind](tx, { team, subjects, now });
  if (content === null) return;

  const followUps = new Set(causes.filter(({ late }) => late).map(({ subject }) => subject));
  const about = { channelId, team, topics };
  const incidentKey = isIncidentKind(kind)
    ? await openIncident(tx, { ...about, kind, subjects: content.subjects, followUps })
    : null;
  const { quietMs, quietAfterFollowUpMs } = ALERT_TIMING[kind];
  const quietUntil = after(now, followUps.size > 0 ? quietAfterFollowUpMs : quietMs);
  await tx
    .insert(alerts)
    .values({ ...about, kind, quietUntil, incidentKey, content: capSubjects(content) });
}

/** Makes alerts of a channel's causes that are due. Its lock is what makes one alert of many. */
export async function composeAlerts(ctx: Context, channelId: number): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    if (!(await lockChannel(tx, channelId))) return;
    const pass = { tx, channelId, now: await readClock(tx) };
    for (const ready of await findReady(pass)) {
      const isWide = ready.topics.length > MAX_SEPARATE_TOPICS;
      for (const topics of isWide ? [ready.topics] : ready.due.map((topic) => [topic]))
        await compose(pass, ready, topics);
    }
  });
}
