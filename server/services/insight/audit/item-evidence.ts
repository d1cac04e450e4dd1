import { and, eq, isNotNull } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, batchItems, deadLetters } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { reaches } from '@/domain/access/limits';
import type { ItemEvidence } from '@/domain/audit/evidence';
import { toIso } from '../../platform/clock';
import { inReachOf, inTeamsWith } from '../../platform/team-scope';

/**
 * A batch's records hold counts, and so do not say what became of one item. This does, for the
 * batches that the actor may audit. Undefined when neither the item nor any of those is theirs.
 */
export async function loadItemEvidence(
  db: Queryable,
  actor: Actor,
  id: number,
): Promise<ItemEvidence | undefined> {
  const { source, eventId, eventType, owner, state } = deadLetters;
  const [item] = await db
    .select({
      event: { source, id: eventId, type: eventType },
      owner,
      state,
      at: deadLetters.destination,
    })
    .from(deadLetters)
    .where(eq(deadLetters.id, id));
  if (!item) return undefined;

  const { action, status, destination } = batches;
  const { batchId, revision, outcome, settledAt } = batchItems;
  const rows = await db
    .select({ batchId, action, status, destination, revision, outcome, settledAt })
    .from(batchItems)
    .innerJoin(batches, eq(batches.id, batchId))
    .where(
      and(
        eq(batchItems.deadLetterId, id),
        isNotNull(batches.submittedAt),
        inTeamsWith(actor, 'audit', batches.owner),
        inReachOf(actor, destination),
      ),
    )
    .orderBy(batches.submittedAt, batchId);
  const isTheirs = can(actor, 'audit', item.owner) && reaches(actor, item.at);
  if (!isTheirs && rows.length === 0) return undefined;
  return {
    id: String(id),
    event: item.event,
    state: isTheirs ? item.state : null,
    batches: rows.map((row) => ({
      ...row,
      batchId: String(row.batchId),
      settledAt: toIso(row.settledAt),
    })),
  };
}
