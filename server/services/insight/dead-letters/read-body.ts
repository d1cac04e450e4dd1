import { and, eq } from 'drizzle-orm';
import { conflicts } from '@/db/schema';
import { requireAbility, type Actor } from '@/domain/access/abilities';
import { parseId, parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { bodyGoneProblem } from '@/domain/destinations/retention';
import { readBodySchema } from '@/domain/events/dead-letter-input';
import type { BodyKind } from '@/domain/payloads/body';
import { chooseExtension } from '@/domain/payloads/body-reply';
import { recordAudit } from '../../audit/record';
import { recordRead } from '../../audit/record-read';
import { bodyAt } from '../../destinations/payloads/packed';
import { aboutItem } from '../../lifecycle/items/audit-subject';
import { accessItem, loadRevision, type Payload } from '../../lifecycle/masks/payload';
import { findBodyKind, showBody, showStored, type ShownBody } from '../../lifecycle/masks/tasks';
import type { Context } from '../../platform/context';

export interface BodyReply extends ShownBody {
  /** These two are of the body before `maxBytes` cut it. */
  kind: BodyKind;
  sizeBytes: number;
  fileName: string;
}

export async function toBodyReply(
  shown: ShownBody,
  name: string,
  maxBytes: number | undefined,
): Promise<BodyReply> {
  const { bytes } = shown;
  const kind = await findBodyKind(bytes);
  const fileName = `${name}.${chooseExtension(kind, bytes)}`;
  return { ...shown, bytes: bytes.subarray(0, maxBytes), kind, sizeBytes: bytes.length, fileName };
}

async function loadConflict(ctx: Context, deadLetterId: number, id: number): Promise<Payload> {
  const [conflict] = await ctx.db
    .select({
      body: conflicts.body,
      headers: conflicts.headers,
      prunedBytes: conflicts.prunedBytes,
    })
    .from(conflicts)
    .where(and(eq(conflicts.id, id), eq(conflicts.deadLetterId, deadLetterId)));
  if (!conflict) throw new Problem('not_found', 'This dead letter has no such conflict.');
  if (conflict.prunedBytes !== null) throw bodyGoneProblem(null);
  return conflict;
}

export async function readBody(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<BodyReply> {
  const { item, destination, mask, revealedUntil } = await accessItem(
    ctx.db,
    actor,
    parseId(id, 'dead letter'),
  );
  requireAbility(actor, 'operate', item.owner);
  const {
    revision = item.revision,
    conflict,
    decoded,
    maxBytes,
  } = parseInput(readBodySchema, input);

  const payload =
    conflict === undefined
      ? await loadRevision(ctx.db, item, revision)
      : await loadConflict(ctx, item.id, conflict);
  const show = decoded ? showBody : showStored;
  const shown = await show(bodyAt(destination, item.eventType, payload), mask);
  const { masked } = shown;
  const version = conflict === undefined ? `revision-${revision}` : `conflict-${conflict}`;
  const name = `dead-letter-${item.id}-${version}${masked ? '-masked' : ''}`;
  await recordRead(ctx, actor, {
    noun: 'dead_letter',
    name,
    maxBytes,
    guarded: item.sensitivity !== 'standard' || revealedUntil !== null,
    write: (tx, action) =>
      recordAudit(tx, actor, { action, ...aboutItem(item, { version, masked }) }),
  });
  return toBodyReply(shown, name, maxBytes);
}
