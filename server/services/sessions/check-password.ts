import { eq } from 'drizzle-orm';
import { users } from '@/db/schema';
import { Problem } from '@/domain/problem';
import type { Credentials } from '@/domain/user';
import type { Context } from '../context';
import { selectUsers, type UserRow } from '../users/select';
import { verifyPassword } from './password';
import { recordFailedSignIn } from './record-failure';
import { requirePasswordsOn } from './require-passwords';
import { countGuess, forgiveGuess } from './throttle';

/** Null when the email or the password is wrong. Every check of a password goes through here. */
export async function checkPassword(
  ctx: Context,
  { email, password }: Credentials,
  address: string,
): Promise<UserRow | null> {
  requirePasswordsOn(ctx);
  await countGuess(ctx.db, email, address);
  const [user] = await selectUsers(ctx.db, eq(users.email, email));
  const matches = await verifyPassword(password, user?.passwordHash ?? null);
  if (!user || !matches) {
    await recordFailedSignIn(ctx, user?.email ?? null, address);
    return null;
  }
  await forgiveGuess(ctx.db, email, address);
  return user;
}

/** Only someone who knows the password learns that an account is disabled. */
export async function requirePassword(
  ctx: Context,
  credentials: Credentials,
  address: string,
): Promise<UserRow> {
  const user = await checkPassword(ctx, credentials, address);
  if (!user) throw new Problem('unauthenticated', 'The email or the password is wrong.');
  if (user.disabledAt) {
    await recordFailedSignIn(ctx, user.email, address, { disabled: true });
    throw new Problem('unauthenticated', 'This account is disabled. An admin can enable it again.');
  }
  return user;
}
