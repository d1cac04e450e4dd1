import { and, eq } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { deadLetters, revisions, users, type DeadLetterRow } from '@/db/schema';
import { requireAbility, requireUser, type Actor } from '@/domain/access';
import { parseCorrection } from '@/domain/correction';
import type { DeadLetterDetail } from '@/domain/dead-letter';
import { parseId } from '@/domain/input';
import { MAX_BODY_BYTES } from '@/domain/limits';
import { assertPatchKeepsHidden, maskBody, type MaskPolicy } from '@/domain/masking';
import { applyPatch } from '@/domain/patch';
import { Problem } from '@/domain/problem';
import { recordAudit } from '../audit/record';
import type { Context } from '../context';
import { lockDestination } from '../destinations/lock';
import { sha256 } from '../hash';
import { aboutItem } from './audit-subject';
import { describeState, getDeadLetter } from './get';
import { accessItem, loadRevision, maskPolicyOf, type Payload } from './payload';
import { indexForSearch } from './search-index';

type Correction = ReturnType<typeof parseCorrection>;

async function requireEditable(
  tx: Transaction,
  item: DeadLetterRow,
  baseRevision: number,
): Promise<void> {
  if (item.state !== 'open') {
    throw new Problem('conflict', describeState(item), { batchId: item.batchId?.toString() });
  }
  if (item.revision === baseRevision) return;
  const [latest] = await tx
    .select({ name: users.name })
    .from(revisions)
    .innerJoin(users, eq(users.id, revisions.authorId))
    .where(and(eq(revisions.deadLetterId, item.id), eq(revisions.revision, item.revision)));
  const saved = latest ? `, saved by ${latest.name}` : '';
  const detail = `Your edit started from revision ${baseRevision}, but the current one is ${item.revision}${saved}.`;
  throw new Problem('conflict', detail, { currentRevision: item.revision });
}

function applyCorrection(
  base: Payload,
  { body, patch, headers }: Correction,
  mask: MaskPolicy | null,
): Payload {
  if (mask && (body || headers)) {
    throw new Problem(
      'forbidden',
      'Some values are hidden. Send a patch, or reveal them before replacing the body or headers.',
    );
  }
  if (mask && patch) assertPatchKeepsHidden(base.body, patch, mask);
  const corrected = body ?? (patch ? applyPatch(base.body, patch) : base.body);
  if (corrected.length > MAX_BODY_BYTES)
    throw new Problem('too_large', 'The corrected body is over the limit of 25 MiB.');
  return { body: Buffer.from(corrected), headers: headers ?? base.headers };
}

/** Stores a correction as the next revision. The original never changes. */
export async function correctDeadLetter(
  ctx: Context,
  actor: Actor,
  id: string,
  request: Uint8Array,
): Promise<DeadLetterDetail> {
  const author = requireUser(actor);
  const found = await accessItem(ctx.db, actor, parseId(id, 'dead letter'));
  requireAbility(actor, 'operate', found.item.owner);
  const correction = parseCorrection(request);
  const { baseRevision, reason } = correction;

  await ctx.db.transaction(async (tx) => {
    await lockDestination(tx, found.item.destination);
    const { item, destination, mask } = await accessItem(tx, actor, found.item.id);
    await requireEditable(tx, item, baseRevision);
    const base = await loadRevision(tx, item, baseRevision);
    const next = applyCorrection(base, correction, mask);
    const changed = [
      ...(next.body.equals(base.body) ? [] : ['body']),
      ...(JSON.stringify(next.headers) === JSON.stringify(base.headers) ? [] : ['headers']),
    ];
    // While values are hidden, saying that nothing changed would confirm a guess at one.
    if (changed.length === 0 && !mask)
      throw new Problem('invalid', 'This correction changes nothing.');

    const revision = baseRevision + 1;
    await tx
      .insert(revisions)
      .values({
        deadLetterId: item.id,
        revision,
        ...next,
        sha256: sha256(next.body),
        authorId: author.id,
        reason,
      });
    await tx.update(deadLetters).set({ revision }).where(eq(deadLetters.id, item.id));
    const { visibleValues } = maskBody(next.body, maskPolicyOf(destination, item.sensitivity));
    await indexForSearch(tx, [{ id: item.id, metadata: [], payload: visibleValues }], 'add');
    await recordAudit(tx, actor, {
      action: 'dead_letter.corrected',
      reason,
      ...aboutItem(item, { revision, baseRevision, changed: mask ? ['body'] : changed }),
    });
  });
  return getDeadLetter(ctx, actor, id);
}
