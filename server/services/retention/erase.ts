import { and, eq, sql } from 'drizzle-orm';
import { deadLetters, type DeadLetterRow } from '@/db/schema';
import { enforce, requireUser, type Actor } from '@/domain/access';
import type { DeadLetterDetail } from '@/domain/dead-letter';
import type { EventDetail } from '@/domain/event';
import { parseInput } from '@/domain/input';
import { Problem } from '@/domain/problem';
import { retentionDecisionSchema } from '@/domain/retention';
import { recordAudit } from '../audit/record';
import type { Context } from '../context';
import { aboutItem } from '../dead-letters/audit-subject';
import { lockDestination, type Locked } from '../destinations/lock';
import { auditEvent } from '../events/audit';
import { getEvent } from '../events/get';
import { maskAboutEvent } from '../events/masks';
import { accessEvent } from '../events/payload';
import { ERASED_TITLE } from '../groups/title';
import { decideOnItem } from './decide';
import {
  permitInTeams,
  STILL_DELIVERING,
  teamsOfEvent,
  whyNotEraseEvent,
  whyNotEraseItem,
} from './permit';
import { isBeingDelivered, releaseEvents, removeBodies, removeSpentSteps } from './remove';

async function eraseItem(locked: Locked, item: DeadLetterRow): Promise<void> {
  const { tx } = locked;
  const delivering = await tx.$count(
    deadLetters,
    and(eq(deadLetters.id, item.id), isBeingDelivered),
  );
  if (delivering > 0) throw new Problem('conflict', STILL_DELIVERING);
  await removeBodies(locked, [item], 'erased');
  await removeSpentSteps(
    locked,
    sql`b.id in (select batch_id from batch_items where dead_letter_id = ${item.id})`,
  );
  // A sum would give its amount away.
  await tx.execute(sql`
    delete from impacts where batch_id in (select batch_id from batch_items where dead_letter_id = ${item.id})`);
  // A title that no other item shares came from this item's error text alone.
  await tx.execute(sql`
    update groups g set title = ${ERASED_TITLE} where id = ${item.groupId}
      and not exists (select from dead_letters where group_id = g.id and id <> ${item.id})`);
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
