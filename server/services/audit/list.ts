import { and, desc, eq, gte, inArray, isNotNull, lt, or, sql, type SQL } from 'drizzle-orm';
import { z } from 'zod';
import type { Queryable } from '@/db/database';
import { auditRecords, batches, batchItems, deadLetters } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { listAuditSchema, type AuditFilter } from '@/domain/audit/query';
import { AUDIT_ACTIONS } from '@/domain/audit/record';
import type { AuditRecord } from '@/domain/audit/replies';
import { parseInput, type Page } from '@/domain/common/input';
import { idsOf, isAnyOf } from '../platform/bulk';
import type { Context } from '../platform/context';
import { readCursor, toPage } from '../platform/paging';
import { inReachOf, inTeamsWith } from '../platform/team-scope';
import { toAuditRecord } from './record';

const EVENT_ACTIONS = AUDIT_ACTIONS.filter((action) => action.startsWith('event.'));

/** The items' own records, and those of each submitted batch that one was in. */
async function concernsItems(db: Queryable, ids: number[]): Promise<SQL | undefined> {
  // Read first: as a subquery beside `or`, it would make PostgreSQL scan the whole trail.
  const theirBatches = await db
    .selectDistinct({ id: batches.id })
    .from(batchItems)
    .innerJoin(batches, eq(batches.id, batchItems.batchId))
    .where(and(isAnyOf(batchItems.deadLetterId, ids), isNotNull(batches.submittedAt)));
  return or(
    isAnyOf(auditRecords.deadLetterId, ids),
    isAnyOf(auditRecords.batchId, idsOf(theirBatches)),
  );
}

/** An event has one for each destination, and other sources may use the same id. */
export async function findItemsOfEvent(db: Queryable, eventId: string): Promise<number[]> {
  const { id } = deadLetters;
  return idsOf(await db.select({ id }).from(deadLetters).where(eq(deadLetters.eventId, eventId)));
}

async function concernsEvent(db: Queryable, eventId: string): Promise<SQL | undefined> {
  // As text, since PostgreSQL refuses to read JSON that holds an escaped NUL.
  const namesIt = sql`strpos(${auditRecords.details}, ${`"eventId":${JSON.stringify(eventId)}`}) > 0`;
  const ofReceived = await db
    .select({ id: auditRecords.seq })
    .from(auditRecords)
    .where(and(inArray(auditRecords.action, EVENT_ACTIONS), namesIt));
  return or(
    isAnyOf(auditRecords.seq, idsOf(ofReceived)),
    await concernsItems(db, await findItemsOfEvent(db, eventId)),
  );
}

/** The records that the actor may read and the filter matches. */
export async function matchRecords(
  db: Queryable,
  actor: Actor,
  filter: AuditFilter,
): Promise<SQL | undefined> {
  return and(
    inTeamsWith(actor, 'audit', auditRecords.team),
    inReachOf(actor, auditRecords.destination),
    filter.actor ? eq(auditRecords.actorEmail, filter.actor) : undefined,
    filter.action && inArray(auditRecords.action, filter.action),
    filter.destination ? eq(auditRecords.destination, filter.destination) : undefined,
    filter.deadLetterId ? await concernsItems(db, [filter.deadLetterId]) : undefined,
    filter.eventId ? await concernsEvent(db, filter.eventId) : undefined,
    filter.batchId ? eq(auditRecords.batchId, filter.batchId) : undefined,
    filter.sensitivity && inArray(auditRecords.sensitivity, filter.sensitivity),
    filter.after && gte(auditRecords.at, filter.after),
    filter.before && lt(auditRecords.at, filter.before),
  );
}

export async function listAudit(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Page<AuditRecord>> {
  requireAbilityAnywhere(actor, 'audit');
  const { limit, cursor, ...filter } = parseInput(listAuditSchema, input);
  const lastSeq = readCursor(cursor, z.int().positive());

  const where = and(
    await matchRecords(ctx.db, actor, filter),
    lastSeq ? lt(auditRecords.seq, lastSeq) : undefined,
  );
  const rows = await ctx.db
    .select()
    .from(auditRecords)
    .where(where)
    .orderBy(desc(auditRecords.seq))
    .limit(limit + 1);
  return toPage(rows, limit, ({ seq }) => seq, toAuditRecord);
}
