import { and, desc, eq, gte, inArray, isNotNull, lt, or, type SQL } from 'drizzle-orm';
import { z } from 'zod';
import type { Queryable } from '@/db/database';
import { auditRecords, batches, batchItems } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { listAuditSchema, type AuditFilter } from '@/domain/audit/query';
import type { AuditRecord } from '@/domain/audit/replies';
import { parseInput, type Page } from '@/domain/common/input';
import type { Context } from '../platform/context';
import { readCursor, toPage } from '../platform/paging';
import { inReachOf, inTeamsWith } from '../platform/team-scope';
import { toAuditRecord } from './record';

/** An item's own records, and those of each submitted batch that it was in. */
async function concernsItem(db: Queryable, id: number): Promise<SQL | undefined> {
  // Read first: as a subquery beside `or`, it would make PostgreSQL scan the whole trail.
  const itsBatches = await db
    .select({ id: batches.id })
    .from(batchItems)
    .innerJoin(batches, eq(batches.id, batchItems.batchId))
    .where(and(eq(batchItems.deadLetterId, id), isNotNull(batches.submittedAt)));
  const batchIds = itsBatches.map((batch) => batch.id);
  return or(eq(auditRecords.deadLetterId, id), inArray(auditRecords.batchId, batchIds));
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
    filter.deadLetterId ? await concernsItem(db, filter.deadLetterId) : undefined,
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
