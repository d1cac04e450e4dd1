import { eq, sql } from 'drizzle-orm';
import { endpointDestinations, endpoints, type EndpointRow } from '@/db/schema';
import type { EndpointSecret } from '@/domain/setup/endpoint';
import { perContext, type Context } from '../../platform/context';
import { createSharedRead } from '../../platform/shared-read';
import { openSecrets } from '../endpoints/secrets';

export interface OpenEndpoint extends Omit<EndpointRow, 'secrets'> {
  secrets: EndpointSecret[];
  destinations: string[];
  /** Changes with the endpoint's row, which every change to its destinations writes too. */
  version: string;
}

export const ENDPOINT_VERSION = sql<string>`endpoints.xmin::text`;

const readerOf = perContext((ctx) => ({
  // So that Drizzle builds it once. Nothing is prepared on the server.
  query: ctx.db
    .select({
      row: endpoints,
      version: ENDPOINT_VERSION,
      destination: endpointDestinations.destination,
    })
    .from(endpoints)
    .innerJoin(endpointDestinations, eq(endpointDestinations.endpoint, endpoints.slug))
    .where(eq(endpoints.slug, sql.placeholder('slug')))
    .prepare('endpoint'),
  lastRead: new Map<string, OpenEndpoint>(),
}));

async function readEndpoint(ctx: Context, slug: string): Promise<OpenEndpoint | undefined> {
  const { query, lastRead } = readerOf(ctx);
  const rows = await query.execute({ slug });
  const known = lastRead.get(slug);
  lastRead.delete(slug);
  if (!rows[0]) return undefined;
  const { row, version } = rows[0];
  const secrets = known?.version === version ? known.secrets : openSecrets(ctx, row);
  const destinations = rows.map(({ destination }) => destination);
  const disabled = row.disabled || row.archivedAt !== null;
  const endpoint = { ...row, disabled, secrets, destinations, version };
  lastRead.set(slug, endpoint);
  return endpoint;
}

/** As this process last read it, which may be out of date. */
export function recallEndpoint(ctx: Context, slug: string): OpenEndpoint | undefined {
  return readerOf(ctx).lastRead.get(slug);
}

const finderOf = perContext((ctx) => createSharedRead((slug) => readEndpoint(ctx, slug)));

export function findEndpoint(ctx: Context, slug: string): Promise<OpenEndpoint | undefined> {
  return finderOf(ctx)(slug);
}
