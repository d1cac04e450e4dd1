import { and, eq, inArray, isNotNull, sql } from 'drizzle-orm';
import { deliveries, destinations, events, routings } from '@/db/schema';
import { can, canAnywhere, type Actor } from '@/domain/access/abilities';
import { confirmationSchema } from '@/domain/batches/confirmation';
import type { ConfirmationResult } from '@/domain/batches/replies';
import { parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { underLock, type Locked } from '../destinations/lock';
import { findMergeTarget } from '../destinations/merge-target';
import { secretMaskerOf } from '../destinations/secrets';
import { findByReference, referenceKey, type Reference } from '../lifecycle/items/reference';
import { isAnyOf } from '../platform/bulk';
import { signalWork, type Context } from '../platform/context';
import { applyFinding, type Target } from '../sending/confirmations/apply-finding';
import { isSuperseded } from '../sending/confirmations/superseded';
import { isIdAmbiguous } from './collectors/keep-apart';

const NEEDS =
  'A confirmation needs an admin’s token, or this destination’s token with the confirm scope.';
const SHARED_ID =
  'Several messages had this id. Give the replay’s whole nixie-replay header as event, with its revision.';

async function requireConfirmer(ctx: Context, actor: Actor, slug: string): Promise<void> {
  if (actor.kind === 'service' && actor.destination !== null) {
    if (actor.destination === slug) return;
    if ((await findMergeTarget(ctx.db, actor.destination))?.slug === slug) return;
  }
  const [destination] = await ctx.db
    .select({ team: destinations.team })
    .from(destinations)
    .where(eq(destinations.slug, slug));
  if (!can(actor, 'configure', destination?.team ?? null)) throw new Problem('forbidden', NEEDS);
}

/** A correction that was given a new id has the event's own, with its revision after it. */
async function findByWebhookId(
  { tx, destination }: Locked,
  webhookId: string,
): Promise<Reference & { revision: number }> {
  const [, own = webhookId, revision = '0'] = /^(.*)_r(\d+)$/s.exec(webhookId) ?? [];
  const found = await tx
    .selectDistinct({ source: events.source, id: events.id, webhookId: events.webhookId })
    .from(events)
    .where(
      and(
        inArray(events.webhookId, [webhookId, own]),
        sql`(exists (select from routings r where r.event_key = events.key and r.destination = ${destination.slug})
          or exists (select from attempts a where a.event_key = events.key and a.destination = ${destination.slug}))`,
      ),
    );
  const exact = found.filter((event) => event.webhookId === webhookId);
  const [reference, another] = exact.length > 0 ? exact : found;
  if (!reference)
    throw new Problem('not_found', `No event at ${destination.slug} has this webhookId.`);
  if (another)
    throw new Problem(
      'conflict',
      'Several events have this webhookId. Name the event by its source and id.',
    );
  return { ...reference, revision: exact.length > 0 ? 0 : Number(revision) };
}

/** A reference may be stored more than once: by a report, and by each endpoint that received it. */
async function findTargets(locked: Locked, reference: Reference): Promise<Target[]> {
  const { tx, destination } = locked;
  const item = (await findByReference(locked, [reference])).get(referenceKey(reference));
  const received = await tx
    .select({ routing: routings })
    .from(events)
    .innerJoin(
      routings,
      and(eq(routings.eventKey, events.key), eq(routings.destination, destination.slug)),
    )
    .where(
      and(
        eq(events.id, reference.id),
        eq(events.source, reference.source),
        isNotNull(events.endpoint),
      ),
    );
  const keys = [
    ...new Set([
      ...(item ? [item.eventKey] : []),
      ...received.map(({ routing }) => routing.eventKey),
    ]),
  ];
  if (keys.length === 0)
    throw new Problem('not_found', `There is no such event at ${destination.slug}.`);

  const underWay = await tx
    .select()
    .from(deliveries)
    .where(and(isAnyOf(deliveries.eventKey, keys), eq(deliveries.destination, destination.slug)));
  return keys.flatMap((eventKey) => {
    const own = item?.eventKey === eventKey ? item : undefined;
    const delivery = underWay.find((row) => row.eventKey === eventKey);
    const tries =
      own?.attemptCount ??
      received.find(({ routing }) => routing.eventKey === eventKey)?.routing.attemptCount;
    return tries || delivery?.sentAt ? { eventKey, item: own, delivery } : [];
  });
}

/**
 * The replay of a message that was kept apart still has the broker's id, which is another item's. So
 * that id closes its item only while its own replay is waiting for an answer, or no other's can be meant.
 */
async function refuseSharedId({ tx }: Locked, { item, delivery }: Target): Promise<void> {
  const isAwaited = delivery?.state === 'sending' || delivery?.state === 'unconfirmed';
  if (!item || item.state === 'resolved' || isAwaited) return;
  if (await isIdAmbiguous(tx, item)) throw new Problem('conflict', SHARED_ID);
}

/** A receiver says that it has processed an event, or that it could not. */
export async function confirmEvent(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<ConfirmationResult> {
  const mayTry =
    actor.kind === 'service' ? actor.scopes.includes('confirm') : canAnywhere(actor, 'configure');
  if (!mayTry) throw new Problem('forbidden', NEEDS);
  const {
    destination: named,
    event,
    webhookId = '',
    ...finding
  } = parseInput(confirmationSchema, input);
  const destination = (await findMergeTarget(ctx.db, named))?.slug ?? named;
  await requireConfirmer(ctx, actor, destination);

  const result = await underLock(ctx, destination, async (locked): Promise<ConfirmationResult> => {
    const reference = event ?? (await findByWebhookId(locked, webhookId));
    const targets = await findTargets(locked, reference);
    if (targets.length === 0)
      throw new Problem('conflict', 'This event has not been sent yet, so it cannot be confirmed.');
    if (event && event.revision === undefined && finding.outcome === 'processed')
      for (const target of targets) await refuseSharedId(locked, target);
    const withoutSecrets = secretMaskerOf(ctx, locked.destination);
    finding.message &&= withoutSecrets(finding.message);
    finding.reference &&= withoutSecrets(finding.reference);
    let applied = false;
    const by = event ? 'stamp' : 'webhookId';
    for (const target of targets) {
      if (await isSuperseded(locked, target, { ...reference, by }, finding)) continue;
      applied = (await applyFinding(locked, target, finding)) || applied;
    }
    const item = (await findByReference(locked, [reference])).get(referenceKey(reference));
    return { status: applied ? 'applied' : 'duplicate', deadLetterId: item?.id.toString() ?? null };
  });
  // It may have ended a canary, or freed the next event of an ordering key.
  signalWork(ctx);
  return result;
}
