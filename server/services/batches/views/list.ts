import { and, asc, desc, eq, gt, inArray, isNotNull, lt, sql } from 'drizzle-orm';
import { z } from 'zod';
import { batches, batchItems, deadLetters, destinations, groups, users } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { listBatchesSchema, listBatchItemsSchema } from '@/domain/batches/requests';
import type { Batch, BatchItem } from '@/domain/batches/replies';
import { requireBatchAccess } from '@/domain/batches/requester';
import { parseId, parseInput, type Page } from '@/domain/common/input';
import { loadBatch } from '../../lifecycle/holders/batch-row';
import { listedColumns, toDeadLetter } from '../../lifecycle/search/listed';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { inReachOf, inTeamsWith } from '../../platform/team-scope';
import { listingColumns, loadPeople, toBatch } from './view';

/** Newest first. */
export async function listBatches(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Page<Batch>> {
  requireAbilityAnywhere(actor, 'view');
  const { status, destination, rule, limit, cursor } = parseInput(listBatchesSchema, input);
  const from = readCursor(cursor, z.int());
  const rows = await ctx.db
    .select({ batch: batches, ...listingColumns })
    .from(batches)
    .innerJoin(users, eq(users.id, batches.requestedBy))
    .innerJoin(destinations, eq(destinations.slug, batches.destination))
    .where(
      and(
        inTeamsWith(actor, 'view', batches.owner),
        inReachOf(actor, batches.destination),
        actor.kind === 'service' ? sql`${batches.via}::json ->> 'id' = ${actor.id}` : undefined,
        status ? inArray(batches.status, status) : isNotNull(batches.submittedAt),
        destination === undefined ? undefined : eq(batches.destination, destination),
        rule === undefined
          ? undefined
          : sql`${batches.id} = any(array(select batch_id from rule_runs where rule = ${rule}))`,
        from === undefined ? undefined : lt(batches.id, from),
      ),
    )
    .orderBy(desc(batches.id))
    .limit(limit + 1);
  const peopleOf = await loadPeople(
    ctx.db,
    rows.map(({ batch }) => batch),
  );
  return toPage(
    rows,
    limit,
    ({ batch }) => batch.id,
    (row) => toBatch(actor, row, peopleOf(row.batch)),
  );
}

export async function listBatchItems(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<Page<BatchItem>> {
  const batch = await loadBatch(ctx.db, parseId(id, 'batch'));
  requireBatchAccess(actor, 'view', batch);
  const { outcome, corrected, limit, cursor } = parseInput(listBatchItemsSchema, input);
  const from = readCursor(cursor, z.int()) ?? 0;
  // No index holds outcomes, so looking for one that no item has would read the whole batch.
  if (outcome && batch[outcome] === 0) return { items: [], nextCursor: null };
  const rows = await ctx.db
    .select({ part: batchItems, ...listedColumns })
    .from(batchItems)
    .innerJoin(deadLetters, eq(deadLetters.id, batchItems.deadLetterId))
    .innerJoin(groups, eq(groups.id, deadLetters.groupId))
    .where(
      and(
        eq(batchItems.batchId, batch.id),
        gt(batchItems.deadLetterId, from),
        // An item may have moved to another team since.
        inTeamsWith(actor, 'view', deadLetters.owner),
        inReachOf(actor, deadLetters.destination),
        outcome && eq(batchItems.outcome, outcome),
        corrected && gt(batchItems.revision, 0),
        corrected &&
          sql`(select restores from revisions r
          where (r.dead_letter_id, r.revision) = (batch_items.dead_letter_id, batch_items.revision)) is distinct from 0`,
      ),
    )
    .orderBy(asc(batchItems.deadLetterId))
    .limit(limit + 1);
  return toPage(
    rows,
    limit,
    ({ item }) => item.id,
    (row) => ({
      deadLetter: toDeadLetter(row),
      revision: row.part.revision,
      outcome: row.part.outcome,
      detail: row.part.detail,
    }),
  );
}
