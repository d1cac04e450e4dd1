import { eventReveals } from '@/db/schema';
import { enforce, requireUser, type Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { revealSchema } from '@/domain/events/dead-letter-input';
import { maskAboutEvent } from '../../lifecycle/masks/event-masks';
import { accessEvent } from '../../lifecycle/masks/event-payload';
import { after, readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { REVEAL_MS } from '../dead-letters/reveal';
import { auditEvent } from './audit';

/** Shows one event's hidden values to one person, for a short time. */
export async function revealEvent(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<{ revealedUntil: string }> {
  const user = requireUser(actor);
  const { key, event, routes, reveal } = await accessEvent(ctx.db, actor, id);
  enforce(reveal);
  const reason = await maskAboutEvent(ctx.db, key, parseInput(revealSchema, input).reason);

  return ctx.db.transaction(async (tx) => {
    const expiresAt = after(await readClock(tx), REVEAL_MS);
    await tx
      .insert(eventReveals)
      .values({ eventKey: key, userId: user.id, sessionId: user.sessionId, expiresAt })
      .onConflictDoUpdate({
        target: [eventReveals.eventKey, eventReveals.userId, eventReveals.sessionId],
        set: { expiresAt },
      });
    const until = expiresAt.toISOString();
    await auditEvent(
      tx,
      actor,
      { event, routes },
      { action: 'event.revealed', reason, details: { until } },
    );
    return { revealedUntil: until };
  });
}
