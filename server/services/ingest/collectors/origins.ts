import { and, eq, like, notLike } from 'drizzle-orm';
import type { Queryable, Transaction } from '@/db/database';
import {
  collectorDestinations,
  destinations,
  type CollectorRow,
  type DestinationRow,
} from '@/db/schema';
import { SYSTEM } from '@/domain/access/abilities';
import { readsMany } from '@/domain/brokers/queue-choice';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { isStorable, slugSchema, toStorable } from '@/domain/common/input';
import { nameOrigin, routeSchema, type ReadOrigin, type Route } from '@/domain/frameworks/route';
import type { Collected } from '@/server/connectors/broker';
import { recordAudit } from '../../audit/record';
import { auditedSettings } from '../../destinations/audit-details';
import { auditSubject } from '../../destinations/audit-subject';
import { lockDestination } from '../../destinations/lock';
import { pointAtQueue } from '../../destinations/queue';
import { writeDestination } from '../../lifecycle/settings/write-destination';
import type { Context } from '../../platform/context';
import { sha256 } from '../../platform/hash';
import { underLease, type Lease } from './lease';
import { protectDestination, UNPROTECTED } from './protect';

/** Messages name their own origins, so a queue for each client could otherwise make no end of them. */
const MAX_ORIGINS = 500;
/** A routing key may hold an id, and placeholders for those must leave room for the queues. */
const MAX_ROUTES = 50;
const MAX_QUEUE_LENGTH = 500;
const MAX_SLUG_LENGTH = 100;

export type Origin = Collected['origin'];

export function originKey(origin: Origin): string {
  if (origin === null) return 'unknown';
  if ('route' in origin) return `route ${JSON.stringify(routeSchema.parse(origin.route))}`;
  return 'queue' in origin ? `queue ${origin.queue}` : `destination ${origin.destination}`;
}

/** The keys of all routes, for `like`. */
export const ROUTE_KEYS = 'route %';

const OWN_QUEUE_KEYS = 'route {"kind":"dead_letter_queue"%';

function isOwnQueue(origin: Origin): boolean {
  return origin !== null && 'route' in origin && origin.route.kind === 'dead_letter_queue';
}

export function readRouteKey(key: string): Route {
  return routeSchema.parse(JSON.parse(key.slice('route '.length)));
}

function isUsable(origin: ReadOrigin): boolean {
  const name = nameOrigin(origin);
  return name !== '' && name.length <= MAX_QUEUE_LENGTH && isStorable(name);
}

/** What a message says, else what its collector says. A name that cannot be used is as unknown. */
export function chooseOrigin(
  collector: Pick<CollectorRow, 'kind' | 'options' | 'queue' | 'queues' | 'pattern'>,
  { origin }: Pick<Collected, 'origin'>,
): Origin {
  const { kind, options, queue } = collector;
  // Each of many queues has a placeholder, since its messages are for a consumer of their own.
  const isOfMany = readsMany(collector) && queue !== '';
  const unknown: Origin = isOfMany ? { route: { kind: 'dead_letter_queue', name: queue } } : null;
  const { originQueue, destination } = options;
  if (originQueue !== undefined && (origin === null || 'route' in origin))
    return { queue: originQueue };
  if (origin === null) return destination === undefined ? unknown : { destination };
  if ('destination' in origin)
    return slugSchema.safeParse(origin.destination).success ? origin : null;
  const { replay } = BROKER_KINDS[kind];
  const isReserved = 'queue' in origin && replay?.isReserved?.(origin.queue);
  return isUsable(origin) && replay && !isReserved ? origin : unknown;
}

/** The plain one, then one that no other origin can have. */
export function listSlugs(
  { slug, kind }: Pick<CollectorRow, 'slug' | 'kind'>,
  origin: ReadOrigin | null,
): string[] {
  const whole = origin ? nameOrigin(origin) : 'unrouted';
  const short = BROKER_KINDS[kind].shortenQueue?.(whole) ?? whole;
  const name = short.replaceAll(/[^A-Za-z0-9._-]+/g, '-');
  const plain = name === slug ? slug : `${slug}.${name}`;
  const mark = sha256(`${slug} ${originKey(origin)}`)
    .toString('hex')
    .slice(0, 12);
  const marked = `${plain.slice(0, MAX_SLUG_LENGTH - mark.length - 1)}-${mark}`;
  return plain.length > MAX_SLUG_LENGTH ? [marked] : [plain, marked];
}

interface Linking {
  ctx: Context;
  tx: Transaction;
  collector: CollectorRow;
  origin: Origin;
}

async function link(
  { tx, collector, origin }: Linking,
  slug: string,
  isOwn: boolean,
): Promise<string> {
  await tx
    .insert(collectorDestinations)
    .values({ collector: collector.slug, origin: originKey(origin), destination: slug, isOwn });
  return slug;
}

function fitOut({ collector, origin }: Linking, row: DestinationRow): DestinationRow {
  const guarded = protectDestination(row, { from: UNPROTECTED, to: collector, isOwn: true });
  return origin && 'queue' in origin ? pointAtQueue(guarded, collector, origin.queue) : guarded;
}

