import { and, eq, sql } from 'drizzle-orm';
import { NOW, users } from '@/db/schema';
import type { UserActor } from '@/domain/access';
import { SESSION_SECONDS, type Session } from '@/domain/session';
import type { Context } from '../context';
import { selectUsers, toUserActor } from '../users/select';

/** Null once the session is too old or has been ended, or its person is disabled. */
export async function identifySession(ctx: Context, session: Session): Promise<UserActor | null> {
  const isRecent = sql`${session.beganAt}::timestamptz > ${NOW} - ${SESSION_SECONDS} * interval '1 second'`;
  const [user] = await selectUsers(ctx.db, and(eq(users.id, session.userId), isRecent));
  return user && !user.disabledAt && user.sessionEpoch === session.epoch ? toUserActor(user) : null;
}
