import { collectors, NOW } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access';
import { createCollectorSchema, type Collector } from '@/domain/collector';
import { parseInput } from '@/domain/input';
import { Problem } from '@/domain/problem';
import type { Context } from '../context';
import { requireTeam } from '../destinations/lay-over';
import { carryToDestinations } from './carry-change';
import { getCollector } from './get';
import { auditCollector } from './row';
import { blankSettings, changeSettings, settingsOf } from './settings';

/** It makes no connection: a broker that is away shows as a failing collector, which keeps trying. */
export async function createCollector(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Collector> {
  requireAbilityAnywhere(actor, 'configure');
  const { paused = false, ...given } = parseInput(createCollectorSchema, input);
  const { slug, kind, team } = given;
  requireAbility(actor, 'configure', team);
  const settings = changeSettings(ctx, actor, blankSettings(slug, kind), given);

  await ctx.db.transaction(async (tx) => {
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
    await carryToDestinations(ctx, tx, actor, { before: null, after: row });
    await auditCollector(tx, actor, row, {
      action: 'collector.created',
      details: { kind, ...settingsOf(row), credentialNames: row.credentialNames, paused },
    });
  });
  return getCollector(ctx, actor, slug);
}
