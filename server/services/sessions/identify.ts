import { eq } from 'drizzle-orm';
import { users } from '@/db/schema';
import type { UserActor } from '@/domain/access';
import type { Session } from '@/domain/session';
import type { Context } from '../context';
import { selectUsers, toUserActor } from '../users/select';

/** Null once the person is disabled, or their sessions have been ended. */
export async function identifySession(ctx: Context, session: Session): Promise<UserActor | null> {
  const [user] = await selectUsers(ctx.db, eq(users.id, session.userId));
  return user && !user.disabledAt && user.sessionEpoch === session.epoch ? toUserActor(user) : null;
}
