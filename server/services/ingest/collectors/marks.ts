import { createHash } from 'node:crypto';
import { and, eq, inArray, isNotNull, isNull, lt, notInArray, sql, type SQL } from 'drizzle-orm';
import type { Queryable, Transaction } from '@/db/database';
import { collectors, leftMessages, NOW, type CollectorRow } from '@/db/schema';
import { locateQueue } from '@/domain/brokers/place';
import { BROKER_KINDS, type CollectorKind } from '@/domain/brokers/registry';
import { withhold } from '@/domain/masking/withhold';
import type { Collected } from '@/server/connectors/broker';
import { insertRows, rowsTable } from '../../platform/bulk';
import { sha256 } from '../../platform/hash';

/** A broker's count, and a send that is under way, may be this far behind a mark. */
const SETTLING_MS = 60_000;

/** A send that never got its result may not have happened, and its item is not given back. */
export const IS_GIVEN_BACK = sql<boolean>`(${leftMessages.batchId} is not null
  and (${leftMessages.isSent} or ${leftMessages.createdAt} > ${NOW} - interval '5 minutes'))`;

/** The same for a message as it is read, as it is stored, and as it is read after being given back. */
export function digestContent(
  kind: CollectorKind,
  { headers, body }: Pick<Collected, 'headers' | 'body'>,
): Buffer {
  const { giveBack } = BROKER_KINDS[kind];
  const { shown } = withhold(headers);
  const { kept, altered } = giveBack?.sortHeaders(shown) ?? { kept: shown, altered: [] };
  const steady = kept
    .filter(
      ([name]) => !giveBack?.unstable?.test(name) && !altered.some((one) => one.name === name),
    )
    .map(([name, value]) =>
      JSON.stringify([name, typeof value === 'string' ? value : value?.value]),
    );
  return createHash('sha256')
    .update(`[${steady.sort().join()}]`)
    .update(body ?? '')
    .digest();
}

/** For a message whose id at the broker is known. */
export function digestWithId(content: Buffer, id: string | null): Buffer {
  return sha256(JSON.stringify([content.toString('hex'), id]));
}

export function isInQueue(collector: CollectorRow): SQL {
  const { queue } = locateQueue(collector);
  return sql`(${eq(leftMessages.collector, collector.slug)} and ${eq(leftMessages.queue, queue)})`;
}

export interface Presence {
  hasMarks: boolean;
  hasGivenBack: boolean;
}

/** What is taken to be in the collector's queue now. */
export async function readPresence(db: Queryable, collector: CollectorRow): Promise<Presence> {
  const present = sql`select from ${leftMessages} where ${isInQueue(collector)} and gone_at is null`;
  const [row] = await db.execute<{ hasMarks: boolean; hasGivenBack: boolean }>(sql`
    select exists (${present}) as "hasMarks", exists (${present} and ${IS_GIVEN_BACK}) as "hasGivenBack"`);
  return row ?? { hasMarks: false, hasGivenBack: false };
}

/** False once it has been paused for long enough to have let go of what it held. */
export async function isReading(db: Queryable, slug: string): Promise<boolean> {
  const isAtRest = lt(collectors.pausedAt, sql`${NOW} - interval '10 seconds'`);
  return (await db.$count(collectors, and(eq(collectors.slug, slug), isAtRest))) === 0;
}

/** How many of a queue's messages are stored and left in it, these marks' apart. */
export async function countLeft(
  db: Queryable,
  slug: string,
  queue: string,
  apart: string[],
): Promise<number> {
  const { id, collector, goneAt } = leftMessages;
  return db.$count(
    leftMessages,
    and(eq(collector, slug), eq(leftMessages.queue, queue), isNull(goneAt), notInArray(id, apart)),
  );
}

export async function hasAnyMark(db: Queryable, collector: CollectorRow): Promise<boolean> {
  const [found] = await db.execute(
    sql`select id from ${leftMessages} where ${isInQueue(collector)} limit 1`,
  );
  return found !== undefined;
}

/** A mark that is yet to be stored. With its id chosen beforehand, a commit can be repeated. */
export interface NewMark {
  id: string;
  digest: Buffer;
}

export async function writeMarks(
  tx: Transaction,
  collector: CollectorRow,
  marks: (NewMark & { deadLetterId: number | null })[],
): Promise<void> {
  if (marks.length === 0) return;
  const ids = marks.map(({ id }) => id);
  if ((await tx.$count(leftMessages, inArray(leftMessages.id, ids))) > 0) return;
  await insertRows(
    tx,
    leftMessages,
    marks,
    { id: 'uuid', digest: 'bytea', deadLetterId: 'bigint' },
    { collector: collector.slug, queue: locateQueue(collector).queue },
  );
}

export async function dropMarks(db: Queryable, ids: string[]): Promise<void> {
  if (ids.length > 0) await db.delete(leftMessages).where(inArray(leftMessages.id, ids));
}

/** After a look at the whole queue, which took `durationMs` and met these marks' messages. */
export async function markGone(
  db: Queryable,
  collector: CollectorRow,
  { met, durationMs }: { met: Set<string>; durationMs: number },
): Promise<void> {
  const rows = [...met].map((id) => ({ id }));
  const before = sql`${NOW} - ${Math.round(durationMs) + SETTLING_MS}::int * interval '1 ms'`;
  await db.execute(sql`
    update left_messages set gone_at = ${NOW}, is_read = true where id = any(array(
      select id from ${leftMessages} where ${isInQueue(collector)} and gone_at is null and created_at < ${before}
      except select r.id from ${rowsTable(rows, { id: 'uuid' })}))`);
}

function isGivenBackTo(slugs: string[]): SQL | undefined {
  const { collector, batchId, isSent, goneAt } = leftMessages;
  return and(inArray(collector, slugs), isNotNull(batchId), eq(isSent, true), isNull(goneAt));
}

/** By collector: how many messages were given back to its queues, and were there when it last looked. */
export async function countGivenBack(db: Queryable, slugs: string[]): Promise<Map<string, number>> {
  const rows = await db
    .select({ slug: leftMessages.collector, count: sql<number>`count(*)::int` })
    .from(leftMessages)
    .where(isGivenBackTo(slugs))
    .groupBy(leftMessages.collector);
  return new Map(rows.map(({ slug, count }) => [slug, count]));
}

/** Has the collector take what was given back. Each message is then the item that it was. */
export async function releaseGivenBack(tx: Transaction, slug: string): Promise<void> {
  await tx
    .update(leftMessages)
    .set({ batchId: null })
    .where(isGivenBackTo([slug]));
}

/** A collector that is added again with this slug before they are pruned makes no duplicates. */
export async function retireMarks(tx: Transaction, slug: string): Promise<void> {
  await releaseGivenBack(tx, slug);
  const { collector, goneAt } = leftMessages;
  await tx
    .update(leftMessages)
    .set({ goneAt: NOW })
    .where(and(eq(collector, slug), isNull(goneAt)));
}

export async function pruneMarks(db: Queryable): Promise<void> {
  await db.delete(leftMessages).where(lt(leftMessages.goneAt, sql`${NOW} - interval '30 days'`));
}
