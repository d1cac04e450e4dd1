import { randomUUID } from 'node:crypto';
import { sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { isGroupKind, type IncidentKind } from '@/domain/triage/alert';

interface Told {
  channelId: number;
  kind: IncidentKind;
  team: string;
  topics: string[];
  subjects: string[];
  /** Those of them that have waited out the quiet after an earlier alert. */
  followUps: Set<string>;
}

/**
 * An alert joins an open incident on its topic if it says nothing new, or is a follow-up about groups.
 * Anything else is news, which an old incident that someone has acknowledged must not swallow.
 */
async function findJoined(tx: Transaction, told: Told): Promise<string | undefined> {
  const { channelId, kind, team, topics, subjects, followUps } = told;
  const news = subjects.filter((subject) => !(isGroupKind(kind) && followUps.has(subject)));
  const [joined] = await tx.execute<{ key: string }>(sql`
    select key from (
      select key, array_agg(subject) as subjects, min(id) as first_id from alert_incidents
      where channel_id = ${channelId} and kind = ${kind} and team = ${team} group by key) i
    where subjects @> ${sql.param(news)}::text[]
      and exists (select from alerts where incident_key = i.key and topics && ${sql.param(topics)}::text[])
    order by first_id desc limit 1`);
  return joined?.key;
}

/** Gives the key of the incident that an alert opens or joins. Lock its channel first. */
export async function openIncident(tx: Transaction, told: Told): Promise<string> {
  const { channelId, kind, team, subjects } = told;
  const key = (await findJoined(tx, told)) ?? randomUUID();
  await tx.execute(sql`
    insert into alert_incidents (key, channel_id, kind, team, subject)
    select ${key}::uuid, ${channelId}::bigint, ${kind}, ${team}, subject from (
      select unnest(${sql.param(subjects)}::text[]) as subject
      except select subject from alert_incidents where key = ${key}) added`);
  return key;
}
