import { requireAbility, requireUser, type Actor } from '@/domain/access/abilities';
import { parseId, parseInput } from '@/domain/common/input';
import { noteSchema } from '@/domain/triage/group-input';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { recordAudit } from '../../audit/record';
import { aboutItem } from '../../lifecycle/items/audit-subject';
import { maskAboutItem } from '../../lifecycle/items/typed-text';
import { accessItem } from '../../lifecycle/masks/payload';
import type { Context } from '../../platform/context';
import { getDeadLetter } from './get';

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
