import { eq } from 'drizzle-orm';
import { destinationActivity, destinations } from '@/db/schema';
import { enforce, type Actor } from '@/domain/access/abilities';
import { optionalReasonSchema } from '@/domain/batches/requests';
import { parseInput } from '@/domain/common/input';
import type { DestinationDetail } from '@/domain/setup/destination-replies';
import { recordAudit } from '../../audit/record';
import { auditSubject } from '../../destinations/audit-subject';
import { getDestination } from '../../destinations/get';
import { underLock } from '../../destinations/lock';
import { retryAfterUntil } from '../../destinations/retry-after';
import { parseSlug } from '../../destinations/slug';
import { permitPause } from '../../destinations/view';
import { maskAboutDestination } from '../../lifecycle/items/typed-text';
import { signalWork, type Context } from '../../platform/context';

/** Stops new sends. Reports are still stored, and what waits uses no attempts. */
export async function pauseDestination(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<DestinationDetail> {
  const { reason } = parseInput(optionalReasonSchema, input);
  await underLock(ctx, parseSlug(slug), async ({ tx, destination, now }) => {
    enforce(permitPause(actor, destination.team));
    if (destination.pausedAt !== null) return;
    await tx.update(destinations).set({ pausedAt: now }).where(eq(destinations.slug, slug));
    await recordAudit(tx, actor, {
      ...auditSubject(destination),
      action: 'destination.paused',
      reason: await maskAboutDestination(tx, actor, slug, reason),
    });
  });
  return getDestination(ctx, actor, slug);
}

/** Ends a pause, and any wait that the receiver asked for with `Retry-After`. */
export async function resumeDestination(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<DestinationDetail> {
  const { reason } = parseInput(optionalReasonSchema, input);
  await underLock(ctx, parseSlug(slug), async ({ tx, destination, activity, now }) => {
    enforce(permitPause(actor, destination.team));
    const hold = retryAfterUntil(activity, now);
    if (destination.pausedAt === null && hold === null) return;

    await tx.update(destinations).set({ pausedAt: null }).where(eq(destinations.slug, slug));
    // Pace starts afresh, so that the time spent paused earns no burst.
    await tx
      .update(destinationActivity)
      .set({ holdUntil: null, nextSendMs: now.getTime() })
      .where(eq(destinationActivity.destination, slug));
    await recordAudit(tx, actor, {
      ...auditSubject(destination),
      action: 'destination.resumed',
      reason: await maskAboutDestination(tx, actor, slug, reason),
      details: hold ? { clearedHoldUntil: hold.toISOString() } : {},
    });
  });
  signalWork(ctx);
  return getDestination(ctx, actor, slug);
}