/** Null when the slug is taken. */
async function makeDestination(linking: Linking, slug: string): Promise<string | null> {
  const { tx, collector, origin } = linking;
  const named = origin && ('destination' in origin ? origin.destination : nameOrigin(origin));
  const isUnrouted = named === null || isOwnQueue(origin);
  const name = toStorable(isUnrouted ? `Unrouted from ${named ?? collector.name}` : named, 200);
  const [bare] = await tx
    .insert(destinations)
    .values({ slug, name, team: collector.team })
    .onConflictDoNothing()
    .returning();
  if (!bare) return null;
  const row = fitOut(linking, bare);
  await tx.update(destinations).set(row).where(eq(destinations.slug, slug));
  await recordAudit(tx, SYSTEM, {
    ...auditSubject(row),
    action: 'destination.created',
    details: { ...auditedSettings(row), madeFor: collector.slug },
  });
  return link(linking, slug, true);
}

/** Takes up a destination that exists, if `suits` still holds under its lock. Null if not. */
async function adoptDestination(
  linking: Linking,
  slug: string,
  suits: (row: DestinationRow) => boolean,
  isOwn: boolean,
): Promise<string | null> {
  const { ctx, tx, collector } = linking;
  const locked = await lockDestination(tx, slug);
  const row = locked.destination;
  if (row.team !== collector.team || !suits(row)) return null;
  const after = isOwn
    ? fitOut(linking, row)
    : protectDestination(row, { from: UNPROTECTED, to: collector, isOwn });
  await writeDestination(ctx, locked, SYSTEM, after, `It follows the collector ${collector.slug}.`);
  return link(linking, slug, isOwn);
}

/** A placeholder that this collector's namesake left behind, and not one that another origin has. */
async function isUnclaimed(tx: Transaction, slug: string): Promise<boolean> {
  const [found] = await tx
    .select({ slug: destinations.slug, link: collectorDestinations.origin })
    .from(destinations)
    .leftJoin(collectorDestinations, eq(collectorDestinations.destination, destinations.slug))
    .where(and(eq(destinations.slug, slug), eq(destinations.kind, 'http')))
    .limit(1);
  return found?.link === null;
}

export async function isFull(tx: Transaction, { slug }: CollectorRow): Promise<boolean> {
  const links = await tx.$count(collectorDestinations, eq(collectorDestinations.collector, slug));
  return links >= MAX_ORIGINS;
}

async function hasAllRoutes(tx: Transaction, { slug }: CollectorRow): Promise<boolean> {
  const { collector, origin } = collectorDestinations;
  const isRoute = and(
    eq(collector, slug),
    like(origin, ROUTE_KEYS),
    notLike(origin, OWN_QUEUE_KEYS),
  );
  return (await tx.$count(collectorDestinations, isRoute)) >= MAX_ROUTES;
}

/** The destination of an origin that the collector has met. */
export async function findLink(
  db: Queryable,
  { slug }: Pick<CollectorRow, 'slug'>,
  origin: Origin,
): Promise<string | null> {
  const { collector, origin: key, destination } = collectorDestinations;
  const [linked] = await db
    .select({ destination })
    .from(collectorDestinations)
    .where(and(eq(collector, slug), eq(key, originKey(origin))));
  return linked?.destination ?? null;
}

/** Null when the origin can have no destination of its own. */
export async function linkOrigin(linking: Linking): Promise<string | null> {
  const { tx, collector, origin } = linking;
  if (origin && (await isFull(tx, collector))) return null;
  if (origin && 'route' in origin && !isOwnQueue(origin) && (await hasAllRoutes(tx, collector)))
    return null;

  if (origin && 'destination' in origin) {
    const made = await makeDestination(linking, origin.destination);
    return made ?? adoptDestination(linking, origin.destination, () => true, false);
  }
  if (origin && 'queue' in origin) {
    const [byHand] = await tx
      .select({ slug: destinations.slug })
      .from(destinations)
      .where(and(eq(destinations.collector, collector.slug), eq(destinations.queue, origin.queue)))
      .orderBy(destinations.createdAt);
    const adopted = byHand && (await adoptDestination(linking, byHand.slug, () => true, false));
    if (adopted) return adopted;
  }
  for (const slug of listSlugs(collector, origin)) {
    const made = await makeDestination(linking, slug);
    if (made) return made;
    if (!(await isUnclaimed(tx, slug))) continue;
    const adopted = await adoptDestination(
      linking,
      slug,
      ({ url, archivedAt }) => url === null && archivedAt === null,
      true,
    );
    if (adopted) return adopted;
  }
  return null;
}

/**
 * Gives the destination of each origin, and makes one the first time. An origin is only ever a queue
 * on the collector's own broker or a destination of its own team, never an address.
 */
export function createOriginMap(ctx: Context, lease: Lease): (origin: Origin) => Promise<string> {
  const { collector } = lease;
  const slugs = new Map<string, string>();

  async function find(origin: Origin): Promise<string> {
    const key = originKey(origin);
    // One transaction for each, since each takes a destination's lock and then the audit chain's.
    const slug =
      slugs.get(key) ??
      (await underLease(ctx, lease, async (tx) => {
        const linked = await findLink(tx, collector, origin);
        return linked ?? linkOrigin({ ctx, tx, collector, origin });
      }));
    if (slug !== null) {
      slugs.set(key, slug);
      return slug;
    }
    if (origin === null) throw new Error('Every slug for messages of unknown origin is taken.');
    return find(null);
  }
  return find;
}
