import { eq } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { users } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { Problem } from '@/domain/common/problem';
import { endSessions } from '../credentials/end-sessions';
import { NO_INVITE } from '../credentials/store-invite';
import { selectUsers, type UserRow } from '../people/select';
import { emailTaken } from './create';

/**
 * The old address may be a stranger's, so the link that went to it and every session end. An admin
 * who corrects their own stays signed in where they did it, and so can mend a second slip.
 * The caller holds the admins' lock and the person's, and records the change.
 */
export async function changeEmail(
  tx: Transaction,
  actor: Actor,
  user: UserRow,
  email: string,
): Promise<void> {
  if (user.ssoSubject !== null) {
    throw new Problem(
      'conflict',
      `The email of ${user.email} comes from the sign-in provider. Change it there, or unlink the account first.`,
    );
  }
  if ((await selectUsers(tx, eq(users.email, email))).length > 0) throw emailTaken(email);
  const ownSession = actor.kind === 'user' ? actor.sessionId : undefined;
  await endSessions(tx, user.id, { email, ...NO_INVITE }, ownSession);
}
