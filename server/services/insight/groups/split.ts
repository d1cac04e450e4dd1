import { and, eq, sql } from 'drizzle-orm';
import { groups } from '@/db/schema';
import { enforce, type Actor } from '@/domain/access/abilities';
import { parseId, parseInput } from '@/domain/common/input';
import { invalidField } from '@/domain/common/problem';
import { listCommonestValues } from '@/domain/triage/common-fields';
import { MAX_PARTS, MAX_PARTS_AT_ONCE } from '@/domain/triage/group';
import { splitGroupSchema } from '@/domain/triage/group-input';
import type { GroupDetail } from '@/domain/triage/group-replies';
import { recordAudit } from '../../audit/record';
import { carryOver } from '../../lifecycle/groups/regroup';
import { enableRules, fingerprintOfPart } from '../../lifecycle/groups/rules';
import { startRegrouping } from '../../lifecycle/items/regroup';
import type { Context } from '../../platform/context';
import { inSnapshot } from '../../platform/snapshot';
import { aboutGroup, accessGroup, withGroup } from './access';
import { getGroup } from './get';
import { fieldsOf, loadSample } from './sample';

/** The values that get a group each. Only what the actor sees in the latest items can be chosen, so a split tests no guess. */
async function chooseValues(
  ctx: Context,
  actor: Actor,
  id: number,
  input: unknown,
): Promise<{ field: string; values: (string | null)[] }> {
  return inSnapshot(ctx, async (tx) => {
    const { group, can } = await accessGroup(tx, actor, id);
    enforce(can.regroup);
    const { field, value } = parseInput(splitGroupSchema, input);
    const sample = await loadSample(tx, actor, group);
    const seen = listCommonestValues(fieldsOf(sample), field);
    if (value !== undefined) {
      if (seen.includes(value)) return { field, values: [value] };
      throw invalidField('value', `None of the latest items shows that in ${field}`);
    }
    if (seen.length > 1) return { field, values: seen.slice(0, MAX_PARTS_AT_ONCE) };
    throw invalidField('field', `The latest items show no difference in ${field}`);
  });
}

/** Gives the items with some values of a field their own groups, now and later. The rest stay. */
export async function splitGroup(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<GroupDetail> {
  const groupId = parseId(id, 'group');
  const { field, values } = await chooseValues(ctx, actor, groupId, input);
  await withGroup(ctx, actor, groupId, async (locked, access) => {
    const { tx } = locked;
    const { group } = access;
    enforce(access.can.regroup);
    const { destination, category, title } = group;
    const parts = await tx
      .insert(groups)
      .values(
        values.map((value) => ({
          destination,
          category,
          title,
          fingerprint: fingerprintOfPart(group.fingerprint, field, value),
          splitFrom: group.id,
          splitField: field,
          // An empty span, which its items widen.
          firstFailureAt: group.lastFailureAt,
          lastFailureAt: group.firstFailureAt,
        })),
      )
      .onConflictDoUpdate({
        target: [groups.destination, groups.fingerprint],
        set: { mergedInto: sql`nullif(${groups.mergedInto}, ${group.id})` },
      })
      .returning({ id: groups.id });
    const isPart = and(eq(groups.destination, destination), eq(groups.splitFrom, group.id));
    if ((await tx.$count(groups, isPart)) > MAX_PARTS)
      throw invalidField('field', `A group can be split into ${MAX_PARTS} parts at most`);

    await carryOver(
      locked,
      parts.map((part) => ({ fromId: group.id, toId: part.id })),
    );
    await enableRules(locked);
    await startRegrouping(locked, group.id);
    // The values stay out of the record, which cannot be masked later.
    await recordAudit(tx, actor, {
      action: 'group.split',
      ...aboutGroup(access, { field, partIds: parts.map((part) => String(part.id)) }),
    });
  });
  return getGroup(ctx, actor, id);
}
