import { eq } from 'drizzle-orm';
import { destinations } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { Problem } from '@/domain/common/problem';
import { parseSettings } from '@/domain/common/settings-input';
import { createDestinationSchema } from '@/domain/setup/destination-input';
import type { DestinationDetail } from '@/domain/setup/destination-replies';
import { recordAudit } from '../../audit/record';
import { auditedSettings } from '../../destinations/audit-details';
import { auditSubject } from '../../destinations/audit-subject';
import { getDestination } from '../../destinations/get';
import { checkAlone, layOver, requireRuleTeams, requireTeam } from '../../destinations/lay-over';
import { lockDestination } from '../../destinations/lock';
import { lockCollector } from '../../destinations/queue';
import { finishSweeps } from '../../lifecycle/settings/sweep';
import type { Context } from '../../platform/context';
import { changeDestination } from './update';

/** Makes a destination, or completes the placeholder that has its slug. */
export async function createDestination(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<DestinationDetail> {
  requireAbilityAnywhere(actor, 'configure');
  const settings = await parseSettings(createDestinationSchema, input, (sound) =>
    checkAlone(ctx, sound),
  );
  const { slug, team } = settings;
  requireAbility(actor, 'configure', team);

  await ctx.db.transaction(async (tx) => {
    await requireTeam(tx, team);
    const collector = await lockCollector(tx, actor, slug, settings);
    // Inserted bare, so that the columns' defaults apply and a race for the slug has one winner.
    const [bare] = await tx
      .insert(destinations)
      .values({ slug, name: slug, team })
      .onConflictDoNothing()
      .returning();

    if (!bare) {
      const locked = await lockDestination(tx, slug);
      if (locked.destination.url === null)
        return changeDestination(ctx, locked, actor, settings, collector);
      const message = `There is already ${locked.destination.archivedAt ? 'an archived' : 'a'} destination ${slug}.`;
      throw new Problem('conflict', message, { errors: [{ field: 'slug', message }] });
    }

    const row = layOver(ctx, bare, settings, collector);
    await requireRuleTeams(tx, actor, bare, row);
    await tx.update(destinations).set(row).where(eq(destinations.slug, slug));
    await recordAudit(tx, actor, {
      ...auditSubject(row),
      action: 'destination.created',
      details: auditedSettings(row),
    });
  });
  await finishSweeps(ctx, slug);
  return getDestination(ctx, actor, slug);
}
