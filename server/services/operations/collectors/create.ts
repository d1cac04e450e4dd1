import { collectors, NOW } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { createCollectorSchema } from '@/domain/brokers/collector';
import type { Collector } from '@/domain/brokers/replies';
import { Problem } from '@/domain/common/problem';
import { parseSettings } from '@/domain/common/settings-input';
import { auditCollector } from '../../destinations/brokers/collector-row';
import { requireTeam } from '../../destinations/lay-over';
import { lockClaims } from '../../ingest/collectors/lock-claims';
import type { Context } from '../../platform/context';
import { carryToDestinations } from './carry-change';
import { refuseSecondCollector, writeQueueRows } from './choose-queues';
import { getCollector } from './get';
import { blankSettings, changeSettings, checkRest, settingsOf } from './settings';

/** It makes no connection: a broker that is away shows as a failing collector, which keeps trying. */
export async function createCollector(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Collector> {
  requireAbilityAnywhere(actor, 'configure');
  const { paused = false, ...given } = await parseSettings(
    createCollectorSchema,
    input,
    (sound, refused) =>
      sound.kind &&
      checkRest(ctx, actor, blankSettings(sound.slug ?? '', sound.kind), sound, refused),
  );
  const { slug, kind, team } = given;
  requireAbility(actor, 'configure', team);
  const settings = changeSettings(ctx, actor, blankSettings(slug, kind), given);

  await ctx.db.transaction(async (tx) => {
    await lockClaims(tx);
    await requireTeam(tx, team);
    const [row] = await tx
      .insert(collectors)
      .values({ ...settings, pausedAt: paused ? NOW : null })
      .onConflictDoNothing()
      .returning();
    if (!row) {
      const message = `There is already a collector ${slug}.`;
      throw new Problem('conflict', message, { errors: [{ field: 'slug', message }] });
    }
    await refuseSecondCollector(ctx, tx, actor, { before: null, after: row });
    await writeQueueRows(tx, row);
    await carryToDestinations(ctx, tx, actor, { before: null, after: row });
    await auditCollector(tx, actor, row, {
      action: 'collector.created',
      details: { kind, ...settingsOf(row), credentialNames: row.credentialNames, paused },
    });
  });
  return getCollector(ctx, actor, slug);
}
