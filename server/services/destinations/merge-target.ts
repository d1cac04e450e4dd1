import { eq, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { destinations, type DestinationRow } from '@/db/schema';

/** The destination that a placeholder is merged into. Its team has a say in all that the slug can do. */
export async function findMergeTarget(
  db: Queryable,
  slug: string,
): Promise<DestinationRow | undefined> {
  const [target] = await db
    .select()
    .from(destinations)
    .where(
      eq(destinations.slug, sql`(select p.merged_into from destinations p where p.slug = ${slug})`),
    );
  return target;
}
