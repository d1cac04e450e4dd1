import { eq, TransactionRollbackError } from 'drizzle-orm';
import {
  batches,
  batchItems,
  deadLetters,
  impacts,
  type BatchRow,
  type DeadLetterRow,
} from '@/db/schema';
import { requireAbility, type Actor, type UserActor } from '@/domain/access/abilities';
import { DEFAULT_PACE } from '@/domain/batches/batch';
import type { SendAgainCommand, SentAgain } from '@/domain/batches/replies';
import { LIFETIME_MS } from '@/domain/batches/rules';
import { Problem } from '@/domain/common/problem';
import { chooseOwner } from '@/domain/destinations/owner-rules';
import { requireReplayable } from '@/domain/setup/destination';
import type { Locked } from '../../destinations/lock';
import { loadBatch, updateBatch } from '../../lifecycle/holders/batch-row';
import { freezeItems } from '../../lifecycle/holders/items';
import { beginJob, type Job } from '../../lifecycle/holders/job';
import { after } from '../../platform/clock';
import { tallyImpact } from '../planning/impact';
import { ORDER } from '../planning/ordering';
import { beginPlan, EMPTY_PREVIEW, SURVEY, toPlan, type PlanState } from '../planning/plan';
import { skipChanged } from '../planning/skip';
import { auditSendAgain, loadReceived, openEvent, type Received } from './open-event';

/*
 * The draft of a replay that sends a received event again. The event is opened as a dead letter only
 * at submit, so the draft may have no item. Its preview comes from a submit that is rolled back.
 */

const DECISIONS = { sendNow: 'event.sent_now', redeliver: 'event.redelivery_opened' } as const;

/** With one item, it always ends in the transaction that begins it. */
const PLAN: Job<unknown, PlanState> = {
  kind: 'prepare',
  passes: [ORDER, SURVEY],
  finish: async (locked, run) =>
    void (await updateBatch(locked.tx, run.batch.id, await toPlan(locked, run))),
};

/** With no item, the draft still counts the one that it will have. */
async function freezeItem({ tx }: Locked, draft: BatchRow, item?: DeadLetterRow): Promise<void> {
  await tx.delete(batchItems).where(eq(batchItems.batchId, draft.id));
  const total = item ? 0 : 1;
  await updateBatch(tx, draft.id, { total, waiting: total });
  if (item) await freezeItems(tx, draft, eq(deadLetters.id, item.id));
}

/** Opens the event as the draft's one item. It refuses what another batch would skip, so that nothing is opened in vain. */
async function openAsItem(
  locked: Locked,
  draft: BatchRow,
  { eventKey, command }: SentAgain,
): Promise<void> {
  const ownItem = (): Promise<(typeof batchItems.$inferSelect)[]> =>
    locked.tx.select().from(batchItems).where(eq(batchItems.batchId, draft.id));
  const received = await loadReceived(locked, Number(eventKey));
  const [frozen] = await ownItem();
  const found = await received.findItem();
  const item = await openEvent(received, command);
  if (found?.revision !== frozen?.revision || found?.attemptCount !== frozen?.attemptCount)
    throw new Problem(
      'conflict',
      'This event was sent, reported or corrected after the preview. Start again from its page.',
    );
  await freezeItem(locked, draft, item);
  await skipChanged(locked, draft, [item.id]);
  await beginJob(locked, draft, PLAN, { input: null, state: beginPlan() });
  const [{ detail = null } = {}] = await ownItem();
  if (detail) throw new Problem('conflict', `It cannot be sent now. ${detail}.`);
}

async function rehearsePlan(locked: Locked, draft: BatchRow, sent: SentAgain): Promise<void> {
  let plan = draft;
  let impact: Awaited<ReturnType<typeof tallyImpact>> | undefined;
  try {
    await locked.tx.transaction(async (tx) => {
      await openAsItem({ ...locked, tx }, draft, sent);
      plan = await loadBatch(tx, draft.id);
      impact = await tallyImpact(tx, plan, locked.destination);
      tx.rollback();
    });
  } catch (error) {
    if (!(error instanceof TransactionRollbackError)) throw error;
  }
  await updateBatch(locked.tx, draft.id, plan);
  await locked.tx.delete(impacts).where(eq(impacts.batchId, draft.id));
  if (impact) await locked.tx.insert(impacts).values(impact);
}

/** Gives the draft's id. `reason` is masked, which confirms a guess at a hidden value, so it goes on record. */
export async function draftFromEvent(
  received: Received,
  actor: UserActor,
  command: SendAgainCommand,
  reason: string,
): Promise<number> {
  const { locked, event, sensitivity } = received;
  const { tx, destination, now } = locked;
  const item = await received.findItem();
  const owner = item?.owner ?? chooseOwner(destination, event);
  requireAbility(actor, 'operate', owner);
  requireReplayable(destination);
  const sendsAgain = { command, eventKey: String(event.key), eventId: event.id, resolution: null };
  const [draft] = await tx
    .insert(batches)
    .values({
      action: 'replay',
      reason,
      owner,
      sensitivity,
      sendsAgain,
      destination: destination.slug,
      newestId: item?.id ?? 0,
      requestedBy: actor.id,
      pace: DEFAULT_PACE,
      planHash: '',
      preview: EMPTY_PREVIEW,
      expiresAt: after(now, LIFETIME_MS.draft),
    })
    .returning();
  if (!draft) throw new Error('An insert gave no row.');
  await freezeItem(locked, draft, item);
  await rehearsePlan(locked, draft, sendsAgain);
  await auditSendAgain(received, actor, { action: 'event.replay_drafted', reason });
  return draft.id;
}

/** The first step of such a draft's submit. */
export async function openAtSubmit(
  locked: Locked,
  draft: BatchRow,
  sent: SentAgain,
  { actor, reason }: { actor: Actor; reason: string },
): Promise<void> {
  const received = await loadReceived(locked, Number(sent.eventKey));
  const { resolution } = (await received.findItem()) ?? received.routing;
  await openAsItem(locked, draft, sent);
  const restored = sent.command === 'redeliver' ? resolution : null;
  await updateBatch(locked.tx, draft.id, { sendsAgain: { ...sent, resolution: restored } });
  await auditSendAgain(received, actor, { action: DECISIONS[sent.command], reason });
}
