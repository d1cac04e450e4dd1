import { eq } from 'drizzle-orm';
import { alertCauses, alertChannels, alertIncidents } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import type { Context } from '../../platform/context';
import { auditChannel, auditedSettings, findChannel } from '../alerts/channel-row';

/** Its alerts go with it, sent or not. */
export async function removeAlertChannel(ctx: Context, actor: Actor, slug: string): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    const channel = await findChannel(tx, actor, slug);
    await tx.delete(alertCauses).where(eq(alertCauses.channelId, channel.id));
    await tx.delete(alertIncidents).where(eq(alertIncidents.channelId, channel.id));
    await tx.delete(alertChannels).where(eq(alertChannels.id, channel.id));
    await auditChannel(tx, actor, channel, {
      action: 'alert_channel.removed',
      details: { settings: auditedSettings(channel) },
    });
  });
}
