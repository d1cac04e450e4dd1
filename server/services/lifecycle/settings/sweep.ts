import { asc, eq, is, sql, type SQL } from 'drizzle-orm';
import { PgTransaction } from 'drizzle-orm/pg-core';
import { deadLetters, routings, sweeps, type SweepRow } from '@/db/schema';
import { Problem } from '@/domain/common/problem';
import { levelFor, type SensitiveTable } from '../../destinations/levels';
import { underLock, type Locked } from '../../destinations/lock';
import { isAnyOf } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { restAfterStep } from '../../platform/rest';
import { voidOutgrown } from '../holders/void-batches';
import { raiseBatchesOf } from '../items/raise';
import { startReindex } from '../items/reindex';

/*
 * A sweep carries a change of settings to all that a destination has stored, in short steps that any
 * process can take. A destination's sweeps go one after another. The first step commits with the change.
 */

const ROWS_PER_STEP = 1000;

function keyOf(table: SensitiveTable): SQL {
  return table === deadLetters ? sql`id` : sql`event_key`;
}

/** Changes the next rows of a table. Gives the last one's key, or null when there are no more. */
async function sweepRows(
  locked: Locked,
  { change }: SweepRow,
  table: SensitiveTable,
  after: number | null,
): Promise<number | null> {
  if (after === null) return null;
  const { tx, destination } = locked;
  const key = keyOf(table);
  const page = await tx.execute<{ key: number }>(sql`
    select ${key}::float8 as key from ${table}
    where (destination, ${key}) > (${destination.slug}, ${after}) and destination <= ${destination.slug}
    order by destination, ${key} limit ${ROWS_PER_STEP}`);
  const keys = page.map((row) => row.key);
  const inPage = sql`${isAnyOf(key, keys)} and (destination = ${destination.slug}) is true`;

  if (change.team && table === deadLetters) {
    await tx.execute(sql`
      update dead_letters set owner = ${change.team.to}
      where ${inPage} and owner = ${change.team.from} and id <= ${change.team.throughId}`);
  }
  if (change.raiseTo) {
    const level = sql`greatest(${sql.join(
      change.raiseTo.map((levels) => levelFor(table, levels)),
      sql`, `,
    )})`;
    await tx.execute(
      sql`update ${table} set sensitivity = ${level} where ${inPage} and sensitivity < ${level}`,
    );
    if (table === deadLetters) await raiseBatchesOf(locked, keys);
  }
  if (change.lowerTo) {
    const level = sql`greatest(${levelFor(table, change.lowerTo)}, ${levelFor(table, destination)})`;
    await tx.execute(
      sql`update ${table} set sensitivity = ${level} where ${inPage} and sensitivity > ${level}`,
    );
  }
  return keys.length < ROWS_PER_STEP ? null : (keys.at(-1) ?? null);
}

/** False when there was no step to take. */
async function takeStep(locked: Locked): Promise<boolean> {
  const { tx, destination } = locked;
  const [sweep] = await tx
    .select()
    .from(sweeps)
    .where(eq(sweeps.destination, destination.slug))
    .orderBy(asc(sweeps.id))
    .limit(1);
  if (!sweep) return false;
  const { change } = sweep;
  const place = {
    afterItem: await sweepRows(locked, sweep, deadLetters, sweep.afterItem),
    afterEvent: await sweepRows(locked, sweep, routings, sweep.afterEvent),
  };
  await voidOutgrown(locked, change.actor, change.team?.from);
  const isOwn = eq(sweeps.id, sweep.id);
  if (place.afterItem !== null || place.afterEvent !== null) {
    await tx.update(sweeps).set(place).where(isOwn);
    return true;
  }
  await tx.delete(sweeps).where(isOwn);
  // Search tokens and group titles were made from what the old sensitivity let through.
  if (change.lowerTo) await startReindex(locked);
  return true;
}

/** `locked` has the destination as it is after the change. */
export async function beginSweep(locked: Locked, change: SweepRow['change']): Promise<void> {
  await locked.tx.insert(sweeps).values({ destination: locked.destination.slug, change });
  await takeStep(locked);
}

export async function findSweeps(ctx: Context): Promise<string[]> {
  const rows = await ctx.db.selectDistinct({ slug: sweeps.destination }).from(sweeps);
  return rows.map(({ slug }) => slug);
}

export async function stepSweep(ctx: Context, slug: string): Promise<boolean> {
  const hasStepped = await underLock(ctx, slug, takeStep);
  await restAfterStep(ctx);
  return hasStepped;
}

/** For a reply that waits until its change has reached everything. Inside a transaction that would not be in steps. */
export async function finishSweeps(ctx: Context, slug: string): Promise<void> {
  if (is(ctx.db, PgTransaction)) return;
  while ((await findSweeps(ctx)).includes(slug)) await stepSweep(ctx, slug);
}

/** The items that a move has yet to reach still name their former team, which may start nothing more on them. */
export async function refuseFormerTeam({ tx, destination }: Locked, team: string): Promise<void> {
  const pending = await tx.select().from(sweeps).where(eq(sweeps.destination, destination.slug));
  if (pending.some(({ change }) => change.team?.from === team))
    throw new Problem(
      'conflict',
      `${destination.slug} is moving to team ${destination.team}, with its items.`,
    );
}
