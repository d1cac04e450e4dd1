import { eq, sql, type SQL } from 'drizzle-orm';
import { groupArrivals, groups } from '@/db/schema';
import { SYSTEM } from '@/domain/access/abilities';
import {
  countArrivals,
  countBusiestSpan,
  isWithin,
  QUIET_MS,
  WAKE_TEXT,
  type Arrivals,
  type WakeReason,
} from '@/domain/triage/arrivals';
import { recordAudit } from '../../audit/record';
import type { Locked } from '../../destinations/lock';
import { isAnyOf, rowsTable, updateRows } from '../../platform/bulk';
import { earlier, later } from '../../platform/clock';
import type { AlertCause } from '../raise-alerts';
import { raiseUnlessRuled } from '../rules/alarms';
import { IS_UNFINISHED } from '../state';

/** An unfinished item that joins a group. */
export interface Joiner {
  firstAt: Date;
  at: Date;
  /** Its owner. Left out when a person opened it, and nothing has failed. */
  alertTeam?: string;
  /** Set when it was a replay that failed, which is no arrival. */
  batchId?: number | null;
}

type StoredArrivals = Record<'last_at' | 'span_at' | 'peak_at' | 'owner', string> &
  Record<'span_count' | 'surge_count' | 'peak_count', number>;

/** A group as it was before anything joined it. */
export type Standing = {
  id: string;
  is_new: boolean;
  is_snoozed: boolean;
  /** The teams with unfinished items in it. */
  teams: string[];
  arrivals: StoredArrivals[];
};

/** The columns of `Standing`, for a known group `g`. */
export function standingOf(now: Date): SQL {
  return sql`g.id, false as is_new, (g.snoozed_until > ${now.toISOString()}::timestamptz) is true as is_snoozed,
    to_json(array(
      select owner from group_totals
      where group_id = g.id and ${IS_UNFINISHED} and count > 0)) as teams,
    to_json(array(select a from group_arrivals a where group_id = g.id)) as arrivals`;
}

function toArrivals(row: StoredArrivals): Arrivals {
  return {
    lastAt: new Date(row.last_at),
    spanAt: new Date(row.span_at),
    spanCount: row.span_count,
    surgeCount: row.surge_count,
    peakAt: new Date(row.peak_at),
    peakCount: row.peak_count,
  };
}

/** What the items that join a group mean for it. */
interface News {
  id: number;
  arrivals: (Arrivals & { groupId: number; owner: string })[];
  /** The teams to alert. */
  teams: string[];
  wokeBecause: WakeReason | null;
  /** Set when a new incident begins in a known group. */
  beganAt: Date | null;
  cameBack: boolean;
}

/** A reported time is believed only if it falls in the gap since the last incident. */
function startOfIncident(joiners: Joiner[], lastAt: Date | undefined, now: Date): Date {
  return joiners
    .filter(({ firstAt, alertTeam }) => !alertTeam || (lastAt && firstAt > lastAt))
    .reduce((start, { firstAt }) => earlier(start, firstAt), now);
}

function judgeGroup(group: Standing, joiners: Joiner[], now: Date): News {
  const id = Number(group.id);
  const before = new Map(group.arrivals.map((row) => [row.owner, toArrivals(row)]));
  const isQuiet = (lastAt?: Date): boolean => !lastAt || !isWithin(lastAt, now, QUIET_MS);
  const failing = [...new Set(joiners.flatMap(({ alertTeam }) => alertTeam ?? []))];
  const paceOf = (team: string): number =>
    countBusiestSpan(
      joiners
        .filter(({ alertTeam, batchId }) => alertTeam === team && !batchId)
        .map(({ at }) => at),
    );

  const isEmpty = group.teams.length === 0;
  const newTeams = failing.filter((team) => !group.teams.includes(team));
  const staysSnoozed = group.is_snoozed && newTeams.length === 0;
  const arriving = failing
    .map((owner) => ({ owner, count: paceOf(owner) }))
    .filter(({ count }) => count > 0)
    .map(({ owner, count }) => ({
      owner,
      ...countArrivals(before.get(owner), count, now, staysSnoozed),
    }));

  let wokeBecause: WakeReason | null = null;
  if (group.is_snoozed && !staysSnoozed) wokeBecause = isEmpty ? 'came_back' : 'new_owner';
  else if (arriving.some(({ isSurge }) => isSurge)) wokeBecause = 'surge';

  const returning = arriving
    .map(({ owner }) => owner)
    .filter((owner) => !group.is_snoozed && isQuiet(before.get(owner)?.lastAt));
  const times = [...before.values()].map(({ lastAt }) => lastAt);
  const lastAt = times.length > 0 ? times.reduce(later) : undefined;
  const begins = !group.is_new && (isEmpty || (arriving.length > 0 && isQuiet(lastAt)));
  return {
    id,
    arrivals: arriving.map(({ owner, arrivals }) => ({ groupId: id, owner, ...arrivals })),
    teams: wokeBecause ? failing : [...new Set([...newTeams, ...returning])],
    wokeBecause,
    beganAt: begins ? startOfIncident(joiners, lastAt, now) : null,
    cameBack: begins && isEmpty && failing.length > 0,
  };
}

