import { eq } from 'drizzle-orm';
import { collectorDestinations, destinationActivity, destinations, sweeps } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { optionalReasonSchema } from '@/domain/batches/requests';
import { parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import type { DestinationDetail } from '@/domain/setup/destination-replies';
import { recordAudit } from '../../audit/record';
import { auditedSettings } from '../../destinations/audit-details';
import { auditSubject } from '../../destinations/audit-subject';
import { getDestination } from '../../destinations/get';
import { underLock, type Locked } from '../../destinations/lock';
import { findMergeTarget } from '../../destinations/merge-target';
import { findObstacles, type Obstacles } from '../../destinations/retirement';
import { parseSlug } from '../../destinations/slug';
import { maskAboutDestination } from '../../lifecycle/items/typed-text';
import type { Context } from '../../platform/context';

export async function refuseObstacle(
  { tx, destination }: Locked,
  command: keyof Obstacles,
): Promise<void> {
  const obstacle = (await findObstacles(tx, destination))[command];
  if (obstacle) throw new Problem('conflict', `Cannot ${command} ${destination.slug}. ${obstacle}`);
}

/** A merge decides where another team's failures go, so ending it takes that team too, and is in its trail. */
export async function endMerge(
  { tx, destination }: Locked,
  actor: Actor,
  reason: string | undefined,
): Promise<void> {
  const target = await findMergeTarget(tx, destination.slug);
  if (!target) return;
  requireAbility(actor, 'configure', target.team);
  const masked = await maskAboutDestination(tx, actor, destination.slug, reason);
  await recordAudit(tx, actor, {
    ...auditSubject(target),
    action: 'destination.unmerged',
    reason: await maskAboutDestination(tx, actor, target.slug, masked),
    details: { from: destination.slug, to: target.slug },
  });
}

/** An archived destination keeps its history, and still stores failures. Restoring also ends a merge. */
export async function archiveDestination(
  ctx: Context,
  actor: Actor,
  { slug, archived }: { slug: string; archived: boolean },
  input: unknown,
): Promise<DestinationDetail> {
  requireAbilityAnywhere(actor, 'configure');
  const { reason } = parseInput(optionalReasonSchema, input);
  await underLock(ctx, parseSlug(slug), async (locked) => {
    const { tx, destination, now } = locked;
    requireAbility(actor, 'configure', destination.team);
    if ((destination.archivedAt !== null) === archived) return;
    if (archived) await refuseObstacle(locked, 'archive');
    else await endMerge(locked, actor, reason);
    await tx
      .update(destinations)
      .set({ archivedAt: archived ? now : null, mergedInto: null })
      .where(eq(destinations.slug, slug));
    await recordAudit(tx, actor, {
      ...auditSubject(destination),
      action: archived ? 'destination.archived' : 'destination.restored',
      reason: await maskAboutDestination(tx, actor, slug, reason),
    });
  });
  return getDestination(ctx, actor, slug);
}

/** Only one with no history. Its audit records stay, and its slug is free again. */
export async function removeDestination(ctx: Context, actor: Actor, slug: string): Promise<void> {
  requireAbilityAnywhere(actor, 'configure');
  await underLock(ctx, parseSlug(slug), async (locked) => {
    const { tx, destination } = locked;
    requireAbility(actor, 'configure', destination.team);
    await refuseObstacle(locked, 'remove');
    for (const table of [collectorDestinations, sweeps, destinationActivity]) {
      await tx.delete(table).where(eq(table.destination, slug));
    }
    await tx.delete(destinations).where(eq(destinations.slug, slug));
    await recordAudit(tx, actor, {
      ...auditSubject(destination),
      action: 'destination.removed',
      details: auditedSettings(destination),
    });
  });
}
