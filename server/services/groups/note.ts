import { eq, sql } from 'drizzle-orm';
import { deadLetters, groupNotes } from '@/db/schema';
import { requireUser, type Actor } from '@/domain/access';
import { noteSchema, type GroupDetail } from '@/domain/group';
import { parseId, parseInput } from '@/domain/input';
import { recordAudit } from '../audit/record';
import type { Context } from '../context';
import { latestOfGroup } from '../dead-letters/ranges';
import { maskAboutItems, type Subject } from '../dead-letters/typed-text';
import { aboutGroup, withGroup } from './access';
import { getGroup } from './get';

export async function noteGroup(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<GroupDetail> {
  const author = requireUser(actor);
  await withGroup(ctx, actor, parseId(id, 'group'), async ({ tx }, access) => {
    const { id: groupId, destination } = access.group;
    const subject: Subject = {
      destination,
      items: eq(deadLetters.groupId, groupId),
      newest: (limit) => sql`select id from ${latestOfGroup(groupId, limit)}`,
      recorded: true,
    };
    const text = await maskAboutItems(tx, author, subject, parseInput(noteSchema, input).text);
    await tx.insert(groupNotes).values({ groupId, authorId: author.id, text });
    await recordAudit(tx, actor, { action: 'group.noted', reason: text, ...aboutGroup(access) });
  });
  return getGroup(ctx, actor, id);
}
