import { requireAbility, requireUser, type Actor } from '@/domain/access';
import type { DeadLetterDetail } from '@/domain/dead-letter';
import { noteSchema } from '@/domain/group';
import { parseId, parseInput } from '@/domain/input';
import { recordAudit } from '../audit/record';
import type { Context } from '../context';
import { aboutItem } from './audit-subject';
import { getDeadLetter } from './get';
import { accessItem } from './payload';
import { maskAboutItem } from './typed-text';

/** The audit record is the note: an item's timeline is read from the trail. */
export async function noteDeadLetter(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<DeadLetterDetail> {
  const access = await accessItem(ctx.db, requireUser(actor), parseId(id, 'dead letter'));
  const { item } = access;
  requireAbility(actor, 'operate', item.owner);
  const text = await maskAboutItem(ctx.db, access, parseInput(noteSchema, input).text);
  await ctx.db.transaction((tx) =>
    recordAudit(tx, actor, { action: 'dead_letter.noted', reason: text, ...aboutItem(item, {}) }),
  );
  return getDeadLetter(ctx, actor, id);
}
