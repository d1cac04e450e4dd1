import { and, desc, eq, lt } from 'drizzle-orm';
import { alertChannels, alerts, type AlertRow } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { idSchema, parseInput, type Page } from '@/domain/common/input';
import { removeCredentials } from '@/domain/masking/text';
import { listAlertsSchema } from '@/domain/triage/alert';
import type { Alert, AlertMessage } from '@/domain/triage/replies';
import { toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { inTeamsWith } from '../../platform/team-scope';

export function toMessage(ctx: Context, alert: AlertRow): AlertMessage {
  const { path, ...content } = alert.content;
  return {
    id: alert.publicId,
    kind: alert.kind,
    team: alert.team || null,
    incidentKey: alert.incidentKey,
    ...content,
    url: ctx.url + path,
    createdAt: alert.createdAt.toISOString(),
  };
}

/** The alerts of the channels that the actor may change, newest first. */
export async function listAlerts(ctx: Context, actor: Actor, input: unknown): Promise<Page<Alert>> {
  requireAbilityAnywhere(actor, 'configure');
  const { limit, cursor, channel, state } = parseInput(listAlertsSchema, input);
  const before = readCursor(cursor, idSchema);
  const rows = await ctx.db
    .select({ alert: alerts, slug: alertChannels.slug })
    .from(alerts)
    .innerJoin(alertChannels, eq(alertChannels.id, alerts.channelId))
    .where(
      and(
        inTeamsWith(actor, 'configure', alertChannels.team),
        // A channel that was moved between teams still has the old team's alerts.
        inTeamsWith(actor, 'view', alerts.team),
        channel === undefined ? undefined : eq(alertChannels.slug, channel),
        state && eq(alerts.state, state),
        before === undefined ? undefined : lt(alerts.id, before),
      ),
    )
    .orderBy(desc(alerts.id))
    .limit(limit + 1);
  return toPage(
    rows,
    limit,
    ({ alert }) => String(alert.id),
    ({ alert, slug }) => {
      const awaitsRetry = alert.state === 'waiting' && alert.error !== null && !alert.claimToken;
      return {
        ...toMessage(ctx, alert),
        kind: alert.kind,
        channel: slug,
        state: alert.state,
        attemptCount: alert.attemptCount,
        error: alert.error && removeCredentials(alert.error),
        nextAttemptAt: awaitsRetry ? toIso(alert.dueAt) : null,
        endedAt: toIso(alert.endedAt),
      };
    },
  );
}
