import { eq, sql } from 'drizzle-orm';
import { endpointDestinations, endpoints, type EndpointRow } from '@/db/schema';
import type { EndpointSecret } from '@/domain/endpoint';
import { perContext, type Context } from '../context';
import { openSecrets } from '../endpoints/secrets';
import { createGroupCommit } from '../group-commit';

export interface OpenEndpoint extends Omit<EndpointRow, 'secrets'> {
  secrets: EndpointSecret[];
  destinations: string[];
}

const readerOf = perContext((ctx) => ({
  // So that Drizzle builds it once. Nothing is prepared on the server.
  query: ctx.db
    .select({ row: endpoints, destination: endpointDestinations.destination })
    .from(endpoints)
    .innerJoin(endpointDestinations, eq(endpointDestinations.endpoint, endpoints.slug))
    .where(eq(endpoints.slug, sql.placeholder('slug')))
    .prepare('endpoint'),
  opened: new Map<string, { sealed: Buffer; secrets: EndpointSecret[] }>(),
}));

async function readEndpoint(ctx: Context, slug: string): Promise<OpenEndpoint | undefined> {
  const { query, opened } = readerOf(ctx);
  const rows = await query.execute({ slug });
  const row = rows[0]?.row;
  if (!row) return undefined;
  const known = opened.get(slug);
  const secrets = known?.sealed.equals(row.secrets) ? known.secrets : openSecrets(ctx, row);
  opened.set(slug, { sealed: row.secrets, secrets });
  return { ...row, secrets, destinations: rows.map(({ destination }) => destination) };
}

/**
 * Requests that arrive during one read share the next, and none goes without: a change made through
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
