import { and, eq, inArray, isNotNull, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import {
  conflicts,
  deadLetters,
  destinations,
  events,
  reveals,
  revisions,
  type DeadLetterRow,
  type DestinationRow,
} from '@/db/schema';
import { ALLOWED, can, permit, requireAbility, type Actor } from '@/domain/access/abilities';
import { requireReach } from '@/domain/access/limits';
import type { Permission } from '@/domain/access/replies';
import { Problem } from '@/domain/common/problem';
import type { Sensitivity } from '@/domain/destinations/delivery-policy';
import { bodyGoneProblem } from '@/domain/destinations/retention';
import { sensitivityOfItem } from '@/domain/destinations/sensitivity-rules';
import { hidesAnything, strictest, type MaskPolicy } from '@/domain/masking/policy';
import { UNKNOWN_VALUES } from '@/domain/masking/text';
import type { Header } from '@/domain/payloads/header';
import { bodyAt, type FormatColumns, type PackedBody } from '../../destinations/payloads/packed';
import { findReveal } from '../../identity/credentials/find-reveal';
import { isAnyOf } from '../../platform/bulk';
import { sha256 } from '../../platform/hash';
import { originalIsGone } from './gone';
import { maskError, type Hidden } from './tasks';

/** What decides an item's masks, besides its destination. A dead letter's row is one. */
export type Masked = Pick<DeadLetterRow, 'sensitivity' | 'eventType' | 'eventMask'>;

/** Protobuf's own JSON has `cardNumber` for `card_number`, and a mask that was written for it must hold. */
function withSnakeCase(paths: string[]): string[] {
  const inSnakeCase = paths.map((path) =>
    path.replace(/(?<=[a-z\d])[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
  );
  return [...new Set([...paths, ...inSnakeCase])];
}

/** What a destination's own settings hide at a sensitivity. For a dead letter, use `maskPolicyOf`. */
export function maskPolicyAt(destination: DestinationRow, sensitivity: Sensitivity): MaskPolicy {
  const { visiblePaths } = destination;
  const maskPaths = destination.bodyFormatHash
    ? withSnakeCase(destination.maskPaths)
    : destination.maskPaths;
  const isFinancial = [sensitivity, destination.sensitivity].includes('financial');
  // Nobody has yet said what a placeholder's bodies hold.
  const isPlaceholder = destination.url === null;
  return {
    hideAll: isPlaceholder || isFinancial,
    maskPaths,
    visiblePaths,
    undecided: isPlaceholder && !isFinancial && maskPaths.length === 0,
  };
}

export function maskPolicyOf(destination: DestinationRow, item: Masked): MaskPolicy {
  const own = maskPolicyAt(destination, sensitivityOfItem(destination, item));
  return item.eventMask ? strictest([own, item.eventMask]) : own;
}

/** What `from` hides, for a body that is read at `to`. Other schemas may give a hidden field another name. */
export function policyFrom(
  from: DestinationRow,
  sensitivity: Sensitivity,
  to: FormatColumns,
): MaskPolicy {
  const policy = maskPolicyAt(from, sensitivity);
  const isReadAlike = to.bodyFormatHash === null || to.bodyFormatHash === from.bodyFormatHash;
  return isReadAlike || !hidesAnything(policy)
    ? policy
    : { ...policy, hideAll: true, visiblePaths: [] };
}

/** One team's operator cannot uncover what another team hides. */
export function permitReveal(actor: Actor, { owner, eventMask }: DeadLetterRow): Permission {
  const permissions = [owner, ...(eventMask?.teams ?? [])].map((team) =>
    permit(actor, 'operate', team),
  );
  return permissions.find(({ allowed }) => !allowed) ?? ALLOWED;
}

export interface ItemAccess {
  item: DeadLetterRow;
  destination: DestinationRow;
  mayReadPayload: boolean;
  revealedUntil: Date | null;
  /** What is hidden from this actor now; null when nothing is. */
  mask: MaskPolicy | null;
}

/** Loads a dead letter that the actor may view, with how much of its payload they may see. */
export async function accessItem(db: Queryable, actor: Actor, id: number): Promise<ItemAccess> {
  const [row] = await db
    .select({ item: deadLetters, destination: destinations })
    .from(deadLetters)
    .innerJoin(destinations, eq(destinations.slug, deadLetters.destination))
    .where(eq(deadLetters.id, id));
  if (!row) throw new Problem('not_found', 'There is no such dead letter.');
  requireAbility(actor, 'view', row.item.owner);
  requireReach(actor, row.item.destination);
  row.item.sensitivity = sensitivityOfItem(row.destination, row.item);

  const mayReadPayload = can(actor, 'operate', row.item.owner);
  const policy = maskPolicyOf(row.destination, row.item);
  const revealedUntil =
    permitReveal(actor, row.item).allowed && hidesAnything(policy)
      ? await findReveal(db, actor, reveals, eq(reveals.deadLetterId, id))
      : null;
  const mask = hidesAnything(policy) && !revealedUntil ? policy : null;
  return { ...row, mayReadPayload, revealedUntil, mask };
}

export interface Payload {
  headers: Header[];
  body: Buffer;
}

export async function loadRevision(
  db: Queryable,
  item: DeadLetterRow,
  revision: number,
): Promise<Payload> {
  const [payload] =
    revision === 0
      ? await db
          .select({ headers: events.headers, body: events.body, gone: originalIsGone })
          .from(deadLetters)
          .innerJoin(events, eq(events.key, deadLetters.eventKey))
          .where(eq(deadLetters.id, item.id))
      : await db
          .select({
            headers: revisions.headers,
            body: revisions.body,
            gone: isNotNull(revisions.prunedBytes),
          })
          .from(revisions)
          .where(and(eq(revisions.deadLetterId, item.id), eq(revisions.revision, revision)));
  if (!payload) throw new Problem('not_found', `This dead letter has no revision ${revision}.`);
  if (payload.gone) throw bodyGoneProblem(item.bodyGone);
  return { headers: payload.headers, body: payload.body };
}

export async function loadBody(
  db: Queryable,
  { item, destination }: Pick<ItemAccess, 'item' | 'destination'>,
  revision: number,
): Promise<PackedBody> {
  return bodyAt(destination, item.eventType, await loadRevision(db, item, revision));
}

type WithBodies = typeof events | typeof revisions | typeof conflicts;

/** `body` is null where it has one of these hashes. */
function columnsOf(
  table: WithBodies,
  hashes: Buffer[],
): Pick<WithBodies, 'headers' | 'sha256'> & { body: SQL<Buffer | null> } {
  const isAtHand = sql`${inArray(table.sha256, hashes)} and ${table.prunedBytes} is null`;
  const body = sql<Buffer | null>`case when ${isAtHand} then null else ${table.body} end`;
  return { headers: table.headers, sha256: table.sha256, body };
}

/**
 * What is hidden in each item that hides anything, by its id. That comes from every body that it has
 * had, since an error may repeat any of them. Those that are `atHand` are not fetched again.
 */
export async function loadHidden(
  db: Queryable,
  destination: DestinationRow,
  items: DeadLetterRow[],
  atHand: Buffer[] = [],
): Promise<Map<number, Hidden>> {
  const hidden = new Map<number, Hidden>();
  for (const item of items) {
    const policy = maskPolicyOf(destination, item);
    const also = item.bodyGone ? [UNKNOWN_VALUES] : [];
    if (hidesAnything(policy)) hidden.set(item.id, { policy, bodies: [], also });
  }
  const ids = [...hidden.keys()];
  if (ids.length === 0) return hidden;

  const hashes = atHand.map((body) => sha256(body));
  const bodies = await db
    .select({ id: deadLetters.id, ...columnsOf(events, hashes) })
    .from(deadLetters)
    .innerJoin(events, eq(events.key, deadLetters.eventKey))
    .where(isAnyOf(deadLetters.id, ids))
    .unionAll(
      db
        .select({ id: revisions.deadLetterId, ...columnsOf(revisions, hashes) })
        .from(revisions)
        .where(isAnyOf(revisions.deadLetterId, ids)),
    )
    .unionAll(
      db
        .select({ id: conflicts.deadLetterId, ...columnsOf(conflicts, hashes) })
        .from(conflicts)
        .where(isAnyOf(conflicts.deadLetterId, ids)),
    );
  const types = new Map(items.map(({ id, eventType }) => [id, eventType]));
  for (const { id, headers, sha256: hash, body: fetched } of bodies) {
    const body = fetched ?? (atHand[hashes.findIndex((known) => known.equals(hash))] as Buffer);
    hidden.get(id)?.bodies.push(bodyAt(destination, types.get(id) ?? null, { headers, body }));
  }
  return hidden;
}

export async function maskErrorOf(
  db: Queryable,
  destination: DestinationRow,
  item: DeadLetterRow,
  text: string | null,
): Promise<string | null> {
  return maskError((await loadHidden(db, destination, [item])).get(item.id), text);
}
