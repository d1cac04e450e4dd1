import { eq, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, groups, savedCorrections, users, type BatchRow } from '@/db/schema';
import {
  can,
  permit,
  requireAbility,
  requireAbilityAnywhere,
  requireUser,
  type Actor,
} from '@/domain/access/abilities';
import { requireReach } from '@/domain/access/limits';
import type { Person } from '@/domain/access/replies';
import { saveCorrectionSchema } from '@/domain/batches/bulk-correction';
import type { SavedCorrection, SavedReply } from '@/domain/batches/correction-replies';
import { parseId, parseInput } from '@/domain/common/input';
import { COUNT_CAP } from '@/domain/common/limits';
import { invalidField, Problem } from '@/domain/common/problem';
import { underLock } from '../../destinations/lock';
import { auditBatch } from '../../lifecycle/holders/batch-row';
import { appliedBefore } from '../../lifecycle/lineage';
import type { Context } from '../../platform/context';
import { personColumns } from '../../platform/person';
import { eraseUnsavedSteps } from '../planning/erase-findings';
import { describeCorrection, loadReusable } from './view';

async function findGroup(
  db: Queryable,
  actor: Actor,
  id: string,
): Promise<{ id: number; destination: string }> {
  const [group] = await db
    .select({ id: groups.id, destination: groups.destination })
    .from(groups)
    .where(eq(groups.id, parseId(id, 'group')));
  if (!group) throw new Problem('not_found', 'There is no such group.');
  requireReach(actor, group.destination);
  return group;
}

async function findSaved(
  db: Queryable,
  groupId: number,
): Promise<{ batch: BatchRow; savedBy: Person; savedAt: Date } | undefined> {
  const [saved] = await db
    .select({ batch: batches, savedBy: personColumns, savedAt: savedCorrections.createdAt })
    .from(savedCorrections)
    .innerJoin(batches, eq(batches.id, savedCorrections.batchId))
    .innerJoin(users, eq(users.id, savedCorrections.savedBy))
    .where(eq(savedCorrections.groupId, groupId));
  return saved;
}

/**
 * Whether a dry run of this batch's steps has left `d` alone, as it is now. A batch also skips items
 * for reasons that say nothing of the steps, and its dry run lists none of those.
 */
function didNotFit({ id }: BatchRow): SQL {
  return sql`((select true from batch_items i join corrections tried on tried.batch_id = i.batch_id
    where i.dead_letter_id = d.id and i.revision = d.revision and i.outcome in ('skipped', 'failed')
      and tried.patch = (select patch from corrections where batch_id = ${id})
      and strpos(tried.dry_run, to_json(i.detail)::text) > 0
    limit 1) is not null)`;
}

async function countUncorrected(
  db: Queryable,
  groupId: number,
  batch: BatchRow,
): Promise<Pick<SavedCorrection, 'stragglers' | 'unfit'>> {
  const { owner } = batch;
  async function countWhere(condition: SQL): Promise<SavedCorrection['unfit']> {
    const [{ count } = { count: 0 }] = await db.execute<{ count: number }>(sql`
      select count(*)::int as count from (
        select from dead_letters d
        where d.group_id = ${groupId} and d.owner = ${owner} and d.state = 'open'
          and (d.revision = 0 or ${appliedBefore(batch)} is null) and ${condition}
        limit ${COUNT_CAP + 1}
      ) uncorrected`);
    return { count: Math.min(count, COUNT_CAP), capped: count > COUNT_CAP };
  }
  const q = `group:${groupId} owner:${owner} state:open`;
  return {
    stragglers: { ...(await countWhere(sql`not ${didNotFit(batch)}`)), q },
    unfit: await countWhere(didNotFit(batch)),
  };
}

/** It belongs to the team of the batch that it came from. */
export async function getSavedCorrection(
  ctx: Context,
  actor: Actor,
  groupId: string,
): Promise<SavedReply> {
  requireAbilityAnywhere(actor, 'view');
  const group = await findGroup(ctx.db, actor, groupId);
  const saved = await findSaved(ctx.db, group.id);
  if (!saved || !can(actor, 'view', saved.batch.owner)) return { correction: null };
  const { batch, savedBy, savedAt } = saved;
  const { steps, undoneBy } = await describeCorrection(ctx.db, actor, batch);
  const permission = permit(actor, 'operate', batch.owner);
  return {
    correction: {
      batchId: String(batch.id),
      steps,
      undoneBy,
      reason: batch.reason,
      savedBy,
      savedAt: savedAt.toISOString(),
      ...(await countUncorrected(ctx.db, group.id, batch)),
      can: { apply: permission, remove: permission },
    },
  };
}

/** Keeps a batch's steps on a group, in place of any saved before. Nothing is applied by itself. */
export async function saveCorrection(
  ctx: Context,
  actor: Actor,
  groupId: string,
  input: unknown,
): Promise<SavedReply> {
  const { id: savedBy } = requireUser(actor);
  requireAbilityAnywhere(actor, 'operate');
  const group = await findGroup(ctx.db, actor, groupId);
  const { batchId } = parseInput(saveCorrectionSchema, input);

  await underLock(ctx, group.destination, async (locked) => {
    const { tx } = locked;
    const { batch } = await loadReusable(tx, actor, batchId, 'batchId');
    if (batch.submittedAt === null) throw invalidField('batchId', 'Apply the correction first');
    if (batch.destination !== group.destination) {
      throw invalidField('batchId', `Those steps are for ${batch.destination}`);
    }
    const replaced = await findSaved(tx, group.id);
    if (replaced) requireAbility(actor, 'operate', replaced.batch.owner);
    if (replaced?.batch.id === batchId) return;

    const row = { batchId, savedBy, createdAt: locked.now };
    await tx
      .insert(savedCorrections)
      .values({ groupId: group.id, ...row })
      .onConflictDoUpdate({ target: savedCorrections.groupId, set: row });
    if (replaced) await eraseUnsavedSteps(locked, replaced.batch.id);
    await auditBatch(locked, batch, {
      actor,
      action: 'group.correction_saved',
      details: { groupId },
    });
  });
  return getSavedCorrection(ctx, actor, groupId);
}

export async function removeSavedCorrection(
  ctx: Context,
  actor: Actor,
  groupId: string,
): Promise<SavedReply> {
  requireAbilityAnywhere(actor, 'operate');
  const group = await findGroup(ctx.db, actor, groupId);
  await underLock(ctx, group.destination, async (locked) => {
    const { tx } = locked;
    const saved = await findSaved(tx, group.id);
    if (!saved) return;
    requireAbility(actor, 'operate', saved.batch.owner);
    await tx.delete(savedCorrections).where(eq(savedCorrections.groupId, group.id));
    await eraseUnsavedSteps(locked, saved.batch.id);
    await auditBatch(locked, saved.batch, {
      actor,
      action: 'group.correction_removed',
      details: { groupId },
    });
  });
  return { correction: null };
}
