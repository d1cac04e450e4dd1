import { and, eq } from 'drizzle-orm';
import {
  deadLetters,
  deliveries,
  events,
  routings,
  type DeadLetterRow,
  type DeliveryRow,
  type RoutingRow,
} from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, requireUser, type Actor } from '@/domain/access';
import type { AuditAction } from '@/domain/audit';
import { countApprovalsNeeded } from '@/domain/batch-rules';
import { sendAgainSchema, type SendAgainResult } from '@/domain/confirmation';
import { higherSensitivity, type Sensitivity } from '@/domain/delivery-policy';
import { parseId, parseInput } from '@/domain/input';
import { Problem } from '@/domain/problem';
import { bodyGoneProblem } from '@/domain/retention';
import { sensitivityOfType } from '@/domain/sensitivity-rules';
import { recordAudit } from '../audit/record';
import { draftBatch } from '../batches/draft';
import { signalWork, type Context } from '../context';
import { adoptEvent } from '../dead-letters/adopt';
import { describeState } from '../dead-letters/get';
import { OPEN, saveItems } from '../dead-letters/history';
import { findByReference, referenceKey } from '../dead-letters/reference';
import { reindexItems } from '../dead-letters/reindex';
import { lockDestination, type Locked } from '../destinations/lock';
import { parseSlug } from '../destinations/slug';
import { loadEventMasks, maskAboutEvent } from '../events/masks';
import { concludeDeliveries } from './conclude';
import { openFromRoutings } from '../dead-letters/received';

interface Received {
  locked: Locked;
  event: Pick<typeof events.$inferSelect, 'key' | 'source' | 'id' | 'type' | 'sha256'>;
  routing: RoutingRow;
  sensitivity: Sensitivity;
  /** Its unfinished delivery, automatic or in a batch. */
  delivery: DeliveryRow | undefined;
  findItem(): Promise<DeadLetterRow | undefined>;
}

type SendAgain = (
  ctx: Context,
  actor: Actor,
  key: string,
  slug: string,
  input: unknown,
) => Promise<SendAgainResult>;

async function loadReceived(locked: Locked, eventKey: number): Promise<Received> {
  const { slug } = locked.destination;
  const [row] = await locked.tx
    .select({
      routing: routings,
      event: {
        key: events.key,
        source: events.source,
        id: events.id,
        type: events.type,
        sha256: events.sha256,
      },
      delivery: deliveries,
    })
    .from(routings)
    .innerJoin(events, eq(events.key, routings.eventKey))
    .leftJoin(
      deliveries,
      and(eq(deliveries.eventKey, routings.eventKey), eq(deliveries.destination, slug)),
    )
    .where(and(eq(routings.eventKey, eventKey), eq(routings.destination, slug)));
  if (!row) throw new Problem('not_found', `No such event was received for ${slug}.`);
  return {
    ...row,
    locked,
    delivery: row.delivery ?? undefined,
    sensitivity: higherSensitivity(
      sensitivityOfType(locked.destination, row.event.type),
      row.routing.sensitivity,
    ),
    findItem: async () => (await findByReference(locked, [row.event])).get(referenceKey(row.event)),
  };
}

/** `decide` gives the open dead letter to draft a replay of, when the decision goes on as a batch. */
function sendAgain(
  action: AuditAction,
  decide: (received: Received) => Promise<DeadLetterRow | undefined>,
): SendAgain {
  return async (ctx, actor, key, slug, input) => {
    requireAbilityAnywhere(requireUser(actor), 'operate');
    const { reason: typed } = parseInput(sendAgainSchema, input);
    const { item, reason } = await ctx.db.transaction(async (tx) => {
      const locked = await lockDestination(tx, parseSlug(slug));
      const { team } = locked.destination;
      requireAbility(actor, 'operate', team);
      const received = await loadReceived(locked, parseId(key, 'event'));
      const opened = await decide(received);
      if (opened) requireAbility(actor, 'operate', opened.owner);
      const { event, sensitivity } = received;
      const reason = await maskAboutEvent(tx, event.key, typed);
      const details = { eventKey: key, source: event.source, eventId: event.id };
      await recordAudit(tx, actor, {
        action,
        reason,
        team,
        destination: slug,
        deadLetterId: opened?.id,
        sensitivity,
        details,
      });
      return { item: opened, reason };
    });
    signalWork(ctx);
    return {
      batch: item
        ? await draftBatch(ctx, actor, { action: 'replay', reason, ids: [String(item.id)] })
        : null,
    };
  };
}

/**
 * Ends a retry's wait. It is the same delivery that goes, so it cannot overlap an automatic retry.
 * Where a replay would need approval so does this, and the event becomes a dead letter to get it.
 */
export const sendNow = sendAgain(
  'event.sent_now',
  async ({ locked, delivery, sensitivity, findItem }) => {
    if (delivery?.state !== 'retrying' || delivery.batchId !== null) {
      throw new Problem('conflict', 'This event is not waiting for an automatic retry.');
    }
    if (
      countApprovalsNeeded({ action: 'replay', sensitivity, size: 1 }, locked.destination) === 0
    ) {
      await locked.tx
        .update(deliveries)
        .set({ dueAt: locked.now })
        .where(eq(deliveries.id, delivery.id));
      return undefined;
    }
    await concludeDeliveries(locked, [{ delivery, outcome: 'failed', stopReason: 'taken_over' }]);
    return findItem();
  },
);

/** The reference may belong to a dead letter with other bytes, which a replay would send instead. */
async function requireSameEvent(
  locked: Locked,
  item: DeadLetterRow,
  event: Received['event'],
): Promise<void> {
  if (item.eventKey === event.key) return;
  const masks = await loadEventMasks(locked, [event.key]);
  if (await adoptEvent(locked, item, event, masks.get(event.key))) {
    await reindexItems(locked, eq(deadLetters.id, item.id));
    return;
  }
  const [own] = await locked.tx
    .select({ sha256: events.sha256 })
    .from(events)
    .where(eq(events.key, item.eventKey));
  if (own?.sha256.equals(event.sha256)) return;
  throw new Problem(
    'conflict',
    `Dead letter ${item.id} has this event’s reference and another body. Correct it to this body, and replay it.`,
  );
}

/** There is no second path: a delivered event is opened as a dead letter, and replayed as one. */
export const redeliver = sendAgain(
  'event.redelivery_opened',
  async ({ locked, event, routing, findItem }) => {
    if (routing.endedAt === null)
      throw new Problem('conflict', 'Automatic delivery of this event is still under way.');
    if (routing.bodyGone) throw bodyGoneProblem(routing.bodyGone);
    const item = await findItem();
    if (!item) {
      await openFromRoutings(locked, [{ eventKey: routing.eventKey, stopReason: 'redelivery' }]);
      return findItem();
    }
    await requireSameEvent(locked, item, event);
    if (item.bodyGone) throw bodyGoneProblem(item.bodyGone);
    // Adopting the event may have regrouped it.
    if (item.state === 'resolved')
      await saveItems(locked, [
        { ...((await findItem()) ?? item), ...OPEN, stopReason: 'redelivery' },
      ]);
    else if (item.state !== 'open')
      throw new Problem('conflict', describeState(item), { batchId: item.batchId?.toString() });
    return item;
  },
);
