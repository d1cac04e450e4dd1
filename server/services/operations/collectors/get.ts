import { and, eq, gt, inArray, type SQL } from 'drizzle-orm';
import { collectorDestinations, collectorQueues, collectors, type CollectorRow } from '@/db/schema';
import {
  can,
  permit,
  requireAbilityAnywhere,
  type Ability,
  type Actor,
} from '@/domain/access/abilities';
import { judgeHealth, listCollectorsSchema } from '@/domain/brokers/collector';
import { removesMessages } from '@/domain/brokers/effect';
import { readsMany } from '@/domain/brokers/queue-choice';
import { isLost } from '@/domain/brokers/queue-status';
import type { Collector, CollectorStatus } from '@/domain/brokers/replies';
import { describeTrouble } from '@/domain/brokers/trouble';
import { describeUnseen } from '@/domain/brokers/unseen';
import { groupBy } from '@/domain/common/group-by';
import { parseInput, slugSchema, type Page } from '@/domain/common/input';
import { removeCredentials } from '@/domain/masking/text';
import { loadCollector } from '../../destinations/brokers/collector-row';
import { countGivenBack } from '../../ingest/collectors/marks';
import { readClock, toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { inTeamsWith } from '../../platform/team-scope';
import { toQueueStatus } from './queue-status';
import { settingsOf } from './settings';

/** Gives the function that tells the status of any of these rows. */
async function prepareStatus(
  ctx: Context,
  actor: Actor,
  rows: CollectorRow[],
): Promise<(row: CollectorRow) => CollectorStatus> {
  const now = await readClock(ctx.db);
  const slugs = rows.filter(readsMany).map(({ slug }) => slug);
  const queues = await ctx.db
    .select()
    .from(collectorQueues)
    .where(inArray(collectorQueues.collector, slugs))
    .orderBy(collectorQueues.name);
  const queuesOf = groupBy(queues, ({ collector }) => collector);
  return (row) => {
    const { slug, name, kind, team, backlog } = row;
    const unseen = describeUnseen(row);
    const reader = { now, isAdmin: can(actor, 'configure', team) };
    const health = judgeHealth({ ...row, unseen }, now);
    const own = queuesOf.get(slug) ?? [];
    const queueStatuses = own.map((queue) => toQueueStatus(row, queue, reader));
    // With a connection, it is a lost queue's own error that tells.
    const lost = row.failureCount === 0 ? own[queueStatuses.findIndex(isLost)] : undefined;
    return {
      ...{ slug, name, kind, team, backlog, unseen, health, queueStatuses },
      trouble: lost
        ? describeTrouble('failing', lost.lastError)
        : describeTrouble(health, row.lastError),
      lastContactAt: toIso(row.lastContactAt),
    };
  };
}

/** Gives the function that shows any of these rows. */
async function prepareView(
  ctx: Context,
  actor: Actor,
  rows: CollectorRow[],
): Promise<(row: CollectorRow) => Collector> {
  const toStatus = await prepareStatus(ctx, actor, rows);
  const slugs = rows.map(({ slug }) => slug);
  const givenBack = await countGivenBack(ctx.db, slugs);
  const links = await ctx.db
    .selectDistinct({ of: collectorDestinations.collector, to: collectorDestinations.destination })
    .from(collectorDestinations)
    .where(inArray(collectorDestinations.collector, slugs))
    .orderBy(collectorDestinations.destination);
  return (row) => ({
    ...toStatus(row),
    ...settingsOf(row),
    removes: removesMessages(row),
    givenBackCount: givenBack.get(row.slug) ?? 0,
    credentialNames: row.credentialNames,
    pausedAt: toIso(row.pausedAt),
    lastMessageAt: toIso(row.lastMessageAt),
    collectedCount: row.collectedCount,
    lastError: row.lastError && removeCredentials(row.lastError),
    lastErrorAt: toIso(row.lastErrorAt),
    notice: row.notice,
    destinations: links.filter((link) => link.of === row.slug).map((link) => link.to),
    rereading: row.reread !== null,
    createdAt: row.createdAt.toISOString(),
    can: { configure: permit(actor, 'configure', row.team) },
  });
}

export async function getCollector(ctx: Context, actor: Actor, slug: string): Promise<Collector> {
  requireAbilityAnywhere(actor, 'configure');
  const row = await loadCollector(ctx.db, actor, slug);
  return (await prepareView(ctx, actor, [row]))(row);
}

async function readPage(
  ctx: Context,
  actor: Actor,
  ability: Ability,
  input: unknown,
): Promise<{ rows: CollectorRow[]; limit: number }> {
  requireAbilityAnywhere(actor, ability);
  const { limit, cursor, team } = parseInput(listCollectorsSchema, input);
  const after = readCursor(cursor, slugSchema);
  const conditions: SQL[] = [inTeamsWith(actor, ability, collectors.team)];
  if (team !== undefined) conditions.push(eq(collectors.team, team));
  if (after !== undefined) conditions.push(gt(collectors.slug, after));
  const rows = await ctx.db
    .select()
    .from(collectors)
    .where(and(...conditions))
    .orderBy(collectors.slug)
    .limit(limit + 1);
  return { rows, limit };
}

export async function listCollectors(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Page<Collector>> {
  const { rows, limit } = await readPage(ctx, actor, 'configure', input);
  return toPage(rows, limit, ({ slug }) => slug, await prepareView(ctx, actor, rows));
}

/** Anyone in a team should know that its failures have stopped arriving. No address is in this. */
export async function listCollectorStatuses(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Page<CollectorStatus>> {
  const { rows, limit } = await readPage(ctx, actor, 'view', input);
  return toPage(rows, limit, ({ slug }) => slug, await prepareStatus(ctx, actor, rows));
}
