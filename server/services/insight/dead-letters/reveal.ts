import { reveals } from '@/db/schema';
import { enforce, requireUser, type Actor } from '@/domain/access/abilities';
import { parseId, parseInput } from '@/domain/common/input';
import { revealSchema } from '@/domain/events/dead-letter-input';
import { recordAudit } from '../../audit/record';
import { aboutItem } from '../../lifecycle/items/audit-subject';
import { maskAboutItem } from '../../lifecycle/items/typed-text';
import { accessItem, permitReveal } from '../../lifecycle/masks/payload';
import { after, readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';

export const REVEAL_MS = 10 * 60_000;

/** Shows one item's hidden values to one person, for a short time. */
export async function revealDeadLetter(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<{ revealedUntil: string }> {
  const user = requireUser(actor);
  const access = await accessItem(ctx.db, actor, parseId(id, 'dead letter'));
  const { item } = access;
  enforce(permitReveal(actor, item));
  const reason = await maskAboutItem(ctx.db, access, parseInput(revealSchema, input).reason);

  return ctx.db.transaction(async (tx) => {
    const expiresAt = after(await readClock(tx), REVEAL_MS);
    await tx
      .insert(reveals)
      .values({ deadLetterId: item.id, userId: user.id, sessionId: user.sessionId, expiresAt })
      .onConflictDoUpdate({
        target: [reveals.deadLetterId, reveals.userId, reveals.sessionId],
        set: { expiresAt },
      });
    const until = expiresAt.toISOString();
    await recordAudit(tx, actor, {
      action: 'dead_letter.revealed',
      reason,
      ...aboutItem(item, { until }),
    });
    return { revealedUntil: until };
  });
}
