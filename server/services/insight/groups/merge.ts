import { and, eq, sql } from 'drizzle-orm';
import { groups } from '@/db/schema';
import { enforce, type Actor } from '@/domain/access/abilities';
import { parseId, parseInput } from '@/domain/common/input';
import { invalidField, Problem } from '@/domain/common/problem';
import { mergeGroupsSchema } from '@/domain/triage/group-input';
import type { GroupDetail } from '@/domain/triage/group-replies';
import { recordAudit } from '../../audit/record';
import { carryOver } from '../../lifecycle/groups/regroup';
import { enableRules } from '../../lifecycle/groups/rules';
import { startRegrouping } from '../../lifecycle/items/regroup';
import type { Context } from '../../platform/context';
import { aboutGroup, accessGroup, withGroup } from './access';
import { getGroup } from './get';

/** Takes another group's items into this one, and its later failures too. */
export async function mergeGroups(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<GroupDetail> {
  await withGroup(ctx, actor, parseId(id, 'group'), async (locked, access) => {
    const { tx } = locked;
    const { group } = access;
    const { groupId } = parseInput(mergeGroupsSchema, input);
    const other = await accessGroup(tx, actor, parseId(groupId, 'group'));
    enforce(access.can.regroup);
    enforce(other.can.regroup);
    const mergedId = other.group.id;
    if (mergedId === group.id) throw invalidField('groupId', 'These are one group already');
    if (other.group.destination !== group.destination)
      throw invalidField('groupId', `Choose another group at ${group.destination}`);

    await tx.update(groups).set({ mergedInto: group.id }).where(eq(groups.id, mergedId));
    await carryOver(locked, [
      { fromId: mergedId, toId: group.id },
      { fromId: group.id, toId: group.id },
    ]);
    await enableRules(locked);
    await startRegrouping(locked, mergedId);
    await recordAudit(tx, actor, {
      action: 'group.merged',
      ...aboutGroup(access, { otherGroupId: String(mergedId) }),
    });
  });
  return getGroup(ctx, actor, id);
}

/** Gives a merged group its items back. What was copied from it stays here too. */
export async function unmergeGroup(
  ctx: Context,
  actor: Actor,
  id: string,
  mergedId: string,
): Promise<GroupDetail> {
  await withGroup(ctx, actor, parseId(id, 'group'), async (locked, access) => {
    const { tx } = locked;
    enforce(access.can.regroup);
    const [merged] = await tx
      .update(groups)
      .set({ mergedInto: null })
      .where(and(eq(groups.id, parseId(mergedId, 'group')), eq(groups.mergedInto, access.group.id)))
      .returning({ id: groups.id });
    if (!merged) throw new Problem('not_found', 'That group is not merged into this one.');
    // Some may have gone on into this group's parts, and theirs.
    const family = await tx.execute<{ id: number }>(sql`
      with recursive family (id) as (
        select ${access.group.id}::bigint
        union select g.id from family join groups g on g.destination = ${locked.destination.slug} and g.split_from = family.id)
      select id::float8 from family`);
    for (const member of family) await startRegrouping(locked, member.id);
    await recordAudit(tx, actor, {
      action: 'group.unmerged',
      ...aboutGroup(access, { otherGroupId: String(merged.id) }),
    });
  });
  return getGroup(ctx, actor, id);
}
