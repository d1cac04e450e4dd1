import { and, eq, sql } from 'drizzle-orm';
import { deadLetters, destinations, type DestinationRow } from '@/db/schema';
import {
  can,
  requireAbility,
  requireAbilityAnywhere,
  requireUser,
  type Actor,
} from '@/domain/access/abilities';
import { whyNoMove } from '@/domain/batches/move';
import { parseInput } from '@/domain/common/input';
import { invalidField, Problem } from '@/domain/common/problem';
import { higherSensitivity, type Sensitivity } from '@/domain/destinations/delivery-policy';
import { lowersSome } from '@/domain/destinations/sensitivity-rules';
import { mergeDestinationSchema } from '@/domain/setup/destination-input';
import type { Merge } from '@/domain/setup/destination-replies';
import { recordAudit } from '../../audit/record';
import { draftBatch } from '../../batches/commands/draft';
import { loadTarget } from '../../batches/planning/move';
import { auditSubject } from '../../destinations/audit-subject';
import { getDestination } from '../../destinations/get';
import { transactionFor } from '../../destinations/lock';
import { parseSlug } from '../../destinations/slug';
import { lockEnds, whyItStays, type Ends } from '../../lifecycle/items/move';
import { maskAboutDestination } from '../../lifecycle/items/typed-text';
import type { Context } from '../../platform/context';
import { endMerge, refuseObstacle } from './archive';

/** A moved item keeps its level and masks, but a report that follows has only those of where it lands. */
function whyUnprotected(from: DestinationRow, to: DestinationRow): string | null {
  if (lowersSome(from, to)) return `${to.slug} is less sensitive than ${from.slug}`;
  const path = from.maskPaths.find((one) => !to.maskPaths.includes(one));
  return path === undefined ? null : `${from.slug} masks ${path}, and ${to.slug} does not`;
}

/** Gives the teams that own open items there which can move. */
async function checkMerge({ from, to }: Ends, actor: Actor): Promise<string[]> {
  const [source, target] = [from.destination, to.destination];
  for (const { team } of [source, target]) requireAbility(actor, 'configure', team);
  await refuseObstacle(from, 'merge');
  const stays = whyItStays(target.slug);
  const parts = await from.tx
    .select({
      owner: deadLetters.owner,
      highest: sql<Sensitivity>`max(sensitivity)`,
      canMove: sql<boolean>`bool_or(${stays} is null)`,
      whyNot: sql<string | null>`min(${stays})`,
    })
    .from(deadLetters)
    .where(and(eq(deadLetters.destination, source.slug), eq(deadLetters.state, 'open')))
    .groupBy(deadLetters.owner);
  const highest = parts.map((part) => part.highest).reduce(higherSensitivity, source.sensitivity);
  const refusal = whyNoMove(source, target, highest) ?? whyUnprotected(source, target);
  if (refusal) throw invalidField('to', refusal);
  const owners = parts.filter(({ canMove }) => canMove).map(({ owner }) => owner);
  if (source.mergedInto === target.slug && owners.length === 0 && parts[0]) {
    throw new Problem(
      'conflict',
      `The open items left in ${source.slug} cannot move. ${parts[0].whyNot}. Export any that you need, and discard them.`,
    );
  }
  return owners;
}

/**
 * Archives a placeholder and has later reports follow it. Its open items go by ordinary moves, which
 * are drafted here. Until those have run, the items stay in view and a repeat drafts them again.
 */
export async function mergeDestination(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<Merge> {
  requireUser(actor);
  requireAbilityAnywhere(actor, 'configure');
  const { to, reason: typed } = parseInput(mergeDestinationSchema, input);
  let reason = typed;
  const owners = await transactionFor(ctx, [parseSlug(slug), to], async (tx) => {
    await loadTarget(tx, actor, to);
    const ends = await lockEnds(tx, slug, to);
    const found = await checkMerge(ends, actor);
    const { destination: source, now } = ends.from;
    if (source.mergedInto === to) return found;
    // Only here, where a record stays. The drafts of a repeat must confirm no guess.
    for (const end of [slug, to]) reason = await maskAboutDestination(tx, actor, end, reason);
    await endMerge(ends.from, actor, reason);
    await tx
      .update(destinations)
      .set({ mergedInto: to, archivedAt: source.archivedAt ?? now })
      .where(eq(destinations.slug, slug));
    const entry = {
      action: 'destination.merged' as const,
      reason,
      details: { from: slug, to },
    };
    for (const { destination } of [ends.from, ends.to]) {
      await recordAudit(tx, actor, { ...auditSubject(destination), ...entry });
    }
    return found;
  });

  const batches = [];
  for (const owner of owners.filter((team) => can(actor, 'operate', team))) {
    const q = `destination:${slug} state:open owner:${owner}`;
    batches.push(await draftBatch(ctx, actor, { action: 'move', q, to, reason }));
  }
  return { destination: await getDestination(ctx, actor, slug), batches };
}
