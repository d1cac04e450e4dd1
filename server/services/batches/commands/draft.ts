import { and, lte, sql } from 'drizzle-orm';
import type { z } from 'zod';
import type { Transaction } from '@/db/database';
import { batches, deadLetters, events, type BatchRow } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { requireReach } from '@/domain/access/limits';
import { draftBatchSchema } from '@/domain/batches/requests';
import type { BatchDetail } from '@/domain/batches/replies';
import { requireRequester, viaOf } from '@/domain/batches/requester';
import { changePace } from '@/domain/batches/rules';
import { parseInput } from '@/domain/common/input';
import { invalidField, Problem } from '@/domain/common/problem';
import { UNSEARCHED_TEXT } from '@/domain/events/dead-letter';
import { mistake } from '@/domain/queries/pieces';
import { parseQuery } from '@/domain/queries/query';
import { isSearchTerm } from '@/domain/queries/term';
import { requireReplayable } from '@/domain/setup/destination';
import { underLock, type Locked } from '../../destinations/lock';
import { beginJob } from '../../lifecycle/holders/job';
import { loadTypedMasker } from '../../lifecycle/items/typed-text';
import { buildFilter } from '../../lifecycle/search/filter';
import { refuseIdleNegations } from '../../lifecycle/search/idle-negations';
import { findUnsearched } from '../../lifecycle/search/unsearched';
import { isAnyOf } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { inSnapshot } from '../../platform/snapshot';
import { expectRows } from '../../platform/statistics';
import { PREPARE } from '../jobs/prepare';
import { seeThrough, type Patience } from '../jobs/step';
import { takeFirst } from '../planning/first';
import { loadTarget, requireMovable } from '../planning/move';
import { beginPlan, EMPTY_PREVIEW } from '../planning/plan';
import { findScope, listLeftOut, storeLeftOut, withoutIds, type Scope } from '../planning/scope';
import { recordAssistantDraft } from './assistant-draft';

/** An id that was asked for by name is never dropped silently. */
async function requireEveryId(tx: Transaction, actor: Actor, ids: number[]): Promise<void> {
  const found = await tx
    .select({ id: deadLetters.id, owner: deadLetters.owner, destination: deadLetters.destination })
    .from(deadLetters)
    .where(isAnyOf(deadLetters.id, ids));
  for (const owner of new Set(found.map((item) => item.owner)))
    requireAbility(requireRequester(actor), 'operate', owner);
  for (const { destination } of found) requireReach(actor, destination);
  const known = new Set(found.map(({ id }) => id));
  const missing = ids.find((id) => !known.has(id));
  if (missing !== undefined) throw invalidField('ids', `There is no dead letter ${missing}`);
}

/** A script takes an empty selection for success, so it is none where the index has yet to be rebuilt. */
async function explainEmpty(
  tx: Transaction,
  actor: Actor,
  q: string,
  error: unknown,
): Promise<never> {
  const isEmpty = error instanceof Problem && error.extras.leftOut && !error.extras.destinations;
  if (isEmpty && (await findUnsearched(tx, actor, q)).includes('reindexing'))
    throw invalidField('q', UNSEARCHED_TEXT.reindexing.slice(0, -1));
  throw error;
}

export type Selection = z.output<typeof draftBatchSchema>;

/** Adds to a batch that is about to be prepared, or refuses it, in the same transaction. */
export type Complete = (locked: Locked, batch: BatchRow, scope: Scope) => Promise<void>;

/** Stores a batch that will freeze this selection, and gives its id. All that can be refused is refused here. */
export async function beginDraft(
  ctx: Context,
  actor: Actor,
  { action, reason, q, ids, limit, pace, to }: Selection,
  complete?: Complete,
): Promise<number> {
  const requester = requireRequester(actor);
  const filter = await buildFilter(ctx.db, actor, q ?? '');
  const { newestId, now } = filter;
  const selected = sql`(${and(filter.items, lte(deadLetters.id, newestId), ids && isAnyOf(deadLetters.id, ids))})`;

  const { scope, cut, leftOut, mask } = await inSnapshot(ctx, async (tx) => {
    if (ids) await requireEveryId(tx, actor, ids);
    await refuseIdleNegations(tx, actor, q ?? '');
    const found = await findScope(tx, selected, { action, to }, q ?? '').catch((error: unknown) =>
      explainEmpty(tx, actor, q ?? '', error),
    );
    requireAbility(requester, 'operate', found.owner);
    const first = await takeFirst(tx, selected, { action, to }, { scope: found, limit });
    const unfit = found.isAll ? [] : await listLeftOut(tx, selected, { action, to });
    return {
      scope: first.scope,
      cut: first.cut,
      leftOut: [...first.rest, ...unfit],
      // Nothing about a draft is recorded, so only what its writer has revealed is looked for.
      mask: await loadTypedMasker(tx, actor, { items: selected }),
    };
  });
  const shown = { reason: await mask(reason), q: ids || !q ? null : await mask(q, 'query') };
  await expectRows(ctx.db, [deadLetters, events], scope.count);

  return underLock(ctx, scope.destination, async (locked) => {
    const { tx, destination } = locked;
    if (action === 'replay') requireReplayable(destination);
    const [batch] = await tx
      .insert(batches)
      .values({
        action,
        status: 'preparing',
        reason: shown.reason,
        owner: scope.owner,
        newestId,
        destination: destination.slug,
        moveTo: to && (await loadTarget(tx, actor, to)).slug,
        sensitivity: scope.highest ?? destination.sensitivity,
        q: shown.q,
        requestedBy: requester.id,
        via: viaOf(actor),
        pace: changePace({ action }, pace, now),
        planHash: '',
        preview: { ...EMPTY_PREVIEW, leftOut: leftOut.map(withoutIds), itemised: true },
        createdAt: now,
      })
      .returning();
    if (!batch) throw new Error('An insert gave no row.');
    await requireMovable(tx, actor, batch, destination);
    await storeLeftOut(tx, batch.id, leftOut);
    await complete?.(locked, batch, scope);
    const { count: size, firstId, lastId } = scope;
    await beginJob(locked, batch, PREPARE, {
      input: { requester: actor, q: q ?? '', ids, limit, cut, size, firstId, lastId },
      state: beginPlan(),
      total: size,
    });
    if (requester.isAssistant) await recordAssistantDraft(tx, requester, batch, size);
    return batch.id;
  });
}

/** Without payloads a word or a field misses items, and a negated word takes in those that it should keep out. */
function requirePlainReplay({ action, q = '' }: Selection): void {
  if (action !== 'replay') throw new Problem('forbidden', 'This token can draft only replays.');
  const searched = parseQuery(q).find(isSearchTerm);
  if (!searched) return;
  throw mistake(
    'This token reads no payloads, so it cannot select by their fields or by words. Use qualifiers such as group:, category: and type:',
    searched,
  );
}

/** Freezes a selection as a preview. A draft holds nothing, and is no decision. */
export async function draftBatch(
  ctx: Context,
  actor: Actor,
  input: unknown,
  patience?: Patience,
): Promise<BatchDetail> {
  requireAbilityAnywhere(requireRequester(actor), 'operate');
  const selection = parseInput(draftBatchSchema, input);
  if (actor.kind === 'service') requirePlainReplay(selection);
  if (selection.action === 'correct') throw invalidField('patch', 'Required');
  return seeThrough(ctx, actor, await beginDraft(ctx, actor, selection), patience);
}
