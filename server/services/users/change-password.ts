import { and, eq } from 'drizzle-orm';
import { users } from '@/db/schema';
import { requireUser, type Actor } from '@/domain/access';
import { parseInput } from '@/domain/input';
import { invalidField, Problem } from '@/domain/problem';
import { changePasswordSchema } from '@/domain/user';
import { recordAudit } from '../audit/record';
import type { Context } from '../context';
import { checkPassword } from '../sessions/check-password';
import { hashPassword } from '../sessions/password';

/** Ends all of the person's sessions, the one that asked included. Their tokens go on working. */
export async function changePassword(
  ctx: Context,
  actor: Actor,
  input: unknown,
  address: string,
): Promise<void> {
  const { id, email } = requireUser(actor);
  const { currentPassword, newPassword } = parseInput(changePasswordSchema, input);
  const user = await checkPassword(ctx, { email, password: currentPassword }, address);
  if (!user) throw invalidField('currentPassword', 'This is not your current password');
  const passwordHash = await hashPassword(newPassword);

  await ctx.db.transaction(async (tx) => {
    // If an admin set a password while the hashes were being worked out, theirs stands.
    const changed = await tx
      .update(users)
      .set({ passwordHash, sessionEpoch: user.sessionEpoch + 1 })
      .where(and(eq(users.id, id), eq(users.sessionEpoch, user.sessionEpoch)))
      .returning({ id: users.id });
    if (changed.length === 0) {
      throw new Problem('conflict', 'Your account was changed just now. Sign in again.');
    }
    await recordAudit(tx, actor, {
      action: 'user.password_changed',
      details: { userId: id, email },
    });
  });
}
