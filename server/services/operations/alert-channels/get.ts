import { and, asc, eq, gt, sql, type SQL } from 'drizzle-orm';
import { alertChannels, type AlertChannelRow } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput, slugSchema, type Page } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { removeCredentials } from '@/domain/masking/text';
import { listAlertChannelsSchema } from '@/domain/setup/alert-channel';
import type { AlertChannel, ChannelHealth } from '@/domain/setup/replies';
import { toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { inTeamsWith } from '../../platform/team-scope';
import { findChannel } from '../alerts/channel-row';

const WAITING_COUNT = sql<number>`(
  select count(*)::int from alerts a where a.channel_id = alert_channels.id and a.state = 'waiting')`;

const OPEN_INCIDENT_COUNT = sql<number>`(
  select count(distinct i.key)::int from alert_incidents i where i.channel_id = alert_channels.id)`;

function healthOf({ disabled, failingSince, lastSuccessAt }: AlertChannelRow): ChannelHealth {
  if (disabled) return 'disabled';
  if (failingSince) return 'failing';
  return lastSuccessAt ? 'working' : 'untried';
}

async function readChannels(
  ctx: Context,
  where: SQL | undefined,
  limit: number,
): Promise<AlertChannel[]> {
  const rows = await ctx.db
    .select({
      row: alertChannels,
      waitingCount: WAITING_COUNT,
      openIncidentCount: OPEN_INCIDENT_COUNT,
    })
    .from(alertChannels)
    .where(where)
    .orderBy(asc(alertChannels.slug))
    .limit(limit);
  return rows.map(({ row, ...counts }) => {
    const { slug, kind, team, alerts, disabled, address, email, error } = row;
    return {
      slug,
      kind,
      team,
      alerts,
      disabled,
      address,
      email,
      health: healthOf(row),
      lastSuccessAt: toIso(row.lastSuccessAt),
      failingSince: toIso(row.failingSince),
      error: error && removeCredentials(error),
      ...counts,
      createdAt: row.createdAt.toISOString(),
    };
  });
}

export async function getAlertChannel(
  ctx: Context,
  actor: Actor,
  slug: string,
): Promise<AlertChannel> {
  const { id } = await findChannel(ctx.db, actor, slug);
  const [channel] = await readChannels(ctx, eq(alertChannels.id, id), 1);
  if (!channel) throw new Problem('not_found', 'There is no such alert channel.');
  return channel;
}

/** Those that the actor may change. */
export async function listAlertChannels(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Page<AlertChannel>> {
  requireAbilityAnywhere(actor, 'configure');
  const { limit, cursor } = parseInput(listAlertChannelsSchema, input);
  const after = readCursor(cursor, slugSchema);
  const where = and(
    inTeamsWith(actor, 'configure', alertChannels.team),
    after === undefined ? undefined : gt(alertChannels.slug, after),
  );
  return toPage(
    await readChannels(ctx, where, limit + 1),
    limit,
    ({ slug }) => slug,
    (channel) => channel,
  );
}
