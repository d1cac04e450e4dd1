import { and, desc, eq } from 'drizzle-orm';
import { attempts, deliveries, routings, type DeadLetterRow, type DeliveryRow } from '@/db/schema';
import type { Finding } from '@/domain/batches/confirmation';
import type { Locked } from '../../destinations/lock';
import { concludeDeliveries, openEvents } from '../../lifecycle/endings/conclude';
import { settleItems } from '../../lifecycle/holders/items';
import { noteFinding, VERDICT_OF_FINDING } from '../../lifecycle/items/finding';
import {
  adoptCauses,
  countAttempt,
  hasFailed,
  insertAttempts,
  saveItems,
  type NewAttempt,
} from '../../lifecycle/items/history';
import { loadSentRevision } from '../../lifecycle/lineage';
import { markReopened, reopenItems, resolveItems } from '../../lifecycle/state';
import { applyJudgements } from '../deliveries/apply';

const CONFIRMED_FIRST = 'The receiver confirmed that it was already processed';

/** One stored event at the locked destination. */
export interface Target {
  eventKey: number;
  item: DeadLetterRow | undefined;
  delivery: DeliveryRow | undefined;
}

/** A receiver repeats itself when it misses our reply. After another send, the same words are news. */
async function isRepeat(
  { tx, destination }: Locked,
  { eventKey, delivery }: Target,
  note: NewAttempt,
): Promise<boolean> {
  const [last] = await tx
    .select()
    .from(attempts)
    .where(and(eq(attempts.eventKey, eventKey), eq(attempts.destination, destination.slug)))
    .orderBy(desc(attempts.at), desc(attempts.id))
    .limit(1);
  if (last?.origin !== 'confirmation' || (delivery?.sentAt && delivery.sentAt > last.at))
    return false;
  return last.category === note.category && last.message === note.message;
}

async function noteFailure(locked: Locked, item: DeadLetterRow, note: NewAttempt): Promise<void> {
  if (!hasFailed(note)) return;
  countAttempt(item, note, 0);
  const reopens = item.state === 'resolved';
  if (reopens) markReopened(item);
  await adoptCauses(locked, new Map([[item, note]]));
  await saveItems(locked, [{ ...item, stopReason: 'processing_failed' }]);
  if (reopens) await reopenItems(locked, [item.id]);
}

/** A late `processed` resolves an item that is open or not yet sent, which its batch then skips. */
async function resolveLate(
  locked: Locked,
  item: DeadLetterRow,
  delivery: DeliveryRow | undefined,
): Promise<void> {
  if (delivery) {
    return concludeDeliveries(locked, [
      { delivery, outcome: 'skipped', resolution: 'confirmed', detail: CONFIRMED_FIRST },
    ]);
  }

  if (item.batchId !== null)
    await settleItems(locked, item.batchId, [
      { id: item.id, outcome: 'skipped', detail: CONFIRMED_FIRST },
    ]);
  await resolveItems(locked, [{ id: item.id, resolution: 'confirmed', closedAt: item.closedAt }]);
}

/** For a received event whose delivery is over and that has no dead letter. */
async function amendRouting(locked: Locked, eventKey: number, { outcome }: Finding): Promise<void> {
  if (outcome === 'failed')
    return openEvents(locked, [{ eventKey, stopReason: 'processing_failed' }]);
  await locked.tx
    .update(routings)
    .set({ resolution: 'confirmed' })
    .where(and(eq(routings.eventKey, eventKey), eq(routings.destination, locked.destination.slug)));
}

/** Applies what a receiver says of an event that has been attempted. False when it had said so already. */
export async function applyFinding(
  locked: Locked,
  target: Target,
  finding: Finding,
): Promise<boolean> {
  const { eventKey, item, delivery } = target;
  const revision = item ? await loadSentRevision(locked.tx, item) : 0;
  const subject = { eventKey, batchId: delivery?.batchId ?? null, revision };
  const note = noteFinding(subject, locked.now, finding);
  if (await isRepeat(locked, target, note)) return false;

  if (delivery?.state === 'unconfirmed' || delivery?.state === 'retrying') {
    await applyJudgements(locked, [
      {
        delivery,
        attempt: note,
        next: { kind: 'end', verdict: VERDICT_OF_FINDING[finding.outcome] },
      },
    ]);
    return true;
  }
  await insertAttempts(locked, [note]);
  if (item) await noteFailure(locked, item, note);
  if (delivery?.state === 'sending') {
    // The claim's holder still has to record its attempt, and will end the delivery by this.
    await locked.tx
      .update(deliveries)
      .set({ overtakenBy: finding.outcome })
      .where(eq(deliveries.id, delivery.id));
  } else if (!item) {
    await amendRouting(locked, eventKey, finding);
  } else if (finding.outcome === 'processed') {
    await resolveLate(locked, item, delivery);
  }
  return true;
}