async function saveArrivals({ tx }: Locked, rows: News['arrivals']): Promise<void> {
  if (rows.length === 0) return;
  const table = rowsTable(rows, {
    groupId: 'bigint',
    owner: 'text',
    lastAt: 'timestamptz',
    spanAt: 'timestamptz',
    spanCount: 'int',
    surgeCount: 'int',
    peakAt: 'timestamptz',
    peakCount: 'int',
  });
  await tx.execute(sql`
    insert into group_arrivals (group_id, owner, last_at, span_at, span_count, surge_count, peak_at, peak_count)
    select * from ${table}
    on conflict (group_id, owner) do update set last_at = excluded.last_at, span_at = excluded.span_at,
      span_count = excluded.span_count, surge_count = excluded.surge_count,
      peak_at = excluded.peak_at, peak_count = excluded.peak_count`);
}

async function beginIncidents({ tx, now }: Locked, news: News[]): Promise<void> {
  const begun = news.filter(({ beganAt }) => beganAt).map((one) => ({ ...one, wokeBecause: null }));
  await updateRows(tx, groups, begun, { beganAt: 'timestamptz', wokeBecause: 'text' });
  const back = news.filter(({ cameBack }) => cameBack).map(({ id }) => id);
  if (back.length > 0)
    await tx.update(groups).set({ cameBackAt: now }).where(isAnyOf(groups.id, back));
}

async function wake({ tx, destination }: Locked, id: number, why: WakeReason): Promise<void> {
  await tx.update(groups).set({ snoozedUntil: null, wokeBecause: why }).where(eq(groups.id, id));
  await recordAudit(tx, SYSTEM, {
    action: 'group.snoozed',
    reason: `The group woke because ${WAKE_TEXT[why]}.`,
    team: destination.team,
    destination: destination.slug,
    details: { until: null, groupId: String(id) },
  });
}

function toCauses({ destination, now }: Locked, { id, teams, wokeBecause }: News): AlertCause[] {
  // A sender can make any number of placeholders, so together they count as one destination.
  const place = destination.url === null ? '' : destination.slug;
  // A snooze often answers an alert, whose quiet time must not put off the news that it has ended.
  const topic = wokeBecause ? `${place} woke ${now.toISOString()}` : place;
  return teams.map((team) => ({ team, topic, subject: String(id) }));
}

/** Counts arrivals, begins incidents, ends snoozes and raises alerts. Call it before the items are written. */
export async function noteJoiners(
  locked: Locked,
  joined: { group: Standing; joiners: Joiner[] }[],
): Promise<void> {
  const news = joined
    .filter(({ joiners }) => joiners.length > 0)
    .map(({ group, joiners }) => judgeGroup(group, joiners, locked.now));
  await saveArrivals(
    locked,
    news.flatMap(({ arrivals }) => arrivals),
  );
  await beginIncidents(locked, news);
  await raiseUnlessRuled(
    locked,
    news.flatMap((one) => toCauses(locked, one)),
  );
  for (const { id, wokeBecause } of news) if (wokeBecause) await wake(locked, id, wokeBecause);
}

/** What arrived before a snooze is the pace to compare with, and no part of a surge. */
export async function restartSpans({ tx, now }: Locked, groupId: number): Promise<void> {
  await tx
    .update(groupArrivals)
    .set({ spanAt: now, spanCount: 0, surgeCount: 0 })
    .where(eq(groupArrivals.groupId, groupId));
}
