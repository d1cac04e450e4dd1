import { inArray, or, sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import {
  collectorDestinations,
  collectors,
  destinationActivity,
  destinations,
  endpoints,
  rules,
  teams,
  traceLinks,
} from '@/db/schema';
import { slugSchema } from '@/domain/common/input';
import type { Section } from '@/domain/setup/configuration';
import { lockClaims } from '../../ingest/collectors/lock-claims';
import type { Entries } from './sections';

/** An entry has not been parsed yet, so its fields may hold anything. */
function keepSlugs(values: unknown[]): string[] {
  return values.flatMap((value) => slugSchema.safeParse(value).data ?? []);
}

/** Takes every lock at the start, in the order that single changes take theirs, so that none deadlocks. Alert channels lock themselves, after all these. */
export async function lockAll(tx: Transaction, entries: Entries): Promise<void> {
  const slugs = (section: Section): string[] => (entries[section] ?? []).map(({ slug }) => slug);
  if (slugs('collectors').length > 0) await lockClaims(tx);
  const stored = await tx
    .select({ collector: destinations.collector })
    .from(destinations)
    .where(inArray(destinations.slug, slugs('destinations')));
  const carriers = keepSlugs(
    [...stored, ...(entries.destinations ?? [])].map(({ collector }) => collector),
  );
  for (const [table, names] of [
    [teams, slugs('teams')],
    [collectors, [...slugs('collectors'), ...carriers]],
    [endpoints, slugs('endpoints')],
    [traceLinks, slugs('traceLinks')],
  ] as const) {
    await tx
      .select({ slug: table.slug })
      .from(table)
      .where(inArray(table.slug, names))
      .orderBy(table.slug)
      .for(table === teams ? 'no key update' : 'update');
  }

  const filled = tx
    .select({ slug: collectorDestinations.destination })
    .from(collectorDestinations)
    .where(inArray(collectorDestinations.collector, slugs('collectors')));
  const reached = tx
    .select({ slug: destinations.slug })
    .from(destinations)
    .where(inArray(destinations.collector, slugs('collectors')));
  const ruled = tx
    .select({ slug: rules.destination })
    .from(rules)
    .where(inArray(rules.slug, slugs('rules')));
  const newlyRuled = keepSlugs((entries.rules ?? []).map(({ destination }) => destination));
  const named = keepSlugs(
    (entries.collectors ?? []).map(
      ({ options }) => (options as { destination?: unknown } | null)?.destination,
    ),
  );
  await tx
    .select({ slug: destinationActivity.destination })
    .from(destinationActivity)
    .where(
      or(
        inArray(destinationActivity.destination, [
          ...slugs('destinations'),
          ...named,
          ...newlyRuled,
        ]),
        inArray(destinationActivity.destination, ruled),
        inArray(destinationActivity.destination, filled),
        inArray(destinationActivity.destination, reached),
      ),
    )
    // The order of `lockDestinations`, whatever the database's own collation.
    .orderBy(sql`${destinationActivity.destination} collate "C"`)
    .for('update');
}
