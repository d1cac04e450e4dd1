import { and, eq, ne, sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { sessions, users } from '@/db/schema';

type Change = Partial<Omit<typeof users.$inferInsert, 'id' | 'sessionEpoch'>>;

/** Signs a person out everywhere but in the session `keep`, along with the change that calls for it. */
export async function endSessions(
  tx: Transaction,
  id: string,
  change: Change = {},
  keep?: string,
): Promise<void> {
  await tx
    .update(users)
    .set({ ...change, sessionEpoch: sql`${users.sessionEpoch} + 1` })
    .where(eq(users.id, id));
  await tx
    .delete(sessions)
    .where(and(eq(sessions.userId, id), keep ? ne(sessions.id, keep) : undefined));
}
