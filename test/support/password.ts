import { randomBytes, scryptSync } from 'node:crypto';
import { eq } from 'drizzle-orm';
import type { Database } from '@/db/database';
import { users } from '@/db/schema';

/**
 * A stored hash names its own cost, so Nixie checks this one as it does any other, but in no time.
 * For tests in which hashing is not the subject.
 */
export function hashCheaply(password: string) {
  const salt = randomBytes(16);
  const key = scryptSync(password, salt, 32, { N: 16, r: 8, p: 1 });
  return `scrypt$16$8$1$${salt.toString('base64')}$${key.toString('base64')}`;
}

export async function setCheapPassword(db: Database, userId: string, password: string) {
  await db
    .update(users)
    .set({ passwordHash: hashCheaply(password) })
    .where(eq(users.id, userId));
}
