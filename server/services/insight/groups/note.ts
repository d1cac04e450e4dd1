import { groupNotes } from '@/db/schema';
import { requireUser, type Actor } from '@/domain/access/abilities';
import { parseId, parseInput } from '@/domain/common/input';
import { noteSchema } from '@/domain/triage/group-input';
import type { GroupDetail } from '@/domain/triage/group-replies';
import { recordAudit } from '../../audit/record';
import type { Context } from '../../platform/context';
import { aboutGroup, withGroup } from './access';
import { getGroup } from './get';
import { loadGroupMasker } from './typed-text';

export async function noteGroup(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<GroupDetail> {
  const author = requireUser(actor);
  await withGroup(ctx, actor, parseId(id, 'group'), async ({ tx }, access) => {
    const groupId = access.group.id;
    const typed = parseInput(noteSchema, input).text;
    const text = await (await loadGroupMasker(tx, author, groupId))(typed);
    await tx.insert(groupNotes).values({ groupId, authorId: author.id, text });
    await recordAudit(tx, actor, { action: 'group.noted', reason: text, ...aboutGroup(access) });
  });
  return getGroup(ctx, actor, id);
}
