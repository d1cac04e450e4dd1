import type { Actor } from '@/domain/access';
import { toStorable } from '@/domain/input';
import { recordAudit } from '../audit/record';
import type { Context } from '../context';

const MAX_LENGTH = 500;

/** Has a transaction of its own, since the refused one was rolled back. */
export async function recordRefusal(
  ctx: Context,
  actor: Actor,
  { method, path, reason }: { method: string; path: string; reason: string },
): Promise<void> {
  const details = {
    method,
    path: toStorable(path, MAX_LENGTH),
    reason: toStorable(reason, MAX_LENGTH),
  };
  await ctx.db.transaction((tx) => recordAudit(tx, actor, { action: 'access.refused', details }));
}
