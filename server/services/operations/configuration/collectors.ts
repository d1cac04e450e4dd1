import { eq, inArray } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { collectors, destinations, type CollectorRow, type DestinationRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import type { AppliedConfiguration } from '@/domain/setup/replies';
import type { Context } from '../../platform/context';
import { takeSample } from '../collectors/sample';
import type { Trial } from '../collectors/trial';
import type { Entries } from './sections';

const MAX_SAMPLED = 10;

export async function findCollector(db: Queryable, slug: string): Promise<CollectorRow | null> {
  const [row] = await db.select().from(collectors).where(eq(collectors.slug, slug));
  return row ?? null;
}

/** The file's destinations, as a dry run has them before it is rolled back. */
export function loadPlanned(db: Queryable, entries: Entries): Promise<DestinationRow[]> {
  const slugs = (entries.destinations ?? []).map(({ slug }) => slug);
  return db.select().from(destinations).where(inArray(destinations.slug, slugs));
}

/** For after the dry run's transaction, whose locks must not wait for a broker. */
export function sampleChanged(
  ctx: Context,
  actor: Actor,
  trials: Trial[],
  planned: DestinationRow[],
): Promise<NonNullable<AppliedConfiguration['samples']>> {
  const notes = [`A dry run samples only ${MAX_SAMPLED} collectors.`];
  const untaken = { groups: [], backlog: null, sources: [], notes };
  return Promise.all(
    trials.map(async (trial, index) => ({
      slug: trial.settings.slug,
      ...(index < MAX_SAMPLED ? await takeSample(ctx, actor, trial, planned) : untaken),
    })),
  );
}
