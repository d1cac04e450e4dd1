import { eq } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { collectorDestinations, destinations, type CollectorRow } from '@/db/schema';
import { can, requireAbility, type Actor } from '@/domain/access/abilities';
import { addressOfQueue } from '@/domain/brokers/collector-address';
import { invalidField } from '@/domain/common/problem';
import { lockDestinations } from '../../destinations/lock';
import { NO_ADDRESS_COLUMNS } from '../../destinations/queue';
import { originKey } from '../../ingest/collectors/origins';
import { protectDestination, UNPROTECTED } from '../../ingest/collectors/protect';
import { writeDestination } from '../../lifecycle/settings/write-destination';
import type { Context } from '../../platform/context';

async function listReached(tx: Transaction, { slug }: CollectorRow): Promise<string[]> {
  const rows = await tx
    .select({ slug: destinations.slug })
    .from(destinations)
    .where(eq(destinations.collector, slug));
  return rows.map((row) => row.slug);
}

/** Naming another team's destination hands it dead letters, which takes an admin of that team too. */
async function linkNamedDestination(
  tx: Transaction,
  actor: Actor,
  collector: CollectorRow,
): Promise<void> {
  const { destination } = collector.options;
  if (destination === undefined) return;
  const [named] = await tx.select().from(destinations).where(eq(destinations.slug, destination));
  if (!named) return;
  requireAbility(actor, 'configure', named.team);
  if (named.archivedAt) throw invalidField('options.destination', `${destination} is archived`);
  await tx
    .insert(collectorDestinations)
    .values({ collector: collector.slug, origin: originKey({ destination }), destination })
    .onConflictDoNothing();
}

/** Carries a collector's address, team and masks to its destinations, which voids what they approved. */
export async function carryToDestinations(
  ctx: Context,
  tx: Transaction,
  actor: Actor,
  { before, after }: { before: CollectorRow | null; after: CollectorRow },
): Promise<void> {
  const readLinks = (): Promise<(typeof collectorDestinations.$inferSelect)[]> =>
    tx.select().from(collectorDestinations).where(eq(collectorDestinations.collector, after.slug));
  const earlier = await readLinks();
  if (before?.options.destination !== after.options.destination) {
    await linkNamedDestination(tx, actor, after);
  }
  const links = await readLinks();
  const slugs = [...links.map((link) => link.destination), ...(await listReached(tx, after))];

  for (const locked of await lockDestinations(tx, slugs)) {
    let row = locked.destination;
    const own = links.filter(({ destination }) => destination === row.slug);
    // Once it has moved to another team, only that team's admins may loosen it.
    const isOwn = own.some((link) => link.isOwn) && can(actor, 'configure', row.team);
    if (own.length > 0) {
      const isKnown = earlier.some(({ destination }) => destination === row.slug);
      const from = before && isKnown ? before : UNPROTECTED;
      row = protectDestination(row, { from, to: after, isOwn });
    }
    if (isOwn && row.team === before?.team) row = { ...row, team: after.team };
    if (row.collector === after.slug && row.queue !== null) {
      row = { ...row, url: addressOfQueue(after, row.queue) };
    }
    // A new address decides where that team's payloads go.
    if (row.url !== locked.destination.url) requireAbility(actor, 'configure', row.team);
    await writeDestination(ctx, locked, actor, row, `It follows the collector ${after.slug}.`);
  }
}

export async function detachDestinations(
  ctx: Context,
  tx: Transaction,
  actor: Actor,
  collector: CollectorRow,
): Promise<void> {
  for (const locked of await lockDestinations(tx, await listReached(tx, collector))) {
    if (locked.destination.collector !== collector.slug) continue;
    const row = { ...locked.destination, ...NO_ADDRESS_COLUMNS };
    await writeDestination(ctx, locked, actor, row, `The collector ${collector.slug} was removed.`);
  }
}
