import { isDeepStrictEqual } from 'node:util';
import { eq, sql } from 'drizzle-orm';
import { alias } from 'drizzle-orm/pg-core';
import type { Queryable } from '@/db/database';
import { deadLetters, events } from '@/db/schema';
import { requireAbility, requireUser, type Actor } from '@/domain/access/abilities';
import { parseId, parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { takeCopySchema, withoutSecrets, type Copy } from '@/domain/events/copy';
import { findPayload } from '@/domain/frameworks/payload';
import { hidesAnything } from '@/domain/masking/policy';
import type { Header } from '@/domain/payloads/header';
import { sortHeaders } from '@/domain/payloads/wire-headers';
import type { Outgoing } from '@/server/connectors/connector';
import { buildHeaders } from '@/server/connectors/http/request-headers';
import { spendOrRefuse } from '../../audit/allowance';
import { recordAudit } from '../../audit/record';
import { bodyAt } from '../../destinations/payloads/packed';
import { aboutItem } from '../../lifecycle/items/audit-subject';
import {
  accessItem,
  loadHidden,
  loadRevision,
  maskPolicyOf,
  type ItemAccess,
} from '../../lifecycle/masks/payload';
import { maskHeaderLists, showStored } from '../../lifecycle/masks/tasks';
import type { Context } from '../../platform/context';
import { WEBHOOK_REVISION } from '../../sending/webhook-identity';

const PACKING_HEADER = /^content-(encoding|type)$/i;

const d = alias(deadLetters, 'd');

async function loadEvent(db: Queryable, id: number, revision: number): Promise<Outgoing['event']> {
  const [event] = await db
    .select({
      source: events.source,
      id: events.id,
      type: events.type,
      webhookId: events.webhookId,
      webhookRevision: sql<number | null>`(
        select ${WEBHOOK_REVISION} from (select ${revision}::int as revision) i)`,
    })
    .from(d)
    .innerJoin(events, eq(events.key, d.eventKey))
    .where(eq(d.id, id));
  if (!event) throw new Problem('not_found', 'There is no such dead letter.');
  return event;
}

function listSent(headers: Header[]): string[] {
  return sortHeaders(headers).kept.map(([name]) => name.toLowerCase());
}

/** What no replay sends either. The connection's own headers are set anew, and Nixie's note was never one. */
function listDropped(headers: Header[]): string[] {
  return sortHeaders(headers)
    .dropped.filter(({ reason }) => reason !== 'hop_by_hop' && reason !== 'record')
    .map(({ name }) => name.toLowerCase());
}

/** A reveal lets a person have hidden values, and does not force them on one who asks for masks. */
function withMasks(access: ItemAccess): ItemAccess {
  const policy = maskPolicyOf(access.destination, access.item);
  return hidesAnything(policy) ? { ...access, mask: policy } : access;
}

/** A header that cannot be shown whole is left out, so that no mask is sent as its value. */
async function buildCopy(db: Queryable, access: ItemAccess, revision: number): Promise<Copy> {
  const { item, destination, mask } = access;
  const stored = await loadRevision(db, item, revision);
  const shown = await showStored(bodyAt(destination, item.eventType, stored), mask);
  const hidden = mask ? (await loadHidden(db, destination, [item])).get(item.id) : undefined;
  const [ifRevealed = []] = await maskHeaderLists(undefined, [stored.headers]);
  const [now = []] = await maskHeaderLists(hidden, [stored.headers]);
  const keepWhole = (asShown: Header[]): Header[] =>
    stored.headers.filter(
      (header, index) =>
        isDeepStrictEqual(header, asShown[index]) &&
        !destination.headerNames.includes(header[0].toLowerCase()),
    );

  // A packed body is masked as its payload, which its stored type does not describe.
  const headers = keepWhole(now).filter(
    ([name]) => shown.packing.length === 0 || !PACKING_HEADER.test(name),
  );
  const sent = listSent(headers);
  const masked = shown.masked || sent.length < listSent(keepWhole(ifRevealed)).length;
  const event = await loadEvent(db, item.id, revision);
  const body = findPayload(stored.headers, shown.bytes);
  const outgoing: Outgoing = {
    destination: {
      ...destination,
      url: '',
      queue: undefined,
      secrets: { headers: {}, signing: null },
    },
    // The fixed id may be the value of a hidden header.
    event: masked ? { ...event, webhookId: undefined } : event,
    revision,
    headers,
    body,
  };
  const built = buildHeaders(outgoing, new Date());
  const carried = listSent(built);
  const lacking = listSent(stored.headers).filter((name) => !carried.includes(name));
  return {
    headers: built,
    bodyBase64: Buffer.from(body).toString('base64'),
    revision,
    masked,
    revealed: mask === null && access.revealedUntil !== null,
    withheld: [
      ...new Set([...destination.headerNames, ...lacking, ...listDropped(stored.headers)]),
    ],
    signingScheme: destination.signingScheme,
  };
}

/** Gives what a replay would post, for the caller to send. Only the audit trail changes. */
export async function takeCopy(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<Copy> {
  const access = await accessItem(ctx.db, requireUser(actor), parseId(id, 'dead letter'));
  const { item } = access;
  requireAbility(actor, 'operate', item.owner);
  const { to, as, revision = item.revision, masked } = parseInput(takeCopySchema, input);
  const copy = await buildCopy(ctx.db, masked ? withMasks(access) : access, revision);
  if (copy.masked && !masked) {
    const message =
      'This dead letter has hidden values. Reveal them first, or ask for a masked copy.';
    throw new Problem('conflict', message, { errors: [{ field: 'masked', message }] });
  }
  await ctx.db.transaction(async (tx) => {
    await spendOrRefuse(tx, actor, 'copies');
    const details = { to: withoutSecrets(to), as, revision, masked: copy.masked };
    await recordAudit(tx, actor, { action: 'dead_letter.copied', ...aboutItem(item, details) });
  });
  return copy;
}
