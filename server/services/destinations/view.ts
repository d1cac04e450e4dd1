import { eq, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { destinationActivity, destinations, type DestinationRow } from '@/db/schema';
import { ALLOWED, can, permit, refused, type Actor } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { withoutQuery } from '@/domain/setup/destination';
import type { Destination, DestinationSettings } from '@/domain/setup/destination-replies';

export function permitPause(actor: Actor, team: string): Permission {
  if (can(actor, 'approve', team) || can(actor, 'configure', team)) return ALLOWED;
  return refused(`This needs the owner or admin role in team ${team}.`);
}

/** Names each field, so that a column added later is shown and audited only on purpose. */
export function settingsOf(row: DestinationRow): DestinationSettings {
  return {
    name: row.name,
    url: row.url,
    collector: row.collector,
    queue: row.queue,
    team: row.team,
    sensitivity: row.sensitivity,
    sensitivityRules: row.sensitivityRules,
    maxRatePerSecond: row.maxRatePerSecond,
    concurrency: row.concurrency,
    timeoutMs: row.timeoutMs,
    retry: row.retry,
    statusMap: row.statusMap,
    idempotent: row.idempotent,
    completion: row.completion,
    confirmWithinMs: row.confirmWithinMs,
    probeUrl: row.probeUrl,
    correctionKeepsWebhookId: row.correctionKeepsWebhookId,
    maskPaths: row.maskPaths,
    visiblePaths: row.visiblePaths,
    approvalThreshold: row.approvalThreshold,
    approvalsRequired: row.approvalsRequired,
    amount: row.amount,
    ownerRules: row.ownerRules,
    responseTimeMs: row.responseTimeMs,
    retentionDays: row.retentionDays,
  };
}

const HELD = sql<boolean | null>`destination_activity.hold_until > nixie_now()`;
const OPEN_COUNT = sql<number>`(
  select coalesce(sum(c.count), 0)::int
  from groups g join group_totals c on c.group_id = g.id
  where g.destination = destinations.slug and c.state = 'open')`;
const UNROUTED_FROM = sql<string | null>`(
  select min(collector) from collector_destinations
  where destination = destinations.slug and origin = 'unknown')`;
const APPROVER_COUNT = sql<number>`(
  select count(distinct u.id)::int
  from grants g join users u on u.id = g.user_id
  where g.role = 'owner' and (g.team is null or g.team = destinations.team)
    and u.disabled_at is null)`;

/** Destinations in order of slug, with their health, as this actor may see them. */
export async function readDestinations(
  db: Queryable,
  actor: Actor,
  where: SQL | undefined,
  limit: number,
): Promise<Destination[]> {
  const rows = await db
    .select({
      row: destinations,
      activity: destinationActivity,
      held: HELD,
      openCount: OPEN_COUNT,
      approverCount: APPROVER_COUNT,
      unroutedFrom: UNROUTED_FROM,
    })
    .from(destinations)
    .innerJoin(destinationActivity, eq(destinationActivity.destination, destinations.slug))
    .where(where)
    .orderBy(destinations.slug)
    .limit(limit);

  return rows.map(({ row, activity, held, openCount, approverCount, unroutedFrom }) => {
    const configure = permit(actor, 'configure', row.team);
    const shown = (url: string | null): string | null =>
      url === null || configure.allowed ? url : withoutQuery(url);
    return {
      slug: row.slug,
      kind: row.kind,
      ...settingsOf(row),
      url: shown(row.url),
      probeUrl: shown(row.probeUrl),
      placeholder: row.url === null,
      unroutedFrom,
      headerNames: row.headerNames,
      signingScheme: row.signingScheme,
      pausedAt: row.pausedAt?.toISOString() ?? null,
      archivedAt: row.archivedAt?.toISOString() ?? null,
      mergedInto: row.mergedInto,
      legalHold: row.legalHold,
      holdUntil: held && activity.holdUntil ? activity.holdUntil.toISOString() : null,
      lastSuccessAt: activity.lastSuccessAt?.toISOString() ?? null,
      lastFailureAt: activity.lastFailureAt?.toISOString() ?? null,
      openCount,
      approverCount,
      reindexing: row.reindexedThrough !== null,
      createdAt: row.createdAt.toISOString(),
      can: { configure, pause: permitPause(actor, row.team) },
    };
  });
}
