import { alertChannels } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { Problem } from '@/domain/common/problem';
import { parseSettings } from '@/domain/common/settings-input';
import {
  createAlertChannelSchema,
  defaultAlerts,
  requireTaken,
} from '@/domain/setup/alert-channel';
import type { AlertChannel } from '@/domain/setup/replies';
import { requireTeam } from '../../destinations/lay-over';
import type { Context } from '../../platform/context';
import { auditChannel, auditedSettings } from '../alerts/channel-row';
import { changeTarget, sealTarget } from '../alerts/channel-target';
import { noteConditions } from '../alerts/watch';
import { getAlertChannel } from './get';

export async function createAlertChannel(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<AlertChannel> {
  requireAbilityAnywhere(actor, 'configure');
  const given = await parseSettings(
    createAlertChannelSchema,
    input,
    (sound) => sound.kind && changeTarget(ctx, sound.kind, null, sound),
  );
  const { slug, kind, team = null, alerts = defaultAlerts(kind), disabled } = given;
  requireAbility(actor, 'configure', team);
  requireTaken(kind, alerts);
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
