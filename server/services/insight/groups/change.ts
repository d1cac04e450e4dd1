import { eq } from 'drizzle-orm';
import { groups, users, type GroupRow } from '@/db/schema';
import { enforce, requireUser, type Actor } from '@/domain/access/abilities';
import type { Category } from '@/domain/causes/category';
import { requireExpected } from '@/domain/common/expected';
import { withExpected } from '@/domain/common/expected-input';
import { parseId, parseInput } from '@/domain/common/input';
import { invalidField } from '@/domain/common/problem';
import { MAX_SNOOZE_DAYS } from '@/domain/triage/group';
import { changeGroupSchema } from '@/domain/triage/group-input';
import type { GroupDetail } from '@/domain/triage/group-replies';
import { recordAudit, type AuditEntry } from '../../audit/record';
import type { Locked } from '../../destinations/lock';
import { restartSpans } from '../../lifecycle/groups/arrivals';
import { startRegrouping } from '../../lifecycle/items/regroup';
import { after, toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { aboutGroup, withGroup, type GroupAccess } from './access';
import { selectAssignees } from './assignees';
import { getGroup } from './get';
import { loadGroupMasker } from './typed-text';

const patchSchema = withExpected(changeGroupSchema);

/** One thing that changed: its columns, and its audit record. */
interface Step extends Pick<AuditEntry, 'action' | 'details'> {
  set: Partial<GroupRow>;
}

async function assign(
  { tx }: Locked,
  { group, teams }: GroupAccess,
  email: string | null,
): Promise<Step[]> {
  const [person] = email ? await selectAssignees(tx, teams, eq(users.email, email), 1) : [];
  if (email && !person)
    throw invalidField('assignee', 'Choose someone who can operate on this group');
  const assigneeId = person?.id ?? null;
  if (assigneeId === group.assigneeId) return [];
  return [{ set: { assigneeId }, action: 'group.assigned', details: { assignee: email } }];
}

function snooze({ now }: Locked, { group, can }: GroupAccess, until: string | null): Step[] {
  const snoozedUntil = until === null ? null : new Date(until);
  if (snoozedUntil) {
    enforce(can.snooze);
    if (snoozedUntil <= now || snoozedUntil > after(now, MAX_SNOOZE_DAYS * 86_400_000)) {
      throw invalidField('snoozedUntil', `Give a time in the next ${MAX_SNOOZE_DAYS} days`);
    }
  }
  const current = group.snoozedUntil && group.snoozedUntil > now ? group.snoozedUntil : null;
  if (toIso(snoozedUntil) === toIso(current)) return [];
  return [
    {
      set: { snoozedUntil, wokeBecause: null },
      action: 'group.snoozed',
      details: { until: toIso(snoozedUntil) },
    },
  ];
}

async function link(
  { tx }: Locked,
  { group }: GroupAccess,
  actor: Actor,
  field: 'runbookUrl' | 'ticketUrl',
  typed?: string | null,
): Promise<Step[]> {
  if (typed === undefined || typed === group[field]) return [];
  const to = typed && (await (await loadGroupMasker(tx, actor, group.id))(typed, 'link'));
  const changes = { [field]: { from: group[field], to } };
  return [{ set: { [field]: to }, action: 'group.linked', details: { changes } }];
}

function categorise({ group, can }: GroupAccess, chosen: Category | null): Step[] {
  const read = group.readCategory ?? group.category;
  const category = chosen ?? read;
  if (category === group.category) return [];
  enforce(can.regroup);
  return [
    {
      set: { category, readCategory: category === read ? null : read },
      action: 'group.categorised',
      details: { from: group.category, to: category },
    },
  ];
}

/** Changes only the fields named. */
export async function changeGroup(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<GroupDetail> {
  const { email } = requireUser(actor);
  await withGroup(ctx, actor, parseId(id, 'group'), async (locked, access) => {
    const { expected, ...change } = parseInput(patchSchema, input);
    const { assignee, runbookUrl, ticketUrl, snoozedUntil, category } = change;
    const { group } = access;
    requireExpected({ runbookUrl: group.runbookUrl, ticketUrl: group.ticketUrl }, expected, change);
    const steps = [
      ...(assignee === undefined
        ? []
        : await assign(locked, access, assignee === 'me' ? email : assignee)),
      ...(await link(locked, access, actor, 'runbookUrl', runbookUrl)),
      ...(await link(locked, access, actor, 'ticketUrl', ticketUrl)),
      ...(snoozedUntil === undefined ? [] : snooze(locked, access, snoozedUntil)),
      ...(category === undefined ? [] : categorise(access, category)),
    ];
    for (const { set, action, details } of steps) {
      await locked.tx.update(groups).set(set).where(eq(groups.id, access.group.id));
      if (set.snoozedUntil) await restartSpans(locked, access.group.id);
      if (set.category) await startRegrouping(locked, access.group.id);
      await recordAudit(locked.tx, actor, { action, ...aboutGroup(access, details) });
    }
  });
  return getGroup(ctx, actor, id);
}
