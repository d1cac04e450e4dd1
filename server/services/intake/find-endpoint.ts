import { eq } from 'drizzle-orm';
import { endpointDestinations, endpoints, type EndpointRow } from '@/db/schema';
import type { EndpointSecret } from '@/domain/endpoint';
import { perContext, type Context } from '../context';
import { openSecrets } from '../endpoints/secrets';
import { createGroupCommit } from '../group-commit';

export interface OpenEndpoint extends Omit<EndpointRow, 'secrets'> {
  secrets: EndpointSecret[];
  destinations: string[];
}

async function readEndpoint(ctx: Context, slug: string): Promise<OpenEndpoint | undefined> {
  const rows = await ctx.db
    .select({ row: endpoints, destination: endpointDestinations.destination })
    .from(endpoints)
    .innerJoin(endpointDestinations, eq(endpointDestinations.endpoint, endpoints.slug))
    .where(eq(endpoints.slug, slug));
  const row = rows[0]?.row;
  const destinations = rows.map(({ destination }) => destination);
  return row && { ...row, secrets: openSecrets(ctx, row), destinations };
}

/**
 * Requests that arrive during one read share the next, and nothing is cached: a change made through
 * any process binds every request that arrives after it.
 */
const finderOf = perContext((ctx) =>
  createGroupCommit(
    async (slugs: string[]) => {
      // A fault is shared too. Thrown here, it would have each request ask again alone.
      const [outcome] = await Promise.allSettled([readEndpoint(ctx, slugs[0] ?? '')]);
      return slugs.map(() => outcome);
    },
    { keyOf: (slug) => slug, shareOf: () => 0 },
  ),
);

export async function findEndpoint(ctx: Context, slug: string): Promise<OpenEndpoint | undefined> {
  const outcome = await finderOf(ctx)(slug);
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}
