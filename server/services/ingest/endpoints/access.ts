import { asc, eq, inArray } from 'drizzle-orm';
import type { Queryable, Transaction } from '@/db/database';
import {
  destinations,
  endpointDestinations,
  endpoints,
  type DestinationRow,
  type EndpointRow,
} from '@/db/schema';
import {
  ALLOWED,
  enforce,
  permit,
  requireAbilityAnywhere,
  type Actor,
} from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { slugSchema } from '@/domain/common/input';
import { invalidField, Problem } from '@/domain/common/problem';

/** A destination of an endpoint. */
export type Target = Pick<DestinationRow, 'slug' | 'team' | 'sensitivity' | 'archivedAt'>;

export function noSuchEndpoint(): Problem {
  return new Problem('not_found', 'There is no such endpoint.');
}

/** Reads a slug from a path, where a malformed one names nothing. */
export function parseEndpointSlug(slug: string): string {
  if (!slugSchema.safeParse(slug).success) throw noSuchEndpoint();
  return slug;
}

/** Whoever holds an endpoint's secret can send to all its destinations, so each of their teams has a say. */
export function permitConfiguring(actor: Actor, targets: Target[]): Permission {
  const permissions = targets.map(({ team }) => permit(actor, 'configure', team));
  return permissions.find(({ allowed }) => !allowed) ?? ALLOWED;
}

export function loadTargets(
  db: Queryable,
  slugs: string[],
): Promise<(Target & { endpoint: string })[]> {
  const { slug, team, sensitivity, archivedAt } = destinations;
  return db
    .select({ endpoint: endpointDestinations.endpoint, slug, team, sensitivity, archivedAt })
    .from(endpointDestinations)
    .innerJoin(destinations, eq(slug, endpointDestinations.destination))
    .where(inArray(endpointDestinations.endpoint, slugs))
    .orderBy(asc(slug));
}

/** The destinations that the actor wants an endpoint to send to. It may keep an archived one that it has. */
export async function chooseTargets(
  db: Queryable,
  actor: Actor,
  slugs: string[],
  kept: string[] = [],
): Promise<Target[]> {
  const rows = await db.select().from(destinations).where(inArray(destinations.slug, slugs));
  const missing = slugs.find((slug) => !rows.some((row) => row.slug === slug));
  if (missing) throw invalidField('destinations', `There is no destination ${missing}`);
  enforce(permitConfiguring(actor, rows));
  const archived = rows.find(({ slug, archivedAt }) => archivedAt && !kept.includes(slug));
  if (archived) throw invalidField('destinations', `${archived.slug} is archived`);
  const placeholder = rows.find(({ url }) => url === null);
  if (placeholder) throw invalidField('destinations', `${placeholder.slug} has no address yet`);
  return rows;
}

/** Locks an endpoint that the actor may configure. Intake only reads it, and does not wait. */
export async function lockEndpoint(
  tx: Transaction,
  actor: Actor,
  slug: string,
): Promise<{ row: EndpointRow; targets: Target[] }> {
  requireAbilityAnywhere(actor, 'configure');
  const [row] = await tx
    .select()
    .from(endpoints)
    .where(eq(endpoints.slug, parseEndpointSlug(slug)))
    .for('update');
  if (!row) throw noSuchEndpoint();
  const targets = await loadTargets(tx, [slug]);
  enforce(permitConfiguring(actor, targets));
  return { row, targets };
}
