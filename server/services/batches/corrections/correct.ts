import { isDeepStrictEqual } from 'node:util';
import { and, eq } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { attempts, revisions, users, type DeadLetterRow } from '@/db/schema';
import { requireAbility, requireUser, type Actor } from '@/domain/access/abilities';
import { keepJobFacts } from '@/domain/brokers/job-facts';
import { parseId } from '@/domain/common/input';
import { MAX_BODY_BYTES } from '@/domain/common/limits';
import { Problem } from '@/domain/common/problem';
import { refuseOtherCharset } from '@/domain/corrections/charset';
import { parseCorrection, type Correction, type Edit } from '@/domain/corrections/correction';
import { bodyGoneProblem } from '@/domain/destinations/retention';
import { restoreCredentials } from '@/domain/masking/payload';
import type { MaskPolicy } from '@/domain/masking/policy';
import type { Header } from '@/domain/payloads/header';
import { listCompressions } from '@/domain/payloads/packing';
import { recordAudit } from '../../audit/record';
import { refuseRetyped } from '../../destinations/brokers/withheld';
import { underLock } from '../../destinations/lock';
import { bodyAt, type PackedBody } from '../../destinations/payloads/packed';
import { aboutItem } from '../../lifecycle/items/audit-subject';
import { maskTypedAbout } from '../../lifecycle/items/typed-text';
import {
  accessItem,
  loadHidden,
  loadRevision,
  maskPolicyOf,
  type ItemAccess,
  type Payload,
} from '../../lifecycle/masks/payload';
import { hidesMore, readForIndex } from '../../lifecycle/masks/tasks';
import { describeState } from '../../lifecycle/state';
import type { Context } from '../../platform/context';
import { patchBody, replaceBody } from './tasks';
import { checkRevision, writeRevisions, type NewRevision } from './write-revisions';

export async function requireEditable(
  db: Queryable,
  item: DeadLetterRow,
  baseRevision: number,
): Promise<void> {
  if (item.bodyGone) throw bodyGoneProblem(item.bodyGone);
  if (item.state !== 'open') {
    throw new Problem('conflict', describeState(item), { batchId: item.batchId?.toString() });
  }
  if (item.revision === baseRevision) return;
  const [latest] = await db
    .select({ name: users.name })
    .from(revisions)
    .innerJoin(users, eq(users.id, revisions.authorId))
    .where(and(eq(revisions.deadLetterId, item.id), eq(revisions.revision, item.revision)));
  const saved = latest ? `, saved by ${latest.name}` : '';
  const detail = `Your edit started from revision ${baseRevision}, but the current one is ${item.revision}${saved}.`;
  throw new Problem('conflict', detail, { currentRevision: item.revision });
}

async function editBody(
  base: PackedBody,
  { body, isExact, patch }: Edit,
  mask: MaskPolicy | null,
  headers: Header[],
): Promise<Uint8Array> {
  if (patch) return patchBody(base, patch, mask, listCompressions(headers));
  if (!body || isExact) return body ?? base.bytes;
  refuseOtherCharset(headers, base.bytes, body);
  return replaceBody(base, body, listCompressions(headers));
}

export async function applyEdit(
  { item, destination, mask }: ItemAccess,
  base: Payload,
  edit: Edit,
): Promise<Payload> {
  if (mask && (edit.body || edit.headers)) {
    throw new Problem(
      'forbidden',
      'Some values are hidden. Send a patch, or reveal them before replacing the body or headers.',
    );
  }
  const headers = keepJobFacts(
    base.headers,
    edit.headers ? restoreCredentials(edit.headers, base.headers) : base.headers,
  );
  const corrected = await editBody(bodyAt(destination, item.eventType, base), edit, mask, headers);
  if (corrected.length > MAX_BODY_BYTES)
    throw new Problem('too_large', 'The corrected body is over the limit of 25 MiB.');
  return { body: Buffer.from(corrected), headers };
}

/** All that an edit depends on, besides its revision. */
function basisOf({ item, destination, mask }: ItemAccess): unknown {
  return [
    item.eventKey,
    item.attemptCount,
    item.conflict,
    item.lastAttemptAt,
    item.groupId,
    mask,
    maskPolicyOf(destination, item),
    destination.contractsHash,
    destination.bodyFormatHash,
  ];
}

async function loadErrorTexts(db: Queryable, item: DeadLetterRow): Promise<string[]> {
  const rows = await db
    .selectDistinct({ message: attempts.message })
    .from(attempts)
    .where(and(eq(attempts.eventKey, item.eventKey), eq(attempts.destination, item.destination)));
  return rows.flatMap(({ message }) => message ?? []);
}

async function editRevision(
  db: Queryable,
  access: ItemAccess,
  correction: Correction,
): Promise<{ base: Payload; next: NewRevision; changed: string[]; reason: string }> {
  const { item, destination, mask } = access;
  await requireEditable(db, item, correction.baseRevision);
  await refuseRetyped(db, item.id, correction.typedCredentials);
  const base = await loadRevision(db, item, correction.baseRevision);
  const next = { item, ...(await applyEdit(access, base, correction)) };
  const changed = [
    ...(next.body.equals(base.body) ? [] : ['body']),
    ...(JSON.stringify(next.headers) === JSON.stringify(base.headers) ? [] : ['headers']),
  ];
  // While values are hidden, saying that nothing changed would confirm a guess at one.
  if (changed.length === 0 && !mask)
    throw new Problem('invalid', 'This correction changes nothing.');
  const hidden = (await loadHidden(db, destination, [item], [base.body])).get(item.id);
  const body = bodyAt(destination, item.eventType, next);
  const hiddenAfter = hidden && { ...hidden, bodies: [...hidden.bodies, body] };
  const own = hiddenAfter ?? { policy: maskPolicyOf(destination, item), bodies: [] };
  const { payloadTokens: tokens } = await readForIndex(own, [body], null, next.headers);
  const hidesNoMore = !hidden || !(await hidesMore(hidden, body, await loadErrorTexts(db, item)));
  return {
    base,
    next: { ...next, check: await checkRevision(destination, next), hidesNoMore, tokens },
    changed,
    reason: await maskTypedAbout(item, hiddenAfter, correction.reason),
  };
}

/** Stores a correction as the next revision. The original never changes. Gives the bodies before and after. */
export async function correctDeadLetter(
  ctx: Context,
  actor: Actor,
  id: string,
  request: Uint8Array,
): Promise<Buffer[]> {
  const author = requireUser(actor);
  const found = await accessItem(ctx.db, actor, parseId(id, 'dead letter'));
  requireAbility(actor, 'operate', found.item.owner);
  const correction = parseCorrection(request);
  const { baseRevision } = correction;

  // A large body takes seconds, so it is edited with no lock, and again if its masks change meanwhile.
  const edited = await editRevision(ctx.db, found, correction);
  await underLock(ctx, found.item.destination, async (locked) => {
    const { tx } = locked;
    const access = await accessItem(tx, actor, found.item.id);
    const { item, mask } = access;
    await requireEditable(tx, item, baseRevision);
    const isAsFound = isDeepStrictEqual(basisOf(access), basisOf(found));
    const { next, changed, reason } = isAsFound
      ? edited
      : await editRevision(tx, access, correction);
    const revision = baseRevision + 1;
    await writeRevisions(locked, [next], {
      authorId: author.id,
      reason,
      batchId: null,
    });
    await recordAudit(tx, actor, {
      action: 'dead_letter.corrected',
      reason,
      ...aboutItem(item, { revision, baseRevision, changed: mask ? ['body'] : changed }),
    });
  });
  return [edited.base.body, edited.next.body];
}
