import { eq } from 'drizzle-orm';
import type { Database } from '@/db/database';
import { storeFacts } from '@/db/schema';
import { deriveKey } from '@/server/services/secrets';

const FACT = 'secret_check';

/** The first secret that a store sees becomes its own. Tells whether `secret` is that one. */
export async function checkSecret(db: Database, secret: string): Promise<boolean> {
  const value = deriveKey(secret, 'check value').toString('hex');
  await db.insert(storeFacts).values({ name: FACT, value }).onConflictDoNothing();
  const [stored] = await db.select().from(storeFacts).where(eq(storeFacts.name, FACT));
  return stored?.value === value;
}
