import { and, eq, inArray, or } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { destinations, type DestinationRow } from '@/db/schema';
import { findLink, listSlugs, type Origin } from '../../ingest/collectors/origins';
import type { StoredSettings } from './settings';

/** Where a message would be stored. */
export interface Foreseen {
  slug: string;
  isPlaceholder: boolean;
  /** Each destination that it might come to, as it is and as it is about to be. All their masks apply. */
  rows: DestinationRow[];
}

/** What `linkOrigin` would come to, with no destination made. */
export async function foreseeDestination(
  db: Queryable,
  collector: StoredSettings,
  origin: Origin,
  planned: DestinationRow[],
): Promise<Foreseen> {
  const linked = await findLink(db, collector, origin);
  const queue = origin && 'queue' in origin ? origin.queue : null;
  const own =
    origin && 'destination' in origin
      ? [origin.destination]
      : listSlugs({ ...collector, slug: collector.slug || 'collector' }, origin);
  const slugs = linked ? [linked] : own;
  const isByHand = and(
    eq(destinations.collector, collector.slug),
    eq(destinations.queue, queue ?? ''),
  );
  const stored = await db
    .select()
    .from(destinations)
    .where(or(inArray(destinations.slug, slugs), linked ? undefined : isByHand));
  const leadsThere = (row: DestinationRow): boolean =>
    !linked && queue !== null && row.collector === collector.slug && row.queue === queue;
  const all = [...planned.filter((row) => slugs.includes(row.slug) || leadsThere(row)), ...stored];
  const rows = all.filter(({ team }) => linked || team === collector.team);

  const isNamed = origin !== null && 'destination' in origin;
  if (isNamed && rows.length < all.length) return foreseeDestination(db, collector, null, planned);
  const isAdopted = ({ url }: DestinationRow): boolean =>
    isNamed || linked !== null || url === null;
  const found = rows.find(leadsThere) ?? rows.find(isAdopted);
  const free = slugs.find((slug) => !all.some((row) => row.slug === slug));
  return {
    slug: found?.slug ?? free ?? slugs.join(),
    isPlaceholder: queue === null && !found?.url,
    rows,
  };
}
