import { alertChannels } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access';
import { ALERT_KINDS } from '@/domain/alert';
import { createAlertChannelSchema, type AlertChannel } from '@/domain/alert-channel';
import { parseInput } from '@/domain/input';
import { Problem } from '@/domain/problem';
import { noteConditions } from '../alerts/watch';
import type { Context } from '../context';
import { requireTeam } from '../destinations/lay-over';
import { getAlertChannel } from './get';
import { auditChannel, auditedSettings } from './row';
import { changeTarget, sealTarget } from './target';

export async function createAlertChannel(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<AlertChannel> {
  requireAbilityAnywhere(actor, 'configure');
  const given = parseInput(createAlertChannelSchema, input);
  const { slug, kind, team = null, alerts = [...ALERT_KINDS], disabled } = given;
  requireAbility(actor, 'configure', team);
  const target = sealTarget(ctx, slug, changeTarget(ctx, kind, null, given));

  await ctx.db.transaction(async (tx) => {
    if (team !== null) await requireTeam(tx, team);
    // First, so that what is already overdue or silent is not news to this channel.
    await noteConditions(tx);
    const [channel] = await tx
      .insert(alertChannels)
      .values({ slug, kind, team, alerts, disabled, ...target })
      .onConflictDoNothing()
      .returning();
    if (!channel) {
      const message = `There is already an alert channel ${slug}.`;
      throw new Problem('conflict', message, { errors: [{ field: 'slug', message }] });
    }
    await auditChannel(tx, actor, channel, {
      action: 'alert_channel.created',
      details: { settings: auditedSettings(channel) },
    });
  });
  return getAlertChannel(ctx, actor, slug);
}
