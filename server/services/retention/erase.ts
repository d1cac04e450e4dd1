import { and, eq, sql } from 'drizzle-orm';
import { deadLetters, type DeadLetterRow } from '@/db/schema';
import { enforce, requireUser, type Actor } from '@/domain/access';
import type { DeadLetterDetail } from '@/domain/dead-letter';
import type { EventDetail } from '@/domain/event';
import { parseInput } from '@/domain/input';
import { Problem } from '@/domain/problem';
import { retentionDecisionSchema } from '@/domain/retention';
import { recordAudit } from '../audit/record';
import { isAnyOf } from '../bulk';
import type { Context } from '../context';
import { aboutItem } from '../dead-letters/audit-subject';
import { lockDestination, type Locked } from '../destinations/lock';
import { auditEvent } from '../events/audit';
import { getEvent } from '../events/get';
import { maskAboutEvent } from '../events/masks';
import { accessEvent } from '../events/payload';
import { ERASED_TITLE } from '../groups/title';
import { forgetReplies } from '../idempotency/claim';
import { decideOnItem } from './decide';
import { eraseFromBatches } from './erase-from-batches';
import {
  permitInTeams,
  STILL_DELIVERING,
  teamsOfEvent,
  whyNotEraseEvent,
  whyNotEraseItem,
} from './permit';
import { isBeingDelivered, NOT_ERASED, releaseEvents, removeBodies } from './remove';

/**
 * A title that no remaining item shares may have come from this item's error text alone. Its earlier
 * failures may have been in other groups, which are known by their category and time. Gives them all.
 */
async function eraseTitles({ tx }: Locked, item: DeadLetterRow): Promise<number[]> {
  const rows = await tx.execute<{ id: string }>(sql`
    select id from groups g where destination = ${item.destination} and (id = ${item.groupId} or exists (
      select from attempts a where a.event_key = ${item.eventKey} and a.destination = g.destination
        and a.category = g.category and a.at between g.first_failure_at and g.last_failure_at))`);
  const ids = rows.map(({ id }) => Number(id));
  await tx.execute(sql`
    update groups g set title = ${ERASED_TITLE} where ${isAnyOf(sql`id`, ids)}
      and not exists (select from dead_letters where group_id = g.id and ${NOT_ERASED})`);
  return ids;
}

async function eraseItem(locked: Locked, item: DeadLetterRow): Promise<void> {
  const { tx } = locked;
  const delivering = await tx.$count(
    deadLetters,
    and(eq(deadLetters.id, item.id), isBeingDelivered),
  );
  if (delivering > 0) throw new Problem('conflict', STILL_DELIVERING);
  await removeBodies(locked, [item], 'erased');
  await eraseFromBatches(locked, item);
  const groupIds = await eraseTitles(locked, item);
  await forgetReplies(
    tx,
    sql`select ${`dead-letters/${item.id}`}::text union all select ${`events/${item.eventKey}`}::text
      union all select 'groups/' || id from groups where ${isAnyOf(sql`id`, groupIds)}`,
  );
}

/** Removes one closed item's bodies, headers, error text and search tokens, for good. */
export function eraseDeadLetter(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<DeadLetterDetail> {
  return decideOnItem(
    ctx,
    actor,
    { id, input, action: 'dead_letter.erased' },
    async (locked, item) => {
      const obstacle = whyNotEraseItem(locked.destination, item);
      if (obstacle) throw new Problem('conflict', obstacle);
      await eraseItem(locked, item);
    },
  );
}

/** The same for a received event at every destination that it was for, with its dead letters. */
export async function eraseEvent(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<EventDetail> {
  const found = await accessEvent(ctx.db, requireUser(actor), id);
  enforce(permitInTeams(actor, teamsOfEvent(found.routes)));
  const typed = parseInput(retentionDecisionSchema, input).reason;
  const reason = await maskAboutEvent(ctx.db, found.key, typed);

  await ctx.db.transaction(async (tx) => {
    const locks = [];
    for (const slug of found.routes.map(({ destination }) => destination.slug).sort()) {
      locks.push(await lockDestination(tx, slug));
    }
    const { key, event, routes } = await accessEvent(tx, actor, id);
    enforce(permitInTeams(actor, teamsOfEvent(routes)));
    const obstacle = whyNotEraseEvent(event, routes);
    if (obstacle) throw new Problem('conflict', obstacle);

    const items = routes.flatMap(({ item }) => item ?? []);
    for (const locked of locks) {
      const item = items.find(({ destination }) => destination === locked.destination.slug);
      if (item) await eraseItem(locked, item);
      await releaseEvents(locked, [key], 'erased');
    }
    await forgetReplies(tx, sql`select ${`events/${key}`}::text`);
    await auditEvent(tx, actor, { event, routes }, { action: 'event.erased', reason });
    for (const item of items) {
      await recordAudit(tx, actor, {
        action: 'dead_letter.erased',
        reason,
        ...aboutItem(item, {}),
      });
    }
  });
  return getEvent(ctx, actor, id);
}
